//! The `changes` table: one hash-chained record for each version of each category.

use std::collections::HashSet;

use tokio_postgres::Row;
use uuid::Uuid;

use super::{
    Db, Error, Result, Writer, categories,
    categories::Category,
    connection::Params,
    history,
    row::{FromRow, from_row, is_null},
};
use crate::domain::{
    Action, Actor, CategoryId, Cause, Change, ProductId, Settings, Time, Version,
    history::chain::Hash,
};

/// The columns that a [`Change`] is read from. `request` is left out because it can be long.
pub(super) const CHANGE: &str =
    "category, version, id, at, format, actor, actor_kind, actor_id, reason,
    source, undoes, plan, name, new_products, sold_out, deleted, push, recipe, member_rule, approved_by";

/// Builds SQL for whether a change did more than update stock, publication or spacing.
pub(super) fn is_curating() -> String {
    let actions = Action::CURATING.each_ref().map(Action::as_ref).join(",");
    format!(
        "(actions && '{{{actions}}}' OR request IS NOT NULL OR undoes IS NOT NULL OR name IS NOT NULL)"
    )
}

pub(super) fn can_undo() -> String {
    format!("({} AND source <> 'expiry')", is_curating())
}

from_row! { Actor { kind: "actor_kind", id: "actor_id", name: "actor" } }
// The catalog's changes share this mapping, and have no columns for a plan.
from_row! { Cause { id, actor: Actor, reason, source, undoes, plan = None, approved_by = None } }
from_row! { |row| Change {
    category, version, at, format, request = None, entries = vec![],
    cause = Cause { plan: row.try_get("plan")?, approved_by: row.try_get("approved_by")?, ..Cause::from_row(row)? },
    settings = read_settings(row, version)?,
} }

pub(super) fn read_with_request(row: &Row) -> Result<Change> {
    Ok(Change { request: row.try_get("request")?, ..Change::from_row(row)? })
}

/// A row with only some of the settings is unreadable, or else the hash would not cover them.
fn read_settings(row: &Row, version: Version) -> Result<Option<Settings>> {
    let is_null = |column| is_null(row, column);
    match ["name", "new_products", "sold_out", "deleted"].map(is_null) {
        [false, false, false, false] => Settings::from_row(row).map(Some),
        [true, true, true, true] if ["push", "recipe", "member_rule"].into_iter().all(is_null) => {
            Ok(None)
        }
        _ => Err(Error::Unreadable(version)),
    }
}

/// Writes a change: its record in the chain, its history rows with the members that follow from
/// them, and the category as it leaves it. All three are pipelined with the commit.
pub async fn write(
    db: &Writer,
    change: &Change,
    crowded: &HashSet<ProductId>,
    category: &Category,
) -> Result<()> {
    append(db, change, category.head).await?;
    history::append(db, change, crowded).await?;
    categories::save(db, category).await
}

async fn append(db: &Writer, change: &Change, hash: Hash) -> Result<()> {
    let (cause, settings) = (&change.cause, change.settings.as_ref());
    let sql = format!(
        "INSERT INTO changes ({CHANGE}, request, actions, hash)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21, $22, $23)"
    );
    let params: Params = &[
        &change.category,
        &change.version,
        &cause.id,
        &change.at,
        &change.format,
        &cause.actor.name,
        &cause.actor.kind,
        &cause.actor.id,
        &cause.reason,
        &cause.source,
        &cause.undoes,
        &cause.plan,
        &settings.map(|settings| &settings.name),
        &settings.map(|settings| settings.new_products),
        &settings.map(|settings| settings.sold_out),
        &settings.map(|settings| settings.deleted),
        &settings.and_then(|settings| settings.push.then_some(true)),
        &settings.and_then(|settings| settings.recipe.as_ref()),
        &settings.and_then(|settings| settings.members.as_ref()),
        &cause.approved_by,
        &change.request,
        &change.actions(),
        &hash,
    ];
    db.defer(&sql, params).await
}

