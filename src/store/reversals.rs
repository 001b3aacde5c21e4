//! Reads which changes have been taken back, and builds SQL that goes by that.

use std::collections::HashMap;

use tokio_postgres::Row;

use super::{
    Db, Error, Result, column,
    row::{FromRow, from_row, is_null},
};
use crate::domain::{
    CategoryId, Step, Version,
    history::reversals::{Flips, Reversals, Undo},
};

/// A version after every other.
pub(super) const LATEST: &str = "9223372036854775807";

/// Selects the version that the change `c` names as undone.
const UNDONE: &str =
    "(SELECT version FROM changes WHERE id = c.undoes AND (category = c.category) IS TRUE)";

/// The columns that an [`Undo`] is read from, for a change `c`. They are null unless it is one.
pub(super) fn undo_columns() -> String {
    format!(
        "CASE WHEN c.undoes IS NOT NULL THEN {UNDONE} END AS undone, CASE WHEN c.undoes IS NOT NULL THEN c.request END AS undo_request"
    )
}

from_row! { |row| Undo { version, of: "undone", listed = read_listed(row, version)? } }

fn read_listed(row: &Row, version: Version) -> Result<Option<Flips>> {
    let request: Option<&str> = row.try_get("undo_request")?;
    let steps: Vec<Step> =
        request.map_or(Ok(vec![]), serde_json::from_str).map_err(|_| Error::Unreadable(version))?;
    Ok(steps.into_iter().find_map(|step| match step {
        Step::Reverse { stands } => Some(stands.into_iter().collect()),
        _ => None,
    }))
}

pub(super) fn read_undo(row: &Row) -> Result<Option<Undo>> {
    (!is_null(row, "undone")).then(|| Undo::from_row(row)).transpose()
}

/// Builds SQL for the earliest version that the undo `c` refers to.
pub(super) fn earliest_undone() -> String {
    format!(
        "least({UNDONE}, CASE WHEN c.request IS NOT NULL THEN (
             SELECT min(original) FROM listed_reversals WHERE (category, version) = (c.category, c.version)) END)"
    )
}

/// Builds SQL for whether the change `c`, which is no undo, stands at a version: its last undo, if any, was itself
/// undone. What a plan did after its start also needs that start, its latest, to stand.
pub(super) fn stands(version: &str) -> String {
    format!(
        r#"(WITH RECURSIVE originals AS (
              SELECT c.id, c.version
              UNION (SELECT id, version FROM changes
                     WHERE (plan, category) = (c.plan, c.category) AND source = 'plan_start' AND version <= c.version
                     ORDER BY version DESC LIMIT 1)
          ), undone (original, id, version, stands) AS (
              SELECT version, id, version, true FROM originals
              UNION ALL
              SELECT original, undo.id, undo.version, NOT stands FROM undone JOIN changes undo
                  ON undo.undoes = undone.id AND undo.category = c.category AND undo.version BETWEEN undone.version AND {version}
              WHERE (undo.request ~ '"op":"reverse"') IS NOT TRUE
          ), flips AS (
              SELECT original, version, stands FROM undone
              UNION ALL
              SELECT original, listed.version, stands FROM originals JOIN listed_reversals listed
                  ON original = originals.version AND category = c.category AND listed.version BETWEEN originals.version AND {version})
          SELECT bool_and(stands) FROM (SELECT DISTINCT ON (original) stands FROM flips ORDER BY original, version DESC) last)"#
    )
}

/// Returns as much of each category's reversals as it takes to tell whether these of its versions are undone.
pub async fn around(
    db: &Db,
    changes: &[(&CategoryId, Version)],
) -> Result<HashMap<CategoryId, Reversals>> {
    let sql = format!(
        "WITH RECURSIVE originals (category, version) AS (
             SELECT category COLLATE \"C\", version FROM unnest($1, $2) shown (category, version) UNION
             SELECT category, {} FROM originals JOIN changes c USING (category, version) WHERE undoes IS NOT NULL)
         SELECT c.category, c.version, {}
         FROM (SELECT category, min(version) AS since FROM originals GROUP BY category) earliest, LATERAL (
             SELECT * FROM changes WHERE category = earliest.category AND undoes IS NOT NULL AND version >= since OFFSET 0) c
         ORDER BY c.version",
        earliest_undone(),
        undo_columns()
    );
    let rows = db.query(&sql, &[&column(changes, |it| it.0), &column(changes, |it| it.1)]).await?;
    let mut found: HashMap<_, Reversals> = HashMap::new();
    for (category, undo) in rows.having("undone").all()? {
        found.entry(category).or_default().note(undo);
    }
    Ok(found)
}

/// Returns all reversals of writes to products. Their versions are those writes' revisions.
pub async fn of_catalog(db: &Db) -> Result<Reversals> {
    let sql = "SELECT c.revision AS version, undone.revision AS undone, c.request AS undo_request
               FROM catalog_changes c JOIN catalog_changes undone ON undone.id = c.undoes
               WHERE c.undoes IS NOT NULL ORDER BY c.revision";
    Ok(db.query(sql, &[]).await?.all()?.into_iter().collect())
}
