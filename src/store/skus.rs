//! The `skus` table, which maps a variant's SKU to its products.

use std::collections::HashMap;

use super::{ANY_BY_INDEX, Db, Result, Writer, column, products::CARD, text_search};
use crate::domain::{Card, ProductId};

/// Returns the products, deleted or not, that have one of these as a SKU or as their id, in id order.
pub async fn holders(db: &Db, skus: &[&str]) -> Result<Vec<ProductId>> {
    let sql = format!(
        "SELECT product FROM skus WHERE sku = {ANY_BY_INDEX}
         UNION SELECT id FROM products WHERE id = {ANY_BY_INDEX} ORDER BY 1"
    );
    db.query_by_keys(skus.len(), &sql, &[&skus]).await?.all()
}

/// Resolves each SKU to its products, preferring published ones, then unpublished, then deleted.
/// Several products mean that the SKU is shared.
pub async fn owners(db: &Db, skus: &[&str]) -> Result<HashMap<String, Vec<ProductId>>> {
    let sql = "SELECT sku, array_agg(product ORDER BY product) FROM (
                   SELECT sku, product, rank() OVER (PARTITION BY sku ORDER BY deleted, NOT published) AS rank
                   FROM skus, LATERAL (SELECT deleted, published FROM products WHERE id = product OFFSET 0) p
                   WHERE sku = ANY ($1)
               ) ranked WHERE rank = 1 GROUP BY sku";
    db.query(sql, &[&skus]).await?.collect()
}

/// Returns the undeleted products that have each key as their id or, failing that, as a SKU.
pub async fn look_up(
    db: &Db,
    keys: &[&str],
    ignoring_case: bool,
) -> Result<HashMap<String, Vec<Card>>> {
    let found = match ignoring_case {
        true => &format!(
            r"SELECT key, id AS product, fold(id) <> fold(key) AS is_sku
              FROM unnest($1) key, LATERAL (SELECT id, skus FROM products WHERE {} @> ARRAY[fold(key)] OFFSET 0) p
              WHERE fold(key) = ANY (string_to_array(fold(id || E'\n' || skus), E'\n')) AND key <> ''",
            text_search::PRODUCTS.search_keys()
        ),
        false => "SELECT key, id AS product, false AS is_sku FROM unnest($1) key JOIN products ON id = key
                  UNION SELECT key, product, true FROM unnest($1) key JOIN skus ON sku = key",
    };
    let sql = format!(
        "SELECT key, {CARD}, p.in_stock FROM (
             SELECT key, product, rank() OVER (PARTITION BY key ORDER BY is_sku) AS rank
             FROM ({found}) found WHERE NOT (SELECT deleted FROM products WHERE id = product)
         ) ranked, LATERAL (SELECT {CARD}, in_stock FROM products p WHERE id = product OFFSET 0) p
         WHERE rank = 1 ORDER BY p.id"
    );
    let mut found: HashMap<_, Vec<_>> = HashMap::new();
    for (key, card) in db.query(&sql, &[&keys]).await?.all()? {
        found.entry(key).or_default().push(card);
    }
    Ok(found)
}

type Pairs<'a> = &'a [(&'a str, &'a ProductId)];

pub async fn add(db: &Writer, pairs: Pairs<'_>) -> Result<()> {
    let sql = "INSERT INTO skus (sku, product) SELECT sku, product FROM unnest($1, $2) new (sku, product)";
    write(db, sql, pairs).await
}

pub async fn remove(db: &Writer, pairs: Pairs<'_>) -> Result<()> {
    let sql = "DELETE FROM skus WHERE sku = ANY ($1)
                 AND (sku, product) IN (SELECT sku, product FROM unnest($1, $2) old (sku, product))";
    write(db, sql, pairs).await
}

async fn write(db: &Writer, sql: &str, pairs: Pairs<'_>) -> Result<()> {
    if !pairs.is_empty() {
        db.execute(sql, &[&column(pairs, |pair| pair.0), &column(pairs, |pair| pair.1)]).await?;
    }
    Ok(())
}

/// Finds a product whose variants disagree with this table or with its own `skus` column.
pub async fn first_mismatch(db: &Db) -> Result<Option<ProductId>> {
    let sql = "SELECT product FROM (
                   SELECT DISTINCT variant ->> 'sku' COLLATE \"C\" AS sku, id AS product
                   FROM products, jsonb_array_elements(variants) variant WHERE variant ->> 'sku' IS NOT NULL
                   UNION ALL SELECT sku, product FROM skus
                   UNION ALL SELECT DISTINCT unnest(string_to_array(skus, E'\\n')) COLLATE \"C\", id FROM products
               ) every GROUP BY sku, product HAVING count(*) <> 3 LIMIT 1";
    db.query(sql, &[]).await?.optional()
}
