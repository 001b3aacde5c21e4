//! What counting a file of orders has to know: its products, and the signals that files and pulls have left.

use std::{collections::HashMap, ops::Range};

use rust_decimal::Decimal;

use super::{Db, Result, Writer, column, row::from_row};
use crate::domain::{
    MetricId, ProductId, Time,
    leaders::orders::{FROM_FILE, FROM_PULLS, OrderKey, RETURN, SaleTime, UNNAMED, WHOLE_DAY},
};

/// The sum of an order's signals for one product and metric: of its sale, or of one of its returns.
pub struct Counted {
    pub key: OrderKey,
    pub product: ProductId,
    pub metric: MetricId,
    pub at: SaleTime,
    pub is_return: bool,
    pub total: Decimal,
}

from_row! { |row| Counted {
    key = OrderKey(row.try_get("key")?), product, metric,
    at = SaleTime::new(row.try_get("at")?, row.try_get("is_day")?), is_return, total
} }

/// Builds a query for [`Counted`] from rows of signals.
fn sums_of(signals: &str) -> String {
    format!(
        "SELECT split_part(id, '/', 1) AS key, product, metric, at, id LIKE '%{WHOLE_DAY}%' AS is_day,
                id LIKE '%{RETURN}' AS is_return, sum(value) AS total
         FROM {signals} GROUP BY 1, 2, 3, 4, 5, 6"
    )
}

fn is_pulled() -> String {
    format!("({})", FROM_PULLS.map(|prefix| format!("starts_with(id, '{prefix}')")).join(" OR "))
}

/// Returns the products that have each name, in any case. Published ones are preferred, and deleted ones come last.
pub async fn named(db: &Db, names: &[&str]) -> Result<HashMap<String, Vec<ProductId>>> {
    let sql = "SELECT given, array_agg(id ORDER BY id) FROM (
                   SELECT given, id, rank() OVER (PARTITION BY given ORDER BY deleted, name <> given, NOT published) AS rank
                   FROM unnest($1) given JOIN products ON fold(btrim(name)) = fold(given)
               ) ranked WHERE rank = 1 GROUP BY given";
    if names.is_empty() { Ok(HashMap::new()) } else { db.query(sql, &[&names]).await?.collect() }
}

/// Returns the values of the options of each of these products' variants.
pub async fn options(db: &Db, products: &[&ProductId]) -> Result<Vec<(ProductId, Vec<String>)>> {
    let sql = "SELECT id, ARRAY(SELECT value FROM jsonb_each_text(variant -> 'options'))
               FROM products, jsonb_array_elements(variants) variant WHERE id = ANY ($1)";
    db.query(sql, &[&products]).await?.all()
}

/// Returns the currency that files have counted in `revenue`, or else that of most products.
pub async fn currency(db: &Db) -> Result<Option<String>> {
    let sql = "SELECT coalesce((SELECT currency FROM metrics WHERE id = $1),
                               (SELECT mode() WITHIN GROUP (ORDER BY currency) FROM products WHERE NOT deleted))";
    db.query(sql, &[&MetricId::revenue()]).await?.one()
}

pub async fn set_currency(db: &Writer, currency: &str) -> Result<()> {
    db.execute("UPDATE metrics SET currency = $2 WHERE id = $1", &[&MetricId::revenue(), &currency])
        .await
}

pub async fn counted(db: &Db, keys: &[&str]) -> Result<Vec<Counted>> {
    // `0` is the character after the slash.
    let own = "unnest($1) given, LATERAL (SELECT * FROM signals WHERE id > given || '/' AND id < given || '0' OFFSET 0) own";
    db.query(&sums_of(own), &[&keys]).await?.all()
}

/// Returns what files have counted in the minutes that start at these times.
pub async fn counted_in(db: &Db, minutes: &[Time]) -> Result<Vec<Counted>> {
    let sql = sums_of(&format!(
        "unnest($1) since, LATERAL (
             SELECT * FROM signals WHERE id LIKE '{FROM_FILE}%' AND at >= since AND at < since + interval '1 minute' OFFSET 0) own"
    ));
    db.query_by_keys(minutes.len(), &sql, &[&minutes]).await?.all()
}

/// Returns what files before this revision have counted in a span, and still stands.
pub async fn counted_during(
    db: &Db,
    span: &Range<Time>,
    revision: i64,
    only_unnamed: bool,
) -> Result<Vec<Counted>> {
    let prefix = if only_unnamed { UNNAMED } else { FROM_FILE };
    let sql = sums_of(&format!(
        "signals WHERE id LIKE '{FROM_FILE}%' AND id LIKE '{prefix}%' AND at >= $1 AND at < $2 AND revision <> $3"
    ));
    db.query(&format!("{sql} HAVING sum(value) <> 0"), &[&span.start, &span.end, &revision])
        .await?
        .all()
}

/// Returns each product and time for which a pull has counted a sale.
pub async fn pulled(db: &Db, span: &Range<Time>) -> Result<Vec<(ProductId, Time)>> {
    let sql = format!(
        "SELECT DISTINCT product, at FROM signals WHERE {} AND at >= $1 AND at < $2",
        is_pulled()
    );
    db.query(&sql, &[&span.start, &span.end]).await?.all()
}

/// Returns the time of each product's first pulled sale in a span.
pub async fn first_pulled(db: &Db, span: &Range<Time>) -> Result<HashMap<ProductId, Time>> {
    let sql = format!(
        "SELECT product, min(at) FROM signals WHERE {} AND at >= $1 AND at < $2 GROUP BY 1",
        is_pulled()
    );
    db.query(&sql, &[&span.start, &span.end]).await?.collect()
}

pub async fn refunded(db: &Db, keys: &[&str]) -> Result<HashMap<String, Decimal>> {
    db.query("SELECT key, refunded FROM refunded_orders WHERE key = ANY ($1)", &[&keys])
        .await?
        .collect()
}

pub async fn refund(db: &Writer, orders: &[(&str, Decimal)]) -> Result<()> {
    let sql = "INSERT INTO refunded_orders AS old (key, refunded) SELECT * FROM unnest($1::text[], $2::numeric[])
               ON CONFLICT (key) DO UPDATE SET refunded = greatest(old.refunded, excluded.refunded)";
    db.execute(sql, &[&column(orders, |it| it.0), &column(orders, |it| it.1)]).await
}

pub async fn voided(db: &Db, keys: &[&str]) -> Result<Vec<String>> {
    db.query("SELECT key FROM voided_orders WHERE key = ANY ($1)", &[&keys]).await?.all()
}

pub async fn void(db: &Writer, keys: &[&str]) -> Result<()> {
    db.execute("INSERT INTO voided_orders (key) SELECT unnest($1) ON CONFLICT DO NOTHING", &[&keys])
        .await
}
