//! Keeps a shop and Endcap in step: pulls through its connector, and deliveries to Shopify and to a webhook.
//!
//! `pull` decides when and how much to read. The connector does all the reading first. `markets` then follows the
//! shop's, `merge` applies the rest as one catalog delta under the ids of `identity`, and `sales` counts orders as
//! signals. `closing` deletes and brings back categories. `health` tracks each of those stages.
//! `delivery` sends out new versions, by `push` to Shopify or to the `webhook`. For users, `status` reports
//! progress, `preview` shows what a push would move, and `once` runs a whole sync from the command line.

mod closing;
mod delivery;
pub mod health;
mod identity;
mod markets;
mod merge;
pub mod once;
pub mod preview;
pub mod pull;
mod push;

mod sales;
pub mod status;
pub mod webhook;

use std::sync::Arc;

use self::webhook::Webhook;
pub use crate::store::outbox::{Delivery, DeliveryTarget};
use crate::{
    connectors::{Connection, Connector, Pusher, ShopError},
    domain::{Platform, Source},
    engine::{Engine, Locks, Transaction, WriteContext},
    error::Result,
    features::{catalog::Catalog, leaders::Leaders},
    scheduler::JobScheduler,
    store,
    workload::ReadPools,
};

pub struct ShopSync {
    pub(crate) shop: Option<Connection>,
    pub(crate) catalog: Arc<Catalog>,
    pub(crate) webhook: Option<Webhook>,
    pub(crate) engine: Engine,
    pub(crate) leaders: Arc<Leaders>,
    pub(crate) reads: ReadPools,
    pub(crate) scheduler: Arc<JobScheduler>,
}

impl ShopSync {
    /// The platform that this instance has settings for.
    pub fn platform(&self) -> Option<Platform> {
        self.shop.as_ref().map(|shop| shop.platform)
    }

    pub fn follows(&self, platform: Platform) -> bool {
        self.shop
            .as_ref()
            .is_some_and(|it| it.platform == platform || it.rivals.contains(&platform))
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
            .write(&self.context(false), Locks::None, async move |tx| Ok(body(tx).await?))
            .await
    }

    fn source(&self) -> Source {
        self.platform().unwrap_or_default().source()
    }

    fn context(&self, dry_run: bool) -> WriteContext {
        WriteContext { dry_run, ..WriteContext::system(self.source().as_ref()) }
    }

    fn connector(&self) -> Result<&dyn Connector> {
        let unset = "no shop is connected; set SHOPIFY_SHOP, SHOPIFY_CLIENT_ID and SHOPIFY_CLIENT_SECRET, or MEDUSA_URL and MEDUSA_API_KEY, or VENDURE_URL and VENDURE_API_KEY";
        let shop = self.shop.as_ref().ok_or_else(|| ShopError::setup(unset))?;
        Ok(shop.connector.as_deref().map_err(ShopError::clone)?)
    }

    fn pusher(&self) -> Result<&dyn Pusher> {
        let platform = self.platform().unwrap_or_default();
        let none = || {
            ShopError::new(format!(
                "{platform} keeps no order of its own, so its storefront takes the order from Endcap"
            ))
        };
        Ok(self.connector()?.pusher().ok_or_else(none)?)
    }
}
