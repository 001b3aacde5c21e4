//! Finds what an import source put in the catalog, for when the source no longer lists it.

use std::collections::HashSet;

use super::{BATCH, Db, Result, Writer, column};
use crate::domain::{CategoryId, ProductId, Source, Time};

/// Tests whether the source `$1` added the member `m`. The first release did not record the version that added one.
const ADDED_BY: &str = "$1 = (
    SELECT c.source FROM ranking_history h JOIN changes c USING (category, version)
    WHERE (h.product, h.category) = (m.product, m.category) AND h.action = 'add' AND c.undoes IS NULL
      AND (h.version <> (SELECT added_in FROM members WHERE (product, category) = (m.product, m.category))) IS NOT TRUE
    ORDER BY h.version DESC LIMIT 1)";

/// Finds the unlisted products that are published, or that the source added to a category. Returns
/// their number, and the first `limit` with their names.
pub async fn absent(
    db: &Db,
    source: Source,
    listed: &[&ProductId],
    limit: Option<usize>,
) -> Result<(usize, Vec<(ProductId, String)>)> {
    let sql = format!(
        "WITH lacking AS MATERIALIZED (
             SELECT id, name, published FROM products
             WHERE NOT deleted AND NOT EXISTS (SELECT FROM unnest($2) listed (id) WHERE listed.id = products.id))
         SELECT id, name, count(*) OVER () FROM lacking
         WHERE published OR EXISTS (
             SELECT FROM members m WHERE m.product = lacking.id AND m.score IS NOT NULL AND {ADDED_BY} OFFSET 0)
         ORDER BY id LIMIT $3"
    );
    let rows = db.query(&sql, &[&source, &listed, &limit.map(|limit| limit as i64)]).await?;
    let count = rows.optional::<(ProductId, String, usize)>()?.map_or(0, |(.., count)| count);
    Ok((count, rows.all()?))
}

/// Returns those of these members that the source added.
pub async fn added_by(
    db: &Db,
    source: Source,
    members: &[(CategoryId, ProductId)],
) -> Result<Vec<(CategoryId, ProductId)>> {
    let sql = format!(
        "SELECT category, product FROM unnest($2, $3) m (category, product) WHERE {ADDED_BY}"
    );
    let mut added = Vec::new();
    for members in members.chunks(BATCH) {
        let (categories, products) = (column(members, |m| &m.0), column(members, |m| &m.1));
        added.extend(db.query(&sql, &[&source, &categories, &products]).await?.all()?);
    }
    Ok(added)
}

/// Counts the published products: all of them, and those in `among`.
pub async fn published(db: &Db, among: &[&ProductId]) -> Result<(usize, usize)> {
    let sql =
        "SELECT count(*), count(among.id) FROM products LEFT JOIN unnest($1) among (id) USING (id)
               WHERE published AND NOT deleted";
    db.query(sql, &[&among]).await?.one()
}

pub async fn collections(db: &Db) -> Result<HashSet<CategoryId>> {
    db.query("SELECT category FROM collections", &[]).await?.collect()
}

pub async fn add_collections(db: &Writer, categories: &[CategoryId]) -> Result<()> {
    if categories.is_empty() {
        return Ok(());
    }
    let sql = "INSERT INTO collections (category) SELECT unnest($1) ON CONFLICT DO NOTHING";
    db.execute(sql, &[&categories]).await
}

/// Returns when the shop's first import wrote products. A shop of the first release had its own before
/// the catalog's history began, so the record that opens that history stands in for it.
pub async fn first_import(db: &Db) -> Result<Option<Time>> {
    let sql = "SELECT at FROM catalog_changes WHERE source = 'import' OR revision = 0
               ORDER BY version LIMIT 1";
    db.query(sql, &[]).await?.optional()
}

/// Returns the names by which imports have found categories, the latest last.
pub async fn category_aliases(db: &Db) -> Result<Vec<(String, CategoryId)>> {
    db.query("SELECT name, category FROM category_aliases ORDER BY at, name", &[]).await?.all()
}

pub async fn add_category_aliases(db: &Writer, aliases: &[(String, CategoryId)]) -> Result<()> {
    if aliases.is_empty() {
        return Ok(());
    }
    let sql = "INSERT INTO category_aliases (name, category, at)
               SELECT *, clock_timestamp() FROM unnest($1, $2) ORDER BY 1
               ON CONFLICT (name) DO UPDATE SET (category, at) = (excluded.category, excluded.at)";
    db.execute(sql, &[&column(aliases, |it| &it.0), &column(aliases, |it| &it.1)]).await
}
