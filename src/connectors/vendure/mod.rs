//! Vendure 3, through its GraphQL APIs.
//!
//! The Admin API says what exists, and the Shop API what shoppers get in each channel. The second is costly, so
//! `catalog` first takes a cheap survey of the first, by which `changes` picks the products to read from the
//! `storefront`. `collections` reads members, `orders` reads sales, and `client` sends the requests.

mod catalog;
mod changes;
mod client;
mod collections;
mod orders;
mod storefront;

use async_trait::async_trait;
use futures_util::{StreamExt, stream::BoxStream};
use reqwest::Url;

use super::{
    Connector, Result,
    remote::{CatalogRequest, RemoteCatalog, RemoteOrder, ShopInfo},
    server::{Server, parse_url},
};
use crate::{
    domain::{Platform, Time},
    setting::given,
};

#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Vendure")]
#[group(skip)]
pub struct VendureConfig {
    /// The Admin API of the Vendure server to follow, such as https://shop.example/admin-api
    #[arg(long, global = true, env = "VENDURE_URL", hide_env_values = true)]
    vendure_url: Option<String>,
    /// One of its API keys
    #[arg(long, global = true, env = "VENDURE_API_KEY", hide_env_values = true)]
    vendure_api_key: Option<String>,
    /// Its Shop API, if that is not shop-api beside the Admin API
    #[arg(long, global = true, env = "VENDURE_SHOP_URL", hide_env_values = true)]
    vendure_shop_url: Option<String>,
}

pub struct Vendure {
    server: Server,
    shop_url: Url,
    /// The decimals of its amounts, which are whole numbers. Each pull learns them first.
    precision: std::sync::atomic::AtomicU32,
}

impl Vendure {
    /// `None` if there are no settings for Vendure.
    pub fn new(config: &VendureConfig) -> Option<Result<Self>> {
        let server = Server::new(Platform::Vendure, &config.vendure_url, &config.vendure_api_key)?;
        Some(server.and_then(|mut server| {
            let path = server.url.path().trim_end_matches('/').to_owned();
            server.url.set_path(if path.is_empty() { "/admin-api" } else { &path });
            let beside =
                server.url.join("shop-api").expect("an HTTP address takes a relative path");
            let shop_url = given(&config.vendure_shop_url)
                .map_or(Ok(beside), |url| parse_url("VENDURE_SHOP_URL", url))?;
            Ok(Self { server, shop_url, precision: 2.into() })
        }))
    }
}

#[async_trait]
impl Connector for Vendure {
    /// Its ids are plain numbers or UUIDs.
    fn product_prefix(&self) -> &'static str {
        ""
    }

    async fn shop(&self) -> Result<ShopInfo> {
        self.identity().await
    }

    async fn catalog(&self, request: CatalogRequest<'_>) -> Result<RemoteCatalog> {
        self.read_catalog(request).await
    }

    fn orders(&self, since: Option<Time>) -> BoxStream<'_, Result<Vec<RemoteOrder>>> {
        self.order_pages(since).boxed()
    }
}
