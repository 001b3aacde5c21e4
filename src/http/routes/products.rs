use axum::{
    Extension,
    extract::{FromRequest, Request, State},
};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use crate::{
    domain::{CategoryId, Condition, Product, ProductEdit, ProductId},
    engine::{Receipt, WriteContext},
    error::{Error, Result},
    features::{
        catalog::{
            history::DetailsChange,
            lookup::{Lookup, LookupAnswer},
            markets::MarketProductBatch,
            products::{BatchReceipt, ProductBatch},
            variants::VariantBatch,
        },
        paging::{Page, Paging},
    },
    http::{
        App,
        extract::{
            DryRun, InMarket, InQuery, Json, MarketQuery, PageQuery, Path, Query, SkipUnknown,
        },
        guard::Caller,
    },
    refusal::Code,
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ProductSearch {
    /// Words in the id, the name or a variant's SKU, in any case and sequence. Exact matches come first.
    #[serde(default)]
    q: String,
    /// Lists the deleted ones instead.
    #[serde(default)]
    deleted: bool,
    /// Only those that match this condition, as JSON.
    #[serde(rename = "where")]
    #[param(value_type = Option<String>)]
    condition: Option<InQuery<Condition>>,
    /// Leaves out the members of this category.
    outside: Option<CategoryId>,
}

/// Search the catalog
#[utoipa::path(get, path = "/v1/products", tag = "Catalog", params(ProductSearch, MarketQuery, PageQuery), responses((status = 200, description = "OK", body = Page<Product>)))]
pub async fn list_products(
    State(app): State<App>,
    Query(ProductSearch { q, deleted, outside, condition }): Query<ProductSearch>,
    InMarket(market): InMarket,
    paging: Paging,
) -> Result<Json<Page<Product>>> {
    let (outside, condition) = (outside.as_ref(), condition.as_ref().map(|it| &it.0));
    let page = app.services.catalog.products(&q, deleted, outside, condition, &paging).await?;
    Ok(Json(page.map(|product| product.in_market(market.as_ref()))))
}

/// Read a product
#[utoipa::path(get, path = "/v1/products/{id}", tag = "Catalog", params(("id" = String, Path), MarketQuery), responses((status = 200, description = "OK", body = Product)))]
pub async fn get_product(
    State(app): State<App>,
    Path(id): Path<ProductId>,
    InMarket(market): InMarket,
) -> Result<Json<Product>> {
    Ok(Json(app.services.catalog.product(&id).await?.in_market(market.as_ref())))
}

/// List the changes to a product's details, newest first
#[utoipa::path(get, path = "/v1/products/{id}/history", tag = "Catalog", params(("id" = String, Path), PageQuery), responses((status = 200, description = "OK", body = Page<DetailsChange>)))]
pub async fn product_history(
    State(app): State<App>,
    Path(id): Path<ProductId>,
    paging: Paging,
) -> Result<Json<Page<DetailsChange>>> {
    app.services.catalog.product_history(&id, &paging).await.map(Json)
}

/// Find the products that a list of ids and SKUs stands for
///
/// An id wins over a SKU, and an exact match over one in another case. It writes nothing.
#[utoipa::path(post, path = "/v1/lookups", tag = "Catalog", request_body = Lookup, responses((status = 200, description = "OK", body = LookupAnswer)))]
pub async fn look_up(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    Json(lookup): Json<Lookup>,
) -> Result<Json<LookupAnswer>> {
    caller.rights.check_categories(&lookup.category)?;
    app.services.catalog.look_up(lookup).await.map(Json)
}

/// Create or edit a product
#[utoipa::path(put, path = "/v1/products/{id}", tag = "Catalog", params(("id" = String, Path)), request_body = ProductEdit, responses((status = 200, description = "OK", body = Product)))]
pub async fn put_product(
    State(app): State<App>,
    Extension(context): Extension<WriteContext>,
    Path(id): Path<ProductId>,
    Json(edit): Json<ProductEdit>,
) -> Result<Json<Product>> {
    app.services.catalog.put_product(&context, &id, edit).await.map(Json)
}

/// The second is for a market.
#[derive(Deserialize, ToSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "only describes a body")]
enum AnyProductBatch {
    Shop(ProductBatch),
    Market(MarketProductBatch),
}

/// Create or edit many products, all or none
///
/// This is the stock and price feed. With `market`, it sets that market's fields, and makes no product.
#[utoipa::path(patch, path = "/v1/products", tag = "Catalog", params(MarketQuery, DryRun), request_body = inline(AnyProductBatch), responses((status = 200, description = "OK", body = BatchReceipt)))]
pub async fn patch_products(
    State(app): State<App>,
    Extension(context): Extension<WriteContext>,
    Query(MarketQuery { market }): Query<MarketQuery>,
    request: Request,
) -> Result<Json<BatchReceipt>> {
    let catalog = &app.services.catalog;
    Ok(Json(match market {
        Some(id) => {
            catalog
                .patch_market_products(&context, &id, Json::from_request(request, &()).await?.0)
                .await?
        }
        None => catalog.patch_products(&context, Json::from_request(request, &()).await?.0).await?,
    }))
}

/// Edit many variants by their SKUs, all or none
///
/// This is the stock and price feed for a system that knows only SKUs. The counts are of products.
#[utoipa::path(patch, path = "/v1/variants", tag = "Catalog", params(MarketQuery, DryRun, SkipUnknown), request_body = VariantBatch, responses((status = 200, description = "OK", body = BatchReceipt)))]
pub async fn patch_variants(
    State(app): State<App>,
    Extension(context): Extension<WriteContext>,
    Query(MarketQuery { market }): Query<MarketQuery>,
    Query(SkipUnknown { skip_unknown }): Query<SkipUnknown>,
    Json(batch): Json<VariantBatch>,
) -> Result<Json<BatchReceipt>> {
    app.services
        .catalog
        .patch_variants(&context, VariantBatch { skip_unknown, ..batch }, market.as_ref())
        .await
        .map(Json)
}

/// Delete a product, and remove it from its categories
#[utoipa::path(delete, path = "/v1/products/{id}", tag = "Catalog", params(("id" = String, Path), DryRun), responses((status = 200, description = "OK", body = Receipt)))]
pub async fn delete_product(
    State(app): State<App>,
    Extension(context): Extension<WriteContext>,
    Path(id): Path<ProductId>,
) -> Result<Json<Receipt>> {
    app.services.catalog.delete_product(&context, &id).await.map(Json)
}

/// Bring back a deleted product
///
/// This undoes its deletion. Where that is refused, say because one of its categories is deleted
/// too, it returns to the catalog alone.
#[utoipa::path(post, path = "/v1/products/{id}/restore", tag = "Catalog", params(("id" = String, Path)), responses((status = 200, description = "OK", body = Receipt)))]
pub async fn restore_product(
    State(app): State<App>,
    Extension(context): Extension<WriteContext>,
    Path(id): Path<ProductId>,
) -> Result<Json<Receipt>> {
    if let Some(deletion) = app.services.catalog.deletion_of(&id).await? {
        match app.services.recovery.undo(&context, deletion, None).await {
            Err(Error::Refused(refusal))
                if matches!(refusal.code, Code::Conflict | Code::LimitExceeded) => {}
            undone => return undone.map(Json),
        }
    }
    app.services.catalog.revive_product(&context, &id).await.map(Json)
}
