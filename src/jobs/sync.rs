//! Pulls from Shopify, pushes to it, and webhook calls. They are separate jobs, so a slow one delays no other.

use super::Job;
use crate::{
    error::Result,
    features::sync::{DeliveryTarget, ShopSync},
    scheduler::DueQuery,
    services::Services,
    workload::Workload,
};

pub struct Pulls;
pub struct Pushes;
pub struct Webhooks;

impl Job for Pulls {
    const NAME: &str = ShopSync::PULL;
    const DUE: DueQuery = ShopSync::PULLS;
    const WORKLOAD: Workload = Workload::Sync;

    async fn run(services: &Services, part: &str) -> Result<()> {
        services.sync.pull_if_due(part).await
    }
}

impl Job for Pushes {
    const NAME: &str = ShopSync::PUSH;
    const DUE: DueQuery = ShopSync::PUSHES;
    const WORKLOAD: Workload = Workload::Sync;

    async fn run(services: &Services, category: &str) -> Result<()> {
        services.sync.deliver(DeliveryTarget::Shopify, &category.parse()?).await
    }
}

impl Job for Webhooks {
    const NAME: &str = "webhook";
    const DUE: DueQuery = ShopSync::WEBHOOKS;
    const WORKLOAD: Workload = Workload::Sync;

    async fn run(services: &Services, category: &str) -> Result<()> {
        services.sync.deliver(DeliveryTarget::Webhook, &category.parse()?).await
    }
}
