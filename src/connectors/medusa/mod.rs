//! Medusa 2, through its REST APIs.
//!
//! The Admin API says what exists, and the Store API what shoppers get. No timestamp moves with a price, a stock
//! level or a category, so `catalog` reads all of them at each pull. `client` sends the requests, and `orders` reads sales.

mod catalog;
mod client;
mod orders;

use async_trait::async_trait;
use futures_util::{StreamExt, stream::BoxStream};

use super::{
    Connector, Result,
    remote::{CatalogRequest, RemoteCatalog, RemoteOrder, ShopInfo},
    server::Server,
};
use crate::{
    domain::{Platform, Time},
    setting::given,
};

#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Medusa")]
#[group(skip)]
pub struct MedusaConfig {
    /// The address of the Medusa server to follow
    #[arg(long, global = true, env = "MEDUSA_URL", hide_env_values = true)]
    medusa_url: Option<String>,
    /// One of its secret API keys
    #[arg(long, global = true, env = "MEDUSA_API_KEY", hide_env_values = true)]
    medusa_api_key: Option<String>,
    /// The id of the storefront's sales channel, if that is not the default one
    #[arg(long, global = true, env = "MEDUSA_SALES_CHANNEL", hide_env_values = true)]
    medusa_sales_channel: Option<String>,
}

pub struct Medusa {
    server: Server,
    sales_channel: Option<String>,
}

impl Medusa {
    /// `None` if there are no settings for Medusa.
    pub fn new(config: &MedusaConfig) -> Option<Result<Self>> {
        let server = Server::new(Platform::Medusa, &config.medusa_url, &config.medusa_api_key)?;
        let sales_channel = given(&config.medusa_sales_channel).map(String::from);
        Some(server.map(|server| Self { server, sales_channel }))
    }
}

#[async_trait]
impl Connector for Medusa {
    fn product_prefix(&self) -> &'static str {
        "prod_"
    }

    async fn shop(&self) -> Result<ShopInfo> {
        let (store, regions) = self.store().await?;
        let currency_code = regions[0].currency();
        Ok(ShopInfo { platform: Platform::Medusa, id: store.id, name: store.name, currency_code })
    }

    async fn catalog(&self, request: CatalogRequest<'_>) -> Result<RemoteCatalog> {
        self.read_catalog(request.known).await
    }

    fn orders(&self, since: Option<Time>) -> BoxStream<'_, Result<Vec<RemoteOrder>>> {
        self.order_pages(since).boxed()
    }
}
