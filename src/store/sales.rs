//! What counting a file of orders has to know: its products, and the signals that files and pulls have left.

use std::{collections::HashMap, ops::Range};

use rust_decimal::Decimal;

use super::{Db, Result, Writer, row::from_row};
use crate::domain::{
    MetricId, ProductId, Time,
    leaders::orders::{FROM_FILE, FROM_PULL, OrderKey},
};

/// The sum of an order's signals for one product and metric.
pub struct Counted {
    pub key: OrderKey,
    pub product: ProductId,
    pub metric: MetricId,
    pub at: Time,
    pub total: Decimal,
}

from_row! { |row| Counted { key = OrderKey(row.try_get("key")?), product, metric, at, total } }

/// Returns the products that have each name, in any case. Published ones are preferred, and deleted ones come last.
pub async fn named(db: &Db, names: &[&str]) -> Result<HashMap<String, Vec<ProductId>>> {
    let sql = "SELECT given, array_agg(id) FROM (
                   SELECT given, id, rank() OVER (PARTITION BY given ORDER BY deleted, name <> given, NOT published) AS rank
                   FROM unnest($1) given JOIN products ON fold(btrim(name)) = fold(given)
               ) ranked WHERE rank = 1 GROUP BY given";
    if names.is_empty() { Ok(HashMap::new()) } else { db.query(sql, &[&names]).await?.collect() }
}

pub async fn counted(db: &Db, keys: &[&str]) -> Result<Vec<Counted>> {
    // `0` is the character after the slash.
    let sql = "SELECT key, product, metric, min(at) AS at, sum(value) AS total FROM unnest($1) key, LATERAL (
                   SELECT product, metric, at, value FROM signals WHERE id > key || '/' AND id < key || '0' OFFSET 0) own
               GROUP BY key, product, metric";
    db.query(sql, &[&keys]).await?.all()
}

/// Returns what files have counted in the minutes that start at these times.
pub async fn counted_in(db: &Db, minutes: &[Time]) -> Result<Vec<Counted>> {
    let sql = format!(
        "SELECT split_part(id, '/', 1) AS key, product, metric, min(at) AS at, sum(value) AS total
         FROM unnest($1) since, LATERAL (
             SELECT * FROM signals WHERE id LIKE '{FROM_FILE}%' AND at >= since AND at < since + interval '1 minute' OFFSET 0) own
         GROUP BY 1, product, metric HAVING sum(value) <> 0"
    );
    db.query_by_keys(minutes.len(), &sql, &[&minutes]).await?.all()
}

/// Returns each product and time for which a pull has counted a sale.
pub async fn pulled(db: &Db, span: Range<Time>) -> Result<Vec<(ProductId, Time)>> {
    let sql = format!(
        "SELECT DISTINCT product, at FROM signals WHERE id LIKE '{FROM_PULL}%' AND at >= $1 AND at < $2"
    );
    db.query(&sql, &[&span.start, &span.end]).await?.all()
}

pub async fn voided(db: &Db, keys: &[&str]) -> Result<Vec<String>> {
    db.query("SELECT key FROM voided_orders WHERE key = ANY ($1)", &[&keys]).await?.all()
}

pub async fn void(db: &Writer, keys: &[&str]) -> Result<()> {
    db.execute("INSERT INTO voided_orders (key) SELECT unnest($1) ON CONFLICT DO NOTHING", &[&keys])
        .await
}
