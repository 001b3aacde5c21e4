//! The `recipes` table.

use tokio_postgres::types::Json;

use super::{Db, Result, Writer, row::from_row};
use crate::domain::{Recipe, RecipeId};

const RECIPE: &str = "id, name, rank, every, revision";

from_row! { Recipe { id, name, rank: json, every, revision } }

pub async fn get(db: &Db, id: &RecipeId) -> Result<Option<Recipe>> {
    db.query(&format!("SELECT {RECIPE} FROM recipes WHERE id = $1"), &[id]).await?.optional()
}

/// Returns every recipe in id order.
pub async fn all(db: &Db) -> Result<Vec<Recipe>> {
    db.query(&format!("SELECT {RECIPE} FROM recipes ORDER BY id"), &[]).await?.all()
}

pub async fn save(db: &Writer, Recipe { id, name, rank, every, revision }: &Recipe) -> Result<()> {
    let sql = format!(
        "INSERT INTO recipes ({RECIPE}) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (id) DO UPDATE SET name = $2, rank = $3, every = $4, revision = $5"
    );
    db.execute(&sql, &[id, name, &Json(rank), every, revision]).await
}

/// Deletes a recipe and its runs, so that a new recipe with the same id starts afresh.
pub async fn delete(db: &Writer, id: &RecipeId) -> Result<()> {
    let sql = "WITH runs AS (DELETE FROM rule_runs WHERE kind = 'recipe' AND starts_with(rule, $1 || ':'))
               DELETE FROM recipes WHERE id = $1";
    db.execute(sql, &[id]).await
}

/// Returns the name of a scheduled or running plan that will run this recipe.
pub async fn plan_using(db: &Db, id: &RecipeId) -> Result<Option<String>> {
    let sql = "SELECT name FROM plans
               WHERE status = 'scheduled' AND ops @> jsonb_build_array(jsonb_build_object('recipe', $1))
                  OR status IN ('scheduled', 'active', 'applied') AND recipe = $1";
    db.query(sql, &[id]).await?.optional()
}
