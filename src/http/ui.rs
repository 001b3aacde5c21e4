use axum::{
    http::{HeaderMap, Method, StatusCode, Uri, header},
    response::{IntoResponse, Response},
};
use rust_embed::Embed;

use super::extract::matches_etag;
use crate::refusal::{Code, Refusal};

/// The Content Security Policy. Only product images may come from another host.
const POLICY: &str = "default-src 'self'; img-src * data:; object-src 'none'; base-uri 'none'; \
                      form-action 'self'; frame-ancestors 'none'";

#[derive(Embed)]
#[folder = "ui/dist"]
struct Files;

/// Serves an embedded file. A browser that opens any other path outside the API gets the single-page app.
pub async fn file(method: Method, uri: Uri, request: HeaderMap) -> Result<Response, Refusal> {
    let path = uri.path().trim_start_matches('/');
    let wants_page = request
        .get(header::ACCEPT)
        .is_some_and(|accept| accept.as_bytes().starts_with(b"text/html"));
    let is_page = path.is_empty() || wants_page && !path.starts_with("v1/");
    let file = Files::get(path).or_else(|| Files::get("index.html").filter(|_| is_page));
    let file = file
        .filter(|_| method.is_safe())
        .ok_or_else(|| Code::NotFound.because("there is no such route; see /docs"))?;

    let etag = format!("\"{}\"", hex::encode(&file.metadata.sha256_hash()[..12]));
    let headers = [
        (header::CONTENT_TYPE, file.metadata.mimetype()),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-cache"),
        (header::ETAG, &etag),
    ];
    Ok(match matches_etag(&request, etag.as_bytes()) {
        true => (StatusCode::NOT_MODIFIED, headers).into_response(),
        false => (headers, file.data.clone()).into_response(),
    })
}
