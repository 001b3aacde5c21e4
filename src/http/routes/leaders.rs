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
            trends,
            trends::Trends,
        },
        paging::Page,
    },
    http::{
        App,
        extract::{Day, Json, Limit, MAX_LIMIT, Path, Query, Within, paging},
        guard::Caller,
    },
    refusal::{Refusal, refuse},
};

/// The default metric, and one that storefronts may always rank by.
const SALES: &str = "sales";

/// Declares a query that names a metric and a period, with more fields of its own.
macro_rules! period_query {
    ($name:ident { $($own:tt)* }) => {
        #[derive(Deserialize, IntoParams)]
        #[serde(deny_unknown_fields)]
        #[into_params(parameter_in = Query)]
        pub struct $name {
            #[serde(default = "sales")]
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
            $($own)*
        }

        impl $name {
            fn span(&self) -> Result<Span, Refusal> {
                match (self.period, self.days) {
                    (Some(_), Some(_)) => refuse!(InvalidInput, "give `period` or `days`, not both"),
                    (None, Some(days)) => Ok(Span::Rolling(days.0 as u16)),
                    (period, None) => Ok(Span::Calendar(period.unwrap_or_default())),
                }
            }
        }
    };
}

period_query!(LeadersQuery {
    /// Defaults to `total`.
    #[serde(default)]
    by: Figure,
    #[param(value_type = Option<u32>, minimum = 1, maximum = 1000, default = 100)]
    limit: Option<Limit>,
    /// The `next` of the page before.
    cursor: Option<String>,
});

period_query!(RankQuery {
    /// Defaults to `total`.
    #[serde(default)]
    by: Figure,
    /// How many to show on each side.
    #[param(value_type = Option<u32>, maximum = 100, default = 2)]
    neighbours: Option<Within<0, 100>>,
});

period_query!(TrendsQuery {
    /// Ranks only this category's members.
    category: Option<CategoryId>,
    /// Defaults to `total`.
    #[serde(default)]
    #[param(inline)]
    by: TrendFigure,
    #[param(value_type = Option<u32>, minimum = 1, maximum = 1000, default = 100)]
    limit: Option<Limit>,
    /// The `next` of the page before.
    cursor: Option<String>,
});

period_query!(TotalsQuery {
    /// Repeat it for each product.
    #[serde(default)]
    #[param(value_type = Vec<String>)]
    product: Vec<ProductId>,
});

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

/// A ranking request, apart from what depends on the caller and the category.
type LeadersRequest = (MetricId, Span, Figure, Option<Day>, RankingSlice);

fn sales() -> MetricId {
    SALES.parse().expect("it is a name")
}

fn is_listed(app: &App, metric: &MetricId) -> bool {
    metric.as_ref() == SALES || app.options.storefront_metrics.contains(metric)
}

impl LeadersQuery {
    fn page(self) -> Result<LeadersRequest, Refusal> {
        let span = self.span()?;
        let Self { metric, date, by, limit, cursor, .. } = self;
        let paging = paging(limit, cursor);
        let offset = paging.mark::<u32>()?.unwrap_or(0) as usize;
        Ok((metric, span, by, date, RankingSlice::Page { offset, limit: paging.limit }))
    }
}

impl RankQuery {
    fn around(self, product: ProductId) -> Result<LeadersRequest, Refusal> {
        let span = self.span()?;
        let Self { metric, date, by, neighbours, .. } = self;
        let neighbours = neighbours.map_or(2, |neighbours| neighbours.0);
        Ok((metric, span, by, date, RankingSlice::Around { product, neighbours }))
    }
}

/// Count signals, all or none
///
/// A refusal lists each signal at fault under `items`.
#[utoipa::path(post, path = "/v1/signals", tag = "Leaders", request_body = SignalBatch, responses((status = 200, description = "OK", body = SignalReceipt)))]
pub async fn count_signals(
    State(app): State<App>,
    Extension(context): Extension<WriteContext>,
    Json(batch): Json<SignalBatch>,
) -> Result<Json<SignalReceipt>> {
    app.services.leaders.count_signals(&context, batch).await.map(Json)
}

