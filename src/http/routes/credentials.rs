use axum::{Extension, extract::State, http::HeaderMap};
use serde::Deserialize;
use utoipa::ToSchema;
use uuid::Uuid;
use validator::Validate;

use crate::{
    auth::{Credential, Rights, Role, User},
    domain::CategoryId,
    engine::WriteContext,
    error::Result,
    features::{
        access::{
            rights::RightsEdit,
            tokens::NewToken,
            users::{NewUser, UserEdit},
        },
        paging::{Page, Paging},
    },
    http::{
        App, cookies,
        extract::{Json, PageQuery, Path},
        guard::Caller,
    },
    refusal::refuse,
};

#[derive(Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct TokenRequest {
    name: String,
    role: Role,
    /// The categories to limit it to; null for all.
    categories: Option<Vec<CategoryId>>,
}

#[derive(Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PasswordRequest {
    #[schema(min_length = 8)]
    password: String,
}

/// List tokens
#[utoipa::path(get, path = "/v1/tokens", tag = "Credentials", params(PageQuery), responses((status = 200, description = "OK", body = Page<Credential>)))]
pub async fn list_tokens(State(app): State<App>, paging: Paging) -> Result<Json<Page<Credential>>> {
    Ok(Json(paging.slice(app.services.access.tokens().await?)?))
}

/// Create a token
#[utoipa::path(post, path = "/v1/tokens", tag = "Credentials", request_body = TokenRequest, responses((status = 200, description = "OK", body = NewToken)))]
pub async fn create_token(
    State(app): State<App>,
    Extension(context): Extension<WriteContext>,
    Json(request): Json<TokenRequest>,
) -> Result<Json<NewToken>> {
    let rights = Rights::new(request.role, request.categories)?;
    app.services.access.create_token(&context, &request.name, rights).await.map(Json)
}

/// Change a token's role or categories
///
/// It answers after a second, when every instance knows.
#[utoipa::path(patch, path = "/v1/tokens/{id}", tag = "Credentials", params(("id" = Uuid, Path)), request_body = RightsEdit, responses((status = 200, description = "OK", body = Credential)))]
pub async fn edit_token(
    State(app): State<App>,
    Extension(context): Extension<WriteContext>,
    Path(id): Path<Uuid>,
    Json(edit): Json<RightsEdit>,
) -> Result<Json<Credential>> {
    app.services.access.edit_token(&context, &id.to_string(), edit).await.map(Json)
}

/// Revoke a token
#[utoipa::path(delete, path = "/v1/tokens/{id}", tag = "Credentials", params(("id" = Uuid, Path)), responses((status = 200, description = "OK", body = Credential)))]
pub async fn revoke_token(
    State(app): State<App>,
    Extension(context): Extension<WriteContext>,
    Path(id): Path<Uuid>,
) -> Result<Json<Credential>> {
    let token = app.services.access.revoke_token(&context, &id.to_string()).await?;
    app.services.mirror.poller.refresh(false).await;
    Ok(Json(token))
}

/// List users
#[utoipa::path(get, path = "/v1/users", tag = "Credentials", params(PageQuery), responses((status = 200, description = "OK", body = Page<User>)))]
pub async fn list_users(State(app): State<App>, paging: Paging) -> Result<Json<Page<User>>> {
    Ok(Json(paging.slice(app.services.access.users().await?)?))
}

/// Add a user
#[utoipa::path(post, path = "/v1/users", tag = "Credentials", request_body = NewUser, responses((status = 200, description = "OK", body = User)))]
pub async fn add_user(
    State(app): State<App>,
    Extension(context): Extension<WriteContext>,
    Json(user): Json<NewUser>,
) -> Result<Json<User>> {
    app.services.access.add_user(&context, user).await.map(Json)
}

/// Change a user's role, categories or email
#[utoipa::path(patch, path = "/v1/users/{id}", tag = "Credentials", params(("id" = Uuid, Path)), request_body = UserEdit, responses((status = 200, description = "OK", body = User)))]
pub async fn edit_user(
    State(app): State<App>,
    Extension(context): Extension<WriteContext>,
    Path(id): Path<Uuid>,
    headers: HeaderMap,
    Json(edit): Json<UserEdit>,
) -> Result<Json<User>> {
    let session = cookies::session(&headers);
    app.services
        .access
        .edit_user(&context, &id.to_string(), edit, session.as_deref())
        .await
        .map(Json)
}

/// Remove a user, and end their sessions
#[utoipa::path(delete, path = "/v1/users/{id}", tag = "Credentials", params(("id" = Uuid, Path)), responses((status = 200, description = "OK", body = User)))]
pub async fn remove_user(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    Extension(context): Extension<WriteContext>,
    Path(id): Path<Uuid>,
) -> Result<Json<User>> {
    if id == caller.id {
        refuse!(InvalidInput::OwnAccount => "you cannot remove yourself; ask another admin");
    }
    app.services.access.remove_user(&context, &id.to_string()).await.map(Json)
}

/// Set a user's password, and end their sessions but the one that asks
#[utoipa::path(put, path = "/v1/users/{id}/password", tag = "Credentials", params(("id" = Uuid, Path)), request_body = PasswordRequest, responses((status = 200, description = "OK", body = User)))]
pub async fn set_password(
    State(app): State<App>,
    Extension(context): Extension<WriteContext>,
    Path(id): Path<Uuid>,
    headers: HeaderMap,
    Json(PasswordRequest { password }): Json<PasswordRequest>,
) -> Result<Json<User>> {
    let (id, session) = (id.to_string(), cookies::session(&headers));
    app.services.access.set_password(&context, &id, password, session.as_deref()).await.map(Json)
}
