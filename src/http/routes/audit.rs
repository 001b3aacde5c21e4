use axum::{
    extract::State,
    response::{IntoResponse, Response},
};
use chrono::{DateTime, Utc};
use serde::Deserialize;
use utoipa::IntoParams;

use super::orders::When;
use crate::{
    domain::{CategoryId, ProductId, Time, leaders::period::Period},
    error::Result,
    features::{
        audit::{
            diff::{Compared, Diff},
            exposure::{Exposure, ExposureQuery},
            moment::Moment,
            replay::ReportSpan,
            timeline::Timeline,
        },
        paging::Paging,
    },
    http::{
        App,
        csv::{CsvLayout, ListFormat},
        extract::{Day, Json, Limit, Path, Query, paging},
    },
    mirror::view::Point,
    refusal::refuse,
};

const EXPOSURE: CsvLayout =
    CsvLayout { file_name: "exposure.csv", columns: "id name seconds running" };

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct DiffQuery {
    /// A version or a time.
    #[param(value_type = String)]
    from: Point,
    /// A version or a time; defaults to now.
    #[param(value_type = Option<String>)]
    to: Option<Point>,
    /// `served` compares what shoppers saw; defaults to `curated`.
    #[param(inline)]
    order: Option<Compared>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct TimelineQuery {
    from: Option<DateTime<Utc>>,
    to: Option<DateTime<Utc>>,
    #[param(value_type = Option<u32>, minimum = 1, maximum = 1000, default = 100)]
    limit: Option<Limit>,
    /// The `next` of the page before.
    cursor: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ExposureParams {
    /// How many served positions count.
    #[param(value_type = Option<u32>, minimum = 1, maximum = 1000, default = 10)]
    top: Option<Limit>,
    /// In the shop's time zone; defaults to `day`.
    period: Option<Period>,
    /// A day in the period; defaults to today.
    #[param(value_type = Option<chrono::NaiveDate>)]
    date: Option<Day>,
    /// In place of a period.
    from: Option<DateTime<Utc>>,
    to: Option<DateTime<Utc>>,
    /// Sums by this attribute, such as `brand`, as it was at each moment.
    group: Option<String>,
    /// `csv` has all items.
    #[param(inline)]
    format: Option<ListFormat>,
    #[param(value_type = Option<u32>, minimum = 1, maximum = 1000, default = 100)]
    limit: Option<Limit>,
    /// The `next` of the page before.
    cursor: Option<String>,
}

/// What differs between two points: additions, removals and the fewest moves
#[utoipa::path(get, path = "/v1/categories/{id}/diff", tag = "Audit", params(("id" = String, Path, description = "The category"), DiffQuery), responses((status = 200, description = "OK", body = Diff)))]
pub async fn diff(
    State(app): State<App>,
    Path(id): Path<CategoryId>,
    Query(query): Query<DiffQuery>,
) -> Result<Json<Diff>> {
    app.services
        .audit
        .diff(&id, (query.from, query.to), query.order.unwrap_or_default())
        .await
        .map(Json)
}

/// The change in force at a point, and those before and after it
#[utoipa::path(get, path = "/v1/categories/{id}/moment", tag = "Audit", params(("id" = String, Path, description = "The category"), When), responses((status = 200, description = "OK", body = Moment)))]
pub async fn moment(
    State(app): State<App>,
    Path(id): Path<CategoryId>,
    Query(when): Query<When>,
) -> Result<Json<Moment>> {
    app.services.audit.moment(&id, Point::either(when.at, when.version)?).await.map(Json)
}

/// A product's positions after each change that altered them
#[utoipa::path(get, path = "/v1/categories/{id}/products/{product}/timeline", tag = "Audit", params(("id" = String, Path, description = "The category"), ("product" = String, Path), TimelineQuery), responses((status = 200, description = "OK", body = Timeline)))]
pub async fn timeline(
    State(app): State<App>,
    Path((id, product)): Path<(CategoryId, ProductId)>,
    Query(query): Query<TimelineQuery>,
) -> Result<Json<Timeline>> {
    app.services
        .audit
        .timeline(&id, &product, (query.from, query.to), &paging(query.limit, query.cursor))
        .await
        .map(Json)
}

/// How long each product was in a category's served top
#[utoipa::path(get, path = "/v1/categories/{id}/exposure", tag = "Audit", params(("id" = String, Path, description = "The category"), ExposureParams), responses((status = 200, description = "OK", content((Exposure = "application/json"), (String = "text/csv")))))]
pub async fn category_exposure(
    State(app): State<App>,
    Path(id): Path<CategoryId>,
    Query(params): Query<ExposureParams>,
) -> Result<Response> {
    exposure(&app, Some(id), params).await
}

/// How long each product was in the served top of at least one category
#[utoipa::path(get, path = "/v1/exposure", tag = "Audit", params(ExposureParams), responses((status = 200, description = "OK", content((Exposure = "application/json"), (String = "text/csv")))))]
pub async fn shop_exposure(
    State(app): State<App>,
    Query(params): Query<ExposureParams>,
) -> Result<Response> {
    exposure(&app, None, params).await
}

async fn exposure(
    app: &App,
    category: Option<CategoryId>,
    params: ExposureParams,
) -> Result<Response> {
    let ExposureParams { top, period, date, from, to, group, format, limit, cursor } = params;
    let span = span((from, to), period, date)?.unwrap_or(ReportSpan::Period(Period::Day, None));
    let query = ExposureQuery { category, top: top.map_or(10, |top| top.0), span, group };
    let audit = &app.services.audit;
    Ok(match format {
        Some(ListFormat::Csv) => EXPOSURE.of(&audit.exposure(&query, &Paging::ALL).await?.items),
        _ => Json(audit.exposure(&query, &paging(limit, cursor)).await?).into_response(),
    })
}

/// Returns `None` if the query names no time or period.
pub(super) fn span(
    (from, to): (Option<Time>, Option<Time>),
    period: Option<Period>,
    date: Option<Day>,
) -> Result<Option<ReportSpan>> {
    Ok(match (from.or(to), period, date) {
        (None, None, None) => None,
        (None, ..) => {
            Some(ReportSpan::Period(period.unwrap_or(Period::Day), date.map(|day| day.0)))
        }
        (Some(_), None, None) => Some(ReportSpan::Between(from, to)),
        _ => refuse!(InvalidInput, "give `period` and `date`, or `from` and `to`, not both"),
    })
}
