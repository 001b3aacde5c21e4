//! The `test_periods` table, and the sales that a test's result is made of.

use std::{collections::BTreeMap, ops::Range};

use tokio_postgres::types::Json;
use uuid::Uuid;

use super::{Db, Result, Writer, connection::Params, jobs::DueQuery, row::from_row, signals};
use crate::domain::{CategoryId, MetricId, ProductId, Time, Version, experiment::rhythm::Sales};

/// Selects the id of each running test, and when it is next switched or looked at.
pub const DUE: DueQuery = DueQuery(
    "SELECT plan::text AS subject, due_at FROM test_periods WHERE due_at IS NOT NULL ORDER BY due_at",
);

#[derive(Debug, Clone, Copy)]
pub struct Period {
    pub number: usize,
    pub is_on: bool,
    /// `None` if shoppers did not really have its order.
    pub served_from: Option<Time>,
    /// `None` once it is over.
    pub due_at: Option<Time>,
}

from_row! { |row| Period { number = row.try_get::<_, i32>("number")? as usize, is_on, served_from, due_at } }
from_row! { Sales { total, count, squares } }

/// Returns the period that a test is in, as far as anyone has looked.
pub async fn open_period(db: &Db, plan: Uuid) -> Result<Option<Period>> {
    let sql = "SELECT number, is_on, served_from, due_at FROM test_periods WHERE plan = $1 ORDER BY number DESC LIMIT 1";
    Ok(db.query(sql, &[&plan]).await?.optional::<Period>()?.filter(|it| it.due_at.is_some()))
}

/// Returns those of these changes that took back a start of a test.
pub async fn period_ends(db: &Db, changes: &[Uuid]) -> Result<Vec<Uuid>> {
    let sql = "SELECT DISTINCT c.id FROM changes c JOIN changes start ON start.id = c.undoes JOIN plans ON plans.id = start.plan
               WHERE c.id = ANY ((SELECT $1)::uuid[]) AND start.source = 'plan_start' AND plans.test IS NOT NULL";
    db.query_by_keys(changes.len(), sql, &[&changes]).await?.all()
}

/// Returns whether a test is on in the first period of a pair, and not in the second.
pub async fn coin(db: &Db, plan: Uuid, pair: usize) -> Result<bool> {
    let sql = "SELECT get_byte(sha256(uuid_send(coin_seed) || int8send($2)), 0) % 2 = 1 FROM plans WHERE id = $1";
    db.query(sql, &[&plan, &(pair as i64)]).await?.one()
}

/// `pushed` has the version of each category that is pushed to a shop.
pub async fn begin_period(
    db: &Writer,
    plan: Uuid,
    Period { number, is_on, served_from, due_at }: Period,
    pushed: &BTreeMap<&CategoryId, Version>,
) -> Result<()> {
    let sql = "INSERT INTO test_periods (plan, number, is_on, served_from, due_at, pushed) VALUES ($1, $2, $3, $4, $5, $6)";
    db.execute(sql, &[&plan, &(number as i32), &is_on, &served_from, &due_at, &Json(pushed)]).await
}

pub async fn update_period(db: &Writer, plan: Uuid, period: Period) -> Result<()> {
    let sql =
        "UPDATE test_periods SET served_from = $3, due_at = $4 WHERE (plan, number) = ($1, $2)";
    db.execute(sql, &[&plan, &(period.number as i32), &period.served_from, &period.due_at]).await
}

/// Returns a test's periods in their order. One is served only from when the last of its pushes had arrived.
pub async fn periods(db: &Db, plan: Uuid) -> Result<Vec<Period>> {
    let sql = "SELECT number, is_on, due_at,
                      CASE WHEN served_from IS NOT NULL AND arrived IS NOT FALSE THEN greatest(served_from, last) END AS served_from
               FROM test_periods, LATERAL (
                   SELECT bool_and(at IS NOT NULL) AS arrived, max(at) AS last FROM jsonb_each_text(pushed) LEFT JOIN LATERAL (
                       SELECT at FROM deliveries WHERE category = key AND version >= value::bigint AND target <> 'webhook' AND error IS NULL
                       ORDER BY version, number LIMIT 1) first ON true) pushes
               WHERE plan = $1 ORDER BY number";
    db.query(sql, &[&plan]).await?.all()
}

/// Returns the products that were in any of these categories at any time of a span.
pub async fn members_during(
    db: &Db,
    categories: &[CategoryId],
    span: &Range<Time>,
) -> Result<Vec<ProductId>> {
    let sql = format!(
        "SELECT DISTINCT product COLLATE \"C\" FROM unnest($1) tested (id), LATERAL (
             SELECT product FROM members_at(tested.id, coalesce({}, 0))
             UNION ALL
             SELECT product FROM changes c, LATERAL (
                 SELECT product FROM ranking_history WHERE (category, version, action) = (c.category, c.version, 'add') OFFSET 0) h
             WHERE c.category = tested.id AND c.at > $2 AND c.at < $3 AND 'add' = ANY (c.actions)) members",
        super::changes::version_in_force("tested.id", "$2")
    );
    db.query(&sql, &[&categories, &span.start, &span.end]).await?.all()
}

/// Sums these products' signals between each of some ascending times and the next.
pub async fn sales_between(
    db: &Db,
    metric: &MetricId,
    products: &[ProductId],
    times: &[Time],
) -> Result<Vec<Sales>> {
    let [first, .., last] = times else { return Ok(vec![]) };
    let sql = "SELECT width_bucket(at, $2)::bigint - 1, sum(value)::float8 AS total,
                      (count(*) FILTER (WHERE value > 0))::float8 AS count, sum(greatest(value::float8, 0) ^ 2) AS squares
               FROM signals WHERE metric = $1 AND at >= $3 AND at < $4 AND revision >= $5 AND product = ANY ($6) GROUP BY 1";
    let params: Params =
        &[metric, &times, first, last, &signals::least_revision(*first), &products];
    let mut spans = vec![Sales::default(); times.len() - 1];
    for (nth, sales) in db.query(sql, params).await?.all::<(usize, Sales)>()? {
        spans[nth] = sales;
    }
    Ok(spans)
}
