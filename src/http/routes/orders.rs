use axum::{Extension, extract::State};
use chrono::{DateTime, Utc};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;
use validator::Validate;

use crate::{
    domain::{CategoryId, Condition, ProductId, Version},
    engine::{Receipt, WriteContext},
    error::Result,
    features::{
        arranging::{changes::ChangeRequest, curated::MemberDetails},
        listing::CuratedPage,
    },
    http::{
        App,
        extract::{DryRun, InQuery, Json, Limit, Offset, Path, Query, paging, window},
    },
    mirror::view::Point,
};

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct CuratedQuery {
    /// Only members with these words in their id, name or SKUs. They keep their positions.
    q: Option<String>,
    /// Only those that match this condition, as JSON.
    #[serde(rename = "where")]
    #[param(value_type = Option<String>)]
    condition: Option<InQuery<Condition>>,
    #[param(value_type = Option<u32>, maximum = 2000000)]
    offset: Option<Offset>,
    #[param(value_type = Option<u32>, minimum = 1, maximum = 1000, default = 100)]
    limit: Option<Limit>,
    /// The `next` of the page before.
    cursor: Option<String>,
    /// The order as it was at this time.
    at: Option<DateTime<Utc>>,
    /// The order as it was at this version.
    version: Option<Version>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct When {
    pub(super) at: Option<DateTime<Utc>>,
    pub(super) version: Option<Version>,
}

#[derive(Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct UndoRequest {
    #[validate(length(max = 2000))]
    #[schema(max_length = 2000)]
    reason: Option<String>,
}

/// Read the curated order
#[utoipa::path(get, path = "/v1/categories/{id}/products", tag = "Orders", params(("id" = String, Path, description = "The category"), CuratedQuery), responses((status = 200, description = "OK", body = CuratedPage)))]
pub async fn curated(
    State(app): State<App>,
    Path(id): Path<CategoryId>,
    Query(query): Query<CuratedQuery>,
) -> Result<Json<CuratedPage>> {
    let window = window(query.offset, paging(query.limit, query.cursor))?;
    let text = query.q.as_deref().filter(|text| !text.is_empty());
    app.services
        .arranging
        .curated(
            &id,
            Point::either(query.at, query.version)?,
            text,
            query.condition.as_ref().map(|it| &it.0),
            &window,
        )
        .await
        .map(Json)
}

/// Read a product's curated and served positions, and why they differ
#[utoipa::path(get, path = "/v1/categories/{id}/products/{product}", tag = "Orders", params(("id" = String, Path, description = "The category"), ("product" = String, Path), When), responses((status = 200, description = "OK", body = MemberDetails)))]
pub async fn standing(
    State(app): State<App>,
    Path((id, product)): Path<(CategoryId, ProductId)>,
    Query(when): Query<When>,
) -> Result<Json<MemberDetails>> {
    app.services
        .arranging
        .standing(&id, &product, Point::either(when.at, when.version)?)
        .await
        .map(Json)
}

/// Change an order
///
/// The operations apply one after another, all or none, as one new version.
#[utoipa::path(post, path = "/v1/categories/{id}/changes", tag = "Orders", params(("id" = String, Path, description = "The category"), DryRun), request_body = ChangeRequest, responses((status = 200, description = "OK", body = Receipt)))]
pub async fn change(
    State(app): State<App>,
    Extension(context): Extension<WriteContext>,
    Path(id): Path<CategoryId>,
    Query(dry_run): Query<DryRun>,
    Json(request): Json<ChangeRequest>,
) -> Result<Json<Receipt>> {
    app.services.arranging.change(&dry_run.of(context), &id, request).await.map(Json)
}

/// Take a change back, keeping later ones
#[utoipa::path(post, path = "/v1/changes/{id}/undo", tag = "Orders", params(("id" = Uuid, Path), DryRun), request_body = Option<UndoRequest>, responses((status = 200, description = "OK", body = Receipt)))]
pub async fn undo(
    State(app): State<App>,
    Extension(context): Extension<WriteContext>,
    Path(id): Path<Uuid>,
    Query(dry_run): Query<DryRun>,
    Json(request): Json<UndoRequest>,
) -> Result<Json<Receipt>> {
    app.services.arranging.undo(&dry_run.of(context), id, request.reason).await.map(Json)
}
