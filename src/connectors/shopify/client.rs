//! Sends one GraphQL request, with authentication, throttling and retries.

use std::{collections::HashMap, time::Duration};

use parking_lot::Mutex;
use reqwest::{StatusCode, header::RETRY_AFTER};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::{
    API_VERSION, Priority, Result, ShopError, ShopifyConfig,
    account::{Credentials, ShopAccount},
    error,
    throttle::{Cost, Throttle},
    token::AccessToken,
};
use crate::connectors::error::{FailureKind, quote};

const TIMEOUT: Duration = Duration::from_secs(30);
/// Someone is watching a push, and should soon hear that the shop hangs.
pub(super) const URGENT_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_PAGE_SIZE: u32 = 250;
/// Failures halve a page down to about this size.
const MIN_PAGE_SIZE: u32 = 30;
/// After this long, a query that needed smaller pages is tried with full ones again.
const SMALL_PAGES_FOR: Duration = Duration::from_secs(3600);
/// The backoff before each retry of a read that failed with a transient error.
const RETRY_DELAYS: [Duration; 3] =
    [Duration::from_millis(100), Duration::from_millis(250), Duration::from_secs(1)];
const MAX_THROTTLED_RETRIES: usize = 20;
const MAX_RETRY_AFTER: Duration = Duration::from_secs(30);

pub struct ShopifyClient {
    pub(super) http: reqwest::Client,
    pub(super) account: ShopAccount,
    pub(super) token: tokio::sync::Mutex<Option<AccessToken>>,
    throttle: Throttle,
    /// Reduced page sizes with their ends, for the queries whose full page is too costly or too slow.
    page_sizes: Mutex<HashMap<&'static str, (u32, Instant)>>,
    /// The id of the Online Store's publication, if the app may know it.
    pub(super) online_store: Mutex<Option<String>>,
    /// The version that Shopify answers with, if it is not the one asked for.
    other_version: Mutex<Option<String>>,
}

/// The client fills in `$first`, the size of a page, `$inner` or the smaller `$few`, that of a page within it, and
/// `$publication` with `$hasPublication`.
pub(super) struct GraphqlQuery {
    pub text: &'static str,
    /// The access scope that the query needs.
    pub scope: &'static str,
}

enum Reply {
    Data(Value),
    /// Shopify has done nothing in these cases, so even a mutation can be sent again.
    Throttled(Duration),
    TooCostly,
    TokenRefused,
}

#[derive(Deserialize)]
struct ResponseBody {
    #[serde(default)]
    data: Value,
    #[serde(default)]
    errors: Value,
    #[serde(default)]
    extensions: Value,
}

impl ShopifyClient {
    /// `None` if there are no settings for Shopify.
    pub fn new(settings: &ShopifyConfig) -> Option<Result<Self>> {
        Some(settings.account()?.and_then(|account| {
            let mut http = crate::outbound::client();
            if account.origin.starts_with("http:") {
                http = http.no_proxy();
            }
            Ok(Self {
                http: http.build().map_err(|error| error::no_response(&account.origin, error))?,
                account,
                token: Default::default(),
                throttle: Throttle::default(),
                page_sizes: Mutex::default(),
                online_store: Mutex::default(),
                other_version: Mutex::default(),
            })
        }))
    }

    pub fn version_warning(&self) -> Option<String> {
        self.other_version.lock().as_ref().map(|other| format!(
            "Shopify answers with API version {other}, not {API_VERSION}, which it has probably retired; upgrade Endcap"
        ))
    }

    /// Returns the response's data at this JSON pointer. Data that comes with errors is ignored.
    pub(super) async fn execute<T: DeserializeOwned>(
        &self,
        query: &GraphqlQuery,
        mut variables: Value,
        pointer: &str,
        priority: Priority,
    ) -> Result<T> {
        // Never retry a mutation: it may have been applied even though its response was lost.
        let mut delays = RETRY_DELAYS.iter().filter(|_| !query.text.starts_with("mutation"));
        let (mut throttles, mut is_renewed) = (0, false);
        if query.text.contains("$publication") {
            let id = self.online_store.lock().clone();
            variables["hasPublication"] = id.is_some().into();
            variables["publication"] = id.unwrap_or("gid://shopify/Publication/0".into()).into();
        }
        let first_page = self.page_size(query);
        let mut page = first_page;
        loop {
            for (name, size) in
                [("first", page), ("inner", (page * 2 / 5).max(5)), ("few", (page / 10).max(5))]
            {
                if query.text.contains(&format!("${name}")) {
                    variables[name] = size.into();
                }
            }
            match self.send(query, &variables, priority).await {
                Ok(Reply::Data(mut data)) => {
                    if page < first_page {
                        self.keep_page_size(query, page);
                    }
                    let part = data.pointer_mut(pointer).map(Value::take).unwrap_or_default();
                    return serde_path_to_error::deserialize(part).map_err(error::unreadable);
                }
                Ok(Reply::Throttled(wait)) if throttles < MAX_THROTTLED_RETRIES => {
                    throttles += 1;
                    metrics::counter!("endcap_shopify_throttled_total").increment(1);
                    sleep(wait).await;
                }
                Ok(Reply::Throttled(_)) => {
                    return Err(ShopError::new(
                        "Shopify keeps throttling this app; check that no other program uses its credentials",
                    ));
                }
                Ok(Reply::TooCostly) if page > 1 => page /= 2,
                Ok(Reply::TooCostly) => {
                    return Err(ShopError::new("Shopify finds a query too costly"));
                }
                Ok(Reply::TokenRefused) if !is_renewed => is_renewed = true,
                Ok(Reply::TokenRefused) => return Err(self.token_refused()),
                Err(error) => {
                    let may_be_too_large = query.text.contains("$first")
                        && matches!(error.kind, FailureKind::Transient | FailureKind::Timeout);
                    if may_be_too_large && page / 2 >= MIN_PAGE_SIZE {
                        page /= 2;
                    }
                    // A push has retries of its own, and reports each failure meanwhile.
                    if error.kind == FailureKind::Timeout && priority == Priority::Urgent {
                        self.keep_page_size(query, page);
                        return Err(error);
                    }
                    match delays.next().filter(|_| error.is_transient()) {
                        Some(delay) => sleep(*delay).await,
                        None => return Err(error),
                    }
                }
            }
        }
    }

