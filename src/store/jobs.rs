//! Finds which of a job's work is due.

use super::{Db, Result, failures::IS_PLAUSIBLE};
use crate::domain::Time;

/// A query for a job's work: rows of `subject` and `due_at`, the earliest first. The poll reads its
/// first row four times a second, so that must be cheap.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct DueQuery(pub(super) &'static str);

/// Returns the subjects that are due and not in backoff, the most overdue first.
pub async fn due(db: &Db, job: &str, DueQuery(query): DueQuery, now: Time) -> Result<Vec<String>> {
    let sql = format!(
        "SELECT subject FROM ({query}) work
         WHERE due_at <= $2 AND subject NOT IN (SELECT subject FROM job_failures WHERE job = $1 AND retry_at > $2 AND {IS_PLAUSIBLE})
         GROUP BY subject ORDER BY min(due_at), subject"
    );
    db.query_prepared(&sql, &[&job, &now]).await?.all()
}
