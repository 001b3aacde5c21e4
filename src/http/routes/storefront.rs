use axum::{
    Extension,
    body::{Body, Bytes},
    extract::{RawQuery, State},
    http::{HeaderMap, HeaderValue, StatusCode, header, request::Parts},
    response::{IntoResponse, Response},
};
use futures_util::{StreamExt, TryStreamExt, stream};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::orders::When;
use crate::{
    auth::Permission,
    domain::{CategoryId, Version, browse::BrowseQuery},
    error::Result,
    features::{
        listing::TopPage,
        storefront::{top::PageKey, whole::WholeOrder},
    },
    http::{
        App, extract,
        extract::{
            Json, Limit, MarketQuery, Path, Query, SERVED_LIMIT, ServedPageQuery, Within,
            matches_etag,
        },
        guard::Caller,
    },
    mirror::{cache, cache::PageAnswer},
    refusal::refuse,
    workload::Workload,
};

const MAX_CATEGORIES: usize = 100;
const MAX_PRODUCTS_IN_ALL: usize = 5_000;
const CATEGORIES_AT_ONCE: usize = 8;
const MAX_HEADERS: usize = 10;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct TopsQuery {
    /// Up to 100 ids, separated by commas.
    categories: String,
    #[param(value_type = Option<u32>, minimum = 1, maximum = 1000, default = 20)]
    limit: Option<Limit>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct OrderQuery {
    /// Answers with at least this version, on any instance.
    min_version: Option<Version>,
}

/// Repeat a filter for alternatives; different ones must all hold. Text is matched in any case.
#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
#[expect(dead_code, reason = "a `BrowseQuery` is read in its place; this describes it")]
struct FilterQuery {
    brand: Option<Vec<String>>,
    /// Such as `options.Size`. One variant that can be bought must have all that are given.
    #[param(rename = "options.NAME")]
    options: Option<Vec<String>>,
    in_stock: Option<Vec<bool>>,
    /// Included, as `price_max` is.
    #[param(minimum = 0)]
    price_min: Option<f64>,
    #[param(minimum = 0)]
    price_max: Option<f64>,
    /// For a storefront, only if `ENDCAP_STOREFRONT_FIELDS` lists it.
    tags: Option<Vec<String>>,
    /// For a storefront, only those that `ENDCAP_STOREFRONT_FIELDS` lists.
    #[param(rename = "attributes.NAME")]
    attributes: Option<Vec<String>>,
    /// `price`, `-price` or `newest`. Ties keep the served order, and sunk products stay last.
    sort: Option<String>,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
#[expect(dead_code, reason = "as for `FilterQuery`")]
struct FacetsQuery {
    /// The fields to count by, separated by commas, such as `brand,options.Size,price`.
    facets: Option<String>,
}

/// Refuses a storefront the fields that are not public, whether or not any product has them.
fn browse_query(app: &App, caller: &Caller, query: Option<&str>) -> Result<BrowseQuery> {
    let mut browse = BrowseQuery::default();
    for (name, value) in extract::parameters(query) {
        if !browse.read(&name, &value)? && name.contains('.') {
            refuse!(LimitExceeded, "the name of an option or an attribute is too long");
        }
    }
    match browse.private_field(app.services.storefront.public_fields()) {
        Some(field) if !caller.rights.may(Permission::ReadCatalog) => {
            refuse!(Forbidden { field } =>
            "`{field}` is not public; to let storefronts use it, list it in ENDCAP_STOREFRONT_FIELDS")
        }
        _ => Ok(browse),
    }
}

/// In the order asked for.
#[derive(ToSchema)]
#[expect(dead_code, reason = "the answer is spliced from cached pages; this describes it")]
struct Tops {
    items: Vec<CategoryTop>,
}

#[derive(serde::Serialize, ToSchema)]
struct CategoryTop {
    category: CategoryId,
    #[serde(flatten)]
    page: TopPage,
}

/// Read the served order
///
/// A `cursor` continues the order that its first page saw, until 10 minutes after that was replaced.
#[utoipa::path(
    get, path = "/v1/categories/{id}/top", tag = "Storefront", params(("id" = String, Path, description = "The category"), ServedPageQuery, FilterQuery, FacetsQuery, MarketQuery, OrderQuery, When),
    responses((status = 200, description = "OK", body = TopPage), (status = 304, description = "Unchanged"))
)]
pub async fn top(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    Path(id): Path<CategoryId>,
    Query(page): Query<ServedPageQuery>,
    Query(query): Query<OrderQuery>,
    Query(when): Query<When>,
    request: Parts,
) -> Result<Response> {
    let (window, browse) = (page.window()?, browse_query(&app, &caller, request.uri.query())?);
    if let Some(point) = when.point()? {
        caller.rights.require(Permission::ReadCategories)?;
        if !browse.is_plain() {
            let page = app.services.storefront.past_page(&id, point, &browse, &window).await?;
            return Ok(([(header::CONTENT_TYPE, "application/json")], page).into_response());
        }
        let page = Workload::Editors.scope(app.services.audit.past_top(&id, point, &window));
        return Ok(Json(page.await?).into_response());
    }
    let key = PageKey::new(id, window.offset, window.paging.limit).browsing(browse);
    let cursor = window
        .paging
        .cursor
        .map(|cursor| app.services.storefront.read_cursor(&key, &cursor))
        .transpose()?;
    let answer = app.services.storefront.top(key, cursor, query.min_version).await?;
    Ok(respond(&app, &request.headers, answer.page.body.clone(), &answer.page.etag, answer.stale))
}

