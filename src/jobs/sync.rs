//! Pulls from Shopify, and delivers new versions to it and to the webhook. Each is a job of its
//! own, so that a slow one keeps no other waiting.

use super::Job;
use crate::{
    error::Result,
    features::{
        agenda::Due,
        sync::{Syncing, Target},
    },
    shop::{Share, Shop},
};

pub struct Pulls;
pub struct Pushes;
pub struct Webhooks;

impl Job for Pulls {
    const NAME: &str = Syncing::PULL;
    const DUE: Due = Syncing::PULLS;
    const SHARE: Share = Share::Sync;

    async fn run(shop: &Shop, part: &str) -> Result<()> {
        shop.sync.pull_if_due(part).await
    }
}

impl Job for Pushes {
    const NAME: &str = Syncing::PUSH;
    const DUE: Due = Syncing::PUSHES;
    const SHARE: Share = Share::Sync;

    async fn run(shop: &Shop, category: &str) -> Result<()> {
        shop.sync.deliver(Target::Shopify, &category.parse()?).await
    }
}

impl Job for Webhooks {
    const NAME: &str = "webhook";
    const DUE: Due = Syncing::WEBHOOKS;
    const SHARE: Share = Share::Sync;

    async fn run(shop: &Shop, category: &str) -> Result<()> {
        shop.sync.deliver(Target::Webhook, &category.parse()?).await
    }
}
