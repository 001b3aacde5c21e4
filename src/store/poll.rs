//! The one statement by which an instance learns what has changed.

use std::time::Instant;

use super::{
    Db, Result,
    categories::{CATEGORY, Category},
    column,
    jobs::DueQuery,
    metrics,
};
use crate::domain::{MarketId, Time, leaders::Metric};

pub struct Poll {
    pub now: Time,
    /// The time on this process's clock just before the statement was sent.
    pub started: Instant,
    /// Whether `written` has every category.
    pub is_complete: bool,
    /// The categories written since the time asked for.
    pub written: Vec<Category>,
    /// The XOR of all categories' digests, which shows whether `written` missed anything.
    pub digests: i64,
    pub metrics: Vec<Metric>,
    pub markets: Vec<MarketId>,
    /// The revision of the last write to products.
    pub catalog: i64,
    /// A checksum that changes whenever a token is created, edited or revoked.
    pub tokens: i64,
    /// When each job next has work, so that none needs a poll of its own.
    pub due: Vec<(DueQuery, Option<Time>)>,
    pub is_read_only: bool,
    /// Whether the server is a standby, which may lag by any amount.
    pub is_standby: bool,
}

/// The random values that each shop generates once.
#[derive(Clone, Default)]
pub struct Secrets {
    pub cursor_key: Vec<u8>,
    /// The shop's id in Redis. A copy in a database of another name gets another id.
    pub shop: String,
}

/// Polls for the categories written after `time`, or for all of them if it is `None`.
pub async fn since(db: &Db, time: Option<Time>, jobs: &[DueQuery]) -> Result<Poll> {
    let started = Instant::now();
    let due =
        column(jobs, |DueQuery(query)| format!("(SELECT due_at FROM ({query} LIMIT 1) work)"))
            .join(", ");
    let sql = format!(
        "SELECT now, digests, tokens, due, {CATEGORY},
                current_setting('transaction_read_only') = 'on' AS is_read_only, pg_is_in_recovery() AS is_standby,
                CASE WHEN row_number() OVER () = 1 THEN {} END AS metrics,
                CASE WHEN row_number() OVER () = 1 THEN ARRAY(SELECT id FROM markets) END AS markets
         FROM (SELECT now(), ARRAY[{due}]::timestamptz[] AS due,
                      (SELECT coalesce(bit_xor(digest), 0) FROM categories) AS digests,
                      (SELECT coalesce(bit_xor(hashtextextended(concat(id, role, categories), 0)), 0) FROM tokens) AS tokens
               OFFSET 0) shop
         LEFT JOIN categories ON $1 IS NULL OR written_at > $1",
        metrics::ALL
    );
    let rows = db.query_prepared(&sql, &[&time]).await?;
    let (now, digests, tokens, due): (_, _, _, Vec<_>) = rows.one()?;
    Ok(Poll {
        now,
        started,
        digests,
        tokens,
        metrics: metrics::read_all(&rows[0])?,
        markets: rows[0].try_get("markets")?,
        catalog: metrics::read_catalog(&rows[0]).revision,
        due: jobs.iter().copied().zip(due).collect(),
        is_complete: time.is_none(),
        is_read_only: rows[0].try_get("is_read_only")?,
        is_standby: rows[0].try_get("is_standby")?,
        written: rows.having("digest").all()?,
    })
}

pub async fn secrets(db: &Db) -> Result<Secrets> {
    let sql =
        "SELECT key, left(encode(sha256(key || convert_to(current_database(), 'UTF8')), 'hex'), 12)
               FROM cursor_key";
    let (cursor_key, shop) = db.query(sql, &[]).await?.one()?;
    Ok(Secrets { cursor_key, shop })
}
