//! The history of products' details: the tables `catalog_changes` and `product_history`.

use std::collections::HashMap;

use futures_util::Stream;
use tokio_postgres::Row;
use uuid::Uuid;

use super::{
    BATCH, Db, Error, Result, Writer, column,
    connection::Params,
    locks,
    param::Param,
    products::DETAILS,
    qualify,
    reports::revision_at,
    row::{FromRow, from_row},
    unnest_columns,
};
use crate::domain::{
    CategoryId, Cause, Hash, Product, ProductId, Time, Version,
    catalog::history::{CatalogChange, CatalogEntry, HistoryLine, Tally},
};

pub(super) const CHANGE: &str =
    "version, revision, id, at, actor, actor_kind, actor_id, reason, source, undoes, request";
const LINE: &str = "product, deleted, absent, details";

from_row! { CatalogChange { version, revision, at, cause: Cause, request } }
from_row! { HistoryLine { product, deleted, absent, details } }

fn parse(details: &str) -> Result<Product> {
    serde_json::from_str(details).map_err(|_| Error::UnreadableDetails)
}

/// Reads the three columns `deleted`, `absent` and `details`, which an outer join may leave null.
impl FromRow for Option<CatalogEntry> {
    const WIDTH: usize = 3;

    fn from_columns(row: &Row, first: usize) -> Result<Self> {
        let Some(details) = row.try_get(first + 2)? else { return Ok(None) };
        let (deleted, absent) = FromRow::from_columns(row, first)?;
        Ok(Some(CatalogEntry { product: parse(details)?, deleted, absent }))
    }
}

/// A line's number or its change, with the product before and after that line.
pub type Edit<T> = (T, Option<CatalogEntry>, CatalogEntry);

pub(super) fn read_edit<T: FromRow>(row: &Row) -> Result<Edit<T>> {
    let (key, before, after) = <(T, _, Option<CatalogEntry>)>::from_row(row)?;
    Ok((key, before, after.ok_or(Error::UnreadableDetails)?))
}

/// Joins the same product's line before the line `h`, under the name `earlier`.
pub(super) const PREVIOUS_LINE: &str = "LATERAL (
    SELECT deleted, absent, details FROM product_history
    WHERE product = h.product AND (revision, line) < (h.revision, h.line)
    ORDER BY revision DESC, line DESC LIMIT 1) earlier";

/// Appends lines to a change's history, numbered from `first`.
pub async fn append_lines(
    db: &Writer,
    revision: i64,
    first: i32,
    lines: &[HistoryLine],
) -> Result<()> {
    let sql = format!(
        "INSERT INTO product_history (revision, line, {LINE}) SELECT $1, * FROM ({}) new",
        unnest_columns(&format!("line, {LINE}"), 2)
    );
    let numbers: Vec<_> = (first..).take(lines.len()).collect();
    let (products, details) = (column(lines, |l| &l.product), column(lines, |l| &l.details));
    let (deleted, absent) = (column(lines, |l| l.deleted), column(lines, |l| l.absent));
    db.defer(&sql, &[&revision, &numbers, &products, &deleted, &absent, &details]).await
}

/// Returns the version and hash of the latest catalog change.
pub async fn head(db: &Db) -> Result<(Version, Hash)> {
    let sql = "SELECT version, hash FROM catalog_changes ORDER BY version DESC LIMIT 1";
    Ok(db.query(sql, &[]).await?.optional()?.unwrap_or_default())
}

/// Returns a new revision and Postgres's time. A revision is a timestamp, so none repeats after a
/// restore. If the clock is behind the last revision, a random step keeps concurrent writes apart.
pub async fn next_revision(db: &Db) -> Result<(i64, Time)> {
    let sql = "SELECT greatest((extract(epoch FROM now) * 1e6)::bigint,
                               (SELECT max(revision) FROM catalog_changes) + 1 + (random() * 100)::bigint), now
               FROM clock_timestamp() now";
    db.query_prepared(sql, &[]).await?.one()
}

