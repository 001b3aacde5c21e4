//! The `changes` table: one hash-chained record for each version of each category.

use std::collections::HashSet;

use tokio_postgres::Row;
use uuid::Uuid;

use super::{
    Db, Error, Result, Writer, categories,
    categories::{Category, read_settings},
    history,
};
use crate::domain::{
    Action, Actor, CategoryId, Cause, Change, ProductId, Settings, Source, Time, Version,
    history::chain::Hash,
};

/// All but `request`, which can be long.
pub(super) const CHANGE: &str =
    "category, version, id, at, format, actor, actor_kind, actor_id, reason,
    source, undoes, plan, name, new_products, sold_out, deleted, push, recipe, member_rule";

/// Whether a change is more than stock, publication or respacing, given the actions that curate.
pub(super) const CURATES: &str =
    "(actions && $1 OR request IS NOT NULL OR undoes IS NOT NULL OR name IS NOT NULL)";

/// Without its plan, which the catalog's changes do not have.
pub(super) fn read_cause(row: &Row) -> Result<Cause> {
    Ok(Cause {
        id: row.try_get("id")?,
        actor: Actor {
            kind: row.try_get("actor_kind")?,
            id: row.try_get("actor_id")?,
            name: row.try_get("actor")?,
        },
        reason: row.try_get("reason")?,
        source: row.try_get("source")?,
        undoes: row.try_get("undoes")?,
        plan: None,
    })
}

/// Without its request and entries.
pub(super) fn read(row: &Row) -> Result<Change> {
    Ok(Change {
        category: row.try_get("category")?,
        version: row.try_get("version")?,
        at: row.try_get("at")?,
        format: row.try_get("format")?,
        request: None,
        cause: Cause { plan: row.try_get("plan")?, ..read_cause(row)? },
        settings: match (
            row.try_get("name")?,
            row.try_get("new_products")?,
            row.try_get("sold_out")?,
            row.try_get("deleted")?,
        ) {
            // Or else the hash would pass over them.
            (None, None, None, None) if !has_further_settings(row)? => None,
            (Some(name), Some(new_products), Some(sold_out), Some(deleted)) => {
                let push = row.try_get::<_, Option<bool>>("push")?.unwrap_or_default();
                let (recipe, members) = (row.try_get("recipe")?, row.try_get("member_rule")?);
                Some(Settings { name, new_products, sold_out, push, recipe, members, deleted })
            }
            _ => return Err(Error::Unreadable(row.get("version"))),
        },
        entries: vec![],
    })
}

fn has_further_settings(row: &Row) -> Result<bool> {
    let text = |column| row.try_get::<_, Option<&str>>(column).map(|text| text.is_some());
    Ok(text("recipe")? || text("member_rule")? || row.try_get::<_, Option<bool>>("push")?.is_some())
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
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21, $22)"
    );
    db.defer(
        &sql,
        &[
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
            &change.request,
            &change.actions(),
            &hash,
        ],
    )
    .await
}

/// A change's record in each category that it touched, by category and without entries. Each comes
/// with whether anything in it can be taken back.
pub async fn with_id(db: &Db, id: Uuid) -> Result<Vec<(Change, bool)>> {
    let sql = format!(
        "SELECT {CHANGE}, {CURATES} AS curates FROM changes WHERE id = $2 ORDER BY category"
    );
    let rows = db.query_prepared(&sql, &[&&Action::CURATING[..], &id]).await?;
    rows.iter()
        .map(|row| {
            Ok((read(row)?, row.get("curates") && row.get::<_, Source>("source") != Source::Expiry))
        })
        .collect()
}

/// A version's hash and time.
pub async fn hash_at(
    db: &Db,
    category: &CategoryId,
    version: Version,
) -> Result<Option<(Hash, Time)>> {
    let sql = "SELECT hash, at FROM changes WHERE category = $1 AND version = $2";
    Ok(db.query_opt(sql, &[category, &version]).await?.map(|row| (row.get(0), row.get(1))))
}

/// The version in force at a time: 0 before the first change.
pub async fn version_at(db: &Db, category: &CategoryId, time: Time) -> Result<Version> {
    let sql = "SELECT version FROM changes WHERE (category, at) <= ($1, $2) AND category = $1
               ORDER BY at DESC LIMIT 1";
    Ok(db.query_opt(sql, &[category, &time]).await?.map_or(Version(0), |row| row.get(0)))
}

/// The settings in force at a version.
pub async fn settings_at(
    db: &Db,
    category: &CategoryId,
    version: Version,
) -> Result<Option<Settings>> {
    let sql = &format!(
        "SELECT {CHANGE} FROM changes WHERE category = $1 AND version <= $2 AND name IS NOT NULL
               ORDER BY version DESC LIMIT 1"
    );
    Ok(db.query_opt(sql, &[category, &version]).await?.as_ref().map(read_settings))
}

/// Categories that have history or members but no row of their own.
pub async fn orphaned(db: &Db) -> Result<Vec<CategoryId>> {
    let sql = "SELECT category FROM changes UNION SELECT category FROM ranking_history
               UNION SELECT category FROM members EXCEPT SELECT id FROM categories";
    Ok(db.query(sql, &[]).await?.iter().map(|row| row.get(0)).collect())
}
