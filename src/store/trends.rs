//! Compares products' totals with those of the same part of the previous period.

use std::collections::HashMap;

use chrono::NaiveDate;

use super::{
    Db, Result,
    leaders::{COVERING_PERIODS, covering_periods},
    param::Param,
    products::CARD,
    signals,
};
use crate::domain::{
    CategoryId, MetricId, ProductId,
    leaders::{
        Ranked,
        span::Span,
        trend::{ComparablePeriod, TrendFigure},
    },
    order::sort::SortKey,
};

pub struct TrendsRequest {
    pub metric: MetricId,
    pub span: Span,
    pub category: Option<CategoryId>,
    pub by: TrendFigure,
}

/// Newcomers come first. A product whose sales and returns came to nothing is none.
const GAIN: &str = "CASE WHEN previous IS NULL AND total > 0 THEN 'Infinity'::numeric ELSE gain(total, previous) END";

/// Builds a query for each product's `total` and `previous`, with its parameters `$1` to `$7`.
fn sums(
    metric: &MetricId,
    span: Span,
    date: NaiveDate,
    comparable: Option<&ComparablePeriod>,
) -> (String, Vec<Box<dyn Param + Send>>) {
    let sql = format!(
        "SELECT product, sum(total) FILTER (WHERE own) AS total, sum(total) FILTER (WHERE NOT own) AS previous FROM (
             SELECT product, total, own FROM {COVERING_PERIODS}, LATERAL (
                 SELECT product, total FROM totals
                 WHERE (metric, period, start) = ($1, w.period, w.start) OFFSET 0) t
             UNION ALL SELECT product, value, false FROM signals
             WHERE metric = $1 AND at >= $5 AND at < $6 AND revision >= $7) parts
         GROUP BY product"
    );
    let before =
        comparable.map(|comparable| comparable.whole_days.clone()).or_else(|| span.before(date));
    let [periods, starts, owns] = covering_periods(span.days(date), before);
    let (from, to) =
        comparable.map(|comparable| (comparable.hours.start, comparable.hours.end)).unzip();
    let sent_after = Box::new(from.map(signals::least_revision));
    (
        sql,
        vec![
            Box::new(metric.clone()),
            periods,
            starts,
            owns,
            Box::new(from),
            Box::new(to),
            sent_after,
        ],
    )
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
        TrendFigure::Gain => GAIN,
        TrendFigure::Rise => "coalesce(total, 0) - coalesce(previous, 0)",
    };
    let (sums, values) = sums(metric, *span, date, comparable);
    let sql = format!(
        "WITH sums AS ({sums}),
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
    let (offset, limit) = (offset as i64, limit as i64);
    let mut params = Vec::from_iter(values.iter().map(|it| &**it as &dyn Param));
    params.extend([category as &dyn Param, &offset, &limit]);
    db.query(&sql, &params).await?.all()
}

/// Returns keys that sort products as [`ranked`] lists them by gain.
pub async fn gain_keys(
    db: &Db,
    (metric, span): (&MetricId, Span),
    date: NaiveDate,
    comparable: Option<&ComparablePeriod>,
) -> Result<HashMap<ProductId, SortKey>> {
    let (sums, values) = sums(metric, span, date, comparable);
    let sql = format!(
        "SELECT product, rank() OVER (ORDER BY {GAIN}, total NULLS FIRST) FROM ({sums}) sums WHERE {GAIN} IS NOT NULL"
    );
    let params = Vec::from_iter(values.iter().map(|it| &**it as &dyn Param));
    let ranks = db.query(&sql, &params).await?.all::<(_, i64)>()?.into_iter();
    Ok(ranks.map(|(product, rank)| (product, SortKey::Number(rank.into()))).collect())
}
