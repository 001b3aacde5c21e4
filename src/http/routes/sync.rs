use axum::{Extension, extract::State};

use crate::{
    domain::{CategoryId, Platform},
    engine::{Receipt, WriteContext},
    error::Result,
    features::{
        paging::{Page, Paging},
        sync::{
            Delivery,
            preview::PushPreview,
            status::{PushStatus, ShopStatus, SyncRequest},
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

/// Defines the two routes that each platform has under its own name.
macro_rules! shop_routes {
    ($platform:expr, $(#[$reads:meta])* $status:ident at $path:literal, $(#[$starts:meta])* $sync:ident at $sync_path:literal) => {
        $(#[$reads])*
        #[utoipa::path(get, path = $path, tag = "Shop", responses((status = 200, description = "OK", body = ShopStatus)))]
        pub async fn $status(State(app): State<App>) -> Result<Json<ShopStatus>> {
            app.services.sync.status($platform).await.map(Json)
        }

        $(#[$starts])*
        ///
        /// It answers at once. `syncing` is true until the pull has ended.
        #[utoipa::path(post, path = $sync_path, tag = "Shop", request_body = Option<SyncRequest>, responses((status = 200, description = "OK", body = ShopStatus)))]
        pub async fn $sync(
            State(app): State<App>,
            Extension(context): Extension<WriteContext>,
            Json(request): Json<SyncRequest>,
        ) -> Result<Json<ShopStatus>> {
            app.services.sync.sync_now(&context, $platform, request).await.map(Json)
        }
    };
}

shop_routes! {
    None,
    /// Read how syncing with the connected shop stands, whatever its platform
    shop_status at "/v1/shop",
    /// Start a whole pull from the connected shop
    sync_shop at "/v1/shop/sync"
}

shop_routes! {
    Some(Platform::Shopify),
    /// Read how syncing with Shopify stands
    shopify_status at "/v1/shopify",
    /// Start a whole pull from Shopify, and try failed pushes again
    sync_now at "/v1/shopify/sync"
}

shop_routes! {
    Some(Platform::Medusa),
    /// Read how syncing with Medusa stands
    medusa_status at "/v1/medusa",
    /// Start a whole pull from Medusa
    sync_medusa at "/v1/medusa/sync"
}

shop_routes! {
    Some(Platform::Vendure),
    /// Read how syncing with Vendure stands
    vendure_status at "/v1/vendure",
    /// Start a whole pull from Vendure
    sync_vendure at "/v1/vendure/sync"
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
