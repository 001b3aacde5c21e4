//! The `tokens` table.

use uuid::Uuid;

use super::{Db, Result, Writer, row::from_row};
use crate::{
    auth::{Credential, Rights},
    domain::history::chain::Hash,
};

/// The columns that `tokens` shares with `users`.
pub(super) const CREDENTIAL: &str = "id, name, role, categories, created_at";

// Neither table has a `kind` column, so each query selects a constant.
from_row! { Credential { id, kind, name, rights: Rights, created_at } }
from_row! { Rights { role, categories } }

/// Returns every token with the hash of its secret, oldest first.
pub async fn all(db: &Db) -> Result<Vec<(Hash, Credential)>> {
    let sql = format!("SELECT hash, {CREDENTIAL}, 'token' AS kind FROM tokens ORDER BY id");
    db.query(&sql, &[]).await?.all()
}

pub async fn insert(db: &Writer, token: &Credential, hash: Hash) -> Result<()> {
    let Credential { id, name, rights: Rights { role, categories }, created_at, .. } = token;
    let sql = format!("INSERT INTO tokens ({CREDENTIAL}, hash) VALUES ($1, $2, $3, $4, $5, $6)");
    db.execute(&sql, &[id, name, role, categories, created_at, &hash]).await
}

pub async fn save(db: &Writer, Credential { id, rights, .. }: &Credential) -> Result<()> {
    let sql = "UPDATE tokens SET role = $2, categories = $3 WHERE id = $1";
    db.execute(sql, &[id, &rights.role, &rights.categories]).await
}

/// Returns the present rights of the person or token with this id. An actor without one is a job or a command.
pub async fn rights(db: &Db, actor: Option<Uuid>) -> Result<Rights> {
    let Some(id) = actor else { return Ok(Rights::ALL) };
    let sql = "SELECT role, categories FROM tokens WHERE id = $1 UNION ALL SELECT role, categories FROM users WHERE id = $1";
    Ok(db.query_prepared(sql, &[&id]).await?.optional()?.unwrap_or(Rights::NONE))
}

pub async fn delete(db: &Writer, id: Uuid) -> Result<()> {
    db.execute("DELETE FROM tokens WHERE id = $1", &[&id]).await
}