/// Appends a change to the hash chain, as its next version. Postgres computes the hash, so the chain is not locked
/// for an extra round trip. `record` is the part of the hash's input that follows the version.
pub async fn append_change(
    db: &Writer,
    change: &CatalogChange,
    tally: Tally,
    record: &str,
) -> Result<()> {
    let CatalogChange {
        revision,
        at,
        request,
        cause: Cause { id, actor, reason, source, undoes, .. },
        ..
    } = change;
    let sql = format!(
        "INSERT INTO catalog_changes ({CHANGE}, unpublished, sold_out, repriced, hash)
         SELECT next, $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13,
                sha256(convert_to(format('64:%s,%s:%s,%s', previous, length(next::text), next, $14), 'UTF8'))
         FROM (SELECT coalesce(version, 0) + 1 AS next, coalesce(encode(hash, 'hex'), repeat('0', 64)) AS previous
               FROM (SELECT) one
               LEFT JOIN (SELECT version, hash FROM catalog_changes ORDER BY version DESC LIMIT 1) last ON true) head"
    );
    let [unpublished, sold_out, repriced] =
        [tally.unpublished, tally.sold_out, tally.repriced].map(|it| it as i32);
    locks::catalog_chain(db).await?;
    let params: Params = &[
        revision,
        id,
        at,
        &actor.name,
        &actor.kind,
        &actor.id,
        reason,
        source,
        undoes,
        request,
        &unpublished,
        &sold_out,
        &repriced,
        &record,
    ];
    db.defer(&sql, params).await
}

/// Returns the version of the change with this revision. Revision 0 is the start of the chain.
pub async fn version_of(db: &Db, revision: i64) -> Result<Option<Version>> {
    let sql = "SELECT version FROM catalog_changes WHERE revision = $1";
    Ok(db.query(sql, &[&revision]).await?.optional()?.or((revision == 0).then_some(Version(0))))
}

/// Returns the lowest revision among the changes after a version. Versions follow commit order, so
/// a slow change can have a lower revision than those that committed before it.
pub async fn least_revision_after(db: &Db, version: Version) -> Result<Option<i64>> {
    let sql = "SELECT min(revision + 0) FROM catalog_changes WHERE version > $1";
    db.query(sql, &[&version]).await?.one()
}

/// Returns the products that these writes altered, and the first that each wrote, in id order. Of those that they
/// created, it returns no more.
pub async fn altered_by(db: &Db, revisions: &[Version]) -> Result<Vec<ProductId>> {
    let sql = "SELECT DISTINCT product FROM product_history h WHERE revision = ANY ($1)
                 AND (line = 1 OR (SELECT min(revision) FROM product_history WHERE product = h.product) < revision)
               ORDER BY product";
    db.query(sql, &[&revisions]).await?.all()
}

/// Returns products as they were at a time, deleted or not.
pub async fn at(db: &Db, ids: &[ProductId], time: Time) -> Result<HashMap<ProductId, Product>> {
    in_force(db, ids, &revision_at("$2"), &time).await
}

/// For a revision before a product's first history line, it returns the details in that line.
async fn in_force(
    db: &Db,
    ids: &[ProductId],
    revision: &str,
    point: &dyn Param,
) -> Result<HashMap<ProductId, Product>> {
    let sql = format!(
        "SELECT coalesce(
             (SELECT details FROM product_history WHERE product = wanted.id AND revision <= {revision}
              ORDER BY revision DESC, line DESC LIMIT 1),
             (SELECT details FROM product_history WHERE product = wanted.id ORDER BY revision, line LIMIT 1))
         FROM unnest($1) wanted (id)"
    );
    let mut found = HashMap::with_capacity(ids.len());
    for ids in ids.chunks(BATCH) {
        for details in db.query(&sql, &[&ids, point]).await?.iter().filter_map(|row| row.get(0)) {
            let product = parse(details)?;
            found.insert(product.card.id.clone(), product);
        }
    }
    Ok(found)
}

/// Returns the members of a category whose details were written after a revision, each with its first such write's.
pub async fn members_written_after(
    db: &Db,
    category: &CategoryId,
    revision: i64,
) -> Result<Vec<(ProductId, i64)>> {
    let sql = "SELECT product, min(revision) FROM product_history h WHERE revision > $2
                 AND EXISTS (SELECT FROM members WHERE (product, category) = (h.product, $1) AND score IS NOT NULL)
               GROUP BY product";
    db.query(sql, &[category, &revision]).await?.all()
}

