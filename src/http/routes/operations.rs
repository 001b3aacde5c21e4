use axum::{Extension, extract::State, http::header, response::IntoResponse};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    domain::CategoryId,
    engine::WriteContext,
    error::Result,
    features::maintenance::{health::CategoryHealth, spacing::Renormalized},
    http::{
        App,
        extract::{Json, Path},
    },
    mirror::Mirror,
    refusal::refuse,
};

/// Whether each store does its job.
#[derive(Serialize, ToSchema)]
pub struct Readiness {
    postgres: bool,
    redis: bool,
    /// Why Postgres cannot, although it answers.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    postgres_trouble: Option<&'static str>,
    /// Why Redis cannot, although it answers.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    redis_trouble: Option<&'static str>,
}

impl Readiness {
    fn of(mirror: &Mirror) -> Self {
        let (postgres_trouble, redis_trouble) =
            (mirror.poller.degraded_reason(), mirror.redis_trouble());
        Self {
            postgres: mirror.poller.is_fresh() && postgres_trouble.is_none(),
            redis: mirror.is_redis_connected() && redis_trouble.is_none(),
            postgres_trouble,
            redis_trouble,
        }
    }
}

/// The process is alive
#[utoipa::path(get, path = "/healthz", tag = "Operations", responses((status = 200, description = "OK", body = String, content_type = "text/plain")))]
pub async fn healthz() -> &'static str {
    "ok"
}

/// The instance can serve storefronts
///
/// It stays ready while a store is down, as it can then serve from the other or from its cache.
#[utoipa::path(get, path = "/readyz", tag = "Operations", responses((status = 200, description = "OK", body = Readiness)))]
pub async fn readyz(State(app): State<App>) -> Result<Json<Readiness>> {
    if app.options.shutdown.is_cancelled() {
        refuse!(Unavailable, "this instance is shutting down");
    }
    Ok(Json(Readiness::of(&app.services.mirror)))
}

/// Prometheus metrics
#[utoipa::path(get, path = "/metrics", tag = "Operations", responses((status = 200, description = "OK", body = String, content_type = "text/plain")))]
pub async fn metrics(State(app): State<App>) -> impl IntoResponse {
    let Readiness { postgres, redis, .. } = Readiness::of(&app.services.mirror);
    metrics::gauge!("endcap_postgres_up").set(u8::from(postgres));
    metrics::gauge!("endcap_redis_up").set(u8::from(redis));
    if let Ok(failed) = app.services.campaigns.failed_plans().await {
        metrics::gauge!("endcap_plans_failed").set(failed as f64);
    }
    if let Ok(failing) = app.services.recipes.failing().await {
        metrics::gauge!("endcap_recipes_failing").set(failing as f64);
    }
    ([(header::CONTENT_TYPE, "text/plain; version=0.0.4")], app.options.metrics.render())
}

/// Whether a category is in step with Redis, and how much room its gaps have
#[utoipa::path(get, path = "/v1/categories/{id}/health", tag = "Operations", params(("id" = String, Path, description = "The category")), responses((status = 200, description = "OK", body = CategoryHealth)))]
pub async fn category_health(
    State(app): State<App>,
    Path(id): Path<CategoryId>,
) -> Result<Json<CategoryHealth>> {
    app.services.maintenance.health(&id).await.map(Json)
}

/// Rebuild a category in Redis from Postgres
#[utoipa::path(post, path = "/v1/categories/{id}/rebuild", tag = "Operations", params(("id" = String, Path, description = "The category")), responses((status = 200, description = "OK", body = CategoryHealth)))]
pub async fn rebuild(
    State(app): State<App>,
    Extension(context): Extension<WriteContext>,
    Path(id): Path<CategoryId>,
) -> Result<Json<CategoryHealth>> {
    app.services.maintenance.rebuild_category(&context, &id).await.map(Json)
}

/// Widen a category's score gaps now
#[utoipa::path(post, path = "/v1/categories/{id}/renormalize", tag = "Operations", params(("id" = String, Path, description = "The category")), responses((status = 200, description = "OK", body = Renormalized)))]
pub async fn renormalize(
    State(app): State<App>,
    Extension(context): Extension<WriteContext>,
    Path(id): Path<CategoryId>,
) -> Result<Json<Renormalized>> {
    app.services.maintenance.renormalize(&context, &id).await.map(Json)
}
