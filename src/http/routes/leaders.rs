use axum::{
    Extension,
    extract::State,
    http::{HeaderMap, HeaderValue, header},
    response::Response,
};
use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::storefront::respond;
use crate::{
    auth::Role,
    domain::{
        CategoryId, MetricId, ProductId,
        leaders::{
            Figure, Interval, RankingSlice,
            span::{MAX_DAYS, Span},
            trend::TrendFigure,
        },
    },
    engine::WriteContext,
    error::Result,
    features::{
        leaders::{
            rankings::LeadersKey,
            signals::{SignalBatch, SignalReceipt},
            standings::{LeaderRank, LeadersPage, Totals},
            trends::{self, Trends},
        },
        paging::{Page, Paging},
    },
    http::{
        App,
        extract::{Day, Json, MAX_LIMIT, PageQuery, Path, Query, SkipUnknown, Within},
        guard::Caller,
    },
    refusal::refuse,
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct PeriodQuery {
    #[serde(default = "MetricId::sales")]
    #[param(value_type = Option<String>, default = "sales")]
    metric: MetricId,
    /// In the shop's time zone; defaults to `week`.
    #[param(value_type = Option<Interval>, nullable = false)]
    period: Option<Interval>,
    /// In place of `period`: this many days that end with `date`, against as many before.
    #[param(value_type = Option<u32>, minimum = 1, maximum = 366)]
    days: Option<Within<1, MAX_DAYS>>,
    /// A day in the period; defaults to today.
    #[param(value_type = Option<NaiveDate>)]
    date: Option<Day>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct FigureQuery {
    /// Defaults to `total`.
    #[serde(default)]
    by: Figure,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct RankQuery {
    /// How many to show on each side.
    #[param(value_type = Option<u32>, maximum = 100, default = 2)]
    neighbours: Option<Within<0, 100>>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct TrendsQuery {
    /// Ranks only this category's members.
    category: Option<CategoryId>,
    /// Defaults to `total`.
    #[serde(default)]
    #[param(inline)]
    by: TrendFigure,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct TotalsQuery {
    /// Repeat it for each product.
    #[serde(default)]
    #[param(value_type = Vec<String>)]
    product: Vec<ProductId>,
    /// Leaves out the products that are not its members. A holder who is limited to some categories must give it.
    category: Option<CategoryId>,
}

#[derive(Serialize, ToSchema)]
pub struct MetricInfo {
    name: MetricId,
    /// Whether the storefront role may rank by it.
    storefront: bool,
    /// The zone whose days it is counted in.
    timezone: &'static str,
    /// In that zone.
    today: NaiveDate,
}

/// What all four routes of rankings take.
type LeadersRequest =
    (State<App>, Extension<Caller>, Query<PeriodQuery>, Query<FigureQuery>, HeaderMap);

fn is_listed(app: &App, metric: &MetricId) -> bool {
    *metric == MetricId::sales() || app.options.storefront_metrics.contains(metric)
}

impl PeriodQuery {
    fn parts(self) -> Result<(MetricId, Span, Option<NaiveDate>)> {
        let span = match (self.period, self.days) {
            (Some(_), Some(_)) => refuse!(InvalidInput, "give `period` or `days`, not both"),
            (None, Some(days)) => Span::Rolling(days.0 as u16),
            (period, None) => Span::Calendar(period.unwrap_or_default()),
        };
        Ok((self.metric, span, self.date.map(|day| day.0)))
    }
}

fn page(paging: Paging) -> Result<RankingSlice> {
    Ok(RankingSlice::Page {
        offset: paging.decode_cursor::<u32>()?.unwrap_or(0) as usize,
        limit: paging.limit,
    })
}

fn around(product: ProductId, query: RankQuery) -> RankingSlice {
    RankingSlice::Around { product, neighbours: query.neighbours.map_or(2, |it| it.0) }
}

/// Count signals, all or none
///
/// A refusal lists each signal at fault under `items`.
#[utoipa::path(post, path = "/v1/signals", tag = "Leaders", params(SkipUnknown), request_body = SignalBatch, responses((status = 200, description = "OK", body = SignalReceipt)))]
pub async fn count_signals(
    State(app): State<App>,
    Extension(context): Extension<WriteContext>,
    Query(SkipUnknown { skip_unknown }): Query<SkipUnknown>,
    Json(batch): Json<SignalBatch>,
) -> Result<Json<SignalReceipt>> {
    app.services.leaders.count_signals(&context, batch, skip_unknown).await.map(Json)
}

/// Rank the whole shop by a metric
#[utoipa::path(get, path = "/v1/leaders", tag = "Leaders", params(PeriodQuery, FigureQuery, PageQuery), responses((status = 200, description = "OK", body = LeadersPage), (status = 304, description = "Unchanged")))]
pub async fn shop_leaders(request: LeadersRequest, paging: Paging) -> Result<Response> {
    answer(request, None, page(paging)?).await
}

/// Rank a category's members by a metric
#[utoipa::path(get, path = "/v1/categories/{id}/leaders", tag = "Leaders", params(("id" = String, Path, description = "The category"), PeriodQuery, FigureQuery, PageQuery), responses((status = 200, description = "OK", body = LeadersPage), (status = 304, description = "Unchanged")))]
pub async fn category_leaders(
    request: LeadersRequest,
    Path(id): Path<CategoryId>,
    paging: Paging,
) -> Result<Response> {
    answer(request, Some(id), page(paging)?).await
}

/// A product's rank in the shop, and its neighbours
#[utoipa::path(get, path = "/v1/leaders/{product}", tag = "Leaders", params(("product" = String, Path), PeriodQuery, FigureQuery, RankQuery), responses((status = 200, description = "OK", body = LeaderRank), (status = 304, description = "Unchanged")))]
pub async fn shop_rank(
    request: LeadersRequest,
    Path(product): Path<ProductId>,
    Query(query): Query<RankQuery>,
) -> Result<Response> {
    answer(request, None, around(product, query)).await
}

/// A product's rank in a category, and its neighbours
#[utoipa::path(get, path = "/v1/categories/{id}/leaders/{product}", tag = "Leaders", params(("id" = String, Path, description = "The category"), ("product" = String, Path), PeriodQuery, FigureQuery, RankQuery), responses((status = 200, description = "OK", body = LeaderRank), (status = 304, description = "Unchanged")))]
pub async fn category_rank(
    request: LeadersRequest,
    Path((id, product)): Path<(CategoryId, ProductId)>,
    Query(query): Query<RankQuery>,
) -> Result<Response> {
    answer(request, Some(id), around(product, query)).await
}

/// The figures of some products
#[utoipa::path(get, path = "/v1/totals", tag = "Leaders", params(PeriodQuery, TotalsQuery), responses((status = 200, description = "OK", body = Totals)))]
pub async fn totals(
    State(app): State<App>,
    Query(period): Query<PeriodQuery>,
    Query(TotalsQuery { product: products, category }): Query<TotalsQuery>,
    Extension(caller): Extension<Caller>,
) -> Result<Json<Totals>> {
    caller.rights.check_figures(category.as_ref())?;
    let (metric, span, date) = period.parts()?;
    if products.len() > MAX_LIMIT {
        refuse!(LimitExceeded, "ask for at most {MAX_LIMIT} products, not {}", products.len());
    }

    app.services.leaders.totals(&metric, span, date, products, category.as_ref()).await.map(Json)
}

/// Rank products, like against like
///
/// A running period is compared with as much of the one before as has passed of it.
#[utoipa::path(get, path = "/v1/trends", tag = "Leaders", params(PeriodQuery, TrendsQuery, PageQuery), responses((status = 200, description = "OK", body = Trends)))]
pub async fn trends(
    State(app): State<App>,
    Query(period): Query<PeriodQuery>,
    Query(TrendsQuery { category, by }): Query<TrendsQuery>,
    Extension(caller): Extension<Caller>,
    paging: Paging,
) -> Result<Json<Trends>> {
    caller.rights.check_figures(category.as_ref())?;
    let (metric, span, date) = period.parts()?;
    let asked = trends::TrendsRequest { metric, span, category, by };
    app.services.leaders.trends(&asked, date, &paging).await.map(Json)
}

/// List the metrics that have signals
#[utoipa::path(get, path = "/v1/metrics", tag = "Leaders", responses((status = 200, description = "OK", body = Page<MetricInfo>)))]
pub async fn list_metrics(State(app): State<App>) -> Result<Json<Page<MetricInfo>>> {
    let all = Page { items: app.services.leaders.metrics().await?, next: None };
    Ok(Json(all.map(|metric| MetricInfo {
        storefront: is_listed(&app, &metric.id),
        name: metric.id,
        timezone: metric.stamp.zone.name(),
        today: metric.stamp.today,
    })))
}

async fn answer(
    request: LeadersRequest,
    category: Option<CategoryId>,
    slice: RankingSlice,
) -> Result<Response> {
    let (State(app), Extension(caller), Query(period), Query(FigureQuery { by }), headers) =
        request;
    let (app, headers, (metric, span, date)) = (&app, &headers, period.parts()?);
    let public = caller.rights.role == Role::Storefront;
    if public && !is_listed(app, &metric) {
        refuse!(
            Forbidden,
            "a storefront may rank by {metric:?} only if ENDCAP_STOREFRONT_METRICS lists it"
        );
    }
    let key = LeadersKey { metric, span, by, date, category, public, slice };
    let answer = app.services.leaders.leaders(&key).await?;
    let mut response =
        respond(app, headers, answer.page.body.clone(), &answer.page.etag, answer.stale);
    if !public {
        // A CDN may cache what storefronts get, but never a response with figures.
        let private = HeaderValue::from_static("private, no-cache");
        response.headers_mut().insert(header::CACHE_CONTROL, private);
    }
    Ok(response)
}
