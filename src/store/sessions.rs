//! Sessions, and the counts of sign-in attempts.

use uuid::Uuid;

use super::{Db, Result, Writer, tokens::CREDENTIAL};
use crate::{
    auth::Credential,
    domain::{Time, history::chain::Hash},
};

/// Opens a session. Returns false if the user was removed, or their password changed, since they were read.
pub async fn open(
    db: &Writer,
    hash: Hash,
    user: Uuid,
    password_hash: Option<&str>,
    seconds: i64,
) -> Result<bool> {
    let sql = r#"WITH expired AS (DELETE FROM sessions WHERE expires_at < now())
               INSERT INTO sessions (hash, "user", expires_at)
               SELECT $1, id, now() + $4 * interval '1 second' FROM users
               WHERE id = $2 AND password IS NOT DISTINCT FROM $3 FOR SHARE
               RETURNING 1"#;
    Ok(!db.query(sql, &[&hash, &user, &password_hash, &seconds]).await?.is_empty())
}

pub async fn holder(db: &Db, hash: Hash) -> Result<Option<Credential>> {
    let sql = &format!(
        r#"SELECT {CREDENTIAL}, 'person' AS kind FROM sessions JOIN users ON id = "user" WHERE hash = $1 AND expires_at > now()"#
    );
    db.query_prepared(sql, &[&hash]).await?.optional()
}

pub async fn close(db: &Writer, hash: Hash) -> Result<()> {
    db.execute("DELETE FROM sessions WHERE hash = $1", &[&hash]).await
}

pub async fn close_all(db: &Writer, user: Uuid, except: Option<Hash>) -> Result<()> {
    let sql = r#"DELETE FROM sessions WHERE "user" = $1 AND hash IS DISTINCT FROM $2"#;
    db.execute(sql, &[&user, &except]).await
}

/// Counts an attempt under a key, and returns how many that has had in the current window.
pub async fn count_attempt(db: &Writer, key: &str, window_seconds: i64) -> Result<i32> {
    let purge = "DELETE FROM sign_in_attempts WHERE since < now() - $1 * interval '1 second'";
    let count =
        "INSERT INTO sign_in_attempts AS old (name, count, since) VALUES (lower($1), 1, now())
                 ON CONFLICT (name) DO UPDATE SET count = old.count + 1 RETURNING count";
    db.execute(purge, &[&window_seconds]).await?;
    db.query(count, &[&key]).await?.one()
}

pub async fn clear_attempts(db: &Writer, key: &str) -> Result<()> {
    db.execute("DELETE FROM sign_in_attempts WHERE name = lower($1)", &[&key]).await
}

/// Clears the attempts under every key with this prefix.
pub async fn clear_all_attempts(db: &Writer, start: &str) -> Result<()> {
    let sql = "DELETE FROM sign_in_attempts WHERE starts_with(name, lower($1))";
    db.execute(sql, &[&start]).await
}

/// Marks a single sign-on as used, or returns false if it already was. The mark outlasts the
/// sign-on by a day, as clocks differ.
pub async fn spend_sign_on(db: &Writer, state: Hash, expires_at: Time) -> Result<bool> {
    let sql =
        "WITH expired AS (DELETE FROM spent_sign_ons WHERE expires_at < now() - interval '1 day')
               INSERT INTO spent_sign_ons (hash, expires_at) VALUES ($1, $2)
               ON CONFLICT DO NOTHING RETURNING 1";
    Ok(!db.query(sql, &[&state, &expires_at]).await?.is_empty())
}
