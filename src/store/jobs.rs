//! What is due, and what has failed.

use super::{Db, Result};
use crate::domain::Time;

/// A query for a job's work: rows of `subject` and `due_at`, the earliest first. The poll reads its
/// first row four times a second, so that must be cheap.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct DueQuery(pub(super) &'static str);

/// The subjects that are due and not waiting to be retried, the longest due first.
pub async fn due(db: &Db, job: &str, DueQuery(query): DueQuery, now: Time) -> Result<Vec<String>> {
    let sql = format!(
        "SELECT subject FROM ({query}) work
         WHERE due_at <= $2 AND subject NOT IN (SELECT subject FROM job_failures WHERE job = $1 AND retry_at > $2)
         GROUP BY subject ORDER BY min(due_at), subject"
    );
    Ok(db.query_prepared(&sql, &[&job, &now]).await?.iter().map(|row| row.get(0)).collect())
}

/// How often in a row this work has failed, and when it may be tried again.
pub async fn failures(db: &Db, job: &str, subject: &str) -> Result<Option<(i32, Time)>> {
    let sql = "SELECT attempts, retry_at FROM job_failures WHERE (job, subject) = ($1, $2)";
    Ok(db.query_prepared(sql, &[&job, &subject]).await?.first().map(|row| (row.get(0), row.get(1))))
}

pub async fn record_failure(
    db: &Db,
    job: &str,
    subject: &str,
    error: &str,
    retry_at: Time,
) -> Result<()> {
    let sql = "INSERT INTO job_failures AS old (job, subject, attempts, error, retry_at)
               VALUES ($1, $2, 1, $3, $4)
               ON CONFLICT (job, subject) DO UPDATE SET attempts = old.attempts + 1, error = $3, retry_at = $4";
    db.query(sql, &[&job, &subject, &error, &retry_at]).await.map(drop)
}

pub async fn clear_failures(db: &Db, job: &str, subject: &str) -> Result<()> {
    db.query("DELETE FROM job_failures WHERE (job, subject) = ($1, $2)", &[&job, &subject])
        .await
        .map(drop)
}
