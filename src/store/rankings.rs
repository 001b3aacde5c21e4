//! The `rankings` table: what each category's latest run ranked its members by.

use serde_json::Value;
use tokio_postgres::types::Json;
use uuid::Uuid;

use super::{Db, Result, Writer, categories::Category, connection::Params, row::from_row};
use crate::domain::{
    CategoryId, ProductId, RecipeId, Time, Version,
    order::{draft::RecipeRun, rules::RankKeys},
};

/// The values that a recipe's run measured for one product.
pub struct RankedValues {
    pub version: Version,
    pub at: Time,
    pub change: Option<Uuid>,
    pub recipe: Option<RecipeId>,
    pub name: Option<String>,
    pub keys: RankKeys,
    pub values: Vec<Value>,
}

from_row! { RankedValues { version, at, change, recipe, name, keys: json, values: json } }

pub async fn save(
    db: &Writer,
    category: &Category,
    at: Time,
    change: Option<Uuid>,
    run: &RecipeRun,
) -> Result<()> {
    // Postgres writes a long value again unless it is given the very one that it has.
    let sql = "INSERT INTO rankings (category, version, at, change, recipe, name, rank, measured)
               VALUES ($1, $2, $3, $4, $5, $6, $7, $8::json)
               ON CONFLICT (category) DO UPDATE
               SET version = $2, at = $3, change = $4, recipe = $5, name = $6, rank = $7,
                   measured = CASE WHEN rankings.measured::text = $8 THEN rankings.measured ELSE excluded.measured END";
    let (id, name) = run.recipe.as_ref().map(|recipe| (&recipe.id, &recipe.name)).unzip();
    let values = serde_json::to_string(&run.ranking.values()).expect("values are JSON");
    let params: Params = &[
        &category.id,
        &category.version,
        &at,
        &change,
        &id,
        &name,
        &Json(&run.ranking.keys),
        &values,
    ];
    db.execute(sql, params).await
}

/// Returns `None` unless the latest run was at or before this version, and measured the product.
pub async fn of(
    db: &Db,
    category: &CategoryId,
    version: Version,
    product: &ProductId,
) -> Result<Option<RankedValues>> {
    let sql = "SELECT version, at, change, recipe, name, rank AS keys, measured -> $3 AS values FROM rankings
               WHERE category = $1 AND version <= $2";
    db.query(sql, &[category, &version, product]).await?.having("values").optional()
}

/// Forgets a run that moved nothing after a version that is now taken back. It left no change to do again, and
/// might have moved something without that version. So with `runs_again`, the recipe is due.
pub async fn forget(
    db: &Writer,
    category: &CategoryId,
    since: Version,
    runs_again: bool,
) -> Result<()> {
    let sql = "WITH forgotten AS (DELETE FROM rankings WHERE category = $1 AND version >= $2 AND change IS NULL RETURNING category)
               DELETE FROM rule_runs WHERE $3 AND kind = 'recipe' AND category IN (TABLE forgotten)";
    db.execute(sql, &[category, &since, &runs_again]).await
}
