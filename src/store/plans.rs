//! The `plans` table.

use std::collections::HashMap;

use tokio_postgres::types::Json;
use uuid::Uuid;

use super::{Db, Result, Writer, connection::Params, jobs::DueQuery, row::from_row};
use crate::domain::{
    Actor, CategoryId, Time,
    plan::{OrderingPlan, Plan, PlanStatus, Reach},
};

const PLAN: &str = "id, categories, name, ops, author, author_kind, author_id, revision, starts_at,
    ends_at, status, change, skipped, error, problem, recipe, skipped_steps, review, test";

/// Selects the id of each plan that has yet to start or end, and when it does.
pub const DUE: DueQuery = DueQuery(
    "SELECT id::text AS subject, due_at FROM plans WHERE due_at IS NOT NULL ORDER BY due_at",
);

from_row! { |row| Plan {
    id, name, ops: json, revision, starts_at, ends_at, status, change, skipped, error, recipe, skipped_steps: json, review: json,
    problem = super::failures::problem(row),
    test = row.try_get::<_, Option<Json<_>>>("test")?.map(|json| json.0),
    reach = Reach::over(row.try_get("categories")?),
    author = Actor {
        kind: row.try_get("author_kind")?, id: row.try_get("author_id")?, name: row.try_get("author")?,
    },
} }

pub async fn get(db: &Db, id: Uuid) -> Result<Option<Plan>> {
    db.query(&format!("SELECT {PLAN} FROM plans WHERE id = $1"), &[&id]).await?.optional()
}

/// Returns the plan of a change, if it has one and that is a test.
pub async fn test(db: &Db, plan: Option<Uuid>) -> Result<Option<Plan>> {
    let Some(id) = plan else { return Ok(None) };
    Ok(get(db, id).await?.filter(|it| it.test.is_some()))
}

/// Returns a page of plans, newest first. With `within`, each is for at least one of those categories.
pub async fn list(
    db: &Db,
    within: Option<&[CategoryId]>,
    category: Option<&CategoryId>,
    status: Option<PlanStatus>,
    before: Option<Uuid>,
    limit: usize,
) -> Result<Vec<Plan>> {
    let sql = format!(
        "SELECT {PLAN} FROM plans
         WHERE ($1 IS NULL OR categories @> ARRAY[$1]) AND ($2 IS NULL OR status = $2) AND ($3 IS NULL OR id < $3)
           AND ($5 IS NULL OR categories && $5)
         ORDER BY id DESC LIMIT $4"
    );
    db.query(&sql, &[&category, &status, &before, &(limit as i64), &within]).await?.all()
}

/// Returns the plans that are submitted or scheduled, and the running tests, which start again and again.
pub async fn awaiting_start(db: &Db) -> Result<Vec<Plan>> {
    let sql = format!(
        "SELECT {PLAN} FROM plans WHERE status IN ('submitted', 'scheduled') OR status = 'active' AND test IS NOT NULL"
    );
    db.query_prepared(&sql, &[]).await?.all()
}

/// Returns the plans that have yet to start or end in any of these categories, by start.
pub async fn upcoming(db: &Db, categories: &[CategoryId]) -> Result<Vec<Plan>> {
    let sql = format!(
        "SELECT {PLAN} FROM plans WHERE categories && $1 AND due_at IS NOT NULL ORDER BY starts_at, id"
    );
    db.query(&sql, &[&categories]).await?.all()
}

from_row! { OrderingPlan { id, name, recipe, ends_at } }

/// Returns the plan that decides the whole order of this category, or of each that has one.
pub async fn ordering(
    db: &Db,
    category: Option<&CategoryId>,
) -> Result<HashMap<CategoryId, OrderingPlan>> {
    let sql =
        "SELECT category, id, name, o.recipe, ends_at FROM ordering_plans o JOIN plans ON id = plan
               WHERE $1 IS NULL OR category = $1";
    db.query(sql, &[&category]).await?.collect()
}

/// Returns the plan that is due first in these categories. At the same instant, ends go before starts.
pub async fn first_due(db: &Db, categories: &[CategoryId], now: Time) -> Result<Option<Uuid>> {
    let sql = "SELECT id FROM plans WHERE categories && $1 AND due_at <= $2
               ORDER BY due_at, status = 'scheduled', id LIMIT 1";
    db.query(sql, &[&categories, &now]).await?.optional()
}

pub async fn count(db: &Db, status: PlanStatus) -> Result<i64> {
    db.query("SELECT count(*) FROM plans WHERE status = $1", &[&status]).await?.one()
}

pub async fn save(db: &Writer, plan: &Plan) -> Result<()> {
    let sql = format!(
        "INSERT INTO plans ({PLAN}) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19)
         ON CONFLICT (id) DO UPDATE SET ({PLAN}) = ({})",
        super::qualify("excluded", PLAN)
    );
    let Actor { kind, id, name } = &plan.author;
    let params: Params = &[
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
        &plan.recipe,
        &Json(&plan.skipped_steps),
        &Json(&plan.review),
        &plan.test.as_ref().map(Json),
    ];
    db.execute(&sql, params).await
}

pub async fn delete(db: &Writer, id: Uuid) -> Result<()> {
    db.execute("DELETE FROM plans WHERE id = $1", &[&id]).await
}
