//! The `edit_history` table: what was done to recipes and plans.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use strum::{AsRefStr, EnumString};
use tokio_postgres::types::Json;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use super::{Db, Result, Writer, connection::Params, row::from_row};
use crate::domain::{Actor, ActorKind, CategoryId, RecipeId, Time};

const EDIT: &str = "at, actor, actor_kind, actor_id, kind, id, action, before, after";

#[derive(Debug, Serialize, ToSchema)]
pub struct RecordedEdit {
    pub number: i64,
    pub at: DateTime<Utc>,
    pub actor: String,
    #[schema(required)]
    pub actor_kind: Option<ActorKind>,
    #[schema(required)]
    pub actor_id: Option<Uuid>,
    pub kind: EditedKind,
    /// The recipe's or the plan's.
    pub id: String,
    pub action: EditAction,
    /// As the API showed the recipe or the plan; null before it was created.
    #[schema(required, value_type = Option<Object>)]
    pub before: Option<Value>,
    /// Null once it is deleted.
    #[schema(required, value_type = Option<Object>)]
    pub after: Option<Value>,
}

#[derive(Debug, Clone, Copy, Serialize, ToSchema, AsRefStr, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum EditedKind {
    Recipe,
    Plan,
}

#[derive(Debug, Clone, Copy, Serialize, ToSchema, AsRefStr, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum EditAction {
    Create,
    Edit,
    Delete,
    /// Someone applied a plan at once.
    Publish,
    /// Someone ended a plan at once.
    End,
    Submit,
    Approve,
    /// Someone sent a submitted plan back.
    Reject,
}

#[derive(Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct EditFilter {
    pub recipe: Option<RecipeId>,
    pub plan: Option<Uuid>,
    /// The recipes that it had, and the plans that were for it.
    pub category: Option<CategoryId>,
    /// A whole name, in any case.
    pub actor: Option<String>,
    pub actor_kind: Option<ActorKind>,
    pub actor_id: Option<Uuid>,
    /// At or after this time.
    pub from: Option<DateTime<Utc>>,
    /// Before this time.
    pub to: Option<DateTime<Utc>>,
}

from_row! { |row| RecordedEdit {
    number, at, actor, actor_kind, actor_id, kind, id, action,
    before = row.try_get("before")?, after = row.try_get("after")?,
} }

/// Records an edit. The caller must have the lock that orders the writes to its subject.
pub async fn record<T: Serialize>(
    db: &Writer,
    (by, at): (&Actor, Time),
    (kind, id): (EditedKind, impl ToString),
    action: EditAction,
    [before, after]: [Option<&T>; 2],
) -> Result<()> {
    let sql =
        format!("INSERT INTO edit_history ({EDIT}) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)");
    let [before, after] = [before, after].map(|it| it.map(|it| Json(json!(it))));
    let params: Params =
        &[&at, &by.name, &by.kind, &by.id, &kind, &id.to_string(), &action, &before, &after];
    db.execute(&sql, params).await
}

/// Returns a page of edits, newest first. With both a recipe and a plan, it has the edits of either.
/// `within` leaves out the plans that were for none of those categories.
pub async fn page(
    db: &Db,
    within: Option<&[CategoryId]>,
    filter: &EditFilter,
    before: Option<i64>,
    limit: usize,
) -> Result<Vec<RecordedEdit>> {
    let sql = format!(
        "SELECT number, {EDIT} FROM edit_history
         WHERE ($1 IS NULL AND $2 IS NULL OR (kind, id) = ('recipe', $1) OR (kind, id) = ('plan', $2::text))
           AND ($3 IS NULL OR before -> 'categories' ? $3 OR after -> 'categories' ? $3)
           AND ($4 IS NULL OR lower(actor) = lower($4)) AND ($5 IS NULL OR actor_kind = $5) AND ($6 IS NULL OR actor_id = $6)
           AND ($7 IS NULL OR at >= $7) AND ($8 IS NULL OR at < $8) AND ($9 IS NULL OR number < $9)
           AND ($11 IS NULL OR kind = 'recipe' OR before -> 'categories' ?| $11 OR after -> 'categories' ?| $11)
         ORDER BY number DESC LIMIT $10"
    );
    let EditFilter { recipe, plan, category, actor, actor_kind, actor_id, from, to } = filter;
    let params: Params = &[
        recipe,
        plan,
        category,
        actor,
        actor_kind,
        actor_id,
        from,
        to,
        &before,
        &(limit as i64),
        &within,
    ];
    db.query(&sql, params).await?.all()
}
