//! The `recipes` table.

use tokio_postgres::{Row, types::Json};

use super::{Db, Result, Writer};
use crate::domain::{Recipe, RecipeId};

const RECIPE: &str = "id, name, rank, every, revision";

fn read(row: &Row) -> Recipe {
    let Json(rank) = row.get("rank");
    Recipe {
        id: row.get("id"),
        name: row.get("name"),
        rank,
        every: row.get("every"),
        revision: row.get("revision"),
    }
}

pub async fn get(db: &Db, id: &RecipeId) -> Result<Option<Recipe>> {
    Ok(db
        .query_opt(&format!("SELECT {RECIPE} FROM recipes WHERE id = $1"), &[id])
        .await?
        .as_ref()
        .map(read))
}

/// By id.
pub async fn all(db: &Db) -> Result<Vec<Recipe>> {
    Ok(db
        .query(&format!("SELECT {RECIPE} FROM recipes ORDER BY id"), &[])
        .await?
        .iter()
        .map(read)
        .collect())
}

pub async fn save(db: &Writer, Recipe { id, name, rank, every, revision }: &Recipe) -> Result<()> {
    let sql = format!(
        "INSERT INTO recipes ({RECIPE}) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (id) DO UPDATE SET name = $2, rank = $3, every = $4, revision = $5"
    );
    db.execute(&sql, &[id, name, &Json(rank), every, revision]).await
}

/// Forgets its runs too, so that another of its id starts afresh.
pub async fn delete(db: &Writer, id: &RecipeId) -> Result<()> {
    let sql = "WITH runs AS (DELETE FROM rule_runs WHERE kind = 'recipe' AND starts_with(rule, $1 || ':'))
               DELETE FROM recipes WHERE id = $1";
    db.execute(sql, &[id]).await
}

/// The name of a plan that is yet to run this recipe.
pub async fn plan_using(db: &Db, id: &RecipeId) -> Result<Option<String>> {
    let sql = "SELECT name FROM plans
               WHERE status = 'scheduled' AND ops @> jsonb_build_array(jsonb_build_object('recipe', $1))";
    Ok(db.query_opt(sql, &[id]).await?.map(|row| row.get(0)))
}
