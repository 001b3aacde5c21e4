//! Request ids, logs, metrics, and the headers that every answer carries.

use std::time::Instant;

use axum::{
    extract::{MatchedPath, Request},
    http::{HeaderMap, HeaderName, HeaderValue, Method, header},
    middleware::Next,
    response::Response,
};
use tracing::Instrument;

use crate::secret;

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
pub const REQUESTS: &str = "endcap_http_requests_total";

/// Reuses the caller's request id if it is short and printable, and otherwise generates one.
pub fn request_id(headers: &HeaderMap) -> HeaderValue {
    let is_plain = |id: &&HeaderValue| {
        (1..=128).contains(&id.len()) && id.as_bytes().iter().all(u8::is_ascii_graphic)
    };
    headers
        .get(REQUEST_ID)
        .filter(is_plain)
        .cloned()
        .unwrap_or_else(|| rand::random::<u64>().into())
}

pub async fn request(request: Request, next: Next) -> Response {
    let route = request.extensions().get::<MatchedPath>().cloned();
    around(route.as_ref().map_or("other", MatchedPath::as_str), request, |it| next.run(it)).await
}

/// Logs and measures a request. `route` is a pattern, not the path, so clients cannot create metric labels.
pub async fn around<B, F: Future<Output = Response>>(
    route: &str,
    request: Request<B>,
    answer: impl FnOnce(Request<B>) -> F,
) -> Response {
    let (started, id, method) =
        (Instant::now(), request_id(request.headers()), request.method().clone());
    let path = secret::blanked(request.uri().path());
    let span =
        tracing::info_span!("request", request_id = id.to_str().unwrap_or_default(), %method, path);
    let mut response = answer(request).instrument(span.clone()).await;

    let (status, seconds) = (response.status(), started.elapsed().as_secs_f64());
    let is_routine = method == Method::GET
        && ["/top", "/healthz", "/readyz"].iter().any(|end| route.ends_with(end));
    span.in_scope(|| match is_routine && !status.is_client_error() {
        true => tracing::debug!(status = status.as_u16(), seconds, "answered"),
        false => tracing::info!(status = status.as_u16(), seconds, "answered"),
    });
    metrics::histogram!("endcap_http_request_duration_seconds", "route" => route.to_owned())
        .record(seconds);
    metrics::counter!(REQUESTS, "route" => route.to_owned(), "status" => status.as_str().to_owned())
        .increment(1);
    set_common_headers(&mut response, id);
    response
}

pub fn set_common_headers(response: &mut Response, id: HeaderValue) {
    let headers = response.headers_mut();
    headers.insert(REQUEST_ID, id);
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
}