    fn page_size(&self, query: &GraphqlQuery) -> u32 {
        let reduced = self.page_sizes.lock().get(query.text).copied();
        reduced.filter(|(_, until)| Instant::now() < *until).map_or(MAX_PAGE_SIZE, |(size, _)| size)
    }

    fn keep_page_size(&self, query: &GraphqlQuery, size: u32) {
        self.page_sizes.lock().insert(query.text, (size, Instant::now() + SMALL_PAGES_FOR));
    }

    async fn send(
        &self,
        query: &GraphqlQuery,
        variables: &Value,
        priority: Priority,
    ) -> Result<Reply> {
        self.throttle.acquire(query.text, priority).await;
        let (origin, token) = (&self.account.origin, self.token().await?);
        let no_response = |error| error::no_response(origin, error);
        let request = self
            .http
            .post(format!("{origin}/admin/api/{API_VERSION}/graphql.json"))
            .header("X-Shopify-Access-Token", &token)
            .timeout(if priority == Priority::Urgent { URGENT_TIMEOUT } else { TIMEOUT })
            .json(&json!({"query": query.text, "variables": variables}));
        metrics::counter!("endcap_shopify_requests_total").increment(1);
        let response = request.send().await.map_err(no_response)?;
        let header = |name| response.headers().get(name)?.to_str().ok();
        match response.status() {
            StatusCode::OK => self.record_version(header("x-shopify-api-version")),
            StatusCode::UNAUTHORIZED => {
                self.invalidate_token(&token).await;
                return Ok(Reply::TokenRefused);
            }
            StatusCode::TOO_MANY_REQUESTS => {
                let seconds = header(RETRY_AFTER.as_str()).and_then(|text| text.parse().ok());
                let asked = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
                let wait = asked.unwrap_or_default().clamp(Cost::wait(None), MAX_RETRY_AFTER);
                return Ok(Reply::Throttled(wait));
            }
            status => return Err(error::from_status(origin, status)),
        }
        let bytes = response.bytes().await.map_err(no_response)?;
        let ResponseBody { data, errors, extensions } = serde_json::from_slice(&bytes)
            .map_err(|_| ShopError::transient("Shopify's answer was not whole JSON"))?;
        let cost = Cost::deserialize(&extensions["cost"]).ok();

        let first = errors.get(0).unwrap_or(&errors);
        let code = first["extensions"]["code"].as_str();
        if let Some(cost) = cost.filter(|_| code != Some("MAX_COST_EXCEEDED")) {
            self.throttle.record_cost(query.text, cost);
        }
        let message =
            || self.redact(first["message"].as_str().unwrap_or(&first.to_string()), &token);
        match code {
            None if first.is_null() || *first == json!([]) => match data.is_object() {
                true => Ok(Reply::Data(data)),
                false => Err(ShopError::transient("Shopify's answer held no data")),
            },
            Some("THROTTLED") => Ok(Reply::Throttled(Cost::wait(cost))),
            Some("MAX_COST_EXCEEDED") => Ok(Reply::TooCostly),
            Some("SHOP_INACTIVE") => Err(error::inactive()),
            Some("ACCESS_DENIED") => {
                // A scope that is granted later comes only with a new token.
                self.invalidate_token(&token).await;
                Err(error::denied(query.scope))
            }
            Some("INTERNAL_SERVER_ERROR" | "TIMEOUT") => {
                Err(ShopError::transient(format!("Shopify failed: {}", message())))
            }
            _ => Err(ShopError::new(format!("Shopify refused a request: {}", message()))),
        }
    }

    fn redact(&self, text: &str, token: &str) -> String {
        match &self.account.credentials {
            Credentials::ShopifyClient { secret, .. } => quote(text, [token, secret]),
            Credentials::Token(_) => quote(text, [token]),
        }
    }

    fn record_version(&self, answered: Option<&str>) {
        let other = answered.filter(|version| *version != API_VERSION).map(String::from);
        let before = std::mem::replace(&mut *self.other_version.lock(), other.clone());
        if let Some(warning) = self.version_warning().filter(|_| before != other) {
            tracing::warn!("{warning}");
        }
    }
}
