//! Keeping the shop and Endcap in step: pulls from Shopify, and deliveries to it and to a webhook.

mod delivery;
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
    engine::Engine,
    error::Result,
    features::{leaders::Leaders, scheduler::JobScheduler},
    shopify::{self, Client, ShopifyError},
    store::Pool,
};

pub use crate::store::outbox::{Delivery, DeliveryTarget};

/// One for the lock of each pull and delivery under way, and some to work with.
pub const CONNECTIONS: usize = 11;

pub struct ShopSync {
    /// `None` without settings. Settings that cannot work do not keep Endcap from serving.
    pub(crate) shopify: Arc<Option<shopify::Result<Client>>>,
    pub(crate) webhook: Arc<Option<Webhook>>,
    pub(crate) engine: Engine,
    pub(crate) leaders: Arc<Leaders>,
    pub(crate) reads: Pool,
    pub(crate) pool: Pool,
    /// On the same pool, so that waiting for another service keeps no other job waiting.
    pub(crate) scheduler: JobScheduler,
}

impl ShopSync {
    pub fn has_shopify(&self) -> bool {
        self.shopify.is_some()
    }

    pub fn has_webhook(&self) -> bool {
        self.webhook.is_some()
    }

    fn client(&self) -> Result<&Client> {
        let unset =
            "no shop is connected; set SHOPIFY_SHOP, SHOPIFY_CLIENT_ID and SHOPIFY_CLIENT_SECRET";
        let client = (*self.shopify).as_ref().ok_or_else(|| ShopifyError::new(unset))?;
        Ok(client.as_ref().map_err(ShopifyError::clone)?)
    }
}
