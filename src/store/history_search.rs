//! Searches the history of categories, newest first.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{
    Db, Result, changes,
    changes::CHANGE,
    column,
    connection::Params,
    history::LINE,
    members::STATE,
    qualify,
    row::{Rows, from_row},
    text_search,
};
use crate::domain::{Action, ActorKind, CategoryId, Change, Entry, Hash, ProductId, Time, Version};

#[derive(Debug, Clone, Default)]
pub struct HistoryFilter {
    pub category: Option<CategoryId>,
    /// The categories that the caller is limited to. The catalog's history is not narrowed by them.
    pub within: Option<Vec<CategoryId>>,
    /// A row matches if it is about any of these products.
    pub products: Option<Vec<ProductId>>,
    /// The actor's name, which is matched regardless of case.
    pub actor: Option<String>,
    pub actor_kind: Option<ActorKind>,
    pub actor_id: Option<Uuid>,
    pub change: Option<Uuid>,
    /// Whether a job made it, or a token by a write to products.
    pub automatic: Option<bool>,
    /// `None` matches every action except `respace`.
    pub action: Option<Action>,
    pub from: Option<Time>,
    /// The end of the time range, which is exclusive.
    pub to: Option<Time>,
}

/// A row's place in the order of results: time, category, version and line. It never changes.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct HistoryCursor(Time, CategoryId, Version, i32);

impl HistoryCursor {
    pub fn line(&self) -> i32 {
        self.3
    }

    pub fn is_in(&self, change: &Change) -> bool {
        (&self.1, self.2) == (&change.category, change.version)
    }

    /// Returns a cursor that points past the last row of this cursor's change.
    pub fn at_end(&self) -> Self {
        Self(self.0, self.1.clone(), self.2, i32::MAX)
    }
}

pub struct HistoryRow {
    /// The row's change, without its entries.
    pub change: Change,
    /// This is `None` for the change's settings, which are its line 0.
    pub entry: Option<Entry>,
    pub product_name: Option<String>,
    /// For a row of settings, this says whether the category existed before the change.
    pub existed: bool,
    pub cursor: HistoryCursor,
}

from_row! { |row| HistoryRow {
    change: Change, product_name, existed,
    cursor = HistoryCursor(change.at, change.category.clone(), change.version, row.try_get("line")?),
    entry = (cursor.line() > 0).then(|| Entry::from_row(row)).transpose()?,
} }

/// Tests who made a change `c`, and when. It takes the parameters of [`search`].
macro_rules! cause_matches {
    () => {
        "($3 IS NULL OR lower(c.actor) = lower($3))
         AND ($7 IS NULL OR c.actor_kind = $7) AND ($8 IS NULL OR c.actor_id = $8) AND ($9 IS NULL OR c.id = $9)
         AND ($5 IS NULL OR c.at >= $5) AND ($6 IS NULL OR c.at < $6)
         AND ($10 IS NULL OR $10 = ((starts_with(c.actor, 'system:') OR c.source = 'catalog' AND c.actor_kind = 'token') IS TRUE))"
    };
}
pub(super) const CAUSE_MATCHES: &str = cause_matches!();
const CHANGE_MATCHES: &str = concat!(
    cause_matches!(),
    " AND ($13 IS NULL OR (c.at, c.category) <= ($13, $14) AND c.at <= $13)"
);
const LINE_MATCHES: &str = "($2 IS NULL OR h.product = ANY ($2)) AND $4 IS DISTINCT FROM 'settings'
    AND CASE WHEN $4 IS NULL THEN h.action <> 'respace' ELSE $4 = ANY (h.action || h.also) END";
const SETTINGS_MATCH: &str =
    "c.name IS NOT NULL AND $2 IS NULL AND coalesce($4, 'settings') = 'settings'";
const AFTER_CURSOR: &str = "CASE WHEN (c.category, c.version) = ($14, $15) THEN $16 ELSE -1 END";

/// Returns up to `limit` matching rows after the cursor.
pub async fn page(
    db: &Db,
    filter: &HistoryFilter,
    after: Option<&HistoryCursor>,
    limit: usize,
) -> Result<Vec<HistoryRow>> {
    let found = match filter.products {
        Some(_) => lines_of_products(),
        None => format!("SELECT c.*, lines.* FROM ({}) c, {}", matching_changes(), lines("$12")),
    };
    let found = format!("{found} ORDER BY at DESC, category DESC, line LIMIT $12");
    query_page(db, &found, "", filter, after, limit).await?.all()
}

