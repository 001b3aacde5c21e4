//! The `plans` table.

use tokio_postgres::{Row, types::Json};
use uuid::Uuid;

use super::{Db, Result, Writer, jobs::DueQuery};
use crate::domain::{
    Actor, CategoryId, Time,
    plan::{Plan, PlanStatus, Reach},
};

const PLAN: &str = "id, categories, name, ops, author, author_kind, author_id, revision, starts_at,
    ends_at, status, change, skipped, error, problem";

/// Plans that start or end, by id.
pub const DUE: DueQuery = DueQuery(
    "SELECT id::text AS subject, due_at FROM plans WHERE due_at IS NOT NULL ORDER BY due_at",
);

fn read(row: &Row) -> Plan {
    let Json(ops) = row.get("ops");
    Plan {
        id: row.get("id"),
        reach: Reach::over(row.get("categories")),
        name: row.get("name"),
        ops,
        author: Actor {
            kind: row.get("author_kind"),
            id: row.get("author_id"),
            name: row.get("author"),
        },
        revision: row.get("revision"),
        starts_at: row.get("starts_at"),
        ends_at: row.get("ends_at"),
        status: row.get("status"),
        change: row.get("change"),
        skipped: row.get("skipped"),
        error: row.get("error"),
        problem: super::failures::problem(row),
    }
}

pub async fn get(db: &Db, id: Uuid) -> Result<Option<Plan>> {
    Ok(db
        .query_opt(&format!("SELECT {PLAN} FROM plans WHERE id = $1"), &[&id])
        .await?
        .as_ref()
        .map(read))
}

/// Newest first.
pub async fn list(
    db: &Db,
    category: Option<&CategoryId>,
    status: Option<PlanStatus>,
    before: Option<Uuid>,
    limit: usize,
) -> Result<Vec<Plan>> {
    let sql = format!(
        "SELECT {PLAN} FROM plans
         WHERE ($1 IS NULL OR categories @> ARRAY[$1]) AND ($2 IS NULL OR status = $2) AND ($3 IS NULL OR id < $3)
         ORDER BY id DESC LIMIT $4"
    );
    Ok(db
        .query(&sql, &[&category, &status, &before, &(limit as i64)])
        .await?
        .iter()
        .map(read)
        .collect())
}

/// The other plans that are scheduled or running in one of this one's categories.
pub async fn beside(db: &Db, plan: &Plan) -> Result<Vec<Plan>> {
    let sql = format!(
        "SELECT {PLAN} FROM plans WHERE categories && $1 AND id <> $2 AND due_at IS NOT NULL"
    );
    Ok(db.query(&sql, &[&plan.reach.categories, &plan.id]).await?.iter().map(read).collect())
}

/// The plan whose step comes first in these categories. At one instant, ends go before starts.
pub async fn first_due(db: &Db, categories: &[CategoryId], now: Time) -> Result<Option<Uuid>> {
    let sql = "SELECT id FROM plans WHERE categories && $1 AND due_at <= $2
               ORDER BY due_at, status = 'scheduled', id LIMIT 1";
    Ok(db.query_opt(sql, &[&categories, &now]).await?.map(|row| row.get(0)))
}

pub async fn count(db: &Db, status: PlanStatus) -> Result<i64> {
    Ok(db.query("SELECT count(*) FROM plans WHERE status = $1", &[&status]).await?[0].get(0))
}

pub async fn save(db: &Writer, plan: &Plan) -> Result<()> {
    let sql = format!(
        "INSERT INTO plans ({PLAN}) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)
         ON CONFLICT (id) DO UPDATE SET ({PLAN}) = ({})",
        super::qualify("excluded", PLAN)
    );
    let Actor { kind, id, name } = &plan.author;
    db.execute(
        &sql,
        &[
            &plan.id,
            &plan.reach.categories,
            &plan.name,
            &Json(&plan.ops),
            name,
            kind,
            id,
            &plan.revision,
            &plan.starts_at,
            &plan.ends_at,
            &plan.status,
            &plan.change,
            &plan.skipped,
            &plan.error,
            &plan.problem.as_ref().map(Json),
        ],
    )
    .await
}

pub async fn delete(db: &Writer, id: Uuid) -> Result<()> {
    db.execute("DELETE FROM plans WHERE id = $1", &[&id]).await
}
