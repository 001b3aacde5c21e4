//! The `products` table.

use std::{
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

use serde_json::Value;
use tokio_postgres::types::Json;

use super::{
    ANY_BY_INDEX, BATCH, Db, Error, Result, Writer, catalog_history, column,
    connection::Params,
    qualify,
    row::{FromRow, from_row},
    text_search, unnest_columns,
};
use crate::domain::{
    Availability, Card, CategoryId, Product, ProductId, ServedCard, Time, Version,
    catalog::{Variant, history::CatalogEntry},
    order::{rules::ProductField, sort::SortKey},
};

/// The columns that a [`Product`] is read from.
pub(super) const DETAILS: &str =
    "id, name, price, compare_at_price, currency, image_url, url, in_stock, published,
    attributes, tags, variants, launched_at, external_id, markets";
/// The columns of a product `p` that a [`Card`] is read from, except `in_stock`.
pub(super) const CARD: &str =
    "p.id, p.name, p.price, p.compare_at_price, p.currency, p.image_url, p.url";

/// The further columns of a product `p` that a [`ServedCard`] is read from.
pub(super) const SERVED: &str = "p.attributes -> 'brand' AS brand, p.external_id";

/// A product's row in the table.
#[derive(Debug, Clone)]
pub struct StoredProduct {
    pub entry: CatalogEntry,
    /// When the product entered the catalog.
    pub first_seen: Time,
    /// The revision of the last write to the product.
    pub revision: i64,
}

from_row! { Card { id, name, price, compare_at_price, currency, image_url, url, in_stock } }
impl FromRow for ServedCard {
    fn from_columns(row: &tokio_postgres::Row, _: usize) -> Result<Self> {
        let brand: Option<Value> = row.try_get("brand")?;
        Ok(Self::new(Card::from_row(row)?, brand.as_ref(), row.try_get("external_id")?))
    }
}
from_row! { |row| Product {
    markets = row.try_get::<_, Option<Json<_>>>("markets")?.map(|json| json.0).unwrap_or_default(),
    card: Card, published, attributes: json, tags, launched_at, external_id,
    variants = row.try_get::<_, Json<Vec<Variant>>>("variants")?.0,
    variants_in_stock = Product::share_in_stock(&variants, card.in_stock),
} }
from_row! { CatalogEntry { product: Product, deleted, absent } }
from_row! { |row| StoredProduct {
    entry: CatalogEntry, revision,
    first_seen = Time::from_timestamp_micros(row.try_get("created")?).unwrap_or_default(),
} }

/// Whether a look-up finds deleted products too, as they last were.
#[derive(Clone, Copy, PartialEq)]
pub enum Deleted {
    Excluded,
    Included,
}

pub async fn find(
    db: &Db,
    ids: &[ProductId],
    deleted: Deleted,
) -> Result<HashMap<ProductId, Product>> {
    let sql = &format!(
        "SELECT {DETAILS} FROM products WHERE id = {ANY_BY_INDEX} AND ($2 OR NOT deleted)"
    );
    let mut found = HashMap::with_capacity(ids.len());
    for ids in ids.chunks(BATCH) {
        let products: Vec<Product> =
            db.query(sql, &[&ids, &(deleted == Deleted::Included)]).await?.all()?;
        found.extend(products.into_iter().map(|product| (product.card.id.clone(), product)));
    }
    Ok(found)
}

pub async fn availability(
    db: &Db,
    ids: &[ProductId],
    deleted: Deleted,
) -> Result<HashMap<ProductId, Availability>> {
    let only = if deleted == Deleted::Included { "" } else { "AND NOT deleted" };
    select_availability(db, ids, only).await
}

/// Returns the availability of undeleted products, and locks them against writes until the transaction ends.
pub async fn lock_shared(
    db: &Writer,
    ids: &[ProductId],
) -> Result<HashMap<ProductId, Availability>> {
    let rest = format!("AND NOT deleted ORDER BY id {}", db.locking("FOR SHARE"));
    select_availability(db, ids, &rest).await
}

async fn select_availability(
    db: &Db,
    ids: &[ProductId],
    rest: &str,
) -> Result<HashMap<ProductId, Availability>> {
    let sql =
        &format!("SELECT id, in_stock, published FROM products WHERE id = {ANY_BY_INDEX} {rest}");
    let mut found = HashMap::with_capacity(ids.len());
    for ids in ids.chunks(BATCH) {
        found.extend(db.query(sql, &[&ids]).await?.all()?);
    }
    Ok(found)
}

pub async fn search(
    db: &Db,
    text: &str,
    deleted: bool,
    outside: Option<&CategoryId>,
    after: Option<&ProductId>,
    limit: usize,
) -> Result<Vec<Product>> {
    let filter = "deleted = $5 AND ($6 IS NULL OR NOT EXISTS (
                      SELECT FROM members WHERE product = id AND category = $6 AND score IS NOT NULL))";
    let sql = text_search::PRODUCTS.search(db, DETAILS, filter, text).await?;
    let patterns = text_search::patterns(text);
    db.query(&sql, &[&text, &after, &patterns, &(limit as i64), &deleted, &outside]).await?.all()
}

