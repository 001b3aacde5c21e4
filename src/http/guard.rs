//! The middleware before each handler: authentication, authorization and, for a write, body limits and
//! idempotency.

use std::{collections::HashMap, sync::Arc};

use axum::{
    Router,
    extract::{DefaultBodyLimit, MatchedPath, Request, State},
    http::{HeaderMap, Method, header, request::Parts},
    middleware::{self, Next},
    response::{IntoResponse, Response},
};
use tokio::runtime::Handle;
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;
use utoipa_axum::router::OpenApiRouter;

use super::{
    App, body,
    budgets::BodyOwner,
    cookies,
    extract::{self, DryRun, Query},
    narrowing, openapi, problem,
};
use crate::{
    auth::{Credential, Permission, Role},
    compute::background,
    domain::history::chain::Hash,
    engine::{IdempotencyKey, WriteContext},
    error::Result,
    refusal::{Refusal, refuse},
    services::Services,
    workload::Workload,
};

const MAX_KEY_BYTES: usize = 255;
const QUICK_BODY_BYTES: usize = 16 * 1024;

#[derive(Clone, Copy)]
pub struct RoutePolicy {
    /// `None` for a public route.
    pub permission: Option<Permission>,
    pub workload: Workload,
    pub body_limit: usize,
}

/// The token or user behind a request.
pub type Caller = Arc<Credential>;

struct Guard {
    app: App,
    policy: RoutePolicy,
    /// Each route's query parameters. Ignoring any other could turn a dry run into a write.
    parameters: HashMap<(Method, String), Vec<String>>,
}

pub fn protect(app: App, policy: RoutePolicy, routes: OpenApiRouter<App>) -> Router {
    let (router, mut document) = routes.split_for_parts();
    let parameters = openapi::operations(&mut document)
        .map(|(method, path, it)| ((method, path.to_owned()), openapi::query_parameters(it)))
        .collect();
    let guard = Arc::new(Guard { app: app.clone(), policy, parameters });
    let layers = (middleware::from_fn_with_state(guard, admit), DefaultBodyLimit::disable());
    router.route_layer(layers).with_state(app)
}

async fn admit(
    State(guard): State<Arc<Guard>>,
    path: MatchedPath,
    request: Request,
    next: Next,
) -> Result<Response> {
    let (Guard { app, policy, parameters }, (mut parts, body)) = (&*guard, request.into_parts());
    let mut caller = None;
    if let Some(permission) = policy.permission {
        let found = caller.insert(authenticate(&app.services, &parts.headers).await?);
        found.rights.require(permission)?;
        narrowing::check_request(&found.rights, &parts.uri)?;
        parts.extensions.insert(found.clone());
        let method = if parts.method == Method::HEAD { Method::GET } else { parts.method.clone() };
        check_query(parts.uri.query(), &parameters[&(method, path.as_str().to_owned())])?;
    }
    let is_long = matches!(policy.workload, Workload::Imports | Workload::Reports);
    // A storefront's routes answer only about the categories that were asked for, and may not name products.
    let staff =
        caller.clone().filter(|it| it.rights.role != Role::Storefront).map(|it| (app.clone(), it));
    let handle = |request| answer(staff, next.run(request));
    if parts.method.is_safe() {
        let work = policy.workload.scope(handle(Request::from_parts(parts, body)));
        return Ok(read(is_long, work).await);
    }

    if bearer(&parts.headers).is_none() && is_cross_site(&parts.headers) {
        refuse!(Forbidden::CrossSite => "a write from another site's page is refused");
    }
    let sender = match caller {
        Some(_) => BodyOwner::SignedIn(policy.workload),
        None => cookies::browsers(&app.services, &parts.headers)
            .first()
            .map_or(BodyOwner::Anonymous, |browser| BodyOwner::BrowserOf(browser.user)),
    };
    let (bytes, permit) =
        body::read(body, policy.body_limit, &app.budgets.bodies_of(sender)).await?;
    let mut only_reads = policy.permission == Some(Permission::ReadCatalog);
    if let Some(caller) = caller {
        let DryRun { dry_run } = Query::parse(parts.uri.query())?;
        let key = idempotency_key(&caller, &parts, &bytes)?;
        parts.extensions.insert(WriteContext {
            actor: caller.actor(),
            rights: caller.rights.clone(),
            key,
            dry_run,
        });
        only_reads |= dry_run;
    }

    let is_long = is_long || bytes.len() > QUICK_BODY_BYTES;
    let work = policy.workload.scope(async move {
        let _permit = permit;
        handle(Request::from_parts(parts, bytes.into())).await
    });
    if only_reads {
        return Ok(read(is_long, work).await);
    }
    // A write runs in its own task, so that it still commits and publishes if the client disconnects.
    let threads = if is_long { background() } else { &Handle::current() };
    let write = app.services.tasks.spawn_on(work.in_current_span(), threads);
    Ok(write.await.unwrap_or_else(|_| problem::internal()))
}