/// Read the whole served order, as ids
///
/// For a shop's own search engine to sort and filter by.
#[utoipa::path(
    get, path = "/v1/categories/{id}/order", tag = "Storefront", params(("id" = String, Path, description = "The category"), FilterQuery, MarketQuery, OrderQuery),
    responses((status = 200, description = "OK", body = WholeOrder), (status = 304, description = "Unchanged"))
)]
pub async fn whole_order(
    State(app): State<App>,
    Path(id): Path<CategoryId>,
    Query(OrderQuery { min_version }): Query<OrderQuery>,
    Extension(caller): Extension<Caller>,
    RawQuery(filters): RawQuery,
    headers: HeaderMap,
) -> Result<Response> {
    let key = PageKey::whole(id).browsing(browse_query(&app, &caller, filters.as_deref())?);
    let answer = app.services.storefront.top(key, None, min_version).await?;
    Ok(respond(&app, &headers, answer.page.body.clone(), &answer.page.etag, answer.stale))
}

/// Read the top of several categories
#[utoipa::path(
    get, path = "/v1/top", tag = "Storefront", params(TopsQuery, MarketQuery),
    responses((status = 200, description = "OK", body = Tops), (status = 304, description = "Unchanged"))
)]
pub async fn tops(
    State(app): State<App>,
    Query(query): Query<TopsQuery>,
    Query(MarketQuery { market }): Query<MarketQuery>,
    headers: HeaderMap,
) -> Result<Response> {
    let ids: Vec<CategoryId> =
        query.categories.split(',').map(str::parse).collect::<Result<_, _>>()?;
    let Within(limit) = query.limit.unwrap_or(SERVED_LIMIT);
    if ids.len() > MAX_CATEGORIES || ids.len() * limit > MAX_PRODUCTS_IN_ALL {
        refuse!(
            LimitExceeded,
            "ask for at most {MAX_CATEGORIES} `categories`, and {MAX_PRODUCTS_IN_ALL} products in all"
        );
    }
    let browse = BrowseQuery { market, ..BrowseQuery::default() };
    let keys: Vec<_> =
        ids.iter().map(|id| PageKey::new(id.clone(), 0, limit).browsing(browse.clone())).collect();
    let answers = stream::iter(keys).map(|key| app.services.storefront.top(key, None, None));
    let answers: Vec<_> = answers.buffered(CATEGORIES_AT_ONCE).try_collect().await?;

    // A category's id needs no escaping in JSON, and each page's own opening brace is dropped.
    let item = |(id, answer): (_, &PageAnswer)| {
        [format!(r#"{{"category":"{id}","#).as_bytes(), &answer.page.body[1..]].concat()
    };
    let items: Vec<_> = ids.iter().zip(&answers).map(item).collect();
    let body = [br#"{"items":["#, &items.join(&b',')[..], b"]}"].concat();
    let etag = cache::etag(&body);
    Ok(respond(&app, &headers, body.into(), &etag, answers.iter().any(|answer| answer.stale)))
}

pub fn respond(app: &App, request: &HeaderMap, body: Bytes, etag: &Bytes, stale: bool) -> Response {
    let unchanged = matches_etag(request, etag);
    let mut response = match (!unchanged).then(|| app.budgets.answer(body)) {
        None => Response::new(Body::empty()),
        Some(Ok(body)) => Response::new(body.into()),
        Some(Err(refusal)) => return refusal.into_response(),
    };
    *response.status_mut() = if unchanged { StatusCode::NOT_MODIFIED } else { StatusCode::OK };

    let headers = response.headers_mut();
    headers.reserve(MAX_HEADERS);
    headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
    headers.insert(
        header::ETAG,
        HeaderValue::from_maybe_shared(etag.clone()).expect("an ETag is ASCII"),
    );
    if stale {
        metrics::counter!("endcap_stale_answers_total").increment(1);
        headers.insert("endcap-stale", HeaderValue::from_static("true"));
        headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    } else {
        headers.insert(header::CACHE_CONTROL, app.options.cache_control.clone());
    }
    response
}
