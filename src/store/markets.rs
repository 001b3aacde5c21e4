//! The `markets` table, and the look-ups of products by their markets' fields.

use std::ops::Range;

use futures_util::Stream;

use super::{
    Db, Result, Writer,
    catalog_history::ENTRY,
    reports::revision_at,
    row::{FromRow, from_row},
};
use crate::domain::{
    CategoryId, MarketId, ProductId, Time,
    catalog::{history::CatalogEntry, market::Market},
};

from_row! { Market { id, name, currency } }

pub async fn all(db: &Db) -> Result<Vec<Market>> {
    db.query("SELECT id, name, currency FROM markets ORDER BY id", &[]).await?.all()
}

pub async fn get(db: &Db, id: &MarketId) -> Result<Option<Market>> {
    db.query_prepared("SELECT id, name, currency FROM markets WHERE id = $1", &[id])
        .await?
        .optional()
}

pub async fn save(db: &Writer, Market { id, name, currency }: &Market) -> Result<()> {
    let sql = "INSERT INTO markets VALUES ($1, $2, $3) ON CONFLICT (id) DO UPDATE SET name = $2, currency = $3";
    db.execute(sql, &[id, name, currency]).await
}

pub async fn delete(db: &Writer, id: &MarketId) -> Result<()> {
    db.execute("DELETE FROM markets WHERE id = $1", &[id]).await
}

/// Returns the products, deleted or not, that have fields for a market.
pub async fn products(db: &Db, id: &MarketId) -> Result<Vec<ProductId>> {
    db.query("SELECT id FROM products WHERE markets ? $1", &[id]).await?.all()
}

/// Streams, by time, the lines that were in force during a span, of each product that has been in a category and had
/// markets' fields then. It must run in a transaction.
pub async fn lines_during<'a>(
    db: &'a Db,
    category: &CategoryId,
    span: &Range<Time>,
) -> Result<impl Stream<Item = Result<Vec<(Time, Option<CatalogEntry>)>>> + use<'a>> {
    let sql = format!(
        r#"SELECT (SELECT at FROM catalog_changes WHERE revision = lines.revision), {ENTRY}
           FROM members m, LATERAL (
               SELECT *, bool_or(strpos(details, '"markets":') > 0) OVER () AS has_markets FROM product_lines
               WHERE product = m.product AND revision <= {} AND revision >= coalesce(
                   (SELECT max(revision) FROM product_history WHERE product = m.product AND revision <= {}), 0)) lines
           WHERE m.category = $1 AND has_markets ORDER BY revision"#,
        revision_at("$3"),
        revision_at("$2"),
    );
    db.batches(&sql, &[category, &span.start, &span.end], FromRow::from_row).await
}