/// Returns at least `limit` matching changes, if there are that many. Each comes with its number of
/// matching rows, and the first `rows` of them.
pub async fn page_of_changes(
    db: &Db,
    filter: &HistoryFilter,
    after: Option<&HistoryCursor>,
    limit: usize,
    rows: usize,
) -> Result<Vec<(usize, Vec<HistoryRow>)>> {
    let changes = match filter.products {
        Some(_) => format!(
            "SELECT DISTINCT {CHANGE} FROM ({}) c ORDER BY at DESC, category DESC LIMIT $12",
            lines_of_products()
        ),
        None => matching_changes(),
    };
    let found = format!(
        "SELECT c.*, lines.* FROM (
             SELECT c.*, ({SETTINGS_MATCH})::integer + (
                 SELECT count(*) FROM ranking_history h
                 WHERE (h.category, h.version) = (c.category, c.version) AND {LINE_MATCHES}) AS total
             FROM ({changes}) c OFFSET 0) c, {}",
        lines(&rows.to_string())
    );
    let mut changes: Vec<(usize, Vec<HistoryRow>)> = Vec::new();
    let all =
        query_page(db, &found, "total,", filter, after, limit).await?.all::<(_, HistoryRow)>()?;
    for (total, found) in all {
        match changes.last_mut().filter(|(_, first)| first[0].cursor.is_in(&found.change)) {
            Some((_, first)) => first.extend((first.len() < rows).then_some(found)),
            None => changes.push((total, vec![found])),
        }
    }
    Ok(changes)
}

async fn query_page(
    db: &Db,
    found: &str,
    first_columns: &str,
    filter: &HistoryFilter,
    after: Option<&HistoryCursor>,
    limit: usize,
) -> Result<Rows> {
    let sql = format!(
        "SELECT {first_columns} {CHANGE}, {LINE}, {STATE},
                (SELECT name FROM products WHERE id = product) AS product_name,
                line = 0 AND (SELECT NOT deleted FROM changes
                              WHERE category = found.category AND version < found.version AND name IS NOT NULL
                              ORDER BY version DESC LIMIT 1) IS TRUE AS existed
         FROM ({found}) found ORDER BY at DESC, category DESC, line"
    );
    let params: Params = &[
        &(limit as i64),
        &after.map(|cursor| cursor.0),
        &after.map(|cursor| &cursor.1),
        &after.map(|cursor| cursor.2),
        &after.map(|cursor| cursor.3),
    ];
    search(db, &sql, filter, params).await
}

/// Runs a query that has the filter as its first eleven parameters, and `more` after those.
pub(super) async fn search(
    db: &Db,
    sql: &str,
    filter: &HistoryFilter,
    more: Params<'_>,
) -> Result<Rows> {
    let HistoryFilter {
        category,
        products,
        actor,
        action,
        from,
        to,
        actor_kind,
        actor_id,
        change,
        automatic,
        within,
    } = filter;
    let params: Params = &[
        category, products, actor, action, from, to, actor_kind, actor_id, change, automatic,
        within,
    ];
    db.query(sql, &[params, more].concat()).await
}

/// Returns the ids of up to `limit` matching changes that can be undone in a category. A plan's end and a rule's
/// doings match only by their id: to undo those is to keep a sale for good, or to exempt products from the rule.
pub async fn undoable(db: &Db, filter: &HistoryFilter, limit: usize) -> Result<Vec<Uuid>> {
    let sql = format!(
        "SELECT DISTINCT id FROM changes c
         WHERE ($1 IS NULL OR c.category = $1) AND ($11 IS NULL OR c.category = ANY ($11)) AND {CAUSE_MATCHES} AND ($4 IS NULL OR c.actions @> ARRAY[$4]) AND {}
           AND ($2 IS NULL OR (category, version) IN (SELECT category, version FROM ranking_history h WHERE {LINE_MATCHES}))
           {}
         LIMIT $12",
        changes::can_undo(),
        filter.change.map_or("AND source NOT IN ('plan_end', 'rule')", |_| "")
    );
    search(db, &sql, filter, &[&(limit as i64)]).await?.all()
}

