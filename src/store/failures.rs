//! The `job_failures` table, which records every failing job, delivery and pull. A row lasts until
//! its work succeeds.

use std::collections::HashMap;

use tokio_postgres::types::Json;

use super::{Db, Result, Writer, row::from_row};
use crate::{domain::Time, refusal::Refusal};

/// A retry that is further off than the longest backoff was set by a clock that was wrong.
pub(super) const IS_PLAUSIBLE: &str = "retry_at < now() + interval '2 min'";

/// Returns when failing work may be retried, or `None` if it is not failing.
pub async fn retry_at(db: &Db, job: &str, subject: &str) -> Result<Option<Time>> {
    let sql = &format!(
        "SELECT CASE WHEN {IS_PLAUSIBLE} THEN retry_at ELSE 'epoch' END FROM job_failures WHERE (job, subject) = ($1, $2)"
    );
    db.query_prepared(sql, &[&job, &subject]).await?.optional()
}

pub struct Failure {
    pub job: String,
    pub subject: String,
    pub attempts: i32,
    pub error: String,
    pub problem: Option<Refusal>,
    pub since: Time,
}

from_row! { |row| Failure { job, subject, attempts, error, since, problem = problem(row) } }

/// Returns all failing work, with the longest failing first.
pub async fn all(db: &Db) -> Result<Vec<Failure>> {
    let sql = "SELECT job, subject, attempts, error, problem, since FROM job_failures ORDER BY since, job, subject";
    db.query_prepared(sql, &[]).await?.all()
}

/// Returns the latest error of each of a job's failing subjects.
pub async fn errors(db: &Db, job: &str) -> Result<HashMap<String, String>> {
    db.query("SELECT subject, error FROM job_failures WHERE job = $1", &[&job]).await?.collect()
}

/// Reads a `problem` column. One whose cause only another release knows counts as none.
pub(super) fn problem(row: &tokio_postgres::Row) -> Option<Refusal> {
    row.try_get("problem").ok().map(|Json(problem)| problem)
}

/// The backoff starts at half a second, and doubles with each failure up to a minute.
pub async fn record(
    db: &Writer,
    job: &str,
    subject: &str,
    error: &str,
    problem: Option<&Refusal>,
    now: Time,
) -> Result<()> {
    let sql = "INSERT INTO job_failures AS old (job, subject, attempts, error, retry_at, problem, since)
               VALUES ($1, $2, 1, $3, $4 + interval '0.5 s', $5, $4)
               ON CONFLICT (job, subject) DO UPDATE SET attempts = old.attempts + 1, error = $3, problem = $5,
                   retry_at = $4 + least(interval '0.5 s' * (1 << least(old.attempts, 10)), interval '1 min')";
    db.execute(sql, &[&job, &subject, &error, &now, &problem.map(Json)]).await
}

/// Clears one subject's failure, or all of the job's if `subject` is `None`.
pub async fn clear(db: &Writer, job: &str, subject: Option<&str>) -> Result<()> {
    let sql = "DELETE FROM job_failures WHERE job = $1 AND ($2 IS NULL OR subject = $2)";
    db.execute(sql, &[&job, &subject]).await
}