/// Returns these changes' records in each category that they touched, without entries: in category order, and
/// then newest first. Each comes with whether anything in it can be undone.
pub async fn with_ids(db: &Db, ids: &[Uuid]) -> Result<Vec<(Change, bool)>> {
    let sql = format!(
        "SELECT {}, {CHANGE} FROM changes WHERE id = ANY ((SELECT $1)::uuid[]) ORDER BY category, version DESC",
        can_undo()
    );
    let rows = db.query_by_keys(ids.len(), &sql, &[&ids]).await?;
    rows.map(|row| FromRow::from_row(row).map(|(can_undo, change)| (change, can_undo)))
}

/// Returns a change's record in each category that it touched, without entries.
pub async fn with_id(db: &Db, id: Uuid) -> Result<Vec<Change>> {
    Ok(with_ids(db, &[id]).await?.into_iter().map(|(change, _)| change).collect())
}

/// Returns the hash and time of a version.
pub async fn hash_at(
    db: &Db,
    category: &CategoryId,
    version: Version,
) -> Result<Option<(Hash, Time)>> {
    let sql = "SELECT hash, at FROM changes WHERE category = $1 AND version = $2";
    db.query(sql, &[category, &version]).await?.optional()
}

/// Returns the hash of a version, which is all zeros before the first.
pub async fn head_at(db: &Db, category: &CategoryId, version: Version) -> Result<Hash> {
    Ok(hash_at(db, category, version).await?.map_or(Hash::default(), |(hash, _)| hash))
}

/// Builds SQL for the version in force at a time, which is null before the first change. With a plain test of the
/// category, Postgres may pass over all of its later changes, or over other categories' earlier ones.
pub(super) fn version_in_force(category: &str, time: &str) -> String {
    format!(
        "(SELECT version FROM changes WHERE (category, at) <= ({category}, {time}) AND category >= {category}
          ORDER BY category DESC, at DESC LIMIT 1)"
    )
}

/// Returns the version in force at a time, which is 0 before the first change.
pub async fn version_at(db: &Db, category: &CategoryId, time: Time) -> Result<Version> {
    let sql = format!("SELECT coalesce({}, 0)", version_in_force("$1", "$2"));
    db.query_prepared(&sql, &[category, &time]).await?.one()
}

/// Returns the time of the category's last change that is not dated in the future.
pub async fn last_time_before_now(db: &Db, category: &CategoryId) -> Result<Option<Time>> {
    db.query("SELECT max(at) FROM changes WHERE category = $1 AND at <= now()", &[category])
        .await?
        .one()
}

/// Returns the settings in force at a version.
pub async fn settings_at(
    db: &Db,
    category: &CategoryId,
    version: Version,
) -> Result<Option<Settings>> {
    let sql = &format!(
        "SELECT {CHANGE} FROM changes WHERE category = $1 AND version <= $2 AND name IS NOT NULL
               ORDER BY version DESC LIMIT 1"
    );
    db.query(sql, &[category, &version]).await?.optional()
}

/// Returns the change that deleted a category, if that is deleted now.
pub async fn deletion(db: &Db, category: &CategoryId) -> Result<Option<Change>> {
    let sql = format!(
        "SELECT * FROM (SELECT {CHANGE} FROM changes WHERE category = $1 AND name IS NOT NULL
                        ORDER BY version DESC LIMIT 1) last WHERE deleted"
    );
    db.query(&sql, &[category]).await?.optional()
}

/// Returns the categories that have history or members but no row in `categories`.
pub async fn orphaned(db: &Db) -> Result<Vec<CategoryId>> {
    let sql = "SELECT category FROM changes UNION SELECT category FROM ranking_history
               UNION SELECT category FROM members EXCEPT SELECT id FROM categories";
    db.query(sql, &[]).await?.all()
}
