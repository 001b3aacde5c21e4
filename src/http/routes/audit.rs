use axum::{
    extract::State,
    response::{IntoResponse, Response},
};
use chrono::{DateTime, Utc};
use serde::Deserialize;
use utoipa::IntoParams;

use super::orders::When;
use crate::{
    domain::{CategoryId, MetricId, ProductId, leaders::period::Period},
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
        csv::CsvLayout,
        extract::{Day, FormatQuery, InMarket, Json, Limit, MarketQuery, PageQuery, Path, Query},
    },
    mirror::view::Point,
    refusal::refuse,
};

const EXPOSURE: CsvLayout =
    CsvLayout { file_name: "exposure.csv", columns: "id name seconds running" };
const EXPOSURE_WITH_METRIC: CsvLayout =
    CsvLayout { columns: "id name seconds running total=#total", ..EXPOSURE };

#[derive(Deserialize, IntoParams)]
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
#[into_params(parameter_in = Query)]
pub struct TimelineQuery {
    from: Option<DateTime<Utc>>,
    to: Option<DateTime<Utc>>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ExposureParams {
    /// How many served positions count.
    #[param(value_type = Option<u32>, minimum = 1, maximum = 1000, default = 10)]
    top: Option<Limit>,
    /// Sums by this attribute, such as `brand`, as it was at each moment.
    group: Option<String>,
    /// Adds this metric's `total` to each item.
    #[param(value_type = Option<String>)]
    metric: Option<MetricId>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct SpanQuery {
    /// In the shop's time zone. With no time given, exposure is of today, and placements of all time.
    period: Option<Period>,
    /// A day in the period; defaults to today.
    #[param(value_type = Option<chrono::NaiveDate>)]
    date: Option<Day>,
    /// In place of a period; defaults to the beginning.
    from: Option<DateTime<Utc>>,
    /// Defaults to now.
    to: Option<DateTime<Utc>>,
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
    app.services.audit.moment(&id, when.point()?).await.map(Json)
}

/// A product's positions after each change that altered them
#[utoipa::path(get, path = "/v1/categories/{id}/products/{product}/timeline", tag = "Audit", params(("id" = String, Path, description = "The category"), ("product" = String, Path), TimelineQuery, PageQuery), responses((status = 200, description = "OK", body = Timeline)))]
pub async fn timeline(
    State(app): State<App>,
    Path((id, product)): Path<(CategoryId, ProductId)>,
    Query(query): Query<TimelineQuery>,
    paging: Paging,
) -> Result<Json<Timeline>> {
    app.services.audit.timeline(&id, &product, (query.from, query.to), &paging).await.map(Json)
}

/// How long each product was in a category's served top
#[utoipa::path(get, path = "/v1/categories/{id}/exposure", tag = "Audit", params(("id" = String, Path, description = "The category"), ExposureParams, MarketQuery, SpanQuery, FormatQuery, PageQuery), responses((status = 200, description = "OK", content((Exposure = "application/json"), (String = "text/csv")))))]
pub async fn category_exposure(
    State(app): State<App>,
    Path(id): Path<CategoryId>,
    request: ExposureRequest,
) -> Result<Response> {
    exposure(&app, Some(id), request).await
}

/// How long each product was in the served top of at least one category
#[utoipa::path(get, path = "/v1/exposure", tag = "Audit", params(ExposureParams, MarketQuery, SpanQuery, FormatQuery, PageQuery), responses((status = 200, description = "OK", content((Exposure = "application/json"), (String = "text/csv")))))]
pub async fn shop_exposure(State(app): State<App>, request: ExposureRequest) -> Result<Response> {
    exposure(&app, None, request).await
}

type ExposureRequest =
    (Query<ExposureParams>, Query<SpanQuery>, Query<FormatQuery>, InMarket, Paging);

async fn exposure(
    app: &App,
    category: Option<CategoryId>,
    request: ExposureRequest,
) -> Result<Response> {
    let (
        Query(ExposureParams { top, group, metric }),
        Query(span),
        Query(format),
        InMarket(market),
        paging,
    ) = request;
    let span = span.or(ReportSpan::Period(Period::Day, None))?;
    let layout = if metric.is_some() { EXPOSURE_WITH_METRIC } else { EXPOSURE };
    let query =
        ExposureQuery { category, top: top.map_or(10, |top| top.0), span, group, market, metric };
    let audit = &app.services.audit;
    Ok(match format.is_csv() {
        true => layout.of(&audit.exposure(&query, &Paging::ALL).await?.items),
        false => Json(audit.exposure(&query, &paging).await?).into_response(),
    })
}

impl SpanQuery {
    /// `default` is for a query that names no time at all.
    pub(super) fn or(self, default: ReportSpan) -> Result<ReportSpan> {
        let Self { period, date, from, to } = self;
        Ok(match (from.or(to), period, date) {
            (None, None, None) => default,
            (None, ..) => ReportSpan::Period(period.unwrap_or(Period::Day), date.map(|day| day.0)),
            (Some(_), None, None) => ReportSpan::Between(from, to),
            _ => refuse!(InvalidInput, "give `period` and `date`, or `from` and `to`, not both"),
        })
    }
}
