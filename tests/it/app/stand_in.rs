//! The stand-in for a Shopify shop and its webhook endpoint, in `tests/shopify`.

use std::{process::Stdio, sync::Once};

use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
};

use super::Reply;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub struct StandIn {
    pub url: String,
    client: reqwest::Client,
    _child: Child,
}

impl StandIn {
    pub const CLIENT_SECRET: &str = "shpss_a-secret-of-the-app";
    pub const WEBHOOK_SECRET: &str = "whsec_c2VjcmV0LW9mLXRoZS1zdGFuZC1pbi1zaG9w";

    pub async fn start() -> Self {
        static INSTALLED: Once = Once::new();
        INSTALLED.call_once(|| {
            let mut make = std::process::Command::new("make");
            assert!(make.args(["-sC", ROOT, "stand-in"]).status().unwrap().success());
        });
        let mut command = Command::new("node");
        command.arg(format!("{ROOT}/tests/shopify/server.js")).env("NODE_ENV", "production");
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .kill_on_drop(true)
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let url = lines.next_line().await.unwrap().expect("the stand-in prints its address");
        let client = endcap::outbound::client().no_proxy().build().unwrap();
        Self { url, client, _child: child }
    }

    pub fn env(&self) -> [(&str, &str); 3] {
        [
            ("SHOPIFY_SHOP", &self.url),
            ("SHOPIFY_CLIENT_ID", "client-id"),
            ("SHOPIFY_CLIENT_SECRET", Self::CLIENT_SECRET),
        ]
    }

    pub fn settings(&self) -> endcap::connectors::shopify::ShopifyConfig {
        let [shopify_shop, shopify_client_id, shopify_client_secret] =
            self.env().map(|(_, value)| Some(value.into()));
        endcap::connectors::shopify::ShopifyConfig {
            shopify_shop,
            shopify_client_id,
            shopify_client_secret,
            shopify_access_token: None,
        }
    }

    /// Calls one of `controls.js`.
    pub async fn control(&self, name: &str, argument: Value) -> Value {
        Reply::to(self.client.post(format!("{}/control/{name}", self.url)).json(&argument))
            .await
            .ok()
    }

    /// Changes some of the habits in `state.js`.
    pub async fn set(&self, habits: Value) {
        self.control("set", habits).await;
    }

    pub async fn seen(&self, what: &str) -> Value {
        self.control("seen", json!(null)).await[what].take()
    }

    /// Makes a manual collection of new products.
    pub async fn shelve(&self, collection: &str, products: &[String]) {
        self.control("addProducts", json!({"products": products})).await;
        self.control("addCollections", json!([{"handle": collection, "members": products}])).await;
    }

    pub async fn set_members(&self, collection: &str, members: &[String]) {
        self.control("setMembers", json!({"collection": collection, "members": members})).await;
    }

    /// A collection's handles, in its order.
    pub async fn showing(&self, collection: &str) -> Vec<String> {
        serde_json::from_value(self.control("showing", json!(collection)).await).unwrap()
    }
}
