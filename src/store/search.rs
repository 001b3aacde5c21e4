//! Searching history, newest first.

use serde::{Deserialize, Serialize};
use tokio_postgres::Row;

use super::{
    Db, Result,
    changes::{self, CHANGE},
    history::{self, LINE},
    members::STATE,
};
use crate::ranking::{Action, CategoryId, Change, Entry, ProductId, Time, Version};

#[derive(Debug, Clone, Default)]
pub struct Filter {
    pub category: Option<CategoryId>,
    pub product: Option<ProductId>,
    pub actor: Option<String>,
    /// `None` finds all but `respace`.
    pub action: Option<Action>,
    pub from: Option<Time>,
    /// Excluded.
    pub to: Option<Time>,
}

/// A row's place in the order of results: time, category, version and line. It never changes.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Mark(Time, CategoryId, Version, i32);

pub struct Found {
    /// Without entries.
    pub change: Change,
    /// `None` for the change's settings, which are its line 0.
    pub entry: Option<Entry>,
    pub product_name: Option<String>,
    pub mark: Mark,
}

const CHANGE_MATCHES: &str =
    "($3 IS NULL OR c.actor = $3) AND ($5 IS NULL OR c.at >= $5) AND ($6 IS NULL OR c.at < $6)
    AND ($7 IS NULL OR (c.at, c.category) <= ($7, $8) AND c.at <= $7)";
const LINE_MATCHES: &str =
    "CASE WHEN $4 IS NULL THEN h.action <> 'respace' ELSE $4 = ANY (h.action || h.also) END";
const AFTER_MARK: &str = "CASE WHEN (c.category, c.version) = ($8, $9) THEN $10 ELSE -1 END";

pub async fn page(
    db: &Db,
    filter: &Filter,
    after: Option<&Mark>,
    limit: usize,
) -> Result<Vec<Found>> {
    let found = if filter.product.is_some() { of_product() } else { of_changes() };
    let sql = format!(
        "SELECT {CHANGE}, {LINE}, {STATE}, (SELECT name FROM products WHERE id = product) AS product_name
         FROM ({found} LIMIT $11) found ORDER BY at DESC, category DESC, line"
    );
    let Filter { category, product, actor, action, from, to } = filter;
    let (at, of_category) = (after.map(|mark| mark.0), after.map(|mark| &mark.1));
    let (version, line) = (after.map(|mark| mark.2), after.map(|mark| mark.3));
    let limit = limit as i64;
    let rows = db
        .rows(
            &sql,
            &[
                category,
                product,
                actor,
                action,
                from,
                to,
                &at,
                &of_category,
                &version,
                &line,
                &limit,
            ],
        )
        .await?;
    rows.iter().map(read).collect()
}

/// Walks the changes by time. Each that matches holds a matching line, the marked one aside.
fn of_changes() -> String {
    let entry = format!("{}, {STATE}", LINE.trim_start_matches("line, "));
    format!(
        "SELECT {CHANGE}, coalesce(line, 0) AS line, {entry} FROM (
             SELECT {CHANGE} FROM changes c
             WHERE ($1 IS NULL OR c.category = $1) AND {CHANGE_MATCHES}
               AND CASE WHEN $4 IS NULL THEN NOT c.actions <@ '{{respace}}' ELSE c.actions @> ARRAY[$4] END
             ORDER BY c.at DESC, c.category DESC LIMIT $11 + 1
         ) c, LATERAL (
             SELECT {LINE}, {STATE} FROM (SELECT) settings LEFT JOIN ranking_history ON false
             WHERE c.name IS NOT NULL AND coalesce($4, 'settings') = 'settings' AND 0 > {AFTER_MARK}
             UNION ALL
             (SELECT {LINE}, {STATE} FROM ranking_history h
              WHERE (h.category, h.version) = (c.category, c.version) AND h.line > {AFTER_MARK}
                AND $4 IS DISTINCT FROM 'settings' AND {LINE_MATCHES}
              ORDER BY h.line LIMIT $11)
         ) lines
         ORDER BY c.at DESC, c.category DESC, coalesce(line, 0)"
    )
}

/// Walks the product's own rows in each category that it has been in.
fn of_product() -> String {
    let (change, state) = (super::of_table("c", CHANGE), super::of_table("h", STATE));
    format!(
        "SELECT lines.* FROM members m, LATERAL (
             SELECT {change}, {LINE}, {state}
             FROM ranking_history h, LATERAL (
                 SELECT {CHANGE} FROM changes WHERE (category, version) = (h.category, h.version) OFFSET 0
             ) c
             WHERE (h.product, h.category) = (m.product, m.category)
               AND h.version <= (SELECT version FROM changes
                                 WHERE category = m.category AND at <= coalesce(least($6, $7), 'infinity')
                                 ORDER BY at DESC LIMIT 1)
               AND {CHANGE_MATCHES} AND {LINE_MATCHES} AND h.line > {AFTER_MARK}
             ORDER BY h.version DESC LIMIT $11
         ) lines
         WHERE m.product = $2 AND ($1 IS NULL OR m.category = $1)
         ORDER BY lines.at DESC, lines.category DESC"
    )
}

fn read(row: &Row) -> Result<Found> {
    let (change, line) = (changes::read(row)?, row.get("line"));
    Ok(Found {
        mark: Mark(change.at, change.category.clone(), change.version, line),
        entry: (line > 0).then(|| history::read(row)).transpose()?,
        product_name: row.get("product_name"),
        change,
    })
}
