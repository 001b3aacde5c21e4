use std::sync::atomic::Ordering;

use reqwest::StatusCode;
use rust_decimal::Decimal;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Vendure;
use crate::{
    connectors::{
        Result, ShopError,
        paging::{self, OffsetPage},
        remote::ShopInfo,
        server::Answer,
    },
    domain::Platform,
};

/// The most that the Admin API and the Shop API list at once, unless Vendure is set otherwise.
pub const ADMIN_PAGE: usize = 1_000;
pub const SHOP_PAGE: usize = 100;
/// Checking the key costs Vendure a quarter of a second, so one request asks for this many pages.
const PAGES_AT_ONCE: usize = 5;

#[derive(Clone, Copy)]
pub enum Api<'a> {
    /// With the permission that the query needs.
    Admin(&'static str),
    /// With a channel's token.
    Shop(&'a str),
}

impl Vendure {
    /// Returns the answer's data. Data that comes with errors is ignored.
    pub(super) async fn query(&self, api: Api<'_>, query: &str, variables: Value) -> Result<Value> {
        let server = &self.server;
        let (setting, name, request) = match api {
            Api::Admin(_) => (
                "VENDURE_URL",
                "Admin",
                server.http.post(server.url.clone()).header("vendure-api-key", &server.key),
            ),
            Api::Shop(token) => (
                "VENDURE_SHOP_URL",
                "Shop",
                server.http.post(self.shop_url.clone()).header("vendure-token", token),
            ),
        };
        let request = request.json(&json!({"query": query, "variables": variables}));
        let Answer { status, mut body } = server.send(setting, request).await?;
        let error = &body["errors"][0];
        let cure = match (api, error["extensions"]["code"].as_str(), error["message"].as_str()) {
            (_, _, None) if status == StatusCode::OK && body["data"].is_object() => return Ok(body["data"].take()),
            (Api::Admin("Authenticated"), Some("FORBIDDEN" | "UNAUTHORIZED"), _) => {
                "Vendure refused VENDURE_API_KEY; copy it again, check that its role is on the default channel, and that authOptions.tokenMethod includes 'api-key'".into()
            }
            (Api::Admin(permission), Some("FORBIDDEN"), _) => {
                format!("Vendure denies the key access; give its role the permission {permission}")
            }
            (Api::Admin("Authenticated"), Some("GRAPHQL_VALIDATION_FAILED"), _) | (_, _, None) => format!(
                "Vendure's {name} API was not found; set {setting} to its address, which usually ends in /{}-api",
                name.to_lowercase()
            ),
            (_, _, Some(message)) => return Err(server.refused(message)),
        };
        Err(ShopError::setup(cure))
    }

    /// Reads a whole list of the Admin API. `fields` must include `id`.
    pub(super) async fn list<T: DeserializeOwned>(
        &self,
        permission: &'static str,
        list: &str,
        fields: &str,
    ) -> Result<Vec<T>> {
        let fetch = |offset: usize| async move {
            // Each page starts with the last item of the one before, which shows that nothing shifted in between.
            let page = |n| {
                let options = options(offset + n * (ADMIN_PAGE - 1), ADMIN_PAGE);
                format!(
                    "p{n}: {list}(options: {{{options}}}) {{ totalItems items {{ {fields} }} }}"
                )
            };
            let query = format!("{{ {} }}", String::from_iter((0..PAGES_AT_ONCE).map(page)));
            let mut data = self.query(Api::Admin(permission), &query, json!({})).await?;
            let mut all = self.page::<Value>(data["p0"].take())?;
            for n in 1..PAGES_AT_ONCE {
                let next = self.page::<Value>(data[format!("p{n}")].take())?.items;
                if next.first().map(id_of) != all.items.last().map(id_of) {
                    break;
                }
                all.items.extend(next.into_iter().skip(1));
            }
            Ok(all)
        };
        self.server.parse(paging::read_all(id_of, fetch).await?.into())
    }

    pub(super) fn page<T: DeserializeOwned>(&self, mut list: Value) -> Result<OffsetPage<T>> {
        let total = self.server.parse(list["totalItems"].take())?;
        Ok(OffsetPage { items: self.server.parse(list["items"].take())?, total })
    }

    pub(super) async fn identity(&self) -> Result<ShopInfo> {
        let query = "{ activeChannel { createdAt defaultCurrencyCode } globalSettings { serverConfig { moneyStrategyPrecision } } }";
        let mut data = self.query(Api::Admin("Authenticated"), query, json!({})).await?;
        let precision = data["globalSettings"]["serverConfig"]["moneyStrategyPrecision"].take();
        self.precision.store(self.server.parse(precision)?, Ordering::Relaxed);
        Ok(ShopInfo {
            platform: Platform::Vendure,
            // A Vendure has no id or name, but its default channel is as old as its database.
            id: self.server.parse(data["activeChannel"]["createdAt"].take())?,
            name: self.server.url.authority().into(),
            currency_code: self
                .server
                .parse(data["activeChannel"]["defaultCurrencyCode"].take())?,
        })
    }

    pub(super) fn amount(&self, minor_units: i64) -> Decimal {
        Decimal::new(minor_units, self.precision.load(Ordering::Relaxed).min(Decimal::MAX_SCALE))
    }
}

pub fn options(skip: usize, take: usize) -> String {
    format!("skip: {skip}, take: {take}, sort: {{id: ASC}}")
}

pub fn id_of(item: &Value) -> &str {
    item["id"].as_str().unwrap_or_default()
}
