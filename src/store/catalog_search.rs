//! Searches the history of the catalog, newest first.

use uuid::Uuid;

use super::{
    Db, Result,
    catalog_history::{CHANGE, ENTRY, Edit, PREVIOUS_LINE, read_edit},
    history_search::{CAUSE_MATCHES, HistoryFilter, search},
    qualify,
    row::from_row,
};
use crate::domain::{
    Time,
    catalog::history::{CatalogChange, Tally},
};

/// Whether a line `h` is about the filter's products, and about one that has been in its category.
const LINE_MATCHES: &str = "($2 IS NULL OR h.product = ANY ($2))
    AND ($1 IS NULL OR h.product IN (SELECT product FROM members WHERE category = $1))";

from_row! { |row| Tally {
    unpublished = count(row, "unpublished")?, sold_out = count(row, "sold_out")?, repriced = count(row, "repriced")?,
} }

fn count(row: &tokio_postgres::Row, column: &str) -> Result<usize> {
    Ok(row.try_get::<_, Option<i32>>(column)?.unwrap_or(0) as usize)
}

/// Builds SQL for the matching changes `c`. An action is matched by what the same change did in categories.
fn matching() -> String {
    format!(
        "catalog_changes c WHERE revision > 0 AND {CAUSE_MATCHES}
         AND ($4 IS NULL OR EXISTS (SELECT FROM changes WHERE id = c.id AND actions @> ARRAY[$4]))
         AND ($2 IS NULL OR revision IN (SELECT revision FROM product_history WHERE product = ANY ($2)))
         AND ($1 IS NULL OR EXISTS (SELECT FROM product_history h WHERE revision = c.revision AND {LINE_MATCHES} OFFSET 0))"
    )
}

pub async fn ids(db: &Db, filter: &HistoryFilter, limit: usize) -> Result<Vec<Uuid>> {
    search(db, &format!("SELECT id FROM {} LIMIT $12", matching()), filter, &[&(limit as i64)])
        .await?
        .all()
}

/// Returns the matching changes before a time and revision, each with how many products it wrote.
pub async fn page(
    db: &Db,
    filter: &HistoryFilter,
    before: Option<(Time, i64)>,
    limit: usize,
) -> Result<Vec<(usize, CatalogChange, Tally)>> {
    let sql = format!(
        "SELECT (SELECT max(line) FROM product_history WHERE revision = c.revision)::bigint, {CHANGE}, unpublished, sold_out, repriced
         FROM {} AND ($13 IS NULL OR (at, revision) < ($13, $14)) ORDER BY at DESC, revision DESC LIMIT $12",
        matching()
    );
    let (at, revision) = before.unzip();
    search(db, &sql, filter, &[&(limit as i64), &at, &revision]).await?.all()
}

/// Returns the first matching lines of each of these revisions.
pub async fn first_lines(
    db: &Db,
    filter: &HistoryFilter,
    revisions: &[i64],
    limit: usize,
) -> Result<Vec<Edit<i64>>> {
    let sql = format!(
        "SELECT h.revision, {}, {}
         FROM unnest($13) shown (revision), LATERAL (
             SELECT * FROM product_lines h WHERE revision = shown.revision AND {LINE_MATCHES} ORDER BY line LIMIT $12) h
         LEFT JOIN {PREVIOUS_LINE} ON true ORDER BY h.line",
 qualify("earlier", ENTRY), qualify("h", ENTRY)
    );
    search(db, &sql, filter, &[&(limit as i64), &revisions]).await?.map(read_edit)
}
