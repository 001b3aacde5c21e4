use axum::{Extension, extract::State};
use chrono::{DateTime, Utc};
use serde::Deserialize;
use utoipa::IntoParams;

use crate::{
    domain::{CategoryId, Condition, ProductId, Version},
    engine::{Receipt, WriteContext},
    error::Result,
    features::{
        arranging::{away::AwayItem, changes::ChangeRequest, curated::MemberDetails},
        listing::{CuratedItem, CuratedPage},
        paging::{Page, Paging, Window},
    },
    http::{
        App,
        extract::{
            DryRun, InMarket, InQuery, Json, MarketQuery, OffsetQuery, PageQuery, Path, Query,
        },
    },
    mirror::view::Point,
    refusal::refuse,
};

const MAX_IDS: usize = 1_000;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct MemberFilter {
    /// Only members with these words in their id, name or SKUs. They keep their positions.
    q: Option<String>,
    /// Only those that match this condition, as JSON.
    #[serde(rename = "where")]
    #[param(value_type = Option<String>)]
    condition: Option<InQuery<Condition>>,
    /// Only those among these products, as a JSON array of up to 1,000 ids. Not with `q` or `where`.
    #[param(value_type = Option<String>)]
    ids: Option<InQuery<Vec<ProductId>>>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct When {
    /// The order as it was at this time. Not for the storefront role.
    at: Option<DateTime<Utc>>,
    /// The order as it was at this version. Not for the storefront role.
    version: Option<Version>,
}

impl MemberFilter {
    pub(super) fn ids(&self) -> Result<Option<&[ProductId]>> {
        let Some(InQuery(ids)) = &self.ids else { return Ok(None) };
        if !matches!(self.parts(), (None, None)) {
            refuse!(InvalidInput, "give `ids` without `q` and `where`");
        }
        if ids.len() > MAX_IDS {
            refuse!(LimitExceeded, "`ids` takes at most {MAX_IDS}, not {}", ids.len());
        }
        Ok(Some(ids))
    }
    pub(super) fn parts(&self) -> (Option<&str>, Option<&Condition>) {
        (self.q.as_deref().filter(|text| !text.is_empty()), self.condition.as_ref().map(|it| &it.0))
    }
}

impl When {
    pub(super) fn point(self) -> Result<Option<Point>> {
        if self.at.is_some() && self.version.is_some() {
            refuse!(InvalidInput, "give `at` or `version`, not both");
        }
        Ok(self.at.map(Point::Time).or(self.version.map(Point::Version)))
    }
}

/// Read the curated order
#[utoipa::path(get, path = "/v1/categories/{id}/products", tag = "Orders", params(("id" = String, Path, description = "The category"), MemberFilter, MarketQuery, When, OffsetQuery, PageQuery), responses((status = 200, description = "OK", body = CuratedPage)))]
pub async fn curated(
    State(app): State<App>,
    Path(id): Path<CategoryId>,
    Query(filter): Query<MemberFilter>,
    Query(when): Query<When>,
    InMarket(market): InMarket,
    window: Window,
) -> Result<Json<CuratedPage>> {
    let (arranging, point, (text, condition)) =
        (&app.services.arranging, when.point()?, filter.parts());
    let mut page = match filter.ids()? {
        Some(ids) => arranging.curated_among(&id, point, ids, &window).await?,
        None => arranging.curated(&id, point, text, condition, &window).await?,
    };
    let in_market = |item: CuratedItem| CuratedItem {
        product: item.product.in_market(market.as_ref()),
        ..item
    };
    page.items = page.items.into_iter().map(in_market).collect();
    Ok(Json(page))
}

/// Read a product's curated and served positions, and why they differ
#[utoipa::path(get, path = "/v1/categories/{id}/products/{product}", tag = "Orders", params(("id" = String, Path, description = "The category"), ("product" = String, Path), When), responses((status = 200, description = "OK", body = MemberDetails)))]
pub async fn standing(
    State(app): State<App>,
    Path((id, product)): Path<(CategoryId, ProductId)>,
    Query(when): Query<When>,
) -> Result<Json<MemberDetails>> {
    app.services.arranging.member_details(&id, &product, when.point()?).await.map(Json)
}

/// List the products that are away and have a pin, a hide or a hold
///
/// They left by a rule, a pull or a complete import. `unpin`, `show`, `release` and `remove` apply to them.
#[utoipa::path(get, path = "/v1/categories/{id}/away", tag = "Orders", params(("id" = String, Path, description = "The category"), PageQuery), responses((status = 200, description = "OK", body = Page<AwayItem>)))]
pub async fn away(
    State(app): State<App>,
    Path(id): Path<CategoryId>,
    paging: Paging,
) -> Result<Json<Page<AwayItem>>> {
    app.services.arranging.away(&id, &paging).await.map(Json)
}

/// Change an order
///
/// The operations apply one after another, all or none, as one new version.
#[utoipa::path(post, path = "/v1/categories/{id}/changes", tag = "Orders", params(("id" = String, Path, description = "The category"), DryRun), request_body = ChangeRequest, responses((status = 200, description = "OK", body = Receipt)))]
pub async fn change(
    State(app): State<App>,
    Extension(context): Extension<WriteContext>,
    Path(id): Path<CategoryId>,
    Json(request): Json<ChangeRequest>,
) -> Result<Json<Receipt>> {
    app.services.arranging.change(&context, &id, request).await.map(Json)
}
