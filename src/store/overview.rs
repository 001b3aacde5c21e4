//! The recent activity of each category, for the merchandiser's overview.

use std::collections::HashMap;

use super::{Db, Result, changes, origins::IS_SORT, reversals, row::from_row};
use crate::domain::{ActorKind, CategoryId, Time};

pub struct Activity {
    /// When someone last changed the category's order or settings, and who did.
    pub last_edit: Option<Time>,
    pub last_editor: Option<String>,
    pub last_editor_kind: Option<ActorKind>,
    pub last_run: Option<Time>,
    pub unplaced: usize,
}

from_row! { Activity { last_edit: "at", last_editor: "actor", last_editor_kind: "actor_kind", last_run, unplaced } }

/// Returns each category's activity. A member counts as unplaced if it joined after `since` and
/// after the category was first filled, and has not been moved, pinned or sorted since.
pub async fn activity(
    db: &Db,
    categories: &[CategoryId],
    since: Time,
) -> Result<HashMap<CategoryId, Activity>> {
    let sql = format!(
        r#"SELECT shown.id, edit.at, edit.actor, edit.actor_kind, (SELECT at FROM rankings WHERE category = shown.id) AS last_run, (
               SELECT count(*) FROM members m
               WHERE category = shown.id AND version > settled.version AND added_in > settled.version
                 AND placed_in = added_in AND pin IS NULL AND held IS NULL AND score IS NOT NULL
                 AND (SELECT request !~ '"to":[{{]|"op":"keep"' FROM changes WHERE (category, version) = (m.category, m.added_in))
           ) AS unplaced
           FROM unnest($1) shown (id)
           LEFT JOIN LATERAL (SELECT at, actor, actor_kind FROM changes WHERE category = shown.id AND source IN ('edit', 'undo')
                              ORDER BY version DESC LIMIT 1) edit ON true,
           LATERAL (SELECT greatest(
               {},
               (SELECT min(version) FROM ranking_history WHERE category = shown.id),
               (SELECT version FROM (SELECT * FROM changes WHERE category = shown.id AND {IS_SORT} ORDER BY version DESC OFFSET 0) c
                WHERE {} LIMIT 1),
               (SELECT version FROM rankings WHERE category = shown.id AND change IS NULL)) AS version OFFSET 0) settled"#,
        changes::version_in_force("shown.id", "$2"),
        reversals::stands(reversals::LATEST)
    );
    db.query(&sql, &[&categories, &since]).await?.collect()
}
