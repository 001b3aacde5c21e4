//! Rankings and figures from `totals`.
//!
//! Totals are looked up one by one rather than joined: the planner takes a period that began after
//! its statistics were gathered for a single row, and would then join in quadratic time.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    ops::Range,
};

use chrono::NaiveDate;
use futures_util::Stream;
use tokio_postgres::types::Json;

use super::{
    Db, Result, column,
    connection::Params,
    lanes,
    param::Param,
    products::CARD,
    row::{FromRow, from_row},
};
use crate::domain::{
    Card, CategoryId, MetricId, ProductId, SoldOut, Version,
    leaders::{
        Board, Figure, Figures, Interval, Metric, MetricStamp, Ranked, RankingSlice, Tally,
        period::Period, span::Span,
    },
    order::sort::SortKey,
};

const BEST_FIRST: &str = "figure DESC, product";

const HIDDEN_EVERYWHERE: &str = "SELECT product FROM members m WHERE hidden AND score IS NOT NULL
    AND NOT EXISTS (SELECT FROM members WHERE product = m.product AND score IS NOT NULL AND NOT hidden OFFSET 0)";

from_row! { Ranked { rank, card: Card, figures: json } }
from_row! { Tally { card: Card, withheld, periods: json } }

/// Builds SQL for the total of the metric `$1` for the `product` of a row `r`.
fn total(period: &str, start: &str) -> String {
    format!(
        "(SELECT total FROM totals t
          WHERE (t.metric, t.period, t.start, t.product) = ($1, {period}, {start}, r.product))"
    )
}

/// Builds SQL for [`Figures`] as JSON, given SQL for the total and the previous total.
fn figures(total: &str, previous: &str) -> String {
    format!(
        "(SELECT jsonb_build_array(total::text, previous::text, gain(total, previous)::text)
          FROM (SELECT {total} AS total, {previous} AS previous OFFSET 0) pair)"
    )
}

/// Unnests the arrays from [`covering_periods`]. `own` is false for the periods of the previous span.
pub(super) const COVERING_PERIODS: &str = "unnest($2, $3, $4) w (period, start, own)";

/// Returns parameters that list the stored periods covering the days `own` and the days `before`.
pub(super) fn covering_periods(
    own: Option<Range<NaiveDate>>,
    before: Option<Range<NaiveDate>>,
) -> [Box<dyn Param + Send>; 3] {
    let covering = |days, is_own| {
        Period::covering(days)
            .into_iter()
            .map(move |(period, start)| (period.as_ref().to_owned(), start, is_own))
    };
    let all_time = || vec![(Interval::All.as_ref().to_owned(), NaiveDate::default(), true)];
    let mut parts = own.map_or_else(all_time, |days| covering(days, true).collect());
    parts.extend(before.into_iter().flat_map(|days| covering(days, false)));
    let (periods, starts, owns): (Vec<_>, Vec<_>, Vec<_>) = parts.into_iter().collect();
    [Box::new(periods), Box::new(starts), Box::new(owns)]
}

/// Returns `$2` to `$4`. For a calendar span they are its period, its start and the previous start.
/// For a rolling span they are the arrays for [`COVERING_PERIODS`].
fn span_params(span: Span, date: NaiveDate) -> [Box<dyn Param + Send>; 3] {
    let Span::Calendar(period) = span else {
        return covering_periods(span.days(date), span.before(date));
    };
    let (start, before) = period.starts(date);
    [Box::new(period.as_ref().to_owned()), Box::new(start), Box::new(before)]
}

/// Builds SQL for a product's total in the span or, if `own` is false, in the previous span.
fn total_in(span: Span, own: bool) -> String {
    match span {
        Span::Calendar(_) => total("$2", if own { "$3" } else { "$4" }),
        Span::Rolling(_) => {
            format!(
                "(SELECT sum({}) FROM {COVERING_PERIODS} WHERE own = {own})",
                total("w.period", "w.start")
            )
        }
    }
}

fn figures_in(span: Span) -> String {
    figures(&total_in(span, true), &total_in(span, false))
}

