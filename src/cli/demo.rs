use anyhow::Result;
use axum::{
    Router,
    extract::Path,
    http::{StatusCode, header},
    routing::get,
};

use super::{serve, stores::Stores};
use crate::{
    auth::{Rights, Role},
    demo,
    demo::pictures,
    features::access::users::NewUser,
    secret,
    services::Services,
};

pub async fn run(stores: Stores, args: serve::Args) -> Result<()> {
    let picture = async |Path(id): Path<String>| {
        let headers =
            [(header::CONTENT_TYPE, "image/svg+xml"), (header::CACHE_CONTROL, "max-age=86400")];
        pictures::svg(&id).map(|svg| (headers, svg)).ok_or(StatusCode::NOT_FOUND)
    };
    let prepare = async |services: &Services, address: &str| {
        services.maintenance.erase().await?;
        services.maintenance.migrate().await?;
        let category = demo::seed(services).await?;
        let password = secret::new().replace(['-', '_'], "")[6..22].to_owned();
        let (by, name) = (&super::context(), Some("demo".into()));
        let user = NewUser {
            name,
            role: Role::Admin,
            categories: None,
            email: None,
            password: Some(password.clone()),
        };
        services.access.add_user(by, user).await?;
        let token = services
            .access
            .create_token(by, "demo storefront", Rights::of(Role::Storefront))
            .await?
            .token;
        Ok(Some(format!(
            "\n  Sign in as  demo\n  Password    {password}\n\n  \
             curl -H 'Authorization: Bearer {token}' '{address}/v1/categories/{category}/top?limit=3'\n\n\
             The shop is made anew at each start. Ctrl-C stops it."
        )))
    };
    serve::serve(
        &stores.for_demo(),
        args,
        Router::new().route("/demo/pictures/{id}", get(picture)),
        prepare,
    )
    .await
}
