//! The `products` table.

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use tokio_postgres::{Row, types::Json};

use super::{BATCH, Db, Result, column, words};
use crate::ranking::{
    Availability, Card, CategoryId, Product, ProductId,
    order::sort::{SortBy, SortKey},
};

const PRODUCT: &str = "id, name, price, currency, image_url, url, in_stock, published, attributes";
/// Of a product `p`.
pub(super) const CARD: &str = "p.id, p.name, p.price, p.currency, p.image_url, p.url";

pub(super) fn read_card(row: &Row) -> Card {
    Card {
        id: row.get("id"),
        name: row.get("name"),
        price: row.get("price"),
        currency: row.get("currency"),
        image_url: row.get("image_url"),
        url: row.get("url"),
        in_stock: row.get("in_stock"),
    }
}

fn read(row: &Row) -> Product {
    let Json(attributes) = row.get("attributes");
    Product { card: read_card(row), published: row.get("published"), attributes }
}

/// Whether a look-up finds deleted products too, as they last were.
#[derive(Clone, Copy, PartialEq)]
pub enum Among {
    Current,
    AllEver,
}

pub async fn find(db: &Db, ids: &[ProductId], among: Among) -> Result<HashMap<ProductId, Product>> {
    let sql =
        &format!("SELECT {PRODUCT} FROM products WHERE id = ANY ($1) AND ($2 OR NOT deleted)");
    let mut found = HashMap::with_capacity(ids.len());
    for ids in ids.chunks(BATCH) {
        let rows = db.rows(sql, &[&ids, &(among == Among::AllEver)]).await?;
        found.extend(rows.iter().map(read).map(|product| (product.card.id.clone(), product)));
    }
    Ok(found)
}

pub async fn availability(
    db: &Db,
    ids: &[ProductId],
    among: Among,
) -> Result<HashMap<ProductId, Availability>> {
    let sql =
        "SELECT id, in_stock, published FROM products WHERE id = ANY ($1) AND ($2 OR NOT deleted)";
    let mut found = HashMap::with_capacity(ids.len());
    for ids in ids.chunks(BATCH) {
        let rows = db.rows(sql, &[&ids, &(among == Among::AllEver)]).await?;
        let read = |row: &Row| Availability { in_stock: row.get(1), published: row.get(2) };
        found.extend(rows.iter().map(|row| (row.get(0), read(row))));
    }
    Ok(found)
}

pub async fn search(
    db: &Db,
    text: &str,
    outside: Option<&CategoryId>,
    after: Option<&ProductId>,
    limit: usize,
) -> Result<Vec<Product>> {
    let sql = format!(
        "SELECT {PRODUCT} FROM products WHERE NOT deleted AND {}
           AND NOT EXISTS (SELECT FROM members
                           WHERE product = id AND category = $4 AND score IS NOT NULL)
           AND {} LIMIT $5",
        words::has_all("$3"),
        words::nearest_first("products", text)
    );
    Ok(db
        .rows(&sql, &[&text, &after, &words::patterns(text), &outside, &(limit as i64)])
        .await?
        .iter()
        .map(read)
        .collect())
}

/// A revision is a time, so that none repeats after a restore. Needs the catalog's write lock.
pub async fn next_revision(db: &Db) -> Result<i64> {
    let sql =
        "SELECT greatest((extract(epoch FROM clock_timestamp()) * 1e6)::bigint, max(revision) + 1)
               FROM products";
    Ok(db.rows(sql, &[]).await?[0].get(0))
}

