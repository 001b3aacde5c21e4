//! Refreshes the query planner's statistics after bulk writes.

use super::{Db, Result, Writer, jobs::DueQuery};

pub const STALE: DueQuery =
    DueQuery("SELECT '' AS subject, at AS due_at FROM bulk_writes ORDER BY at");

pub async fn record_bulk_write(db: &Writer) -> Result<()> {
    db.execute("INSERT INTO bulk_writes (at) VALUES (now())", &[]).await
}

/// Analyzes the large tables, but skips any that autovacuum has locked.
pub async fn refresh(db: &Writer) -> Result<()> {
    db.batch_execute(
        "DELETE FROM bulk_writes;
         ANALYZE (SKIP_LOCKED) products, skus, product_history, members, changes, ranking_history",
    )
    .await
}

/// Counts the products, the categories, and the people and tokens.
pub async fn shop_size(db: &Db) -> Result<(usize, usize, usize)> {
    let sql = "SELECT (SELECT count(*) FROM products), (SELECT count(*) FROM categories),
                      (SELECT count(*) FROM users) + (SELECT count(*) FROM tokens)";
    db.query(sql, &[]).await?.one()
}
