//! Single sign-on. A browser navigates to these routes, so even a failure is a redirect, to an error page.

use axum::{extract::State, http::HeaderMap, response::Redirect};
use chrono::Utc;
use serde::Deserialize;
use utoipa::IntoParams;

use crate::{
    auth::oidc::{Attempt, Prompt, SignOnError},
    features::access::sessions::NewSession,
    http::{App, cookies, cookies::Cookies, extract::Query},
    refusal::Refusal,
};

/// Limits the page to return to, so that the cookie which stores it fits a browser's size limit.
const MAX_PAGE_BYTES: usize = 1_000;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Start {
    /// The page of the back office to return to, such as `/history`.
    page: Option<String>,
}

/// Providers add parameters of their own.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Callback {
    state: Option<String>,
    code: Option<String>,
    error: Option<String>,
}

/// Start a single sign-on
#[utoipa::path(get, path = "/v1/session/sso", operation_id = "start_sign_on", tag = "Sign-in", params(Start), responses((status = 303, description = "To the provider, or to a page that says what is wrong")))]
pub async fn start(
    State(app): State<App>,
    headers: HeaderMap,
    Query(Start { page }): Query<Start>,
) -> (HeaderMap, Redirect) {
    let page = page.filter(|page| is_own_page(page)).unwrap_or("/".into());
    redirect_to_provider(&app, &headers, page, true).await
}

async fn redirect_to_provider(
    app: &App,
    headers: &HeaderMap,
    page: String,
    offers_choice: bool,
) -> (HeaderMap, Redirect) {
    let Some(provider) = &app.options.sign_on else { return failed(SignOnError::NotConfigured) };
    match provider
        .start(page, Prompt { offers_choice, signs_in_again: cookies::is_vacated(headers) })
        .await
    {
        Ok((url, attempt)) => {
            (Cookies::answering(app, headers).signing_on(&attempt).headers, Redirect::to(&url))
        }
        Err(failure) => failed(failure),
    }
}

/// Where the provider sends the browser back
#[utoipa::path(get, path = "/v1/session/sso/callback", operation_id = "finish_sign_on", tag = "Sign-in", params(Callback), responses((status = 303, description = "To the back office with a session, or to a page that says what is wrong")))]
pub async fn finish(
    State(app): State<App>,
    headers: HeaderMap,
    callback: Result<Query<Callback>, Refusal>,
) -> (HeaderMap, Redirect) {
    let Ok(Query(callback)) = callback else { return failed(SignOnError::Stale) };
    let is_open = |attempt: &Attempt| {
        callback.state.as_ref() == Some(&attempt.state) && attempt.expires_at > Utc::now()
    };
    let Some(attempt) = cookies::sign_on(&app.services, &headers).filter(is_open) else {
        return failed(SignOnError::Stale);
    };
    // Not every provider can offer a choice of accounts, and some refuse the request for one.
    if attempt.offers_choice
        && callback.error.as_deref().is_some_and(|error| error != "access_denied")
    {
        return redirect_to_provider(&app, &headers, attempt.page, false).await;
    }
    let answer = Cookies::answering(&app, &headers);
    let (answer, to) = match sign_on(&app, &headers, &attempt, callback).await {
        Ok(session) => (answer.signed_in(&session), Redirect::to(&attempt.page)),
        Err(failure) if failure.is_about_the_account() => (answer.vacated(), failed(failure).1),
        Err(failure) => (answer, failed(failure).1),
    };
    (answer.done_signing_on().headers, to)
}

async fn sign_on(
    app: &App,
    headers: &HeaderMap,
    attempt: &Attempt,
    Callback { code, error, .. }: Callback,
) -> Result<NewSession, SignOnError> {
    let provider = app.options.sign_on.as_ref().ok_or(SignOnError::NotConfigured)?;
    let Some(code) = code else {
        tracing::warn!(error, "the provider gave no code");
        let is_declined = error.as_deref() == Some("access_denied");
        return Err(if is_declined { SignOnError::Declined } else { SignOnError::ProviderFault });
    };
    let identity = provider.finish(attempt, code).await?;
    let known = cookies::browsers(&app.services, headers);
    app.services.access.sign_on(attempt, &identity, &known).await.unwrap_or_else(|error| {
        tracing::warn!(%error, "a single sign-on could not be recorded");
        Err(SignOnError::Unavailable)
    })
}

fn failed(failure: SignOnError) -> (HeaderMap, Redirect) {
    tracing::info!(cause = failure.as_ref(), "a single sign-on got nobody in");
    (HeaderMap::new(), Redirect::to(&format!("/sign-on-failed?cause={}", failure.as_ref())))
}

/// Prevents an open redirect. A browser reads both `//host` and `/\host` as another site.
fn is_own_page(page: &str) -> bool {
    let is_plain = page.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    is_plain && page.len() <= MAX_PAGE_BYTES && page.starts_with('/') && !page.starts_with("//")
}
