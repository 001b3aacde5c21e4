use axum::{Extension, extract::State};

use crate::{
    domain::CategoryId,
    engine::{Receipt, WriteContext},
    error::Result,
    features::{
        paging::{Page, Paging},
        sync::{
            Delivery,
            preview::PushPreview,
            status::{PushStatus, ShopifyStatus, SyncRequest},
        },
    },
    http::{
        App,
        extract::{DryRun, Json, PageQuery, Path},
    },
};

/// List a category's deliveries to Shopify and to the webhook, newest first
#[utoipa::path(get, path = "/v1/categories/{id}/deliveries", tag = "Shop", params(("id" = String, Path, description = "The category"), PageQuery), responses((status = 200, description = "OK", body = Page<Delivery>)))]
pub async fn deliveries(
    State(app): State<App>,
    Path(id): Path<CategoryId>,
    paging: Paging,
) -> Result<Json<Page<Delivery>>> {
    app.services.sync.deliveries(&id, &paging).await.map(Json)
}

/// Read how syncing with Shopify stands
#[utoipa::path(get, path = "/v1/shopify", tag = "Shop", responses((status = 200, description = "OK", body = ShopifyStatus)))]
pub async fn shopify_status(State(app): State<App>) -> Result<Json<ShopifyStatus>> {
    app.services.sync.status().await.map(Json)
}

/// Start a whole pull from Shopify, and try failed pushes again
///
/// It answers at once. `syncing` is true until the pull has ended.
#[utoipa::path(post, path = "/v1/shopify/sync", tag = "Shop", request_body = Option<SyncRequest>, responses((status = 200, description = "OK", body = ShopifyStatus)))]
pub async fn sync_now(
    State(app): State<App>,
    Extension(context): Extension<WriteContext>,
    Json(request): Json<SyncRequest>,
) -> Result<Json<ShopifyStatus>> {
    app.services.sync.sync_now(&context, request).await.map(Json)
}

/// Read whether a category's order is live in Shopify
#[utoipa::path(get, path = "/v1/categories/{id}/shopify", tag = "Shop", params(("id" = String, Path, description = "The category")), responses((status = 200, description = "OK", body = PushStatus)))]
pub async fn push_status(
    State(app): State<App>,
    Path(id): Path<CategoryId>,
) -> Result<Json<PushStatus>> {
    app.services.sync.push_status(&id).await.map(Json)
}

/// Ask Shopify for a collection's order, and say what a push would move
#[utoipa::path(get, path = "/v1/categories/{id}/shopify/preview", tag = "Shop", params(("id" = String, Path, description = "The category")), responses((status = 200, description = "OK", body = PushPreview)))]
pub async fn preview_push(
    State(app): State<App>,
    Path(id): Path<CategoryId>,
) -> Result<Json<PushPreview>> {
    app.services.sync.preview(&id).await.map(Json)
}

/// Make a category's curated order what Shopify shows now
#[utoipa::path(post, path = "/v1/categories/{id}/shopify/take-order", tag = "Shop", params(("id" = String, Path, description = "The category"), DryRun), responses((status = 200, description = "OK", body = Receipt)))]
pub async fn take_order(
    State(app): State<App>,
    Extension(context): Extension<WriteContext>,
    Path(id): Path<CategoryId>,
) -> Result<Json<Receipt>> {
    app.services.sync.take_order(&context, &id).await.map(Json)
}