/// Returns the change that took a deleted product out of its categories, if it was in any.
pub async fn deletion(db: &Db, id: &ProductId) -> Result<Option<uuid::Uuid>> {
    let sql = "SELECT c.id FROM products p JOIN members m ON m.product = p.id
               JOIN changes c ON c.category = m.category AND c.version = (
                   SELECT max(version) FROM ranking_history h
                   WHERE (h.product, h.category) = (m.product, m.category))
               WHERE p.id = $1 AND p.deleted AND c.source = 'product_deletion'
                 AND extract(epoch FROM c.at) * 1e6 >= p.created
               ORDER BY c.at DESC LIMIT 1";
    db.query(sql, &[id]).await?.optional()
}

/// Returns these products' rows, including deleted ones.
pub async fn stored(db: &Db, ids: &[ProductId]) -> Result<HashMap<ProductId, StoredProduct>> {
    let sql = format!(
        "SELECT {DETAILS}, deleted, absent, created, revision FROM products WHERE id = {ANY_BY_INDEX}"
    );
    let found: Vec<StoredProduct> = db.query_by_keys(ids.len(), &sql, &[&ids]).await?.all()?;
    Ok(found.into_iter().map(|stored| (stored.entry.product.card.id.clone(), stored)).collect())
}

/// Locks a batch of products in id order.
pub async fn lock(db: &Writer, ids: &[&ProductId]) -> Result<()> {
    let sql = format!(
        "SELECT count(*) FROM (SELECT FROM products WHERE id = {ANY_BY_INDEX} ORDER BY id {}) locked",
        db.locking("FOR NO KEY UPDATE")
    );
    db.query_by_keys(ids.len(), &sql, &[&ids]).await.map(drop)
}

/// Returns the products with each external id. Deleted ones are returned only if there are no others.
pub async fn with_external_ids(db: &Db, ids: &[&str]) -> Result<HashMap<String, Vec<ProductId>>> {
    let sql = &format!(
        "SELECT DISTINCT ON (external_id) external_id, array_agg(id ORDER BY created, id)
         FROM products WHERE external_id = {ANY_BY_INDEX} AND external_id IS NOT NULL
         GROUP BY external_id, deleted ORDER BY external_id, deleted"
    );
    let mut found = HashMap::new();
    for ids in ids.chunks(BATCH) {
        found.extend(db.query(sql, &[&ids]).await?.all()?);
    }
    Ok(found)
}

/// Returns those of these products, deleted or not, that have no external id.
pub async fn without_external_id(db: &Db, ids: &[ProductId]) -> Result<HashSet<ProductId>> {
    let sql = "SELECT id FROM products WHERE id = ANY ($1) AND external_id IS NULL";
    db.query(sql, &[&ids]).await?.collect()
}

