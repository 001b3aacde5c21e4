//! Finds the changes that put a member where it is.

use std::ops::RangeInclusive;

use super::{
    Db, Result,
    changes::{self, CHANGE},
};
use crate::domain::{Action, CategoryId, Change, ProductId, Version};

/// Tests whether a change ordered every member. It must match the predicate of the index `changes_sorting`.
pub(super) const IS_SORT: &str = r#"request ~ '"op":"(sort|copy|rank|reorder)"'"#;

/// Tests that the change `c` is in effect at the version `$2`: its last undo, if any, was itself undone.
const IS_NOT_UNDONE: &str = "(
    WITH RECURSIVE undone (id, version, stands) AS (
        SELECT c.id, c.version, true
        UNION ALL
        SELECT undo.id, undo.version, NOT stands FROM undone JOIN changes undo
            ON undo.undoes = undone.id AND undo.category = c.category AND undo.version BETWEEN undone.version AND $2)
    SELECT stands FROM undone ORDER BY version DESC LIMIT 1)";

pub async fn at_versions(
    db: &Db,
    category: &CategoryId,
    versions: &[Version],
) -> Result<Vec<Change>> {
    let sql = format!("SELECT {CHANGE} FROM changes WHERE category = $1 AND version = ANY ($2)");
    db.query(&sql, &[category, &versions]).await?.all()
}

/// Returns the last change in a range that ordered every member and is not undone, with its request.
pub async fn last_sort(
    db: &Db,
    category: &CategoryId,
    versions: RangeInclusive<Version>,
) -> Result<Option<Change>> {
    let sql = format!(
        "SELECT {CHANGE}, request FROM changes c
         WHERE category = $1 AND version BETWEEN $3 AND $2 AND {IS_SORT} AND {IS_NOT_UNDONE} ORDER BY version DESC LIMIT 1"
    );
    let rows = db.query_prepared(&sql, &[category, versions.end(), versions.start()]).await?;
    rows.last().map(changes::read_with_request).transpose()
}

/// Returns the last version up to this one that did one of these actions to the product. It is the
/// fallback for a member without provenance.
pub async fn last_version_with_action(
    db: &Db,
    category: &CategoryId,
    version: Version,
    product: &ProductId,
    actions: &[Action],
) -> Result<Version> {
    let sql = "SELECT version FROM ranking_history
               WHERE (product, category) = ($3, $1) AND version <= $2 AND (action || also) && $4
               ORDER BY version DESC LIMIT 1";
    let rows = db.query(sql, &[category, &version, product, &actions]).await?;
    Ok(rows.optional()?.unwrap_or(Version(0)))
}