/// Builds SQL for each `product` that has a `figure`, among those of the query `among` or else shop-wide.
fn candidates(span: Span, by: Figure, among: Option<&str>) -> String {
    let own = by == Figure::Total;
    let rows = match (among, span) {
        (Some(among), _) => {
            format!("SELECT product, {} AS total FROM ({among}) r", total_in(span, own))
        }
        (None, Span::Calendar(_)) => format!(
            "SELECT product, total FROM totals WHERE (metric, period, start) = ($1, $2, {})",
            if own { "$3" } else { "$4" }
        ),
        (None, Span::Rolling(_)) => format!(
            "SELECT product, sum(total) AS total FROM {COVERING_PERIODS}, LATERAL (
                 SELECT product, total FROM totals
                 WHERE (metric, period, start) = ($1, w.period, w.start) OFFSET 0) t
             WHERE own = {own} GROUP BY product"
        ),
    };
    let figure = match by {
        Figure::Gain => format!("gain({}, r.total)", total_in(span, true)),
        _ => "total".into(),
    };
    format!(
        "(SELECT product, figure FROM (SELECT product, {figure} AS figure FROM ({rows} OFFSET 0) r WHERE total IS NOT NULL OFFSET 0) r
          WHERE figure IS NOT NULL)"
    )
}

/// Returns a slice of a ranking. If `public` is set, it leaves out products that shoppers are not shown.
pub async fn ranked(
    db: &Db,
    (metric, span, by): (&MetricId, Span, Figure),
    date: NaiveDate,
    category: Option<&CategoryId>,
    public: bool,
    slice: &RankingSlice,
) -> Result<Vec<Ranked>> {
    let served = [SoldOut::Keep, SoldOut::Sink, SoldOut::Hide].map(|sold_out| {
        format!("WHEN '{}' THEN {}", sold_out.as_ref(), lanes::filter(None, sold_out))
    });
    let members = &*format!(
        "SELECT product FROM members WHERE category = $5 AND score IS NOT NULL
         AND (NOT $6 OR CASE (SELECT sold_out FROM categories WHERE id = $5) {} END)",
        served.join(" ")
    );
    let candidates = candidates(span, by, category.map(|_| members));
    let shown = match category {
        // Sorting comes first, so that a page looks up only the products that it reaches.
        None if public => format!(
            "(SELECT product, figure FROM {candidates} r ORDER BY {BEST_FIRST} OFFSET 0) r
             WHERE (SELECT published AND NOT deleted FROM products WHERE id = r.product)
               AND product NOT IN ({HIDDEN_EVERYWHERE})"
        ),
        _ => format!("{candidates} r"),
    };
    let (around, first, last) = match slice {
        RankingSlice::Page { offset, limit } => (None, *offset as i64 + 1, (offset + limit) as i64),
        RankingSlice::Around { product, neighbours } => {
            (Some(product), -(*neighbours as i64), *neighbours as i64)
        }
    };
    let sql = format!(
        "WITH ranked AS (
             SELECT product, rank() OVER (ORDER BY figure DESC),
                    row_number() OVER (ORDER BY {BEST_FIRST}) AS place
             FROM (SELECT product, figure FROM {shown} ORDER BY {BEST_FIRST} LIMIT CASE WHEN $7 IS NULL THEN $9 END) r)
         SELECT rank, {CARD}, p.in_stock, {} AS figures
         FROM ranked r, LATERAL (SELECT {CARD}, in_stock, published, deleted FROM products p
                                  WHERE id = r.product OFFSET 0) p
         WHERE place - CASE WHEN $7 IS NULL THEN 0 ELSE (SELECT place FROM ranked WHERE product = $7) END
               BETWEEN $8 AND $9
         ORDER BY place",
        figures_in(span),
    );
    let [two, three, four] = span_params(span, date);
    let params: Params =
        &[metric, &*two, &*three, &*four, &category, &public, &around, &first, &last];
    db.query(&sql, params).await?.all()
}

/// Returns the products that are hidden in each of their categories.
pub async fn hidden_everywhere(db: &Db) -> Result<BTreeSet<ProductId>> {
    db.query_prepared(HIDDEN_EVERYWHERE, &[]).await?.collect()
}

