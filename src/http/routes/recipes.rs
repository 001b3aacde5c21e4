use axum::{Extension, extract::State};
use serde::Deserialize;
use utoipa::IntoParams;

use crate::{
    domain::{CategoryId, Condition, RecipeId, order::rules::RankKeys},
    engine::WriteContext,
    error::Result,
    features::{
        paging::{Page, Paging, Window},
        recipes::{
            facets::Facets,
            library::{RecipeEdit, RecipeInUse},
            membership::MembershipPreview,
            overview::Checkup,
            preview::RankedPage,
        },
    },
    http::{
        App,
        extract::{InQuery, Json, Offset, OffsetQuery, PageQuery, Path, Query},
        guard::Caller,
    },
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct RankingQuery {
    /// A recipe's keys, as JSON.
    #[param(value_type = String)]
    rank: InQuery<RankKeys>,
    /// How many of the first members to take as held. Those held at the top past that count as released.
    #[param(value_type = Option<u32>, maximum = 2000000)]
    keep: Option<Offset>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct MembershipQuery {
    /// A rule for members, as JSON.
    #[param(value_type = String)]
    members: InQuery<Condition>,
}

/// List recipes
#[utoipa::path(get, path = "/v1/recipes", tag = "Recipes", params(PageQuery), responses((status = 200, description = "OK", body = Page<RecipeInUse>)))]
pub async fn list_recipes(
    State(app): State<App>,
    paging: Paging,
) -> Result<Json<Page<RecipeInUse>>> {
    app.services.recipes.recipes(&paging).await.map(Json)
}

/// Read a recipe
#[utoipa::path(get, path = "/v1/recipes/{id}", tag = "Recipes", params(("id" = String, Path)), responses((status = 200, description = "OK", body = RecipeInUse)))]
pub async fn get_recipe(
    State(app): State<App>,
    Path(id): Path<RecipeId>,
) -> Result<Json<RecipeInUse>> {
    app.services.recipes.recipe(&id).await.map(Json)
}

/// Create or edit a recipe
#[utoipa::path(put, path = "/v1/recipes/{id}", tag = "Recipes", params(("id" = String, Path)), request_body = RecipeEdit, responses((status = 200, description = "OK", body = RecipeInUse)))]
pub async fn put_recipe(
    State(app): State<App>,
    Extension(context): Extension<WriteContext>,
    Path(id): Path<RecipeId>,
    Json(edit): Json<RecipeEdit>,
) -> Result<Json<RecipeInUse>> {
    app.services.recipes.put_recipe(&context, &id, edit).await.map(Json)
}

/// Delete a recipe that is not in use
#[utoipa::path(delete, path = "/v1/recipes/{id}", tag = "Recipes", params(("id" = String, Path)), responses((status = 200, description = "OK", body = RecipeInUse)))]
pub async fn delete_recipe(
    State(app): State<App>,
    Extension(context): Extension<WriteContext>,
    Path(id): Path<RecipeId>,
) -> Result<Json<RecipeInUse>> {
    app.services.recipes.delete_recipe(&context, &id).await.map(Json)
}

/// The curated order that some keys would give, with what rises and falls
#[utoipa::path(get, path = "/v1/categories/{id}/ranking", tag = "Recipes", params(("id" = String, Path, description = "The category"), RankingQuery, OffsetQuery, PageQuery), responses((status = 200, description = "OK", body = RankedPage)))]
pub async fn preview_ranking(
    State(app): State<App>,
    Path(id): Path<CategoryId>,
    Query(query): Query<RankingQuery>,
    window: Window,
) -> Result<Json<RankedPage>> {
    let keep = query.keep.map(|keep| keep.0);
    app.services.recipes.preview(&id, query.rank.0, keep, &window).await.map(Json)
}

/// How many products would join and leave with a rule for members
#[utoipa::path(get, path = "/v1/categories/{id}/membership", tag = "Recipes", params(("id" = String, Path, description = "The category"), MembershipQuery), responses((status = 200, description = "OK", body = MembershipPreview)))]
pub async fn preview_members(
    State(app): State<App>,
    Path(id): Path<CategoryId>,
    Query(query): Query<MembershipQuery>,
) -> Result<Json<MembershipPreview>> {
    app.services.recipes.preview_members(&id, &query.members.0).await.map(Json)
}

/// List the categories with what needs a merchandiser's attention
#[utoipa::path(get, path = "/v1/overview", tag = "Recipes", params(PageQuery), responses((status = 200, description = "OK", body = Page<Checkup>)))]
pub async fn overview(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    paging: Paging,
) -> Result<Json<Page<Checkup>>> {
    app.services.recipes.overview(&caller.rights, &paging).await.map(Json)
}

/// The tags, brands, attributes and options that the catalog has, to suggest in conditions
#[utoipa::path(get, path = "/v1/facets", tag = "Recipes", responses((status = 200, description = "OK", body = Facets)))]
pub async fn facets(State(app): State<App>) -> Result<Json<Facets>> {
    app.services.recipes.facets().await.map(Json)
}
