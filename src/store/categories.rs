//! The `categories` table. Writers of a category take turns by locking its row.

use chrono::TimeDelta;

use super::{ANY_BY_INDEX, Db, Result, Writer, connection::Params, row::from_row, text_search};
use crate::domain::{CategoryId, Settings, Stamp, Time, Version, history::chain::Hash};

pub(super) const CATEGORY: &str = "id, name, new_products, sold_out, push, recipe, member_rule, deleted, collection, size, away, version, head, revision, digest, written_at, running";

#[derive(Debug, Clone, PartialEq)]
pub struct Category {
    pub id: CategoryId,
    pub settings: Settings,
    /// The id of the shop's collection that decides the category's members.
    pub collection: Option<String>,
    pub size: usize,
    /// How many products are away.
    pub away: usize,
    pub version: Version,
    /// The hash of the category's latest change.
    pub head: Hash,
    /// The revision of the last catalog write that altered a member's details.
    pub revision: i64,
    /// The digest of the category's stamp.
    pub digest: i64,
    pub written_at: Time,
    /// The versions that started the plans which are running here.
    pub running: Vec<Version>,
}

from_row! { |row| Category {
    id, settings: Settings, collection, version, head, revision, digest, written_at, running,
    size = row.try_get::<_, i32>("size")? as usize,
    away = row.try_get::<_, i32>("away")? as usize,
} }
from_row! { Settings {
    name, new_products, sold_out, push: or_default, recipe, members: "member_rule", deleted,
} }

impl Category {
    /// Returns a category that has had no change yet, as [`reserve`] creates it.
    pub fn reserved(id: &CategoryId) -> Self {
        Self {
            id: id.clone(),
            settings: Settings::nonexistent(id),
            collection: None,
            size: 0,
            away: 0,
            version: Version(0),
            head: Hash::default(),
            revision: 0,
            digest: 0,
            written_at: Time::UNIX_EPOCH,
            running: vec![],
        }
    }

    pub fn stamp(&self) -> Stamp {
        Stamp { version: self.version, head: self.head, revision: self.revision }
    }

    /// Returns the earliest time that the category's next write may have.
    pub fn next_moment(&self) -> Time {
        self.written_at + TimeDelta::microseconds(1)
    }

    /// Updates the digest to match the new stamp, and records the time of the write.
    pub fn mark_written(&mut self, now: Time) {
        self.digest = self.stamp().digest(&self.id);
        self.written_at = now.max(self.next_moment());
    }
}

/// Returns a category, even if it is deleted.
pub async fn get(db: &Db, id: &CategoryId) -> Result<Option<Category>> {
    let sql = format!("SELECT {CATEGORY} FROM categories WHERE id = $1");
    db.query_prepared(&sql, &[id]).await?.optional()
}

/// Returns every category in id order, including deleted ones.
pub async fn all(db: &Db) -> Result<Vec<Category>> {
    db.query(&format!("SELECT {CATEGORY} FROM categories ORDER BY id"), &[]).await?.all()
}

pub async fn search(
    db: &Db,
    within: Option<&[CategoryId]>,
    text: &str,
    deleted: bool,
    after: Option<&CategoryId>,
    limit: usize,
) -> Result<Vec<Category>> {
    let sql = text_search::CATEGORIES
        .search(db, CATEGORY, "deleted = $5 AND ($6 IS NULL OR id = ANY ($6))", text)
        .await?;
    let patterns = text_search::patterns(text);
    db.query(&sql, &[&text, &after, &patterns, &(limit as i64), &deleted, &within]).await?.all()
}

/// Gives new categories a row to lock. They stay deleted until their first change.
pub async fn reserve(db: &Writer, ids: &[CategoryId]) -> Result<()> {
    if ids.is_empty() {
        return Ok(());
    }
    let sql = "INSERT INTO categories (id, name) SELECT id, id FROM unnest($1) id ORDER BY id
               ON CONFLICT DO NOTHING";
    db.execute(sql, &[&ids]).await
}

/// Locks categories in id order. Each comes with the time at which it was locked.
pub async fn lock(db: &Writer, ids: &[CategoryId]) -> Result<Vec<(Category, Time)>> {
    let sql = |matches: &str| {
        format!(
            "SELECT clock_timestamp(), {CATEGORY}
             FROM (SELECT {CATEGORY} FROM categories WHERE id = {matches} ORDER BY id {}) found",
            db.locking("FOR UPDATE")
        )
    };
    match ids {
        [id] => db.query_prepared(&sql("$1"), &[id]).await?.all(),
        _ => db.query_by_keys(ids.len(), &sql(ANY_BY_INDEX), &[&ids]).await?.all(),
    }
}

/// Returns these categories, including deleted ones.
pub async fn get_many(db: &Db, ids: &[CategoryId]) -> Result<Vec<Category>> {
    let sql = format!("SELECT {CATEGORY} FROM categories WHERE id = {ANY_BY_INDEX}");
    db.query_by_keys(ids.len(), &sql, &[&ids]).await?.all()
}

pub async fn save(db: &Writer, category: &Category) -> Result<()> {
    let Category {
        id,
        settings,
        size,
        away,
        version,
        head,
        revision,
        digest,
        written_at,
        running,
        ..
    } = category;
    let sql = "UPDATE categories
               SET name = $2, new_products = $3, sold_out = $4, deleted = $5, size = $6,
                   version = $7, head = $8, revision = $9, digest = $10, written_at = $11, push = $12,
                   running = $13, recipe = $14, member_rule = $15, away = $16
               WHERE id = $1";
    let Settings { name, new_products, sold_out, push, recipe, members, deleted } = settings;
    let size = &(*size as i32);
    let params: Params = &[
        id,
        name,
        new_products,
        sold_out,
        deleted,
        size,
        version,
        head,
        revision,
        digest,
        written_at,
        push,
        running,
        recipe,
        members,
        &(*away as i32),
    ];
    db.defer(sql, params).await
}

/// Sets or clears the collection that decides a category's members. The category must be locked.
pub async fn set_collection(db: &Writer, id: &CategoryId, collection: Option<&str>) -> Result<()> {
    db.execute("UPDATE categories SET collection = $2 WHERE id = $1", &[id, &collection]).await
}

pub async fn now(db: &Db) -> Result<Time> {
    db.query("SELECT clock_timestamp()", &[]).await?.one()
}

/// Returns the categories whose last write is dated well after now, which only a clock that was wrong can do.
pub async fn dated_ahead(db: &Db) -> Result<Vec<Category>> {
    let sql = format!(
        "SELECT {CATEGORY} FROM categories WHERE written_at > now() + interval '5 min' ORDER BY id"
    );
    db.query_prepared(&sql, &[]).await?.all()
}
