use axum::{Extension, extract::State};

use crate::{
    domain::{MarketId, catalog::market::Market},
    engine::WriteContext,
    error::Result,
    features::{
        catalog::markets::MarketEdit,
        paging::{Page, Paging},
    },
    http::{
        App,
        extract::{Json, PageQuery, Path},
    },
};

/// List markets
#[utoipa::path(get, path = "/v1/markets", tag = "Catalog", params(PageQuery), responses((status = 200, description = "OK", body = Page<Market>)))]
pub async fn list_markets(State(app): State<App>, paging: Paging) -> Result<Json<Page<Market>>> {
    app.services.catalog.markets(&paging).await.map(Json)
}

/// Read a market
#[utoipa::path(get, path = "/v1/markets/{id}", tag = "Catalog", params(("id" = String, Path)), responses((status = 200, description = "OK", body = Market)))]
pub async fn get_market(State(app): State<App>, Path(id): Path<MarketId>) -> Result<Json<Market>> {
    app.services.catalog.market(&id).await.map(Json)
}

/// Create or edit a market
#[utoipa::path(put, path = "/v1/markets/{id}", tag = "Catalog", params(("id" = String, Path)), request_body = MarketEdit, responses((status = 200, description = "OK", body = Market)))]
pub async fn put_market(
    State(app): State<App>,
    Extension(context): Extension<WriteContext>,
    Path(id): Path<MarketId>,
    Json(edit): Json<MarketEdit>,
) -> Result<Json<Market>> {
    app.services.catalog.put_market(&context, &id, edit).await.map(Json)
}

/// Delete a market, and its fields of every product
#[utoipa::path(delete, path = "/v1/markets/{id}", tag = "Catalog", params(("id" = String, Path)), responses((status = 200, description = "OK", body = Market)))]
pub async fn delete_market(
    State(app): State<App>,
    Extension(context): Extension<WriteContext>,
    Path(id): Path<MarketId>,
) -> Result<Json<Market>> {
    app.services.catalog.delete_market(&context, &id).await.map(Json)
}
