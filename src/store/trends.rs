//! Compares products' totals with those of the same part of the previous period.

use chrono::{NaiveDate, TimeDelta};

use super::{
    Db, Result,
    connection::Params,
    leaders::{COVERING_PERIODS, covering_periods},
    products::CARD,
};
use crate::domain::{
    CategoryId, MetricId,
    leaders::{
        Ranked,
        span::Span,
        trend::{ComparablePeriod, TrendFigure},
    },
};

pub struct TrendsRequest {
    pub metric: MetricId,
    pub span: Span,
    pub category: Option<CategoryId>,
    pub by: TrendFigure,
}

/// Returns a page of the ranking, and for each product whether it is deleted.
pub async fn ranked(
    db: &Db,
    TrendsRequest { metric, span, category, by }: &TrendsRequest,
    date: NaiveDate,
    comparable: Option<&ComparablePeriod>,
    offset: usize,
    limit: usize,
) -> Result<Vec<(Ranked, bool)>> {
    let figure = match by {
        TrendFigure::Total => "total",
        TrendFigure::Previous => "previous",
        TrendFigure::Gain => {
            "coalesce(gain(total, previous), CASE WHEN total > 0 THEN 'Infinity'::numeric END)"
        }
        TrendFigure::Rise => "coalesce(total, 0) - coalesce(previous, 0)",
    };
    let sql = format!(
        "WITH sums AS (
             SELECT product, sum(total) FILTER (WHERE own) AS total,
                    sum(total) FILTER (WHERE NOT own) AS previous FROM (
                 SELECT product, total, own FROM {COVERING_PERIODS}, LATERAL (
                     SELECT product, total FROM totals
                     WHERE (metric, period, start) = ($1, w.period, w.start) OFFSET 0) t
                 UNION ALL SELECT product, value, false FROM signals
                 WHERE metric = $1 AND at >= $5 AND at < $6 AND revision >= $7) parts
             GROUP BY product),
         page AS (
             SELECT product, total, previous, rank() OVER (ORDER BY {figure} DESC) FROM sums
             WHERE {figure} IS NOT NULL
               AND ($8 IS NULL OR (SELECT score FROM members m
                                    WHERE (m.category, m.product) = ($8, sums.product)) IS NOT NULL)
             ORDER BY rank, total DESC NULLS LAST, product OFFSET $9 LIMIT $10)
         SELECT p.deleted, rank, {CARD}, p.in_stock,
                jsonb_build_array(total::text, previous::text, gain(total, previous)::text) AS figures
         FROM page JOIN products p ON p.id = page.product
         ORDER BY rank, total DESC NULLS LAST, product"
    );
    let before =
        comparable.map(|comparable| comparable.whole_days.clone()).or_else(|| span.before(date));
    let [periods, starts, owns] = covering_periods(span.days(date), before);
    let (from, to) =
        comparable.map(|comparable| (comparable.hours.start, comparable.hours.end)).unzip();
    // A batch's revision is its time, and no signal is dated more than a day ahead of that.
    let sent_after = from.map(|from| (from - TimeDelta::days(1)).timestamp_micros());
    let (offset, limit) = (offset as i64, limit as i64);
    let params: Params =
        &[metric, &*periods, &*starts, &*owns, &from, &to, &sent_after, category, &offset, &limit];
    db.query(&sql, params).await?.all()
}
