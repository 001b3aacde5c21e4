//! The `access_history` table.

use tokio_postgres::Row;

use super::{Db, Result, Writer};
use crate::{
    auth::record::{AccessAction, AccessChange, Holder},
    domain::Actor,
};

const CHANGE: &str =
    "at, actor, actor_kind, actor_id, action, kind, id, name, role, email, previous_role";

/// Needs the lock on credentials.
pub async fn record(db: &Writer, by: &Actor, action: AccessAction, holder: Holder) -> Result<()> {
    let Holder { kind, id, name, role, email, previous_role } = &holder;
    let sql = &format!(
        "INSERT INTO access_history ({CHANGE})
         VALUES (clock_timestamp(), $1, $2, $3, $4, $5, $6, $7, $8, $9, $10)"
    );
    db.execute(
        sql,
        &[&by.name, &by.kind, &by.id, &action, kind, id, name, role, email, previous_role],
    )
    .await
}

/// Newest first.
pub async fn page(db: &Db, before: Option<i64>, limit: usize) -> Result<Vec<AccessChange>> {
    let sql = &format!(
        "SELECT number, {CHANGE} FROM access_history WHERE $1 IS NULL OR number < $1
         ORDER BY number DESC LIMIT $2"
    );
    Ok(db.query(sql, &[&before, &(limit as i64)]).await?.iter().map(read).collect())
}

fn read(row: &Row) -> AccessChange {
    AccessChange {
        number: row.get("number"),
        at: row.get("at"),
        actor: row.get("actor"),
        actor_kind: row.get("actor_kind"),
        actor_id: row.get("actor_id"),
        action: row.get("action"),
        holder: Holder {
            kind: row.get("kind"),
            id: row.get("id"),
            name: row.get("name"),
            role: row.get("role"),
            email: row.get("email"),
            previous_role: row.get("previous_role"),
        },
    }
}
