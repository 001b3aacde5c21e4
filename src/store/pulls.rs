//! The `shopify_pulls` table, which serves every platform, and the stored data that a pull compares with the shop's.

use std::{collections::HashMap, time::Duration};

use rust_decimal::Decimal;
use serde::{Serialize, de::DeserializeOwned};
use strum::{AsRefStr, EnumString};
use tokio_postgres::types::Json;

use super::{Db, Result, Writer, jobs::DueQuery, row::from_row};
use crate::{
    connectors::remote::LinkedProduct,
    domain::{MetricId, ProductId, Time},
};

pub const DUE: DueQuery = DueQuery(
    "SELECT part AS subject, due_at FROM shopify_pulls WHERE due_at IS NOT NULL ORDER BY 2",
);

/// Each part is pulled separately, so that a long pull of one does not delay the other.
#[derive(Debug, Clone, Copy, PartialEq, AsRefStr, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum PullPart {
    Catalog,
    Orders,
}

pub struct Pull<S> {
    pub is_due: bool,
    /// How many times someone has asked for a pull. `is_requested` is set while one is unanswered.
    pub asked: i64,
    pub is_requested: bool,
    pub agreed_removals: usize,
    pub state: S,
}

/// The signals of one metric that were counted for one line of an order.
pub struct CountedSignals {
    pub product: ProductId,
    pub at: Time,
    pub signals: i64,
    pub total: Decimal,
}

from_row! { LinkedProduct { id, published, deleted } }
from_row! { CountedSignals { product, at, signals, total } }

pub async fn get<S: DeserializeOwned>(db: &Db, part: PullPart) -> Result<Pull<S>> {
    let sql = "SELECT (due_at <= clock_timestamp()) IS TRUE, asked, asked > answered, agreed_removals, state
               FROM shopify_pulls WHERE part = $1";
    let rows = db.query(sql, &[&part.as_ref()]).await?;
    let (is_due, asked, is_requested, agreed_removals, Json(state)) = rows.one()?;
    Ok(Pull { is_due, asked, is_requested, agreed_removals, state })
}

/// Saves a pull's state. It is next due after the pause, or at once if someone has asked for it meanwhile.
pub async fn save<S>(db: &Writer, part: PullPart, pull: &Pull<S>, pause: Duration) -> Result<()>
where
    S: Serialize + std::fmt::Debug + Sync,
{
    let sql = "UPDATE shopify_pulls SET state = $2, answered = $3,
                   due_at = CASE asked WHEN $3 THEN clock_timestamp() + $4 * interval '1 second' ELSE 'epoch' END,
                   agreed_removals = CASE asked WHEN $3 THEN 0 ELSE agreed_removals END
               WHERE part = $1";
    let pause = pause.as_secs() as i64;
    db.execute(sql, &[&part.as_ref(), &Json(&pull.state), &pull.asked, &pause]).await
}

/// Asks for a pull now. Orders are left out until the catalog that they refer to has been pulled.
pub async fn ask(db: &Writer, agreed_removals: u32) -> Result<()> {
    let sql = "UPDATE shopify_pulls
               SET due_at = 'epoch', asked = asked + 1, agreed_removals = greatest(agreed_removals, $1)
               WHERE part = 'catalog' OR due_at IS NOT NULL";
    db.execute(sql, &[&i64::from(agreed_removals)]).await
}

pub async fn start_orders(db: &Writer) -> Result<()> {
    let sql = "UPDATE shopify_pulls SET due_at = 'epoch' WHERE part = 'orders' AND due_at IS NULL";
    db.execute(sql, &[]).await
}

pub async fn reset(db: &Writer) -> Result<()> {
    let sql = "UPDATE shopify_pulls SET state = '{}', answered = asked, agreed_removals = 0,
                   due_at = CASE part WHEN 'catalog' THEN now() END";
    db.execute(sql, &[]).await
}

/// Returns the products whose external id starts with `prefix` and, if `only` is given, is in it.
pub async fn linked(
    db: &Db,
    prefix: &str,
    only: Option<&[String]>,
) -> Result<HashMap<String, LinkedProduct>> {
    // Of several with one external id, the last wins: the oldest that is not deleted.
    let sql = "SELECT external_id, id, published, deleted FROM products
               WHERE starts_with(external_id, $1) AND ($2 IS NULL OR external_id = ANY ($2))
               ORDER BY deleted DESC, created DESC, id";
    db.query(sql, &[&prefix, &only]).await?.collect()
}

/// Returns the signals counted for these order lines. A signal's id starts with its line's id and a slash.
pub async fn counted(
    db: &Db,
    lines: &[&str],
) -> Result<HashMap<(String, MetricId), CountedSignals>> {
    // `0` is the character after the slash.
    let sql = "SELECT line, metric, product, at, signals, total FROM unnest($1) line, LATERAL (
                   SELECT metric, min(product) AS product, min(at) AS at, count(*) AS signals, sum(value) AS total
                   FROM signals WHERE id > line || '/' AND id < line || '0' GROUP BY metric) counted";
    db.query(sql, &[&lines]).await?.collect()
}
