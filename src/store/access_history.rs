//! The `access_history` table.

use super::{Db, Result, Writer, connection::Params, row::from_row};
use crate::{
    auth::record::{AccessAction, AccessChange, Holder},
    domain::Actor,
};

const CHANGE: &str =
    "at, actor, actor_kind, actor_id, action, kind, id, name, role, email, previous_role";

from_row! { AccessChange { number, at, actor, actor_kind, actor_id, action, holder: Holder } }
from_row! { Holder { kind, id, name, role, email, previous_role } }

/// Records a change to a user or a token. The caller must have the lock on credentials.
pub async fn record(db: &Writer, by: &Actor, action: AccessAction, holder: Holder) -> Result<()> {
    let Holder { kind, id, name, role, email, previous_role } = &holder;
    let sql = &format!(
        "INSERT INTO access_history ({CHANGE})
         VALUES (clock_timestamp(), $1, $2, $3, $4, $5, $6, $7, $8, $9, $10)"
    );
    let params: Params =
        &[&by.name, &by.kind, &by.id, &action, kind, id, name, role, email, previous_role];
    db.execute(sql, params).await
}

/// Returns a page of access changes, newest first.
pub async fn page(db: &Db, before: Option<i64>, limit: usize) -> Result<Vec<AccessChange>> {
    let sql = &format!(
        "SELECT number, {CHANGE} FROM access_history WHERE $1 IS NULL OR number < $1
         ORDER BY number DESC LIMIT $2"
    );
    db.query(sql, &[&before, &(limit as i64)]).await?.all()
}
