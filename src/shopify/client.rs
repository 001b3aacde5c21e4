//! Sends one GraphQL request, with authentication, throttling and retries.

use std::{collections::HashMap, time::Duration};

use parking_lot::Mutex;
use reqwest::{StatusCode, header::RETRY_AFTER};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tokio::time::sleep;

use super::{
    API_VERSION, Priority, Result, ShopifyConfig, ShopifyError,
    account::{Credentials, ShopAccount},
    throttle::{Cost, Throttle},
    token::AccessToken,
};

const TIMEOUT: Duration = Duration::from_secs(30);
const MAX_PAGE_SIZE: u32 = 250;
/// The backoff before each retry of a read that failed with a transient error.
const RETRY_DELAYS: [Duration; 2] = [Duration::from_millis(250), Duration::from_secs(1)];
const MAX_THROTTLED_RETRIES: usize = 20;
const MAX_RETRY_AFTER: Duration = Duration::from_secs(30);
const MAX_QUOTED_CHARACTERS: usize = 300;

pub struct ShopifyClient {
    pub(super) http: reqwest::Client,
    pub(super) account: ShopAccount,
    pub(super) token: tokio::sync::Mutex<Option<AccessToken>>,
    throttle: Throttle,
    /// Reduced page sizes, for the queries whose full page exceeds Shopify's cost limit.
    page_sizes: Mutex<HashMap<&'static str, u32>>,
    /// The version that Shopify answers with, if it is not the one asked for.
    other_version: Mutex<Option<String>>,
}

/// The client fills in `$first`, the size of a page, and `$inner`, that of a page within it.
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
            let mut http = crate::outbound::client().timeout(TIMEOUT);
            if account.origin.starts_with("http:") {
                http = http.no_proxy();
            }
            Ok(Self {
                http: http
                    .build()
                    .map_err(|error| ShopifyError::no_response(&account.origin, error))?,
                account,
                token: Default::default(),
                throttle: Throttle::default(),
                page_sizes: Mutex::default(),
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
        loop {
            let page = self.page_sizes.lock().get(query.text).copied().unwrap_or(MAX_PAGE_SIZE);
            for (name, size) in [("first", page), ("inner", (page * 2 / 5).max(5))] {
                if query.text.contains(&format!("${name}")) {
                    variables[name] = size.into();
                }
            }
            match self.send(query, &variables, priority).await {
                Ok(Reply::Data(mut data)) => {
                    let part = data.pointer_mut(pointer).map(Value::take).unwrap_or_default();
                    return serde_path_to_error::deserialize(part)
                        .map_err(ShopifyError::unreadable);
                }
                Ok(Reply::Throttled(wait)) if throttles < MAX_THROTTLED_RETRIES => {
                    throttles += 1;
                    metrics::counter!("endcap_shopify_throttled_total").increment(1);
                    sleep(wait).await;
                }
                Ok(Reply::Throttled(_)) => {
                    return Err(ShopifyError::new(
                        "Shopify keeps throttling this app; check that no other program uses its credentials",
                    ));
                }
                Ok(Reply::TooCostly) if page > 1 => {
                    self.page_sizes.lock().insert(query.text, page / 2);
                }
                Ok(Reply::TooCostly) => {
                    return Err(ShopifyError::new("Shopify finds a query too costly"));
                }
                Ok(Reply::TokenRefused) if !is_renewed => is_renewed = true,
                Ok(Reply::TokenRefused) => return Err(self.token_refused()),
                Err(error) => match delays.next().filter(|_| error.is_transient) {
                    Some(delay) => sleep(*delay).await,
                    None => return Err(error),
                },
            }
        }
    }

    async fn send(
        &self,
        query: &GraphqlQuery,
        variables: &Value,
        priority: Priority,
    ) -> Result<Reply> {
        self.throttle.acquire(query.text, priority).await;
        let (origin, token) = (&self.account.origin, self.token().await?);
        let no_response = |error| ShopifyError::no_response(origin, error);
        let request = self
            .http
            .post(format!("{origin}/admin/api/{API_VERSION}/graphql.json"))
            .header("X-Shopify-Access-Token", &token)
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
            status => return Err(ShopifyError::from_status(origin, status)),
        }
        let bytes = response.bytes().await.map_err(no_response)?;
        let ResponseBody { data, errors, extensions } = serde_json::from_slice(&bytes)
            .map_err(|_| ShopifyError::transient("Shopify's answer was not whole JSON"))?;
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
                false => Err(ShopifyError::transient("Shopify's answer held no data")),
            },
            Some("THROTTLED") => Ok(Reply::Throttled(Cost::wait(cost))),
            Some("MAX_COST_EXCEEDED") => Ok(Reply::TooCostly),
            Some("SHOP_INACTIVE") => Err(ShopifyError::inactive()),
            Some("ACCESS_DENIED") => {
                // A scope that is granted later comes only with a new token.
                self.invalidate_token(&token).await;
                Err(ShopifyError::denied(query.scope))
            }
            Some("INTERNAL_SERVER_ERROR") => {
                Err(ShopifyError::transient(format!("Shopify failed: {}", message())))
            }
            _ => Err(ShopifyError::new(format!("Shopify refused a request: {}", message()))),
        }
    }

    fn redact(&self, text: &str, token: &str) -> String {
        let mut text = text.replace(token, "…");
        if let Credentials::ShopifyClient { secret, .. } = &self.account.credentials {
            text = text.replace(secret, "…");
        }
        text.chars().filter(|c| !c.is_control()).take(MAX_QUOTED_CHARACTERS).collect()
    }

    fn record_version(&self, answered: Option<&str>) {
        let other = answered.filter(|version| *version != API_VERSION).map(String::from);
        let before = std::mem::replace(&mut *self.other_version.lock(), other.clone());
        if let Some(warning) = self.version_warning().filter(|_| before != other) {
            tracing::warn!("{warning}");
        }
    }
}
