//! The one statement by which an instance learns what has changed.

use super::{
    Db, Result,
    categories::Category,
    metrics::{self, Metric},
};
use crate::ranking::Time;

pub struct Poll {
    pub now: Time,
    /// The categories written since the time asked for.
    pub written: Vec<Category>,
    /// The XOR of all categories' tags, which shows whether `written` missed anything.
    pub tags: i64,
    pub metrics: Vec<Metric>,
    /// Changes whenever a token is made or revoked.
    pub tokens: i64,
    /// Whether each job has work, so that none needs a poll of its own.
    pub plans_due: bool,
    pub expired: bool,
    pub crowded: bool,
}

/// `None` asks for every category.
pub async fn since(db: &Db, time: Option<Time>) -> Result<Poll> {
    let sql = format!("SELECT *, CASE WHEN row_number() OVER () = 1 THEN {} END AS metrics FROM (
                   SELECT now(),
                          (SELECT coalesce(bit_xor(tag), 0) FROM categories) AS tags,
                          (SELECT coalesce(bit_xor(uuid_hash_extended(id, 0)), 0) FROM tokens) AS tokens,
                          (SELECT min(due_at) FROM plans) <= now() IS TRUE AS plans_due,
                          (SELECT min(least(pin_until, hidden_until)) FROM members
                           WHERE score IS NOT NULL) <= now() IS TRUE AS expired,
                          (SELECT min(category) FROM members WHERE crowded) IS NOT NULL AS crowded
                   OFFSET 0
               ) digests LEFT JOIN categories ON $1 IS NULL OR written_at > $1", metrics::ALL);
    let rows = db.prepared(&sql, &[&time]).await?;
    let written = rows.iter().filter(|row| row.get::<_, Option<i64>>("tag").is_some());
    Ok(Poll {
        now: rows[0].get("now"),
        written: written.map(Category::read).collect(),
        tags: rows[0].get("tags"),
        metrics: metrics::read_all(&rows[0])?,
        tokens: rows[0].get("tokens"),
        plans_due: rows[0].get("plans_due"),
        expired: rows[0].get("expired"),
        crowded: rows[0].get("crowded"),
    })
}

pub async fn cursor_key(db: &Db) -> Result<Vec<u8>> {
    Ok(db.rows("SELECT key FROM cursor_key", &[]).await?[0].get(0))
}
