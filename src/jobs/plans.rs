//! Starts and ends plans.

use super::Job;
use crate::{
    error::Result,
    features::{agenda::Due, campaigns::Campaigns},
    shop::{Share, Shop},
};

pub struct Plans;

impl Job for Plans {
    const NAME: &str = "plans";
    const DUE: Due = Campaigns::DUE;
    const SHARE: Share = Share::Schedule;

    async fn run(shop: &Shop, plan: &str) -> Result<()> {
        shop.campaigns.take_due_step(plan.parse().expect("its query lists ids")).await
    }
}
