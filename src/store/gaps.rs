//! Finds the members whose scores are too close to their neighbours.

use super::{Db, Result, Writer, jobs::DueQuery};
use crate::domain::{CategoryId, ProductId};

/// Selects the categories in which a gap between scores is nearly used up.
pub const CROWDED: DueQuery = DueQuery(
    "SELECT category AS subject, 'epoch'::timestamptz AS due_at FROM members WHERE crowded ORDER BY 1",
);

/// Clears a category's `crowded` flags, which ask for renormalization, and returns the members that had one.
pub async fn take_crowded(db: &Writer, category: &CategoryId) -> Result<Vec<ProductId>> {
    let sql = "WITH taken AS (
                   UPDATE members SET crowded = false WHERE crowded AND (category = $1) IS TRUE
                   RETURNING product, score)
               SELECT product FROM taken WHERE score IS NOT NULL";
    db.query(sql, &[category]).await?.all()
}

/// Selects each member's gap: its distance to the member above or the ceiling, or to the floor if that is less.
const GAPS: &str =
    "SELECT product, least(lag(score, 1, 1::bigint << 53) OVER (ORDER BY score DESC) - score,
                                          score + (1::bigint << 53)) AS gap
                    FROM members WHERE category = $1 AND score IS NOT NULL";

pub async fn next_to_narrow_gaps(
    db: &Db,
    category: &CategoryId,
    gap: i64,
) -> Result<Vec<ProductId>> {
    let sql = format!("SELECT product FROM ({GAPS}) gaps WHERE gap < $2");
    db.query(&sql, &[category, &gap]).await?.all()
}

pub async fn smallest_gap(db: &Db, category: &CategoryId) -> Result<Option<i64>> {
    db.query(&format!("SELECT min(gap) FROM ({GAPS}) gaps"), &[category]).await?.one()
}
