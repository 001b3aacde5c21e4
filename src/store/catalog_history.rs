//! The history of products' details: the tables `catalog_changes` and `product_history`.
//!
//! A line holds a whole product, or only its prices and stock. [`append_lines`] writes both kinds. The view
//! `product_lines` pairs each with its whole line, and a [`CatalogEntry`] is read from that. A query for anything but
//! prices and stock needs only the lines whose `details` are not null, which have an index of their own.

use std::{
    collections::{BTreeMap, HashMap},
    pin::pin,
};

use futures_util::{Stream, TryStreamExt};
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
    history::chain::LinesDigest,
};

pub(super) const CHANGE: &str =
    "version, revision, id, at, actor, actor_kind, actor_id, reason, source, undoes, request";
const LINE: &str = "product, deleted, absent, details, offers";
/// The columns of `product_lines` that an optional [`CatalogEntry`] is read from.
pub(super) const ENTRY: &str = "deleted, absent, details, offers";

from_row! { CatalogChange { version, revision, at, cause: Cause, request } }
from_row! { HistoryLine { product, deleted, absent, details, offers } }

/// Reads the columns of [`ENTRY`], which an outer join may leave null.
impl FromRow for Option<CatalogEntry> {
    const WIDTH: usize = 4;

    fn from_columns(row: &Row, first: usize) -> Result<Self> {
        let Some(deleted) = row.try_get(first)? else { return Ok(None) };
        let (details, offers): (Option<_>, _) = (row.try_get(first + 2)?, row.try_get(first + 3)?);
        let product = details.and_then(|details| HistoryLine::read_product(details, offers));
        let product = product.ok_or(Error::UnreadableDetails)?;
        Ok(Some(CatalogEntry { product, deleted, absent: row.try_get(first + 1)? }))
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
    SELECT * FROM product_lines
    WHERE product = h.product AND (revision, line) < (h.revision, h.line)
    ORDER BY revision DESC, line DESC LIMIT 1) earlier";

/// Appends a line for each product, given as it was before and is after, to a change's history and to its digest.
pub async fn append_lines(
    db: &Writer,
    revision: i64,
    digest: &mut LinesDigest,
    edits: &[(Option<&CatalogEntry>, &CatalogEntry)],
) -> Result<Vec<HistoryLine>> {
    let sql = format!(
        "INSERT INTO product_history (revision, line, {LINE}) SELECT $1, * FROM ({}) new",
        unnest_columns(&format!("line, {LINE}"), 2)
    );
    let numbers: Vec<_> = (digest.count() as i32 + 1..).take(edits.len()).collect();
    let lines = column(edits, |(before, after)| HistoryLine::new(*before, after));
    lines.iter().for_each(|line| digest.add(line));
    let params: Params = &[
        &revision,
        &numbers,
        &column(&lines, |line| &line.product),
        &column(&lines, |line| line.deleted),
        &column(&lines, |line| line.absent),
        &column(&lines, |line| &line.details),
        &column(&lines, |line| &line.offers),
    ];
    db.defer(&sql, params).await?;
    Ok(lines)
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
        "SELECT {ENTRY} FROM unnest($1) wanted (id), LATERAL (
             SELECT * FROM product_lines WHERE product = wanted.id
               AND revision <= greatest({revision}, (SELECT min(revision) FROM product_history WHERE product = wanted.id))
             ORDER BY revision DESC, line DESC LIMIT 1) h"
    );
    let mut found = HashMap::with_capacity(ids.len());
    for ids in ids.chunks(BATCH) {
        let entries: Vec<Option<CatalogEntry>> = db.query(&sql, &[&ids, point]).await?.all()?;
        found.extend(
            entries.into_iter().flatten().map(|it| (it.product.card.id.clone(), it.product)),
        );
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
    let sql = format!(
        "SELECT h.* FROM unnest($1) wanted (id), LATERAL (
             SELECT revision, {ENTRY} FROM product_lines WHERE product = wanted.id AND revision >= coalesce(
                 (SELECT max(revision) FROM product_history WHERE product = wanted.id AND revision < $2), $2)
             ORDER BY revision, line OFFSET 0) h"
    );
    db.batches(&sql, &[&products, &from], FromRow::from_row).await
}

/// Returns a product's changes below a revision, newest first.
pub async fn of_product(
    db: &Db,
    product: &ProductId,
    below: Option<i64>,
    limit: usize,
) -> Result<Vec<Edit<CatalogChange>>> {
    let sql = format!(
        "SELECT {}, {}, {}
         FROM product_lines h JOIN catalog_changes c ON c.revision = h.revision LEFT JOIN {PREVIOUS_LINE} ON true
         WHERE h.product = $1 AND ($2 IS NULL OR h.revision < $2)
         ORDER BY h.revision DESC, h.line DESC LIMIT $3",
        qualify("earlier", ENTRY),
        qualify("h", ENTRY),
        qualify("c", CHANGE)
    );
    db.query(&sql, &[product, &below, &(limit as i64)]).await?.map(read_edit)
}

/// Returns the first products that a write altered: each as that left it, and then as up to two writes before did.
pub async fn first_products(db: &Db, revision: i64, limit: usize) -> Result<Vec<Vec<Product>>> {
    let sql = format!(
        "SELECT written.line, {ENTRY}
         FROM (SELECT line, product FROM product_history WHERE revision = $1 ORDER BY line LIMIT $2) written, LATERAL (
             SELECT * FROM product_lines WHERE product = written.product AND revision <= $1
             ORDER BY revision DESC, line DESC LIMIT 3) h
         ORDER BY written.line, revision DESC"
    );
    let rows = db.query(&sql, &[&revision, &(limit as i64)]).await?;
    let mut products = BTreeMap::<i32, Vec<_>>::new();
    for (line, entry) in rows.all::<(_, Option<CatalogEntry>)>()? {
        products.entry(line).or_default().extend(entry.map(|entry| entry.product));
    }
    Ok(products.into_values().collect())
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

/// Finds a product whose row differs from its last history line, or that lacks either. It must run in a transaction.
pub async fn first_mismatch(db: &Db) -> Result<Option<ProductId>> {
    // The details pass through `jsonb`, so that attributes' numbers are written as in the row.
    let sql = format!(
        "SELECT id, h.*, {DETAILS}, deleted, absent FROM products LEFT JOIN LATERAL (
             SELECT deleted AS was_deleted, absent AS was_absent, details::jsonb::text, offers
             FROM product_lines WHERE product = id ORDER BY revision DESC, line DESC LIMIT 1) h ON true"
    );
    let differing = |row: &Row| {
        let entries = <(ProductId, Option<CatalogEntry>, CatalogEntry)>::from_row(row);
        let agrees = entries.is_ok_and(|(_, last, current)| last == Some(current));
        (!agrees).then(|| ProductId::from_row(row)).transpose()
    };
    let (mut batches, mut found) = (pin!(db.batches(&sql, &[], differing).await?), None);
    // Reading continues after a find, because only reaching the end closes the cursor.
    while let Some(batch) = batches.try_next().await? {
        found = found.or(batch.into_iter().flatten().next());
    }
    let sql = "SELECT product FROM product_history WHERE details IS NOT NULL EXCEPT SELECT id FROM products LIMIT 1";
    Ok(found.or(db.query(sql, &[]).await?.optional()?))
}
