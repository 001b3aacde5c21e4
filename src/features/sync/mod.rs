//! Keeps a shop and Endcap in step: pulls from Shopify, and deliveries to it and to a webhook.
//!
//! `pull` decides when and how much to read. `remote_catalog` does all the reading first, `merge` applies the
//! result as one catalog delta, and `sales` counts orders as signals. `health` tracks each of those stages.
//! `delivery` sends out new versions, by `push` to Shopify or to the `webhook`. For users, `status` reports
//! progress, `preview` shows what a push would move, and `once` runs a whole sync from the command line.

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
pub use crate::store::outbox::{Delivery, DeliveryTarget};
use crate::{
    engine::{Engine, Locks, Transaction, WriteContext},
    error::Result,
    features::leaders::Leaders,
    scheduler::JobScheduler,
    shopify::{self, ShopifyClient, ShopifyError},
    store,
    workload::ReadPools,
};

pub struct ShopSync {
    /// `None` if Shopify is not configured. Invalid settings are kept as an error, so that Endcap still starts.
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

    /// Writes sync's own bookkeeping, which changes no order and so needs no locks.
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
