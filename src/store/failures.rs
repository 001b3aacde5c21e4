//! The `job_failures` table: the one record of background work that is failing, be it a job, a
//! delivery or a pull. A row lasts until the work succeeds.

use std::collections::HashMap;

use tokio_postgres::types::Json;

use super::{Db, Result, Writer};
use crate::{domain::Time, refusal::Refusal};

/// When work that has failed may be tried again, if it is failing.
pub async fn retry_at(db: &Db, job: &str, subject: &str) -> Result<Option<Time>> {
    let sql = "SELECT retry_at FROM job_failures WHERE (job, subject) = ($1, $2)";
    Ok(db.query_prepared(sql, &[&job, &subject]).await?.first().map(|row| row.get(0)))
}

/// The latest error of each of a job's failing subjects.
pub async fn errors(db: &Db, job: &str) -> Result<HashMap<String, String>> {
    let rows = db.query("SELECT subject, error FROM job_failures WHERE job = $1", &[&job]).await?;
    Ok(rows.iter().map(|row| (row.get(0), row.get(1))).collect())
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
    let sql = "INSERT INTO job_failures AS old (job, subject, attempts, error, retry_at, problem)
               VALUES ($1, $2, 1, $3, $4 + interval '0.5 s', $5)
               ON CONFLICT (job, subject) DO UPDATE SET attempts = old.attempts + 1, error = $3, problem = $5,
                   retry_at = $4 + least(interval '0.5 s' * (1 << least(old.attempts, 10)), interval '1 min')";
    db.execute(sql, &[&job, &subject, &error, &now, &problem.map(Json)]).await
}

/// Without a subject, it clears all of the job's.
pub async fn clear(db: &Writer, job: &str, subject: Option<&str>) -> Result<()> {
    let sql = "DELETE FROM job_failures WHERE job = $1 AND ($2 IS NULL OR subject = $2)";
    db.execute(sql, &[&job, &subject]).await
}