/// Returns products as they were at a revision.
pub async fn at_revision(
    db: &Db,
    ids: &[ProductId],
    revision: i64,
) -> Result<HashMap<ProductId, Product>> {
    in_force(db, ids, "$2", &revision).await
}

/// Returns the writes with these ids, newest first.
pub async fn with_ids(db: &Db, ids: &[Uuid]) -> Result<Vec<CatalogChange>> {
    let sql = format!(
        "SELECT {CHANGE} FROM catalog_changes WHERE id = ANY ((SELECT $1)::uuid[]) ORDER BY revision DESC"
    );
    db.query_by_keys(ids.len(), &sql, &[&ids]).await?.all()
}

/// Counts these products' lines from a revision on. It stops at `limit`.
pub async fn count_lines(
    db: &Db,
    products: &[ProductId],
    from: Version,
    limit: usize,
) -> Result<usize> {
    let sql = "SELECT count(*) FROM (SELECT FROM unnest($1) wanted (id), LATERAL (
                   SELECT FROM product_history WHERE product = wanted.id AND revision >= $2 OFFSET 0) h LIMIT $3) lines";
    db.query(sql, &[&products, &from, &(limit as i64)]).await?.one()
}

/// Streams each product's lines with their revisions, from the last one before a revision on. It must run in a transaction.
pub async fn lines_from<'a>(
    db: &'a Db,
    products: &[ProductId],
    from: Version,
) -> Result<impl Stream<Item = Result<Vec<(Version, Option<CatalogEntry>)>>> + use<'a>> {
    let sql = "SELECT h.* FROM unnest($1) wanted (id), LATERAL (
                   SELECT revision, deleted, absent, details FROM product_history WHERE product = wanted.id AND revision >= coalesce(
                       (SELECT max(revision) FROM product_history WHERE product = wanted.id AND revision < $2), $2)
                   ORDER BY revision, line OFFSET 0) h";
    db.batches(sql, &[&products, &from], FromRow::from_row).await
}

/// Returns a product's changes below a revision, newest first.
pub async fn of_product(
    db: &Db,
    product: &ProductId,
    below: Option<i64>,
    limit: usize,
) -> Result<Vec<Edit<CatalogChange>>> {
    let sql = format!(
        "SELECT earlier.deleted, earlier.absent, earlier.details, h.deleted, h.absent, h.details, {}
         FROM product_history h JOIN catalog_changes c ON c.revision = h.revision LEFT JOIN {PREVIOUS_LINE} ON true
         WHERE h.product = $1 AND ($2 IS NULL OR h.revision < $2)
         ORDER BY h.revision DESC, h.line DESC LIMIT $3",
        qualify("c", CHANGE)
    );
    db.query(&sql, &[product, &below, &(limit as i64)]).await?.map(read_edit)
}

/// A line of the chain with its change and that change's hash, or `None` if the row is unreadable.
pub type Link = Option<(CatalogChange, Hash, HistoryLine)>;

/// Streams every line of every change, in order. It must run in a transaction.
pub async fn chain(db: &Db) -> Result<impl Stream<Item = Result<Vec<Link>>>> {
    let sql = format!(
        "SELECT hash, {CHANGE}, {LINE} FROM catalog_changes FULL JOIN product_history USING (revision)
         ORDER BY version, line"
    );
    db.batches(&sql, &[], |row| Ok(FromRow::from_row(row).ok())).await
}

/// Finds a product whose row differs from its last history line.
pub async fn first_mismatch(db: &Db) -> Result<Option<ProductId>> {
    let sql = format!(
        "SELECT coalesce(p.id, h.product) FROM products p FULL JOIN (
             SELECT DISTINCT ON (product) {LINE} FROM product_history ORDER BY product, revision DESC, line DESC
         ) h ON h.product = p.id, jsonb_populate_record(NULL::products, h.details::jsonb) d
         WHERE (p.deleted, p.absent, {}) IS DISTINCT FROM (h.deleted, h.absent, {}) LIMIT 1",
        qualify("p", DETAILS),
        qualify("d", DETAILS)
    );
    db.query(&sql, &[]).await?.optional()
}
