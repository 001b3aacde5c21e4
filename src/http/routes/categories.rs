use axum::{Extension, extract::State};
use serde::Deserialize;
use utoipa::IntoParams;

use crate::{
    engine::{Intent, Receipt},
    error::Result,
    features::{catalog::categories::Summary, paging::Page},
    http::{
        App,
        extract::{DryRun, Json, Limit, Path, Query, paging},
    },
    ranking::{CategoryId, SettingsEdit},
};

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Search {
    /// Words in the id or the name, in any case and sequence.
    #[serde(default)]
    q: String,
    /// Lists the deleted categories instead, whose history stays readable.
    #[serde(default)]
    deleted: bool,
    #[param(value_type = Option<u32>, minimum = 1, maximum = 1000, default = 100)]
    limit: Option<Limit>,
    /// The `next` of the page before.
    cursor: Option<String>,
}

/// List categories
#[utoipa::path(get, path = "/v1/categories", tag = "Catalog", params(Search), responses((status = 200, description = "OK", body = Page<Summary>)))]
pub async fn list_categories(
    State(app): State<App>,
    Query(search): Query<Search>,
) -> Result<Json<Page<Summary>>> {
    app.shop
        .catalog
        .categories(&search.q, search.deleted, &paging(search.limit, search.cursor))
        .await
        .map(Json)
}

/// Read a category's settings
#[utoipa::path(get, path = "/v1/categories/{id}", tag = "Catalog", params(("id" = String, Path, description = "The category")), responses((status = 200, description = "OK", body = Summary)))]
pub async fn get_category(
    State(app): State<App>,
    Path(id): Path<CategoryId>,
) -> Result<Json<Summary>> {
    app.shop.catalog.category(&id).await.map(Json)
}

/// Create a category, or edit its settings
#[utoipa::path(put, path = "/v1/categories/{id}", tag = "Catalog", params(("id" = String, Path, description = "The category")), request_body = SettingsEdit, responses((status = 200, description = "OK", body = Summary)))]
pub async fn put_category(
    State(app): State<App>,
    Extension(intent): Extension<Intent>,
    Path(id): Path<CategoryId>,
    Json(edit): Json<SettingsEdit>,
) -> Result<Json<Summary>> {
    let has_rules = edit.recipe.is_some() || edit.members.is_some();
    let category = app.shop.catalog.put_category(&intent, &id, edit).await?;
    if has_rules {
        app.shop.recipes.catch_up(&id).await;
    }
    Ok(Json(category))
}

/// Delete a category
#[utoipa::path(delete, path = "/v1/categories/{id}", tag = "Catalog", params(("id" = String, Path, description = "The category"), DryRun), responses((status = 200, description = "OK", body = Receipt)))]
pub async fn delete_category(
    State(app): State<App>,
    Extension(intent): Extension<Intent>,
    Path(id): Path<CategoryId>,
    Query(dry_run): Query<DryRun>,
) -> Result<Json<Receipt>> {
    app.shop.catalog.delete_category(&dry_run.of(intent), &id).await.map(Json)
}