/// Adds names to a refusal, and masks what the caller may not see.
async fn answer(staff: Option<(App, Caller)>, handler: impl Future<Output = Response>) -> Response {
    let mut response = handler.await;
    let Some((app, caller)) = staff else { return response };
    if let Some(mut refusal) = response.extensions_mut().remove().filter(Refusal::has_ids) {
        app.services.catalog.add_names(&mut refusal).await;
        response = refusal.into_response();
    }
    match caller.rights.categories {
        Some(_) => narrowing::mask_response(&caller.rights, response).await,
        None => response,
    }
}

/// Runs a read, on the background runtime if it is long. It is cancelled if the client disconnects.
async fn read(is_long: bool, work: impl Future<Output = Response> + Send + 'static) -> Response {
    if !is_long {
        return work.await;
    }
    let task = AbortOnDropHandle::new(background().spawn(work.in_current_span()));
    task.await.unwrap_or_else(|_| problem::internal())
}

fn check_query(query: Option<&str>, known: &[String]) -> Result<()> {
    // A parameter such as `options.NAME` stands for any name after its dot.
    let stands_for = |known: &str, name: &str| match known.strip_suffix("NAME") {
        Some(prefix) => name.strip_prefix(prefix).is_some_and(|rest| !rest.is_empty()),
        None => known == name,
    };
    match extract::parameters(query).find(|(name, _)| !known.iter().any(|it| stands_for(it, name)))
    {
        None => Ok(()),
        Some(_) if known.is_empty() => {
            refuse!(
                InvalidInput,
                "this route takes no query, but got {:?}",
                query.unwrap_or_default()
            )
        }
        Some((name, _)) => {
            refuse!(InvalidInput, "this route has no parameter `{name}`; use {}", known.join(", "))
        }
    }
}

pub fn bearer(headers: &HeaderMap) -> Option<&[u8]> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.as_bytes().split_at_checked(7)?;
    scheme.eq_ignore_ascii_case(b"Bearer ").then(|| token.trim_ascii())
}

pub async fn authenticate(services: &Services, headers: &HeaderMap) -> Result<Caller> {
    if let Some(token) = bearer(headers) {
        return services.access.authenticate_token(token).await;
    }
    match cookies::session(headers) {
        Some(secret) => services.access.authenticate_session(&secret).await.map(Arc::new),
        None => refuse!(
            Unauthenticated,
            "send `Authorization: Bearer TOKEN`; `endcap token create` makes a token"
        ),
    }
}

/// The CSRF check. Browsers say where a request comes from; other clients do not, but add no cookie unasked.
fn is_cross_site(headers: &HeaderMap) -> bool {
    let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    match (text("sec-fetch-site"), text("origin")) {
        (Some(site), _) => !matches!(site, "same-origin" | "none"),
        // The UI adds this header, which another site cannot, for plain HTTP where a proxy may change `Host`.
        (None, Some(_)) if headers.contains_key("x-endcap-page") => false,
        (None, Some(origin)) => {
            origin.split_once("://").is_none_or(|(_, host)| Some(host) != text("host"))
        }
        (None, None) => false,
    }
}

fn idempotency_key(
    caller: &Credential,
    parts: &Parts,
    body: &[u8],
) -> Result<Option<IdempotencyKey>> {
    let Some(key) = parts.headers.get("idempotency-key") else { return Ok(None) };
    let Some(key) = key.to_str().ok().filter(|key| (1..=MAX_KEY_BYTES).contains(&key.len())) else {
        refuse!(InvalidInput, "an Idempotency-Key has 1 to {MAX_KEY_BYTES} ASCII characters");
    };
    let (method, path, query) =
        (&parts.method, parts.uri.path(), parts.uri.query().unwrap_or_default());
    let request = Hash::of(format!("{method} {path}?{query} {}", Hash::of(body)));
    Ok(Some(IdempotencyKey { caller: caller.id, key: key.into(), request }))
}