/// Builds SQL that scans the changes by time. Each has a matching line, except perhaps the cursor's.
fn matching_changes() -> String {
    format!(
        "SELECT {CHANGE} FROM changes c
         WHERE ($1 IS NULL OR c.category = $1) AND ($11 IS NULL OR c.category = ANY ($11)) AND {CHANGE_MATCHES}
           AND CASE WHEN $4 IS NULL THEN NOT c.actions <@ '{{respace}}' ELSE c.actions @> ARRAY[$4] END
         ORDER BY c.at DESC, c.category DESC LIMIT $12 + 1"
    )
}

/// Builds a lateral join of the settings and the first matching lines of a change `c`.
fn lines(limit: &str) -> String {
    let entry = format!("{}, {STATE}", LINE.trim_start_matches("line, "));
    format!(
        "LATERAL (
             SELECT 0 AS line, {entry} FROM (SELECT) settings LEFT JOIN ranking_history ON false
             WHERE {SETTINGS_MATCH} AND 0 > {AFTER_CURSOR}
             UNION ALL
             (SELECT line, {entry} FROM ranking_history h
              WHERE (h.category, h.version) = (c.category, c.version) AND h.line > {AFTER_CURSOR} AND {LINE_MATCHES}
              ORDER BY h.line LIMIT {limit})
         ) lines"
    )
}

/// Builds SQL that scans each product's own rows in each category that it has been in.
fn lines_of_products() -> String {
    let (change, state) = (qualify("c", CHANGE), qualify("h", STATE));
    let latest = changes::version_in_force("of_category", "coalesce(least($6, $13), 'infinity')");
    format!(
        "SELECT lines.* FROM (
             SELECT product AS member, category AS of_category FROM members
             WHERE product = ANY ($2) AND ($1 IS NULL OR category = $1) AND ($11 IS NULL OR category = ANY ($11))
         ) m, LATERAL (
             SELECT {change}, {LINE}, {state}
             FROM ranking_history h, LATERAL (
                 SELECT {CHANGE} FROM changes WHERE (category, version) = (h.category, h.version) OFFSET 0
             ) c
             WHERE (h.product, h.category) = (member, of_category)
               AND h.version <= {latest}
               AND {CHANGE_MATCHES} AND {LINE_MATCHES} AND h.line > {AFTER_CURSOR}
             ORDER BY h.version DESC LIMIT $12
         ) lines"
    )
}

/// Returns the hash and the request of each change that these rows belong to.
pub async fn hashes(
    db: &Db,
    rows: &[HistoryRow],
) -> Result<HashMap<(CategoryId, Version), (Hash, Option<String>)>> {
    let sql = "SELECT category, version, hash, request FROM changes
               WHERE (category, version) IN (SELECT * FROM unnest($1, $2))";
    let categories = column(rows, |row| &row.change.category);
    db.query(sql, &[&categories, &column(rows, |row| row.change.version)]).await?.collect()
}

/// Returns the actors with this text in their name. The query skips through the index from one to the next.
pub async fn actors(db: &Db, within: Option<&[CategoryId]>, text: &str) -> Result<Vec<String>> {
    let sql = "WITH RECURSIVE actors (name) AS (
                   (SELECT actor FROM changes ORDER BY lower(actor) LIMIT 1)
                   UNION ALL
                   SELECT (SELECT actor FROM changes WHERE lower(actor) > lower(actors.name)
                           ORDER BY lower(actor) LIMIT 1)
                   FROM actors WHERE actors.name IS NOT NULL)
               SELECT name FROM actors WHERE name IS NOT NULL AND fold(name) LIKE ALL (SELECT fold(unnest($1)))
                 AND ($2 IS NULL OR EXISTS (SELECT FROM changes WHERE lower(actor) = lower(actors.name) AND category = ANY ($2)))";
    db.query(sql, &[&text_search::patterns(text), &within]).await?.all()
}

/// Returns the products, deleted or not, with exactly this id or name, or else those with all its words.
/// A former name counts as the present one does.
pub async fn products(db: &Db, text: &str, limit: usize) -> Result<Vec<ProductId>> {
    let present = text_search::PRODUCTS.search(db, "id", "true", text).await?;
    let former = text_search::FORMER_NAMES.scan(text);
    let sql = format!("({present}) UNION {former} ORDER BY distance, id LIMIT $4");
    let (after, patterns) = (None::<&ProductId>, text_search::patterns(text));
    let rows = db.query(&sql, &[&text, &after, &patterns, &(limit as i64)]).await?;
    let found: Vec<(ProductId, i32)> = rows.all()?;
    let best = found.iter().filter(|(_, distance)| *distance == found[0].1);
    Ok(best.map(|(id, _)| id.clone()).collect())
}
