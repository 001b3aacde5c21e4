//! Keeps a holder who is limited to some categories within them: in what a request names, and in its answer.

use axum::{
    body::{Body, to_bytes},
    http::{Uri, header},
    response::Response,
};
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::{extract, problem};
use crate::{
    auth::Rights,
    domain::{Condition, order::rules::RankKeys},
    refusal::Refusal,
};

/// Refuses a path or a query that names another category. What does not parse is the handler's to refuse, and what
/// a write's body names is the engine's.
pub fn check_request(rights: &Rights, uri: &Uri) -> Result<(), Refusal> {
    if rights.within().is_none() {
        return Ok(());
    }
    let in_path =
        uri.path().strip_prefix("/v1/categories/").and_then(|rest| rest.split('/').next());
    rights.check_categories(in_path.map(|id| percent_decode_str(id).decode_utf8_lossy()))?;
    for (name, value) in extract::parameters(uri.query()).filter(|(_, value)| !value.is_empty()) {
        let condition = || {
            serde_json::from_str(&value).as_ref().map(Condition::dependencies).unwrap_or_default()
        };
        match &*name {
            "category" | "categories" | "outside" => rights.check_categories(value.split(','))?,
            "where" if uri.path().starts_with("/v1/plans/") => {
                rights.check_draft_condition(&condition())?
            }
            "where" if uri.path() != "/v1/products" => {
                rights.check_categories(condition().categories)?
            }
            "where" | "members" => rights.check_catalog_condition(&condition())?,
            "rank" => {
                let needs = serde_json::from_str(&value)
                    .as_ref()
                    .map(RankKeys::dependencies)
                    .unwrap_or_default();
                rights.check_categories(needs.categories)?
            }
            _ => {}
        }
    }
    Ok(())
}

/// Applies [`Rights::mask`] to an answer in JSON.
pub async fn mask_response(rights: &Rights, response: Response) -> Response {
    let content_type = response.headers().get(header::CONTENT_TYPE);
    if !content_type.is_some_and(|it| it.as_bytes().ends_with(b"json")) {
        return response;
    }
    let (parts, body) = response.into_parts();
    let Ok(bytes) = to_bytes(body, usize::MAX).await else { return problem::internal() };
    // The answer to HEAD, and a 304, have a type and no body.
    if bytes.is_empty() {
        return Response::from_parts(parts, Body::empty());
    }
    let Ok(mut json) = serde_json::from_slice::<Value>(&bytes) else { return problem::internal() };
    Response::from_parts(
        parts,
        if rights.mask(&mut json) { json.to_string().into() } else { Body::from(bytes) },
    )
}