pub async fn save(db: &Db, products: &[Product], revision: i64) -> Result<()> {
    let sql = &format!("INSERT INTO products AS old ({PRODUCT}, deleted, created, revision)
               SELECT *, false, $10, $10 FROM unnest($1, $2, $3, $4, $5, $6, $7, $8, $9)
               ON CONFLICT (id) DO UPDATE
               SET name = excluded.name, price = excluded.price, currency = excluded.currency,
                   image_url = excluded.image_url, url = excluded.url, in_stock = excluded.in_stock,
                   published = excluded.published, attributes = excluded.attributes, deleted = false,
                   created = CASE WHEN old.deleted THEN $10 ELSE old.created END, revision = $10");
    db.prepared(
        sql,
        &[
            &column(products, |product| &product.card.id),
            &column(products, |product| &product.card.name),
            &column(products, |product| product.card.price),
            &column(products, |product| &product.card.currency),
            &column(products, |product| &product.card.image_url),
            &column(products, |product| &product.card.url),
            &column(products, |product| product.card.in_stock),
            &column(products, |product| product.published),
            &column(products, |product| Json(&product.attributes)),
            &revision,
        ],
    )
    .await
    .map(drop)
}

/// False if the product was so already, or never existed.
pub async fn set_deleted(db: &Db, id: &ProductId, deleted: bool, revision: i64) -> Result<bool> {
    let sql = "UPDATE products SET deleted = $2, revision = $3 WHERE id = $1 AND deleted <> $2 RETURNING 1";
    Ok(db.row(sql, &[id, &deleted, &revision]).await?.is_some())
}

/// Notes that a revision was written, and forgets all but the last 1,000.
pub async fn note_revision(db: &Db, revision: i64) -> Result<()> {
    let sql = "WITH noted AS (INSERT INTO catalog_revisions (revision) VALUES ($1))
               DELETE FROM catalog_revisions
               WHERE revision < (SELECT revision FROM catalog_revisions ORDER BY 1 DESC OFFSET 1000 LIMIT 1)";
    db.rows(sql, &[&revision]).await.map(drop)
}

/// Those that were never in the catalog.
pub async fn unknown(db: &Db, ids: &[&ProductId]) -> Result<HashSet<ProductId>> {
    let sql = "SELECT id FROM unnest($1) sent (id) WHERE (SELECT id FROM products WHERE id = sent.id) IS NULL";
    Ok(db.rows(sql, &[&ids]).await?.iter().map(|row| row.get(0)).collect())
}

/// The sort keys of a category's members and of `others`, for those that have one.
pub async fn sort_keys(
    db: &Db,
    category: &CategoryId,
    others: &[ProductId],
    field: &str,
) -> Result<HashMap<ProductId, SortKey>> {
    let by = SortBy::Field(field.into());
    let sql = "SELECT id, CASE WHEN $3 IS NOT NULL THEN attributes -> $3
                               WHEN $4 = 'name' THEN to_jsonb(name)
                               WHEN $4 = 'price' THEN to_jsonb(price::text)
                               ELSE to_jsonb(created) END
               FROM products WHERE id IN (
                   SELECT product FROM members WHERE category = $1 AND score IS NOT NULL
                   UNION ALL SELECT unnest($2))";
    let rows = db.rows(sql, &[category, &others, &by.attribute(), &field]).await?;
    let key = |row: &Row| Some((row.get(0), by.key(&row.get::<_, Option<Value>>(1)?)?));
    Ok(rows.iter().filter_map(key).collect())
}

/// Those of the products that a search for this text finds, each with how far from exact it is.
pub async fn matching(db: &Db, ids: &[ProductId], text: &str) -> Result<HashMap<ProductId, i32>> {
    let (distance, matches) = (words::distance("$2"), words::has_all("$3"));
    let sql = format!("SELECT id, {distance} FROM products WHERE id = ANY ($1) AND {matches}");
    let rows = db.rows(&sql, &[&ids, &text, &words::patterns(text)]).await?;
    Ok(rows.iter().map(|row| (row.get(0), row.get(1))).collect())
}

/// Each product's name or, if one is given, its value for an attribute. Finds deleted ones too.
pub async fn labels(
    db: &Db,
    ids: &[ProductId],
    attribute: Option<&str>,
) -> Result<HashMap<ProductId, String>> {
    let sql = "SELECT id, CASE WHEN $2 IS NULL THEN name ELSE attributes ->> $2 END FROM products WHERE id = ANY ($1)";
    let rows = db.rows(sql, &[&ids, &attribute]).await?;
    Ok(rows.iter().filter_map(|row| Some((row.get(0), row.get::<_, Option<_>>(1)?))).collect())
}
