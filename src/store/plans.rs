//! The `plans` table.

use tokio_postgres::{Row, types::Json};
use uuid::Uuid;

use super::{Db, Result, jobs::Due};
use crate::ranking::{
    Actor, CategoryId, Time,
    plan::{Plan, PlanStatus},
};

const PLAN: &str =
    "id, category, name, ops, author, starts_at, ends_at, status, change, skipped, error,
    author_kind, author_id";

/// Plans that start or end, by category.
pub const DUE: Due =
    Due("SELECT category AS subject, due_at FROM plans WHERE due_at IS NOT NULL ORDER BY due_at");

fn read(row: &Row) -> Plan {
    let Json(ops) = row.get("ops");
    Plan {
        id: row.get("id"),
        category: row.get("category"),
        name: row.get("name"),
        ops,
        author: Actor {
            kind: row.get("author_kind"),
            id: row.get("author_id"),
            name: row.get("author"),
        },
        starts_at: row.get("starts_at"),
        ends_at: row.get("ends_at"),
        status: row.get("status"),
        change: row.get("change"),
        skipped: row.get("skipped"),
        error: row.get("error"),
    }
}

pub async fn get(db: &Db, id: Uuid) -> Result<Option<Plan>> {
    Ok(db.row(&format!("SELECT {PLAN} FROM plans WHERE id = $1"), &[&id]).await?.as_ref().map(read))
}

/// Newest first.
pub async fn list(
    db: &Db,
    category: Option<&CategoryId>,
    status: Option<PlanStatus>,
    before: Option<Uuid>,
    limit: usize,
) -> Result<Vec<Plan>> {
    let sql = &format!("SELECT {PLAN} FROM plans
               WHERE ($1 IS NULL OR category = $1) AND ($2 IS NULL OR status = $2) AND ($3 IS NULL OR id < $3)
               ORDER BY id DESC LIMIT $4");
    Ok(db
        .rows(sql, &[&category, &status, &before, &(limit as i64)])
        .await?
        .iter()
        .map(read)
        .collect())
}

/// The category's other plans with an end, pending or running, whose windows meet this one's.
pub async fn overlapping(db: &Db, plan: &Plan) -> Result<Vec<Plan>> {
    let sql = &format!("SELECT {PLAN} FROM plans
               WHERE category = $1 AND id <> $2 AND due_at IS NOT NULL AND starts_at < $4 AND ends_at > $3");
    let rows = db.rows(sql, &[&plan.category, &plan.id, &plan.starts_at, &plan.ends_at]).await?;
    Ok(rows.iter().map(read).collect())
}

/// At the same moment, a plan that ends goes before one that starts.
pub async fn next_due(db: &Db, category: &CategoryId, now: Time) -> Result<Option<Plan>> {
    let sql = &format!(
        "SELECT {PLAN} FROM plans WHERE category = $1 AND due_at <= $2
               ORDER BY due_at, status = 'scheduled', id LIMIT 1"
    );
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
    let sql = &format!(
        "INSERT INTO plans ({PLAN}) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)
               ON CONFLICT (id) DO UPDATE
               SET name = $3, ops = $4, author = $5, starts_at = $6, ends_at = $7, status = $8,
                   change = $9, skipped = $10, error = $11, author_kind = $12, author_id = $13"
    );
    db.rows(
        sql,
        &[
            id,
            category,
            name,
            &Json(ops),
            &author.name,
            starts_at,
            ends_at,
            status,
            change,
            skipped,
            error,
            &author.kind,
            &author.id,
        ],
    )
    .await
    .map(drop)
}

pub async fn delete(db: &Db, id: Uuid) -> Result<()> {
    db.rows("DELETE FROM plans WHERE id = $1", &[&id]).await.map(drop)
}