/// Saves products, each given with when it was first seen and the revision that it was read at. A
/// new product has no row to lock, so if another write created it meanwhile, this fails with
/// [`Error::Contention`].
pub async fn save(
    db: &Writer,
    rows: &[(&CatalogEntry, Time, Option<i64>)],
    revision: i64,
) -> Result<()> {
    static SQL: LazyLock<String> = LazyLock::new(|| {
        let columns = format!("{DETAILS}, skus, deleted, absent, created");
        // An SQL array cannot contain lists of different lengths, so tags are sent as JSON.
        let values = columns.replace("tags", "ARRAY(SELECT jsonb_array_elements_text(tags))");
        format!(
            "WITH saved AS (
                 INSERT INTO products ({columns}, revision)
                 SELECT {values}, coalesce(read_at, $21) FROM ({}) new
                 ON CONFLICT (id) DO UPDATE SET ({columns}, revision) = ({}, $21)
                 WHERE products.revision = excluded.revision AND products.revision <= $21
                 RETURNING 1)
             SELECT count(*) FROM saved",
            unnest_columns(&format!("{columns}, read_at"), 1),
            qualify("excluded", &columns)
        )
    });
    if rows.is_empty() {
        return Ok(());
    }
    let products = column(rows, |(entry, ..)| &entry.product);
    let skus = |product: &Product| product.skus().collect::<Vec<_>>().join("\n");
    let params: Params = &[
        &column(&products, |product| &product.card.id),
        &column(&products, |product| &product.card.name),
        &column(&products, |product| product.card.price),
        &column(&products, |product| product.card.compare_at_price),
        &column(&products, |product| &product.card.currency),
        &column(&products, |product| &product.card.image_url),
        &column(&products, |product| &product.card.url),
        &column(&products, |product| product.card.in_stock),
        &column(&products, |product| product.published),
        &column(&products, |product| Json(&product.attributes)),
        &column(&products, |product| Json(&product.tags)),
        &column(&products, |product| Json(&product.variants)),
        &column(&products, |product| product.launched_at),
        &column(&products, |product| &product.external_id),
        &column(&products, |product| {
            (!product.markets.is_empty()).then_some(Json(&product.markets))
        }),
        &column(&products, |product| skus(product)),
        &column(rows, |(entry, ..)| entry.deleted),
        &column(rows, |(entry, ..)| entry.absent),
        &column(rows, |(_, first_seen, _)| first_seen.timestamp_micros()),
        &column(rows, |(.., read_at)| read_at),
        &revision,
    ];
    let saved = db.query_prepared(&SQL, params).await?;
    (saved.one::<usize>()? == rows.len()).then_some(()).ok_or(Error::Contention)
}

/// Like [`save`], but far cheaper, for locked products of which only prices and stock differ from their rows.
pub async fn save_offers(
    db: &Writer,
    rows: &[(&StoredProduct, &Product)],
    revision: i64,
) -> Result<()> {
    // The subquery hides that there may be just one row, for which Postgres would plan anew each time.
    let new =
        unnest_columns("id, price, compare_at_price, in_stock, variants, markets, read_at", 2)
            .replace("$2", "(SELECT $2)");
    let sql = format!(
        "WITH saved AS (
             UPDATE products p
             SET (price, compare_at_price, in_stock, variants, markets, revision) = (new.price, new.compare_at_price,
                 new.in_stock, coalesce(new.variants, p.variants), coalesce(new.markets, p.markets), $1)
             FROM ({new}) new WHERE p.id = new.id AND (p.revision = read_at AND p.revision <= $1) IS TRUE
             RETURNING 1)
         SELECT count(*) FROM saved"
    );
    let inner =
        column(rows, |&(old, new)| (!old.entry.product.has_same_inner_offers(new)).then_some(new));
    let params: Params = &[
        &revision,
        &column(rows, |(_, new)| &new.card.id),
        &column(rows, |(_, new)| new.card.price),
        &column(rows, |(_, new)| new.card.compare_at_price),
        &column(rows, |(_, new)| new.card.in_stock),
        &column(&inner, |new| new.map(|new| Json(&new.variants))),
        &column(&inner, |new| {
            new.filter(|new| !new.markets.is_empty()).map(|new| Json(&new.markets))
        }),
        &column(rows, |(old, _)| old.revision),
    ];
    let saved = db.query_by_keys(rows.len(), &sql, params).await?.optional()?.unwrap_or(0_usize);
    (saved == rows.len()).then_some(()).ok_or(Error::Contention)
}

