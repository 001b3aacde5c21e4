use std::time::Duration;

use axum::{
    Extension,
    extract::State,
    http::{HeaderMap, StatusCode},
    response::IntoResponse,
};
use serde::{Deserialize, Serialize};
use tokio::time::timeout;
use utoipa::ToSchema;
use uuid::Uuid;
use validator::Validate;

use crate::{
    auth::{Credential, Rights, oidc::START_PATH},
    domain::ActorKind,
    engine::WriteContext,
    error::Result,
    http::{App, cookies, cookies::Cookies, extract::Json, guard::Caller},
};

const SIGN_OUT_TIMEOUT: Duration = Duration::from_secs(3);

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

#[derive(Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PasswordChange {
    current: String,
    #[schema(min_length = 8)]
    new: String,
}

#[derive(Serialize, ToSchema)]
pub struct Session {
    id: Uuid,
    kind: ActorKind,
    name: String,
    #[serde(flatten)]
    rights: Rights,
    has_password: bool,
    /// The shop's time zone, by its IANA name.
    timezone: String,
}

#[derive(Serialize, ToSchema)]
pub struct SetupStatus {
    /// True until there is an admin.
    needed: bool,
    /// Where a browser starts a single sign-on, if there is a provider.
    #[schema(required)]
    single_sign_on: Option<String>,
}

/// Who is asking
#[utoipa::path(get, path = "/v1/session", tag = "Sign-in", responses((status = 200, description = "OK", body = Session)))]
pub async fn current_session(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
) -> Result<Json<Session>> {
    let has_password = caller.kind == ActorKind::Person
        && app.services.access.user(&caller.id.to_string()).await?.has_password;
    Ok(describe(&app, &caller, has_password))
}

/// Sign in, and get a session cookie
#[utoipa::path(post, path = "/v1/session", tag = "Sign-in", request_body = SignIn, responses((status = 200, description = "OK", body = Session)))]
pub async fn sign_in(
    State(app): State<App>,
    headers: HeaderMap,
    Json(SignIn { name, password }): Json<SignIn>,
) -> Result<impl IntoResponse> {
    let known = cookies::browsers(&app.services, &headers);
    let session = app.services.access.sign_in(&name, password, &known).await?;
    let cookies = Cookies::answering(&app, &headers).signed_in(&session).headers;
    Ok((cookies, describe(&app, &session.user.credential, true)))
}

/// Sign out
///
/// The browser is signed out even while Postgres is down, and the session ends when that is back.
#[utoipa::path(delete, path = "/v1/session", tag = "Sign-in", responses((status = 204, description = "Signed out")))]
pub async fn sign_out(State(app): State<App>, headers: HeaderMap) -> Result<impl IntoResponse> {
    if let Some(secret) = cookies::session(&headers) {
        let (services, shutdown) = (app.services.clone(), app.options.shutdown.clone());
        let close = async move { services.access.sign_out(&secret).await };
        timeout(
            SIGN_OUT_TIMEOUT,
            app.services.tasks.spawn(shutdown.run_until_cancelled_owned(close)),
        )
        .await
        .ok();
    }
    Ok((StatusCode::NO_CONTENT, Cookies::answering(&app, &headers).signed_out().headers))
}

/// Whether the first admin is still to be created, and whether there is single sign-on
#[utoipa::path(get, path = "/v1/setup", tag = "Sign-in", responses((status = 200, description = "OK", body = SetupStatus)))]
pub async fn setup_status(State(app): State<App>) -> Result<Json<SetupStatus>> {
    let provider = app.options.sign_on.as_ref();
    let single_sign_on = provider.map(|provider| format!("{}{START_PATH}", provider.public_url));
    Ok(Json(SetupStatus { needed: app.services.access.needs_setup().await?, single_sign_on }))
}

/// Create the first admin, and sign in
#[utoipa::path(post, path = "/v1/setup", tag = "Sign-in", request_body = SetUp, responses((status = 200, description = "OK", body = Session)))]
pub async fn set_up(
    State(app): State<App>,
    headers: HeaderMap,
    Json(SetUp { secret, name, password }): Json<SetUp>,
) -> Result<impl IntoResponse> {
    app.services.access.set_up(&secret, &name, password.clone()).await?;
    sign_in(State(app), headers, Json(SignIn { name, password })).await
}

/// Change one's own password, and end one's other sessions
#[utoipa::path(put, path = "/v1/session/password", tag = "Sign-in", request_body = PasswordChange, responses((status = 200, description = "OK", body = Session)))]
pub async fn change_password(
    State(app): State<App>,
    Extension(context): Extension<WriteContext>,
    headers: HeaderMap,
    Json(PasswordChange { current, new }): Json<PasswordChange>,
) -> Result<Json<Session>> {
    let session = cookies::session(&headers);
    let user =
        app.services.access.change_password(&context, current, new, session.as_deref()).await?;
    Ok(describe(&app, &user.credential, user.has_password))
}

fn describe(app: &App, who: &Credential, has_password: bool) -> Json<Session> {
    Json(Session {
        id: who.id,
        kind: who.kind,
        name: who.name.clone(),
        rights: who.rights.clone(),
        has_password,
        timezone: app.services.timezone.name().into(),
    })
}
