use axum::{
    Extension,
    extract::State,
    response::{IntoResponse, Response},
};
use serde::Deserialize;
use utoipa::IntoParams;

use super::audit::SpanQuery;
use crate::{
    domain::{CategoryId, ProductId},
    error::Result,
    features::{
        audit::{
            placements::{Placements, PlacementsQuery},
            replay::ReportSpan,
        },
        paging::Paging,
    },
    http::{
        App,
        csv::CsvLayout,
        extract::{FormatQuery, InMarket, Json, MarketQuery, PageQuery, Query},
        guard::Caller,
    },
};

const SHEET: CsvLayout = CsvLayout {
    file_name: "placements.csv",
    columns: "category product position from to booked_seconds delivered_seconds sold_out_seconds
        other_seconds running until category_name product_name brand pinned_at actor actor_kind
        actor_id reason plan head_version=head/version head_hash=head/hash ended_by",
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct PlacementsParams {
    category: Option<CategoryId>,
    product: Option<ProductId>,
    /// Keeps the time during which the product had this brand, in any case.
    brand: Option<String>,
}

/// Each pin as it was booked, and how much of it shoppers got
#[utoipa::path(
    get, path = "/v1/placements", tag = "Audit", params(SpanQuery, PlacementsParams, MarketQuery, FormatQuery, PageQuery),
    responses((status = 200, description = "OK", content((Placements = "application/json"), (String = "text/csv"))))
)]
pub async fn placements(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    Query(PlacementsParams { category, product, brand }): Query<PlacementsParams>,
    Query(span): Query<SpanQuery>,
    InMarket(market): InMarket,
    Query(format): Query<FormatQuery>,
    paging: Paging,
) -> Result<Response> {
    let span = span.or(ReportSpan::Between(None, None))?;
    let (audit, query) = (
        &app.services.audit,
        PlacementsQuery { rights: caller.rights.clone(), span, category, product, brand, market },
    );
    Ok(match format.is_csv() {
        true => SHEET.of(&audit.placements(&query, &Paging::ALL).await?.items),
        false => Json(audit.placements(&query, &paging).await?).into_response(),
    })
}