/// Returns those of these ids that were never in the catalog.
pub async fn unknown(db: &Db, ids: &[&ProductId]) -> Result<HashSet<ProductId>> {
    let sql = "SELECT id FROM unnest($1) sent (id) WHERE (SELECT id FROM products WHERE id = sent.id) IS NULL";
    db.query(sql, &[&ids]).await?.collect()
}

/// Returns the sort keys of a category's members and of `others`, for those that have one. This is
/// far faster than loading whole products, but returns `None` unless the field is a single column.
pub async fn sort_keys(
    db: &Db,
    category: &CategoryId,
    others: &[ProductId],
    field: &ProductField,
) -> Result<Option<HashMap<ProductId, SortKey>>> {
    let (name, attribute) = (field.to_string(), field.attribute_name());
    if attribute.is_none() && !["name", "price", "launched_at"].contains(&name.as_str()) {
        return Ok(None);
    }
    let sql = "SELECT id, CASE WHEN $3 IS NOT NULL THEN attributes -> $3
                               WHEN $4 = 'name' THEN to_jsonb(name)
                               WHEN $4 = 'price' THEN to_jsonb(price::text)
                               ELSE to_jsonb(extract(epoch FROM launched_at)::text) END
               FROM products WHERE id IN (
                   SELECT product FROM members WHERE category = $1 AND score IS NOT NULL
                   UNION ALL SELECT unnest($2))";
    let rows = db.query(sql, &[category, &others, &attribute, &name]).await?;
    let values = rows.all::<(_, Option<Json<Value>>)>()?.into_iter();
    Ok(Some(values.filter_map(|(id, value)| Some((id, field.key_of(&value?.0)?))).collect()))
}

/// Returns those of the products that match this text, each with its distance from an exact match.
pub async fn matching(db: &Db, ids: &[ProductId], text: &str) -> Result<HashMap<ProductId, i32>> {
    let (distance, matches) =
        (text_search::PRODUCTS.distance("$2"), text_search::PRODUCTS.has_all_words(text, "$3"));
    let sql = format!("SELECT id, {distance} FROM products WHERE id = ANY ($1) AND {matches}");
    db.query(&sql, &[&ids, &text, &text_search::patterns(text)]).await?.collect()
}

/// Returns these products' names, including those of deleted ones.
pub async fn names(db: &Db, ids: &[ProductId]) -> Result<HashMap<ProductId, String>> {
    db.query("SELECT id, name FROM products WHERE id = ANY ($1)", &[&ids]).await?.collect()
}

/// Returns the undeleted products written after a catalog version, and perhaps a few more, in id order.
pub async fn written_after(db: &Db, version: Version) -> Result<Vec<ProductId>> {
    let sql = "SELECT id FROM products
               WHERE id IN (SELECT product FROM product_history WHERE revision >= $1) AND NOT deleted ORDER BY id || ''";
    let least = catalog_history::least_revision_after(db, version).await?;
    db.query(sql, &[&least]).await?.all()
}

/// Returns the ids of all undeleted products, in order.
pub async fn all_ids(db: &Db) -> Result<Vec<ProductId>> {
    let sql = "SELECT id FROM products WHERE NOT deleted ORDER BY id || ''";
    db.query(sql, &[]).await?.all()
}
