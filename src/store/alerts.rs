//! The `alerts` table: the notices that have been told, or are to be.

use std::collections::HashSet;

use super::{Db, Result, Writer, column, jobs::DueQuery};
use crate::domain::{Time, notice::Notice};

pub const DUE: DueQuery = DueQuery(
    "SELECT id AS subject, due_at FROM alerts WHERE due_at IS NOT NULL AND gone_at IS NULL ORDER BY 2",
);

/// Returns the ids of the notices that were present when they were last saved.
pub async fn present(db: &Db) -> Result<HashSet<String>> {
    db.query_prepared("SELECT id FROM alerts WHERE gone_at IS NULL", &[]).await?.collect()
}

/// Saves which notices are present. A new one is due, unless it went no earlier than `forgotten`.
pub async fn save(db: &Writer, notices: &[Notice], now: Time, forgotten: Time) -> Result<()> {
    let sql = "WITH gone AS (UPDATE alerts SET gone_at = $3 WHERE gone_at IS NULL AND id <> ALL ($1))
               INSERT INTO alerts (id, text, due_at) SELECT *, $3 FROM unnest($1, $2) ORDER BY 1
               ON CONFLICT (id) DO UPDATE SET text = excluded.text, gone_at = NULL WHERE alerts.gone_at IS NOT NULL";
    db.execute("DELETE FROM alerts WHERE gone_at < $1", &[&forgotten]).await?;
    db.execute(sql, &[&column(notices, |it| &it.id), &column(notices, |it| &it.text), &now]).await
}

pub async fn unsent_text(db: &Db, id: &str) -> Result<Option<String>> {
    db.query("SELECT text FROM alerts WHERE id = $1 AND due_at IS NOT NULL", &[&id])
        .await?
        .optional()
}

pub async fn mark_sent(db: &Writer, id: &str) -> Result<()> {
    db.execute("UPDATE alerts SET due_at = NULL WHERE id = $1", &[&id]).await
}
