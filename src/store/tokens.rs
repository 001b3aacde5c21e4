//! The `tokens` table.

use uuid::Uuid;

use super::{Db, Result, Writer};
use crate::{
    auth::Credential,
    domain::{ActorKind, history::chain::Hash},
};

/// The columns that `tokens` shares with `users`.
pub(super) const CREDENTIAL: &str = "id, name, role, created_at";

pub(super) fn read(row: &tokio_postgres::Row, kind: ActorKind) -> Credential {
    Credential {
        id: row.get("id"),
        kind,
        name: row.get("name"),
        role: row.get("role"),
        created_at: row.get("created_at"),
    }
}

/// Oldest first, each with the hash of its secret.
pub async fn all(db: &Db) -> Result<Vec<(Hash, Credential)>> {
    let rows = db.query(&format!("SELECT {CREDENTIAL}, hash FROM tokens ORDER BY id"), &[]).await?;
    Ok(rows.iter().map(|row| (row.get("hash"), read(row, ActorKind::Token))).collect())
}

pub async fn insert(db: &Writer, token: &Credential, hash: Hash) -> Result<()> {
    let Credential { id, name, role, created_at, .. } = token;
    let sql = "INSERT INTO tokens (id, name, role, hash, created_at) VALUES ($1, $2, $3, $4, $5)";
    db.execute(sql, &[id, name, role, &hash, created_at]).await
}

pub async fn delete(db: &Writer, id: Uuid) -> Result<()> {
    db.execute("DELETE FROM tokens WHERE id = $1", &[&id]).await
}
