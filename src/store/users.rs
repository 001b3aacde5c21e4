//! People who sign in: their accounts, sessions, set-up links and attempts.

use tokio_postgres::Row;
use uuid::Uuid;

use super::{
    Db, Result,
    tokens::{self, CREDENTIAL},
};
use crate::{
    auth::Credential,
    ranking::{ActorKind, history::chain::Hash},
};

fn read(row: &Row) -> Credential {
    tokens::read(row, ActorKind::Person)
}

/// Oldest first.
pub async fn all(db: &Db) -> Result<Vec<Credential>> {
    Ok(db
        .rows(&format!("SELECT {CREDENTIAL} FROM users ORDER BY id"), &[])
        .await?
        .iter()
        .map(read)
        .collect())
}

/// The user with this id or name, and their password's hash.
pub async fn find(db: &Db, user: &str) -> Result<Option<(Credential, String)>> {
    let sql = &format!(
        "SELECT {CREDENTIAL}, password FROM users WHERE lower(name) = lower($1) OR id::text = $1"
    );
    Ok(db.row(sql, &[&user]).await?.map(|row| (read(&row), row.get("password"))))
}

/// False if the name is taken.
pub async fn insert(db: &Db, user: &Credential, password_hash: &str) -> Result<bool> {
    let Credential { id, name, role, created_at, .. } = user;
    let sql = "INSERT INTO users (id, name, role, password, created_at)
               VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING RETURNING 1";
    Ok(db.row(sql, &[id, name, role, &password_hash, created_at]).await?.is_some())
}

pub async fn delete(db: &Db, id: Uuid) -> Result<()> {
    db.rows("DELETE FROM users WHERE id = $1", &[&id]).await.map(drop)
}

/// Also ends the user's sessions, and lifts any throttling.
pub async fn set_password(db: &Db, user: &Credential, password_hash: &str) -> Result<()> {
    let sql = r#"WITH ended AS (DELETE FROM sessions WHERE "user" = $1)
                 UPDATE users SET password = $2 WHERE id = $1"#;
    db.rows(sql, &[&user.id, &password_hash]).await?;
    clear_attempts(db, &user.name).await
}

/// False if the user was removed, or their password replaced, since it was checked.
pub async fn open_session(
    db: &Db,
    hash: Hash,
    user: Uuid,
    password_hash: &str,
    seconds: i64,
) -> Result<bool> {
    let sql = r#"WITH expired AS (DELETE FROM sessions WHERE expires_at < now())
               INSERT INTO sessions (hash, "user", expires_at)
               SELECT $1, id, now() + $4 * interval '1 second' FROM users WHERE id = $2 AND password = $3 FOR SHARE
               RETURNING 1"#;
    Ok(db.row(sql, &[&hash, &user, &password_hash, &seconds]).await?.is_some())
}

pub async fn of_session(db: &Db, hash: Hash) -> Result<Option<Credential>> {
    let sql = &format!(
        r#"SELECT {CREDENTIAL} FROM sessions JOIN users ON id = "user" WHERE hash = $1 AND expires_at > now()"#
    );
    Ok(db.prepared(sql, &[&hash]).await?.first().map(read))
}

pub async fn close_session(db: &Db, hash: Hash) -> Result<()> {
    db.rows("DELETE FROM sessions WHERE hash = $1", &[&hash]).await.map(drop)
}

/// Counts an attempt on a name, and returns how many it has had in the current window.
pub async fn count_attempt(db: &Db, name: &str, window_seconds: i64) -> Result<i32> {
    let forget = "DELETE FROM sign_in_attempts WHERE since < now() - $1 * interval '1 second'";
    let count =
        "INSERT INTO sign_in_attempts AS old (name, count, since) VALUES (lower($1), 1, now())
                 ON CONFLICT (name) DO UPDATE SET count = old.count + 1 RETURNING count";
    db.rows(forget, &[&window_seconds]).await?;
    Ok(db.rows(count, &[&name]).await?[0].get(0))
}

pub async fn clear_attempts(db: &Db, name: &str) -> Result<()> {
    db.rows("DELETE FROM sign_in_attempts WHERE name = lower($1)", &[&name]).await.map(drop)
}

pub async fn add_setup_link(db: &Db, hash: Hash) -> Result<()> {
    db.rows(
        "INSERT INTO setup_links (hash, expires_at) VALUES ($1, now() + interval '24 hours')",
        &[&hash],
    )
    .await
    .map(drop)
}

/// If the link is good, it and all others are used up.
pub async fn take_setup_link(db: &Db, hash: Hash) -> Result<bool> {
    let sql = "DELETE FROM setup_links
               WHERE EXISTS (SELECT FROM setup_links WHERE hash = $1 AND expires_at > now()) RETURNING 1";
    Ok(db.row(sql, &[&hash]).await?.is_some())
}
