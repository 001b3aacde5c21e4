//! The `tokens` table.

use uuid::Uuid;

use super::{Db, Result};
use crate::{auth::Credential, ranking::history::chain::Hash};

pub(super) fn read(row: &tokio_postgres::Row) -> Credential {
    Credential {
        id: row.get("id"),
        name: row.get("name"),
        role: row.get("role"),
        created_at: row.get("created_at"),
    }
}

/// Oldest first, each with the hash of its secret.
pub async fn all(db: &Db) -> Result<Vec<(Hash, Credential)>> {
    let rows = db.rows("SELECT * FROM tokens ORDER BY id", &[]).await?;
    Ok(rows.iter().map(|row| (row.get("hash"), read(row))).collect())
}

pub async fn insert(db: &Db, token: &Credential, hash: Hash) -> Result<()> {
    let Credential { id, name, role, created_at } = token;
    db.rows("INSERT INTO tokens VALUES ($1, $2, $3, $4, $5)", &[id, name, role, &hash, created_at])
        .await
        .map(drop)
}

pub async fn delete(db: &Db, id: Uuid) -> Result<()> {
    db.rows("DELETE FROM tokens WHERE id = $1", &[&id]).await.map(drop)
}
