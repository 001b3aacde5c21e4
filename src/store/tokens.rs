//! The `tokens` table.

use uuid::Uuid;

use super::{Db, Result, Writer, row::from_row};
use crate::{auth::Credential, domain::history::chain::Hash};

/// The columns that `tokens` shares with `users`.
pub(super) const CREDENTIAL: &str = "id, name, role, created_at";

// Neither table has a `kind` column, so each query selects a constant.
from_row! { Credential { id, kind, name, role, created_at } }

/// Returns every token with the hash of its secret, oldest first.
pub async fn all(db: &Db) -> Result<Vec<(Hash, Credential)>> {
    let sql = format!("SELECT hash, {CREDENTIAL}, 'token' AS kind FROM tokens ORDER BY id");
    db.query(&sql, &[]).await?.all()
}

pub async fn insert(db: &Writer, token: &Credential, hash: Hash) -> Result<()> {
    let Credential { id, name, role, created_at, .. } = token;
    let sql = "INSERT INTO tokens (id, name, role, hash, created_at) VALUES ($1, $2, $3, $4, $5)";
    db.execute(sql, &[id, name, role, &hash, created_at]).await
}

pub async fn delete(db: &Writer, id: Uuid) -> Result<()> {
    db.execute("DELETE FROM tokens WHERE id = $1", &[&id]).await
}
