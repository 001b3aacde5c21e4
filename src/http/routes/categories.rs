use axum::{Extension, extract::State};
use serde::Deserialize;
use utoipa::IntoParams;

use crate::{
    domain::{CategoryId, SettingsEdit},
    engine::{Receipt, WriteContext},
    error::Result,
    features::{
        catalog::categories::Summary,
        paging::{Page, Paging},
    },
    http::{
        App,
        extract::{DryRun, Json, PageQuery, Path, Query},
        guard::Caller,
    },
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct CategorySearch {
    /// Words in the id or the name, in any case and sequence.
    #[serde(default)]
    q: String,
    /// Lists the deleted categories instead, whose history stays readable.
    #[serde(default)]
    deleted: bool,
}

/// List categories
#[utoipa::path(get, path = "/v1/categories", tag = "Catalog", params(CategorySearch, PageQuery), responses((status = 200, description = "OK", body = Page<Summary>)))]
pub async fn list_categories(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    Query(search): Query<CategorySearch>,
    paging: Paging,
) -> Result<Json<Page<Summary>>> {
    app.services
        .catalog
        .categories(&caller.rights, &search.q, search.deleted, &paging)
        .await
        .map(Json)
}

/// Read a category's settings
#[utoipa::path(get, path = "/v1/categories/{id}", tag = "Catalog", params(("id" = String, Path, description = "The category")), responses((status = 200, description = "OK", body = Summary)))]
pub async fn get_category(
    State(app): State<App>,
    Path(id): Path<CategoryId>,
) -> Result<Json<Summary>> {
    app.services.catalog.category(&id).await.map(Json)
}

/// Create a category, or edit its settings
#[utoipa::path(put, path = "/v1/categories/{id}", tag = "Catalog", params(("id" = String, Path, description = "The category")), request_body = SettingsEdit, responses((status = 200, description = "OK", body = Summary)))]
pub async fn put_category(
    State(app): State<App>,
    Extension(context): Extension<WriteContext>,
    Path(id): Path<CategoryId>,
    Json(edit): Json<SettingsEdit>,
) -> Result<Json<Summary>> {
    let has_rules = edit.recipe.is_some() || edit.members.is_some();
    let category = app.services.catalog.put_category(&context, &id, edit).await?;
    if has_rules {
        app.services.recipes.catch_up(&id).await;
    }
    Ok(Json(category))
}

/// Delete a category
#[utoipa::path(delete, path = "/v1/categories/{id}", tag = "Catalog", params(("id" = String, Path, description = "The category"), DryRun), responses((status = 200, description = "OK", body = Receipt)))]
pub async fn delete_category(
    State(app): State<App>,
    Extension(context): Extension<WriteContext>,
    Path(id): Path<CategoryId>,
) -> Result<Json<Receipt>> {
    app.services.catalog.delete_category(&context, &id).await.map(Json)
}
