//! The planner's statistics.

use super::{Db, Result, jobs::DueQuery};

pub const STALE: DueQuery =
    DueQuery("SELECT '' AS subject, at AS due_at FROM bulk_writes ORDER BY at");

pub async fn record_bulk_write(db: &Db) -> Result<()> {
    db.batch_execute("INSERT INTO bulk_writes (at) VALUES (now())").await
}

/// Passes over a table that autovacuum is at. Needs a transaction.
pub async fn refresh(db: &Db) -> Result<()> {
    db.batch_execute(
        "DELETE FROM bulk_writes;
         ANALYZE (SKIP_LOCKED) products, skus, product_history, members, changes, ranking_history",
    )
    .await
}
