//! The one statement by which an instance learns what has changed.

use super::{
    Db, Result,
    categories::{CATEGORY, Category},
    column,
    jobs::Due,
    metrics,
};
use crate::ranking::{Time, leaders::Metric};

pub struct Poll {
    pub now: Time,
    /// The categories written since the time asked for.
    pub written: Vec<Category>,
    /// The XOR of all categories' digests, which shows whether `written` missed anything.
    pub digests: i64,
    pub metrics: Vec<Metric>,
    /// Of the last write to products.
    pub catalog: i64,
    /// Changes whenever a token is made or revoked.
    pub tokens: i64,
    /// When each job next has work, so that none needs a poll of its own.
    pub due: Vec<Option<Time>>,
}

/// `None` asks for every category.
pub async fn since(db: &Db, time: Option<Time>, jobs: &[Due]) -> Result<Poll> {
    let due = column(jobs, |Due(query)| format!("(SELECT due_at FROM ({query} LIMIT 1) work)"))
        .join(", ");
    let sql = format!(
        "SELECT now, digests, tokens, due, {CATEGORY},
                CASE WHEN row_number() OVER () = 1 THEN {} END AS metrics
         FROM (SELECT now(), ARRAY[{due}]::timestamptz[] AS due,
                      (SELECT coalesce(bit_xor(digest), 0) FROM categories) AS digests,
                      (SELECT coalesce(bit_xor(uuid_hash_extended(id, 0)), 0) FROM tokens) AS tokens
               OFFSET 0) shop
         LEFT JOIN categories ON $1 IS NULL OR written_at > $1",
        metrics::ALL
    );
    let rows = db.prepared(&sql, &[&time]).await?;
    let written = rows.iter().filter(|row| row.get::<_, Option<i64>>("digest").is_some());
    Ok(Poll {
        now: rows[0].get("now"),
        written: written.map(Category::read).collect(),
        digests: rows[0].get("digests"),
        metrics: metrics::read_all(&rows[0])?,
        catalog: metrics::read_catalog_revision(&rows[0]),
        tokens: rows[0].get("tokens"),
        due: rows[0].get("due"),
    })
}

pub async fn cursor_key(db: &Db) -> Result<Vec<u8>> {
    Ok(db.rows("SELECT key FROM cursor_key", &[]).await?[0].get(0))
}
