//! Shopify, through its Admin GraphQL API.
//!
//! `account` turns settings into credentials. `client` sends one query with retries, after it gets
//! a `token` and waits for the `throttle`; `pagination` follows cursors. `catalog`, `collections`
//! and `orders` add their queries to [`ShopifyClient`] as methods, and `reader` decides which a pull needs.

mod account;
mod catalog;
mod client;
mod collections;
mod error;
mod orders;
mod pagination;
mod reader;
mod throttle;
mod token;

pub use account::ShopifyConfig;
use async_trait::async_trait;
pub(super) use client::ShopifyClient;
use futures_util::{StreamExt, stream::BoxStream};
use throttle::Priority;

use super::{
    Connector, Pacing, Pusher, Result, ShopError,
    remote::{CatalogRequest, RemoteCatalog, RemoteOrder, ShopInfo},
};
use crate::domain::Time;

const API_VERSION: &str = "2026-10";

#[async_trait]
impl Connector for ShopifyClient {
    fn product_prefix(&self) -> &'static str {
        "gid://shopify/Product/"
    }

    async fn shop(&self) -> Result<ShopInfo> {
        self.identity().await
    }

    async fn catalog(&self, request: CatalogRequest<'_>) -> Result<RemoteCatalog> {
        reader::read(self, request).await
    }

    fn orders(&self, since: Option<Time>) -> BoxStream<'_, Result<Vec<RemoteOrder>>> {
        self.order_pages(since).boxed()
    }

    fn pacing(&self) -> Pacing {
        Pacing::Throttled
    }

    fn warning(&self) -> Option<String> {
        self.version_warning()
    }

    fn pusher(&self) -> Option<&dyn Pusher> {
        Some(self)
    }
}
