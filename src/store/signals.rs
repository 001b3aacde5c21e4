//! The `signals` table, and the sums of it in `totals`.

use std::collections::HashSet;

use chrono::NaiveDate;
use chrono_tz::Tz;

use super::{Db, Result, Writer, column, connection::Params};
use crate::domain::{
    MetricId, ProductId, SignalId, Time,
    leaders::{Metric, period::Period, signal::Signal},
};

const TOTAL: &str = "metric, period, start, product, total";

/// Builds a query for rows of `totals` from rows of metric, product, day and value. The days are
/// already local, so Postgres's own time zone rules play no part.
fn totals_query(by_day: &str) -> String {
    format!(
        r#"SELECT metric COLLATE "C", period COLLATE "C",
                  CASE period WHEN 'all' THEN 'epoch' ELSE date_trunc(period, day::timestamp)::date END AS start,
                  product COLLATE "C", sum(value) AS total
           FROM {by_day} by_day (metric, product, day, value), unnest(ARRAY['day', 'week', 'month', 'all']) period
           GROUP BY 1, 2, 3, 4"#
    )
}

/// Inserts signals and returns the ids that are new. Pass them in id order, so that two batches
/// cannot deadlock.
pub async fn insert(db: &Writer, signals: &[Signal], revision: i64) -> Result<HashSet<SignalId>> {
    let sql = "INSERT INTO signals (id, metric, product, value, at, revision)
               SELECT *, $6 FROM unnest($1, $2, $3, $4, $5)
               ON CONFLICT DO NOTHING RETURNING id";
    let params: Params = &[
        &column(signals, |signal| &signal.id),
        &column(signals, |signal| &signal.metric),
        &column(signals, |signal| &signal.product),
        &column(signals, |signal| signal.value),
        &column(signals, |signal| signal.at),
        &revision,
    ];
    db.query_prepared(sql, params).await?.collect()
}

/// Adds each signal to the totals of the periods that contain its day.
pub async fn count(db: &Writer, signals: &[Signal], days: &[NaiveDate]) -> Result<()> {
    let sql = format!(
        "INSERT INTO totals AS old ({TOTAL}) {} ORDER BY 1, 2, 3, 4
         ON CONFLICT (metric, period, start, product) DO UPDATE SET total = old.total + excluded.total",
        totals_query("unnest($1, $2, $3, $4)")
    );
    let params: Params = &[
        &column(signals, |signal| &signal.metric),
        &column(signals, |signal| &signal.product),
        &days,
        &column(signals, |signal| signal.value),
    ];
    db.query_prepared(&sql, params).await.map(drop)
}

/// Selects the signals of the metric `$1` with their days. `$3` lists the start of each day from
/// the date `$2` on.
const BY_DAY: &str = "(SELECT metric, product, $2 + width_bucket(at, $3) - 1, value
                       FROM signals WHERE metric = $1)";

async fn day_starts(db: &Db, metric: &MetricId, zone: Tz) -> Result<(NaiveDate, Vec<Time>)> {
    let sql =
        "SELECT coalesce(min(at), now()), coalesce(max(at), now()) FROM signals WHERE metric = $1";
    let (first, last): (Time, Time) = db.query(sql, &[metric]).await?.one()?;
    let [first, last] = [first, last].map(|at| at.with_timezone(&zone).date_naive());
    let days = first.iter_days().take_while(|day| *day <= last);
    Ok((first, days.map(|day| Period::Day.span(day, zone).start).collect()))
}

/// Recomputes a metric's totals from its signals. The metric must be locked.
pub async fn recount(db: &Writer, metric: &MetricId, zone: Tz) -> Result<()> {
    let (first, starts) = day_starts(db, metric, zone).await?;
    db.execute("DELETE FROM totals WHERE metric = $1", &[metric]).await?;
    let sql = format!("INSERT INTO totals ({TOTAL}) {}", totals_query(BY_DAY));
    db.execute(&sql, &[metric, &first, &starts]).await
}

/// Finds a total that is not the sum of its signals, and returns its product, period and first day.
pub async fn first_wrong_total(
    db: &Db,
    metric: &Metric,
) -> Result<Option<(ProductId, String, NaiveDate)>> {
    let (first, starts) = day_starts(db, &metric.id, metric.stamp.zone).await?;
    let sql = format!(
        "SELECT product, period, start
         FROM ({}) summed FULL JOIN (SELECT {TOTAL} FROM totals WHERE metric = $1) kept USING (period, start, product)
         WHERE summed.total IS DISTINCT FROM kept.total ORDER BY 1, 2, 3 LIMIT 1",
        totals_query(BY_DAY)
    );
    db.query(&sql, &[&metric.id, &first, &starts]).await?.optional()
}
