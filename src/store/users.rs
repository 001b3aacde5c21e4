//! Users' accounts, and the links that set up the first account.

use uuid::Uuid;

use super::{
    Db, Result, Writer,
    param::Param,
    row::{from_row, is_null},
    tokens::CREDENTIAL,
};
use crate::{
    auth::{Credential, Rights, User},
    domain::history::chain::Hash,
};

pub struct Account {
    pub user: User,
    pub password_hash: Option<String>,
    /// The issuer of the single sign-on provider that the account is bound to.
    pub issuer: Option<String>,
}

from_row! { Account { user: User, password_hash: "password", issuer } }
from_row! { |row| User {
    credential: Credential, email,
    has_password = !is_null(row, "password"), bound = !is_null(row, "issuer"),
} }

async fn select(db: &Db, test: &str, params: &[&dyn Param]) -> Result<Vec<Account>> {
    let sql = format!(
        "SELECT {CREDENTIAL}, 'person' AS kind, email, password, issuer FROM users WHERE {test} ORDER BY id"
    );
    db.query(&sql, params).await?.all()
}

/// Returns every user, oldest first.
pub async fn all(db: &Db) -> Result<Vec<User>> {
    Ok(select(db, "true", &[]).await?.into_iter().map(|account| account.user).collect())
}

/// Finds an account by its id or, failing that, by its name.
pub async fn find(db: &Db, which: &str) -> Result<Option<Account>> {
    let found = select(db, "lower(name) = lower($1) OR id::text = $1", &[&which]).await?;
    Ok(found.into_iter().max_by_key(|account| account.user.credential.id.to_string() == which))
}

pub async fn with_email(db: &Db, email: &str) -> Result<Option<Account>> {
    Ok(select(db, "email = $1", &[&email]).await?.pop())
}

pub async fn bound_to(db: &Db, issuer: &str, subject: &str) -> Result<Option<Account>> {
    Ok(select(db, "issuer = $1 AND subject = $2", &[&issuer, &subject]).await?.pop())
}

/// Inserts a user. Returns false if the name is taken.
pub async fn insert(db: &Writer, user: &User, password_hash: Option<&str>) -> Result<bool> {
    let Credential { id, name, rights: Rights { role, categories }, created_at, .. } =
        &user.credential;
    let sql = "INSERT INTO users (id, name, role, email, password, created_at, categories) VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING RETURNING 1";
    let rows = db
        .query(sql, &[id, name, role, &user.email, &password_hash, created_at, categories])
        .await?;
    Ok(!rows.is_empty())
}

/// Writes the rights and the email, and unbinds a user that is no longer bound.
pub async fn save(db: &Writer, user: &User) -> Result<()> {
    let sql = "UPDATE users SET role = $2, email = $3, categories = $5, issuer = CASE WHEN $4 THEN issuer END,
                                subject = CASE WHEN $4 THEN subject END
               WHERE id = $1";
    let Credential { id, rights, .. } = &user.credential;
    db.execute(sql, &[id, &rights.role, &user.email, &user.bound, &rights.categories]).await
}

pub async fn bind(db: &Writer, id: Uuid, issuer: &str, subject: &str) -> Result<()> {
    let sql = "UPDATE users SET issuer = $2, subject = $3 WHERE id = $1";
    db.execute(sql, &[&id, &issuer, &subject]).await
}

pub async fn set_password(db: &Writer, id: Uuid, password_hash: &str) -> Result<()> {
    db.execute("UPDATE users SET password = $2 WHERE id = $1", &[&id, &password_hash]).await
}

pub async fn delete(db: &Writer, id: Uuid) -> Result<()> {
    db.execute("DELETE FROM users WHERE id = $1", &[&id]).await
}

pub async fn add_setup_link(db: &Writer, hash: Hash) -> Result<()> {
    db.execute(
        "INSERT INTO setup_links (hash, expires_at) VALUES ($1, now() + interval '24 hours')",
        &[&hash],
    )
    .await
}

/// Returns whether the setup link is valid. If it is, this deletes it and all the others.
pub async fn take_setup_link(db: &Writer, hash: Hash) -> Result<bool> {
    let sql = "DELETE FROM setup_links
               WHERE EXISTS (SELECT FROM setup_links WHERE hash = $1 AND expires_at > now()) RETURNING 1";
    Ok(!db.query(sql, &[&hash]).await?.is_empty())
}
