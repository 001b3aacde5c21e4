//! The `access_history` table.

use uuid::Uuid;

use super::{Db, Result, Writer, connection::Params, row::from_row};
use crate::{
    auth::{
        Rights,
        record::{AccessAction, AccessChange, Holder},
    },
    domain::{Actor, Time},
};

const CHANGE: &str = "at, actor, actor_kind, actor_id, action, kind, id, name, role, email, previous_role, categories, previous_categories";

from_row! { AccessChange { number, at, actor, actor_kind, actor_id, action, holder: Holder } }
from_row! { Holder { kind, id, name, rights: Rights, email, previous_role, previous_categories } }

/// Records a change to a user or a token. The caller must have the lock on credentials.
pub async fn record(db: &Writer, by: &Actor, action: AccessAction, holder: Holder) -> Result<()> {
    let Holder {
        kind,
        id,
        name,
        rights: Rights { role, categories },
        email,
        previous_role,
        previous_categories,
    } = &holder;
    let sql = &format!(
        "INSERT INTO access_history ({CHANGE})
         VALUES (clock_timestamp(), $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)"
    );
    let params: Params = &[
        &by.name,
        &by.kind,
        &by.id,
        &action,
        kind,
        id,
        name,
        role,
        email,
        previous_role,
        categories,
        previous_categories,
    ];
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

/// Returns when this person or token was last changed.
pub async fn last_change(db: &Db, id: Uuid) -> Result<Option<Time>> {
    db.query("SELECT max(at) FROM access_history WHERE id = $1", &[&id]).await?.one()
}
