//! The planner's statistics.

use super::{Db, Result, jobs::Due};

pub const STALE: Due = Due("SELECT '' AS subject, at AS due_at FROM bulk_writes ORDER BY at");

pub async fn note_bulk_write(db: &Db) -> Result<()> {
    db.run("INSERT INTO bulk_writes (at) VALUES (now())").await
}

/// Passes over a table that autovacuum is at. Needs a transaction.
pub async fn refresh(db: &Db) -> Result<()> {
    db.run(
        "DELETE FROM bulk_writes;
         ANALYZE (SKIP_LOCKED) products, skus, product_history, members, changes, ranking_history",
    )
    .await
}
