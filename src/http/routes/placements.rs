use axum::{
    extract::State,
    response::{IntoResponse, Response},
};
use chrono::{DateTime, Utc};
use serde::Deserialize;
use utoipa::IntoParams;

use super::audit::span;
use crate::{
    domain::{CategoryId, ProductId, leaders::period::Period},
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
        csv::{CsvLayout, ListFormat},
        extract::{Day, Json, Limit, Query, paging},
    },
};

const SHEET: CsvLayout = CsvLayout {
    file_name: "placements.csv",
    columns: "category product position from to booked_seconds delivered_seconds sold_out_seconds
        other_seconds running until category_name product_name brand pinned_at actor actor_kind
        actor_id reason plan head_version=head/version head_hash=head/hash",
};

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct PlacementsParams {
    /// Defaults to the beginning.
    from: Option<DateTime<Utc>>,
    /// Defaults to now.
    to: Option<DateTime<Utc>>,
    /// In place of `from` and `to`, in the shop's time zone.
    period: Option<Period>,
    /// A day in the period; defaults to today.
    #[param(value_type = Option<chrono::NaiveDate>)]
    date: Option<Day>,
    category: Option<CategoryId>,
    product: Option<ProductId>,
    /// Keeps the time during which the product had this brand, in any case.
    brand: Option<String>,
    /// `csv` has all that match.
    #[param(inline)]
    format: Option<ListFormat>,
    #[param(value_type = Option<u32>, minimum = 1, maximum = 1000, default = 100)]
    limit: Option<Limit>,
    /// The `next` of the page before.
    cursor: Option<String>,
}

/// Each pin as it was booked, and how much of it shoppers got
#[utoipa::path(
    get, path = "/v1/placements", tag = "Audit", params(PlacementsParams),
    responses((status = 200, description = "OK", content((Placements = "application/json"), (String = "text/csv"))))
)]
pub async fn placements(
    State(app): State<App>,
    Query(params): Query<PlacementsParams>,
) -> Result<Response> {
    let PlacementsParams { from, to, period, date, category, product, brand, .. } = params;
    let span = span((from, to), period, date)?.unwrap_or(ReportSpan::Between(None, None));
    let (audit, query) = (&app.services.audit, PlacementsQuery { span, category, product, brand });
    Ok(match params.format {
        Some(ListFormat::Csv) => SHEET.of(&audit.placements(&query, &Paging::ALL).await?.items),
        _ => Json(audit.placements(&query, &paging(params.limit, params.cursor)).await?)
            .into_response(),
    })
}
