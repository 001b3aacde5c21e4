//! Finds the changes that put a member where it is.

use std::ops::RangeInclusive;

use super::{
    Db, Result, changes,
    changes::CHANGE,
    connection::Params,
    reversals::{LATEST, stands},
};
use crate::domain::{Action, CategoryId, Change, ProductId, Time, Version};

/// Tests whether a change ordered every member. It must match the predicate of the index `changes_sorting`.
pub(super) const IS_SORT: &str = r#"request ~ '"op":"(sort|copy|rank|reorder)"'"#;

/// Builds SQL for whether someone took the product of the row `m` out of its category. That is so if the last
/// add or removal that stands is a removal by hand or by a plan, or the undo of a rule's add.
pub(super) fn removed_by_hand() -> String {
    let stands = stands(LATEST);
    format!(
        "(SELECT h.action = 'remove' AND own.name IS NULL AND own.source IN ('edit', 'plan_start', 'undo')
          FROM ranking_history h, LATERAL (SELECT * FROM changes WHERE (category, version) = (h.category, h.version) OFFSET 0) own
          WHERE (h.product, h.category) = (m.product, m.category) AND h.action IN ('add', 'remove')
            AND CASE WHEN own.undoes IS NULL THEN (SELECT {stands} FROM (SELECT own.*) c)
                     WHEN h.action = 'remove' THEN EXISTS (
                         SELECT FROM ranking_history added JOIN changes c USING (category, version)
                         WHERE (added.product, category) = (h.product, h.category) AND added.action = 'add' AND c.source = 'rule'
                           AND CASE WHEN c.id = own.undoes OR version IN (
                                   SELECT original FROM listed_reversals WHERE (category, version) = (own.category, own.version))
                               THEN NOT {stands} END) END
          ORDER BY h.version DESC LIMIT 1) IS TRUE"
    )
}

pub async fn at_versions(
    db: &Db,
    category: &CategoryId,
    versions: &[Version],
) -> Result<Vec<Change>> {
    let sql = format!("SELECT {CHANGE} FROM changes WHERE category = $1 AND version = ANY ($2)");
    db.query_by_keys(versions.len(), &sql, &[category, &versions]).await?.all()
}

/// Returns the edits and imports after a time that stand, oldest first and with their requests.
pub async fn by_hand_since(db: &Db, category: &CategoryId, time: Time) -> Result<Vec<Change>> {
    let sql = format!(
        "SELECT * FROM (
             SELECT {CHANGE}, request FROM changes
             WHERE category = $1 AND at > $2 AND source IN ('edit', 'import') AND request IS NOT NULL OFFSET 0) c
         WHERE {} ORDER BY version",
        stands(LATEST)
    );
    db.query(&sql, &[category, &time]).await?.map(changes::read_with_request)
}

/// Returns the last change in a range that ordered every member and stands, with its request. One that had to
/// leave the product alone does not count, unless it is free now, and what had fixed it may have been taken back.
pub async fn last_sort(
    db: &Db,
    category: &CategoryId,
    versions: RangeInclusive<Version>,
    (product, is_free): (&ProductId, bool),
) -> Result<Option<Change>> {
    let sql = format!(
        "SELECT * FROM (
             SELECT {CHANGE}, request FROM changes WHERE category = $1 AND version BETWEEN $3 AND $2 AND {IS_SORT}
               AND (strpos(request, $4) = 0 OR $5 AND version < (
                   SELECT max(version) FROM ranking_history JOIN changes USING (category, version)
                   WHERE (product, category) = ($6, $1) AND version <= $2 AND undoes IS NOT NULL))
             ORDER BY version DESC OFFSET 0) c
         WHERE {} LIMIT 1",
        stands("$2")
    );
    // A sort's `places` are pairs of a product and a position.
    let place = format!("[{},", serde_json::json!(product));
    let params: Params = &[category, versions.end(), versions.start(), &place, &is_free, product];
    db.query_prepared(&sql, params).await?.last().map(changes::read_with_request).transpose()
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
