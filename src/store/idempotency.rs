//! The answers kept under idempotency keys.

use uuid::Uuid;

use super::{Db, Result, Writer};
use crate::domain::history::chain::Hash;

#[derive(Debug, Clone)]
pub struct IdempotencyKey {
    pub caller: Uuid,
    pub key: String,
    /// A digest of method, path, query and body.
    pub request: Hash,
}

/// Returns the digest of the request that first used this key, and its answer.
pub async fn find(db: &Db, key: &IdempotencyKey) -> Result<Option<(Hash, String)>> {
    let sql = "SELECT request, answer FROM idempotency_keys
               WHERE caller = $1 AND key = $2 AND expires_at > now()";
    db.query_prepared(sql, &[&key.caller, &key.key]).await?.optional()
}

/// Saves an answer. One call in 32 also deletes some expired keys, so no background job has to.
pub async fn save(db: &Writer, key: &IdempotencyKey, answer: &str) -> Result<()> {
    let save = "INSERT INTO idempotency_keys (caller, key, request, answer, expires_at)
                VALUES ($1, $2, $3, $4, now() + interval '24 hours')
                ON CONFLICT (caller, key) DO UPDATE
                SET request = excluded.request, answer = excluded.answer, expires_at = excluded.expires_at";
    let clear = "DELETE FROM idempotency_keys WHERE ctid = ANY (ARRAY(
                     SELECT ctid FROM idempotency_keys WHERE expires_at < now()
                     ORDER BY expires_at LIMIT 128 FOR UPDATE SKIP LOCKED))";
    if rand::random_ratio(1, 32) {
        db.execute(clear, &[]).await?;
    }
    db.defer(save, &[&key.caller, &key.key, &key.request, &answer]).await
}
