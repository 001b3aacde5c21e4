//! Storefronts' reads of a category's top bypass the router, whose layers cost more than serving such a page. Any
//! other request, or any doubt, goes through the router.

use std::{panic::AssertUnwindSafe, sync::LazyLock};

use axum::{
    Router,
    extract::Request,
    http::{HeaderMap, HeaderValue, Method, header},
    response::{IntoResponse, Response},
};
use futures_util::{
    FutureExt, TryFutureExt,
    future::{Either, ready},
};
use hyper::body::Incoming;
use tower::ServiceExt;

use super::{
    App, EXPOSED, extract,
    extract::{Limit, Offset, SERVED_LIMIT},
    guard, observe, problem,
    routes::storefront::respond,
};
use crate::{
    auth::Permission, domain::browse::BrowseQuery, features::storefront::top::PageKey,
    mirror::cache::CachedPage,
};

const ROUTE: &str = "/v1/categories/{id}/top";

pub fn answer<'a>(
    app: &'a App,
    router: &Router,
    request: Request<Incoming>,
) -> impl Future<Output = Response> + use<'a> {
    static HITS: LazyLock<metrics::Counter> = LazyLock::new(
        || metrics::counter!(observe::REQUESTS, "route" => ROUTE, "status" => "cached"),
    );
    // The slower branches are boxed, so that a cache hit does not pay for copying their large futures.
    let Some(key) = requested_page(app, &request) else {
        let routed = router.clone().oneshot(request).unwrap_or_else(|never| match never {});
        return Either::Right(routed.boxed());
    };
    let Some(page) = app.services.storefront.cached_top(&key) else {
        return Either::Right(observe::around(ROUTE, request, |it| fill(app, key, it)).boxed());
    };
    HITS.increment(1);
    let mut response = with_page(app, request.headers(), &page, false);
    allow_origin(app, request.headers(), &mut response);
    observe::set_common_headers(&mut response, observe::request_id(request.headers()));
    Either::Left(ready(response))
}

fn requested_page(app: &App, request: &Request<Incoming>) -> Option<PageKey> {
    let path = Some(request.uri().path()).filter(|_| request.method() == Method::GET)?;
    let id = path.strip_prefix("/v1/categories/")?.strip_suffix("/top")?;
    let token = app.services.access.known_token(guard::bearer(request.headers())?)?;
    let (mut offset, mut limit, mut query) = (None, None, BrowseQuery::default());
    for (name, value) in extract::parameters(request.uri().query()) {
        let is_read = match &*name {
            "offset" => offset.replace(Offset::of(&value)?).is_none(),
            "limit" => limit.replace(Limit::of(&value)?).is_none(),
            _ => !value.contains('\0') && query.read(&name, &value).ok()?,
        };
        is_read.then_some(())?;
    }
    if query.private_field(app.services.storefront.public_fields()).is_some() {
        return None;
    }
    let id = percent_encoding::percent_decode_str(id).decode_utf8().ok()?.parse().ok()?;
    (token.rights.may(Permission::ReadServed) && token.rights.has(&id)).then_some(())?;
    Some(
        PageKey::new(id, offset.map_or(0, |it| it.0), limit.unwrap_or(SERVED_LIMIT).0)
            .browsing(query),
    )
}

async fn fill(app: &App, key: PageKey, request: Request<Incoming>) -> Response {
    let answer = AssertUnwindSafe(app.services.storefront.top(key, None, None)).catch_unwind();
    let mut response = match answer.await {
        Ok(Ok(answer)) => with_page(app, request.headers(), &answer.page, answer.stale),
        Ok(Err(error)) => error.into_response(),
        Err(_) => problem::internal(),
    };
    allow_origin(app, request.headers(), &mut response);
    response
}

fn with_page(app: &App, request: &HeaderMap, page: &CachedPage, stale: bool) -> Response {
    respond(app, request, page.body.clone(), &page.etag, stale)
}

/// Sets the headers that the router's CORS layer would.
fn allow_origin(app: &App, request: &HeaderMap, response: &mut Response) {
    let headers = response.headers_mut();
    headers.insert(header::VARY, HeaderValue::from_static("origin"));
    if let Some(origin) =
        request.get(header::ORIGIN).filter(|origin| app.options.cors_origins.contains(origin))
    {
        headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin.clone());
        headers.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static(EXPOSED));
    }
}
