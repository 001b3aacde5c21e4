use axum::{
    Extension,
    extract::State,
    http::{HeaderMap, HeaderName, StatusCode, header},
    response::IntoResponse,
};
use axum_extra::extract::CookieJar;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use validator::Validate;

use crate::{
    auth::{Credential, Role},
    error::Result,
    features::access::sessions::SESSION_SECONDS,
    http::{
        App,
        extract::Json,
        guard::{Caller, SESSION_COOKIE},
    },
};

#[derive(Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SignIn {
    #[validate(length(min = 1, max = 100))]
    name: String,
    password: String,
}

#[derive(Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SetUp {
    /// From the link that `endcap serve` printed.
    secret: String,
    name: String,
    password: String,
}

#[derive(Serialize, ToSchema)]
pub struct Session {
    name: String,
    role: Role,
    /// The shop's time zone, by its IANA name.
    timezone: String,
}

#[derive(Serialize, ToSchema)]
pub struct SetupStatus {
    /// True until there is an admin.
    needed: bool,
}

/// Who is asking
#[utoipa::path(get, path = "/v1/session", tag = "Sign-in", responses((status = 200, description = "OK", body = Session)))]
pub async fn current_session(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
) -> Json<Session> {
    describe(&app, &caller)
}

/// Sign in, and get a session cookie
#[utoipa::path(post, path = "/v1/session", tag = "Sign-in", request_body = SignIn, responses((status = 200, description = "OK", body = Session)))]
pub async fn sign_in(
    State(app): State<App>,
    headers: HeaderMap,
    Json(SignIn { name, password }): Json<SignIn>,
) -> Result<impl IntoResponse> {
    let (user, secret) = app.shop.access.sign_in(&name, password).await?;
    Ok((cookie(&headers, &secret, SESSION_SECONDS), describe(&app, &user)))
}

/// Sign out
#[utoipa::path(delete, path = "/v1/session", tag = "Sign-in", responses((status = 204, description = "Signed out")))]
pub async fn sign_out(State(app): State<App>, headers: HeaderMap) -> Result<impl IntoResponse> {
    if let Some(cookie) = CookieJar::from_headers(&headers).get(SESSION_COOKIE) {
        app.shop.access.sign_out(cookie.value()).await?;
    }
    Ok((StatusCode::NO_CONTENT, cookie(&headers, "", 0)))
}

/// Whether the first admin is still to be created
#[utoipa::path(get, path = "/v1/setup", tag = "Sign-in", responses((status = 200, description = "OK", body = SetupStatus)))]
pub async fn setup_status(State(app): State<App>) -> Result<Json<SetupStatus>> {
    Ok(Json(SetupStatus { needed: app.shop.access.needs_setup().await? }))
}

/// Create the first admin, and sign in
#[utoipa::path(post, path = "/v1/setup", tag = "Sign-in", request_body = SetUp, responses((status = 200, description = "OK", body = Session)))]
pub async fn set_up(
    State(app): State<App>,
    headers: HeaderMap,
    Json(SetUp { secret, name, password }): Json<SetUp>,
) -> Result<impl IntoResponse> {
    app.shop.access.set_up(&secret, &name, password.clone()).await?;
    sign_in(State(app), headers, Json(SignIn { name, password })).await
}

fn describe(app: &App, who: &Credential) -> Json<Session> {
    Json(Session {
        name: who.name.clone(),
        role: who.role,
        timezone: app.shop.timezone.name().into(),
    })
}

/// The cookie is `Secure` wherever the browser's page is, which holds behind any proxy.
fn cookie(request: &HeaderMap, secret: &str, seconds: i64) -> [(HeaderName, String); 1] {
    let over_tls =
        |name| request.get(name).is_some_and(|value| value.as_bytes().starts_with(b"https"));
    let secure = if over_tls("origin") || over_tls("x-forwarded-proto") { "; Secure" } else { "" };
    [(
        header::SET_COOKIE,
        format!(
            "{SESSION_COOKIE}={secret}; Path=/; Max-Age={seconds}; HttpOnly; SameSite=Strict{secure}"
        ),
    )]
}