/// Returns the sort keys of a category's members and of `others`, for those that have the figure.
pub async fn sort_keys(
    db: &Db,
    board: &Board,
    date: NaiveDate,
    category: &CategoryId,
    others: &[ProductId],
) -> Result<HashMap<ProductId, SortKey>> {
    let among = "SELECT product FROM members WHERE category = $5 AND score IS NOT NULL
                 UNION ALL SELECT unnest($6)";
    let sql = format!(
        "SELECT product, rank() OVER (ORDER BY figure) FROM {} r",
        candidates(Span::Calendar(board.period), board.by, Some(among))
    );
    let ((start, before), period) = (board.period.starts(date), &board.period.as_ref());
    let rows = db.query(&sql, &[&board.metric, period, &start, &before, category, &others]).await?;
    let ranks = rows.all::<(_, i64)>()?.into_iter();
    Ok(ranks.map(|(product, rank)| (product, SortKey::Number(rank.into()))).collect())
}

/// Returns each product's figures, in the order given.
pub async fn figures_of(
    db: &Db,
    metric: &MetricId,
    span: Span,
    date: NaiveDate,
    products: &[ProductId],
) -> Result<Vec<Figures>> {
    let sql = format!(
        "SELECT {} FROM unnest($5) WITH ORDINALITY r (product, n) ORDER BY n",
        figures_in(span)
    );
    let [two, three, four] = span_params(span, date);
    let rows = db.query(&sql, &[metric, &*two, &*three, &*four, &products]).await?;
    Ok(rows.all()?.into_iter().map(|Json(figures)| figures).collect())
}

/// Returns those of the products whose `sales` in a span are above zero, or `None` if no product has any in it.
pub async fn sold(
    db: &Db,
    span: Span,
    date: NaiveDate,
    products: &[ProductId],
) -> Result<Option<HashSet<ProductId>>> {
    let totals = "FROM totals WHERE (metric, period, start) = ($1, w.period, w.start)";
    let sql = format!(
        "SELECT ARRAY(SELECT product FROM {COVERING_PERIODS}, LATERAL (SELECT product, total {totals} AND product = ANY ($5) OFFSET 0) t
                      GROUP BY product HAVING sum(total) > 0)
         FROM {COVERING_PERIODS}, LATERAL (SELECT {totals} LIMIT 1) any_sale
         LIMIT 1"
    );
    let [periods, starts, owns] = covering_periods(span.days(date), None);
    let rows =
        db.query(&sql, &[&MetricId::sales(), &*periods, &*starts, &*owns, &products]).await?;
    Ok(rows.optional::<Vec<ProductId>>()?.map(HashSet::from_iter))
}

/// Streams the figures of every product with a signal, or only of those whose signals or details
/// were written after the stamp `since`. It must run in a transaction.
pub async fn tallies<'a>(
    db: &'a Db,
    metric: &Metric,
    since: Option<MetricStamp>,
) -> Result<impl Stream<Item = Result<Vec<Tally>>> + use<'a>> {
    let products = match since {
        None => "SELECT product FROM totals WHERE (metric, period) = ($1, 'all')".into(),
        Some(_) => format!(
            "SELECT product FROM signals WHERE metric = $1 AND revision > $5
             UNION SELECT product FROM (SELECT DISTINCT product FROM product_history WHERE revision >= $6) r
                   WHERE {} IS NOT NULL",
            total("'all'", "'epoch'::date")
        ),
    };
    let sql = format!(
        "SELECT {CARD}, p.in_stock, p.deleted OR NOT p.published AS withheld,
                to_jsonb(ARRAY(SELECT {} FROM unnest($2, $3, $4) w (period, start, before))) AS periods
         FROM ({products}) r, LATERAL (SELECT {CARD}, in_stock, published, deleted FROM products p
                                  WHERE id = r.product OFFSET 0) p",
        figures(&total("w.period", "w.start"), &total("w.period", "w.before"))
    );
    let written = match since.filter(|stamp| stamp.catalog != metric.stamp.catalog) {
        Some(stamp) => {
            super::catalog_history::least_revision_after(db, Version(stamp.catalog.version)).await?
        }
        None => None,
    };
    let starts = Interval::ALL.map(|period| period.starts(metric.stamp.today));
    let params: Params = &[
        &metric.id,
        &column(&Interval::ALL, Interval::as_ref),
        &column(&starts, |(start, _)| start),
        &column(&starts, |(_, before)| before),
        &since.map(|stamp| stamp.revision),
        &written,
    ];
    db.batches(&sql, params, Tally::from_row).await
}
