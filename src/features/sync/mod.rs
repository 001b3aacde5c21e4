//! Keeping the shop and Endcap in step: pulls from Shopify, and deliveries to it and to a webhook.

mod delivery;
pub mod health;
mod merge;
pub mod once;
pub mod preview;
pub mod pull;
mod push;
mod remote_catalog;
mod sales;
pub mod status;
pub mod webhook;

use std::sync::Arc;

use self::webhook::Webhook;
use crate::{
    engine::{Engine, Locks, Transaction, WriteContext},
    error::Result,
    features::leaders::Leaders,
    scheduler::JobScheduler,
    shopify,
    shopify::{ShopifyClient, ShopifyError},
    store,
    workload::ReadPools,
};

pub use crate::store::outbox::{Delivery, DeliveryTarget};

pub struct ShopSync {
    /// `None` without settings. Settings that cannot work do not keep Endcap from serving.
    pub(crate) shopify: Option<shopify::Result<ShopifyClient>>,
    pub(crate) webhook: Option<Webhook>,
    pub(crate) engine: Engine,
    pub(crate) leaders: Arc<Leaders>,
    pub(crate) reads: ReadPools,
    pub(crate) scheduler: Arc<JobScheduler>,
}

impl ShopSync {
    pub fn has_shopify(&self) -> bool {
        self.shopify.is_some()
    }

    pub fn has_webhook(&self) -> bool {
        self.webhook.is_some()
    }

    /// Records how syncing stands, which is no change to an order.
    async fn write_state(
        &self,
        body: impl AsyncFnOnce(&mut Transaction) -> store::Result<()> + Clone,
    ) -> Result<()> {
        self.engine
            .write(&WriteContext::system("shopify"), Locks::None, async move |tx| {
                Ok(body(tx).await?)
            })
            .await
    }

    fn client(&self) -> Result<&ShopifyClient> {
        let unset =
            "no shop is connected; set SHOPIFY_SHOP, SHOPIFY_CLIENT_ID and SHOPIFY_CLIENT_SECRET";
        let client = self.shopify.as_ref().ok_or_else(|| ShopifyError::setup(unset))?;
        Ok(client.as_ref().map_err(ShopifyError::clone)?)
    }
}
