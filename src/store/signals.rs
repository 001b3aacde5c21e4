//! The `signals` table, and the sums of it in `totals`.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

use chrono::NaiveDate;
use chrono_tz::Tz;
use rust_decimal::Decimal;

use super::{Db, Result, Writer, column, connection::Params, unnest_columns};
use crate::domain::{
    MetricId, ProductId, SignalId, Time,
    leaders::{
        Metric,
        period::Period,
        signal::{MAX_LEAD, Signal},
    },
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

/// The least revision of a signal dated at or after a time. A batch's revision is its time, and no signal is dated
/// far ahead of that. So the index on revisions also serves searches by time.
pub(super) fn least_revision(since: Time) -> i64 {
    since.timestamp_micros().saturating_sub(MAX_LEAD.num_milliseconds() * 1_000)
}

/// Inserts signals and returns the ids that are new. Pass them in id order, so that two batches
/// cannot deadlock.
pub async fn insert(db: &Writer, signals: &[Signal], revision: i64) -> Result<HashSet<SignalId>> {
    insert_with(db, signals, revision, "ON CONFLICT DO NOTHING RETURNING id").await
}

/// Inserts signals whose ids are known to be new, which is faster.
pub async fn append(db: &Writer, signals: &[Signal], revision: i64) -> Result<()> {
    insert_with(db, signals, revision, "").await.map(drop)
}

async fn insert_with(
    db: &Writer,
    signals: &[Signal],
    revision: i64,
    clause: &str,
) -> Result<HashSet<SignalId>> {
    const COLUMNS: &str = "id, metric, product, value, at";
    let sql = format!(
        "INSERT INTO signals ({COLUMNS}, revision) {}, $6 {clause}",
        unnest_columns(COLUMNS, 1)
    );
    let params: Params = &[
        &column(signals, |signal| &signal.id),
        &column(signals, |signal| &signal.metric),
        &column(signals, |signal| &signal.product),
        &column(signals, |signal| signal.value),
        &column(signals, |signal| signal.at),
        &revision,
    ];
    db.query_prepared(&sql, params).await?.collect()
}

/// Sums a metric for each product in its span. The keys are indexes into `spans`, of those that have signals.
pub async fn sums(
    db: &Db,
    metric: &MetricId,
    spans: &[(&ProductId, Range<Time>)],
) -> Result<HashMap<usize, Decimal>> {
    let Some(first) = spans.iter().map(|(_, span)| span.start).min() else {
        return Ok(HashMap::new());
    };
    let sql = "SELECT n - 1, sum(value) FROM signals
               JOIN unnest($2, $3, $4) WITH ORDINALITY spans (of_product, since, until, n)
                 ON product = of_product AND at >= since AND at < until
               WHERE metric = $1 AND revision >= $5 GROUP BY n";
    let (starts, ends) =
        (column(spans, |(_, span)| span.start), column(spans, |(_, span)| span.end));
    let params: Params =
        &[metric, &column(spans, |(product, _)| product), &starts, &ends, &least_revision(first)];
    db.query(sql, params).await?.collect()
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
