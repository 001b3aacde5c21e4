//! The HTTP API, and the back office's static files.
//!
//! `server` accepts connections, and `peers` closes idle ones. A plain storefront read takes the `fast_path`.
//! Any other request passes `observe` (logs and metrics), then `guard`, which authenticates it and reads its
//! `body` within the `budgets`, and reaches a handler in `routes`; `narrowing` keeps a limited holder within
//! their categories. Handlers parse input with `extract`, call
//! a feature, and return JSON or `csv`; errors become a `problem`. `openapi` documents the routes, and `ui`
//! serves the files.

mod body;
mod budgets;
mod cookies;
mod csv;
mod extract;
mod fast_path;
mod guard;
mod narrowing;
mod observe;
mod openapi;
mod peers;
mod problem;
mod routes;
mod server;
mod ui;

use std::{collections::BTreeSet, ops::Deref, sync::Arc};

use axum::{
    Router,
    http::{HeaderName, HeaderValue, Method, header},
    middleware,
};
use metrics_exporter_prometheus::PrometheusHandle;
pub use openapi::document;
pub use server::serve;
use tokio_util::sync::CancellationToken;
use tower_http::{catch_panic::CatchPanicLayer, cors::CorsLayer};
use utoipa_swagger_ui::{Config, SwaggerUi};

use self::budgets::Budgets;
use crate::{auth::oidc::Provider, domain::MetricId, refusal::Code, services::Services};

/// The headers that another site's page may read.
const EXPOSED: &str = "etag,endcap-stale";

pub struct ServerOptions {
    /// The `Cache-Control` header for fresh pages of the served order.
    pub cache_control: HeaderValue,
    /// Origins whose pages may read with a token.
    pub cors_origins: Vec<HeaderValue>,
    /// The metrics that storefronts may rank by, besides sales.
    pub storefront_metrics: BTreeSet<MetricId>,
    pub sign_on: Option<Provider>,
    pub metrics: PrometheusHandle,
    /// Cancelling this ends the event feeds and starts draining connections.
    pub shutdown: CancellationToken,
}

/// The state that every handler shares.
#[derive(Clone)]
pub struct App(Arc<AppState>);

pub struct AppState {
    services: Arc<Services>,
    options: ServerOptions,
    budgets: Budgets,
}

impl Deref for App {
    type Target = AppState;

    fn deref(&self) -> &AppState {
        &self.0
    }
}

impl App {
    pub fn new(services: Arc<Services>, options: ServerOptions) -> Self {
        let budgets = Budgets::new(server::connection_limit());
        Self(Arc::new(AppState { services, options, budgets }))
    }

    /// `extra` has routes that are not part of the API, such as the demo's pictures.
    fn router(&self, extra: Router) -> Router {
        let viewer = SwaggerUi::new("/docs")
            .url("/openapi.json", document())
            .config(Config::default().validator_url("none"));
        let cors = CorsLayer::new()
            .allow_origin(self.options.cors_origins.clone())
            .allow_methods([Method::GET])
            .allow_headers([header::AUTHORIZATION, header::IF_NONE_MATCH])
            .expose_headers(Vec::from_iter(EXPOSED.split(',').map(HeaderName::from_static)))
            .vary([header::ORIGIN])
            .max_age(std::time::Duration::from_secs(7200));
        let api = routes::table()
            .into_iter()
            .map(|(policy, routes)| guard::protect(self.clone(), policy, routes));
        api.fold(Router::new(), Router::merge)
            .method_not_allowed_fallback(async || {
                Code::MethodNotAllowed.because("this route has no such method; see /docs")
            })
            .fallback(ui::file)
            .merge(viewer)
            .merge(extra)
            // The layers are added as one tuple, since each separate layer is cloned for each request.
            .layer((
                middleware::from_fn(observe::request),
                cors,
                CatchPanicLayer::custom(|_| problem::internal()),
            ))
    }
}
