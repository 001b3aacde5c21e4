//! The one mapping from errors to responses.

use axum::{
    Json,
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    error::Error,
    refusal::{Code, Refusal},
};

pub const CONTENT_TYPE: &str = "application/problem+json";

/// An RFC 9457 problem.
#[derive(Serialize, ToSchema)]
pub struct Problem {
    status: u16,
    title: &'static str,
    #[serde(flatten)]
    refusal: Refusal,
}

fn status(code: Code) -> StatusCode {
    use Code::*;
    match code {
        MalformedRequest | InvalidCursor => StatusCode::BAD_REQUEST,
        Unauthenticated => StatusCode::UNAUTHORIZED,
        Forbidden => StatusCode::FORBIDDEN,
        NotFound => StatusCode::NOT_FOUND,
        MethodNotAllowed => StatusCode::METHOD_NOT_ALLOWED,
        RequestTimeout => StatusCode::REQUEST_TIMEOUT,
        Conflict | VersionNotReached | PlanOverlap | PlanStarted | NameTaken | RecipeInUse
        | UnconfirmedRemovals => StatusCode::CONFLICT,
        CursorExpired => StatusCode::GONE,
        TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        InvalidInput | InvalidFile | UnknownColumns | UnknownProduct | DuplicateProduct
        | SharedSku | AlreadyMember | InvalidAnchor | PinTaken | UnknownSortField
        | LimitExceeded | CannotUndo | Circle | ShopDecides | IdempotencyKeyReused => {
            StatusCode::UNPROCESSABLE_ENTITY
        }
        ShopUnavailable => StatusCode::FAILED_DEPENDENCY,
        TooManyRequests => StatusCode::TOO_MANY_REQUESTS,
        Internal => StatusCode::INTERNAL_SERVER_ERROR,
        Unavailable => StatusCode::SERVICE_UNAVAILABLE,
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let (code, status) = (self.code, status(self.code));
        let title = status.canonical_reason().unwrap_or_default();
        let problem = Json(Problem { status: status.as_u16(), title, refusal: self.clone() });
        let mut response =
            (status, [(header::CONTENT_TYPE, CONTENT_TYPE)], problem).into_response();
        // `guard` takes it from here to add names.
        response.extensions_mut().insert(self);
        response.headers_mut().extend(match code {
            Code::Unauthenticated => {
                Some((header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer")))
            }
            Code::TooManyRequests | Code::Unavailable => Some((header::RETRY_AFTER, 1.into())),
            _ => None,
        });
        response
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        match self {
            Self::Refused(refusal) => refusal.into_response(),
            Self::Replayed(answer) => {
                ([("content-type", "application/json"), ("idempotent-replayed", "true")], answer)
                    .into_response()
            }
            _ if self.is_queue_full() => {
                Code::TooManyRequests.because(self.to_string()).into_response()
            }
            _ if self.is_contention() => {
                Code::Unavailable.because(self.to_string()).into_response()
            }
            // The cause is only logged, never returned, because a storefront's token may be public.
            Self::Store(error) if error.is_transient() => {
                tracing::warn!(%error, "Postgres is unavailable");
                let detail = "Postgres is unavailable or busy; try again, with the same Idempotency-Key for a write";
                Code::Unavailable.because(detail).into_response()
            }
            Self::Store(ref error) if let Some(cause) = error.bad_value() => Code::InvalidInput
                .because(format!("a value cannot be used: {cause}"))
                .into_response(),
            Self::Store(error) => {
                tracing::error!(%error, "a statement failed");
                internal()
            }
        }
    }
}

pub fn internal() -> Response {
    Code::Internal
        .because("this is a fault in Endcap; its log has the cause under this X-Request-Id")
        .into_response()
}