/// Rank the whole shop by a metric
#[utoipa::path(get, path = "/v1/leaders", tag = "Leaders", params(LeadersQuery), responses((status = 200, description = "OK", body = LeadersPage), (status = 304, description = "Unchanged")))]
pub async fn shop_leaders(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    Query(query): Query<LeadersQuery>,
    headers: HeaderMap,
) -> Result<Response> {
    answer(&app, &caller, &headers, None, query.page()?).await
}

/// Rank a category's members by a metric
#[utoipa::path(get, path = "/v1/categories/{id}/leaders", tag = "Leaders", params(("id" = String, Path, description = "The category"), LeadersQuery), responses((status = 200, description = "OK", body = LeadersPage), (status = 304, description = "Unchanged")))]
pub async fn category_leaders(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    Path(id): Path<CategoryId>,
    Query(query): Query<LeadersQuery>,
    headers: HeaderMap,
) -> Result<Response> {
    answer(&app, &caller, &headers, Some(id), query.page()?).await
}

/// A product's rank in the shop, and its neighbours
#[utoipa::path(get, path = "/v1/leaders/{product}", tag = "Leaders", params(("product" = String, Path), RankQuery), responses((status = 200, description = "OK", body = LeaderRank), (status = 304, description = "Unchanged")))]
pub async fn shop_rank(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    Path(product): Path<ProductId>,
    Query(query): Query<RankQuery>,
    headers: HeaderMap,
) -> Result<Response> {
    answer(&app, &caller, &headers, None, query.around(product)?).await
}

/// A product's rank in a category, and its neighbours
#[utoipa::path(get, path = "/v1/categories/{id}/leaders/{product}", tag = "Leaders", params(("id" = String, Path, description = "The category"), ("product" = String, Path), RankQuery), responses((status = 200, description = "OK", body = LeaderRank), (status = 304, description = "Unchanged")))]
pub async fn category_rank(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    Path((id, product)): Path<(CategoryId, ProductId)>,
    Query(query): Query<RankQuery>,
    headers: HeaderMap,
) -> Result<Response> {
    answer(&app, &caller, &headers, Some(id), query.around(product)?).await
}

/// The figures of some products
#[utoipa::path(get, path = "/v1/totals", tag = "Leaders", params(TotalsQuery), responses((status = 200, description = "OK", body = Totals)))]
pub async fn totals(
    State(app): State<App>,
    Query(query): Query<TotalsQuery>,
) -> Result<Json<Totals>> {
    let span = query.span()?;
    let TotalsQuery { metric, date, product: products, .. } = query;
    if products.len() > MAX_LIMIT {
        refuse!(LimitExceeded, "ask for at most {MAX_LIMIT} products, not {}", products.len());
    }

    app.services.leaders.totals(&metric, span, date.map(|day| day.0), products).await.map(Json)
}

/// Rank products, like against like
///
/// A running period is compared with as much of the one before as has passed of it.
#[utoipa::path(get, path = "/v1/trends", tag = "Leaders", params(TrendsQuery), responses((status = 200, description = "OK", body = Trends)))]
pub async fn trends(
    State(app): State<App>,
    Query(query): Query<TrendsQuery>,
) -> Result<Json<Trends>> {
    let span = query.span()?;
    let TrendsQuery { metric, date, category, by, limit, cursor, .. } = query;
    let asked = trends::TrendsRequest { metric, span, category, by };
    app.services
        .leaders
        .trends(&asked, date.map(|day| day.0), &paging(limit, cursor))
        .await
        .map(Json)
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
    app: &App,
    caller: &Caller,
    headers: &HeaderMap,
    category: Option<CategoryId>,
    (metric, span, by, date, slice): LeadersRequest,
) -> Result<Response> {
    let public = caller.role == Role::Storefront;
    if public && !is_listed(app, &metric) {
        refuse!(
            Forbidden,
            "a storefront may rank by {metric:?} only if ENDCAP_STOREFRONT_METRICS lists it"
        );
    }
    let key = LeadersKey { metric, span, by, date: date.map(|day| day.0), category, public, slice };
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
