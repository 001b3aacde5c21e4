//! The `plans` table.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use strum::{AsRefStr, EnumString};
use tokio_postgres::{Row, types::Json};
use utoipa::ToSchema;
use uuid::Uuid;

use super::{Db, Result};
use crate::ranking::{CategoryId, Ops, ProductId, Time};

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Plan {
    pub id: Uuid,
    pub category: CategoryId,
    pub name: String,
    pub ops: Ops,
    /// Who last saved it.
    pub author: String,
    pub starts_at: Option<DateTime<Utc>>,
    pub ends_at: Option<DateTime<Utc>>,
    pub status: PlanStatus,
    /// The change that applied it, if that altered anything.
    pub change: Option<Uuid>,
    /// Products that it named but could not act on when it applied.
    pub skipped: Vec<ProductId>,
    /// Why it failed.
    pub error: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema, AsRefStr, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum PlanStatus {
    Draft,
    Scheduled,
    /// Applied, and to be taken back at `ends_at`.
    Active,
    /// Applied for good.
    Applied,
    /// Applied and taken back.
    Ended,
    /// Its whole window passed while no instance ran.
    Missed,
    Failed,
    /// Deleted before it applied.
    Cancelled,
}

fn read(row: &Row) -> Plan {
    let Json(ops) = row.get("ops");
    Plan {
        id: row.get("id"),
        category: row.get("category"),
        name: row.get("name"),
        ops,
        author: row.get("author"),
        starts_at: row.get("starts_at"),
        ends_at: row.get("ends_at"),
        status: row.get("status"),
        change: row.get("change"),
        skipped: row.get("skipped"),
        error: row.get("error"),
    }
}

pub async fn get(db: &Db, id: Uuid) -> Result<Option<Plan>> {
    Ok(db.row("SELECT * FROM plans WHERE id = $1", &[&id]).await?.as_ref().map(read))
}

/// Newest first.
pub async fn list(
    db: &Db,
    category: Option<&CategoryId>,
    status: Option<PlanStatus>,
    before: Option<Uuid>,
    limit: usize,
) -> Result<Vec<Plan>> {
    let sql = "SELECT * FROM plans
               WHERE ($1 IS NULL OR category = $1) AND ($2 IS NULL OR status = $2) AND ($3 IS NULL OR id < $3)
               ORDER BY id DESC LIMIT $4";
    Ok(db
        .rows(sql, &[&category, &status, &before, &(limit as i64)])
        .await?
        .iter()
        .map(read)
        .collect())
}

/// The category's other plans with an end, pending or running, whose windows meet this one's.
pub async fn overlapping(db: &Db, plan: &Plan) -> Result<Vec<Plan>> {
    let sql = "SELECT * FROM plans
               WHERE category = $1 AND id <> $2 AND due_at IS NOT NULL AND starts_at < $4 AND ends_at > $3";
    let rows = db.rows(sql, &[&plan.category, &plan.id, &plan.starts_at, &plan.ends_at]).await?;
    Ok(rows.iter().map(read).collect())
}

pub async fn categories_with_due(db: &Db) -> Result<Vec<CategoryId>> {
    let rows = db.rows("SELECT DISTINCT category FROM plans WHERE due_at <= now()", &[]).await?;
    Ok(rows.iter().map(|row| row.get(0)).collect())
}

/// At the same moment, a plan that ends goes before one that starts.
pub async fn next_due(db: &Db, category: &CategoryId, now: Time) -> Result<Option<Plan>> {
    let sql = "SELECT * FROM plans WHERE category = $1 AND due_at <= $2
               ORDER BY due_at, status = 'scheduled', id LIMIT 1";
    Ok(db.row(sql, &[category, &now]).await?.as_ref().map(read))
}

pub async fn count(db: &Db, status: PlanStatus) -> Result<i64> {
    Ok(db.rows("SELECT count(*) FROM plans WHERE status = $1", &[&status]).await?[0].get(0))
}

pub async fn save(db: &Db, plan: &Plan) -> Result<()> {
    let Plan {
        id,
        category,
        name,
        ops,
        author,
        starts_at,
        ends_at,
        status,
        change,
        skipped,
        error,
    } = plan;
    let sql = "INSERT INTO plans VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
               ON CONFLICT (id) DO UPDATE
               SET name = $3, ops = $4, author = $5, starts_at = $6, ends_at = $7, status = $8,
                   change = $9, skipped = $10, error = $11";
    db.rows(
        sql,
        &[
            id,
            category,
            name,
            &Json(ops),
            author,
            starts_at,
            ends_at,
            status,
            change,
            skipped,
            error,
        ],
    )
    .await
    .map(drop)
}

pub async fn delete(db: &Db, id: Uuid) -> Result<()> {
    db.rows("DELETE FROM plans WHERE id = $1", &[&id]).await.map(drop)
}
