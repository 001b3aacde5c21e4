//! Starts and ends plans.

use super::Job;
use crate::{
    error::Result,
    features::{agenda::Due, campaigns::Campaigns},
    shop::Shop,
};

pub struct Plans;

impl Job for Plans {
    const NAME: &str = "plans";
    const DUE: Due = Campaigns::DUE;

    async fn run(shop: &Shop, category: &str) -> Result<()> {
        shop.campaigns.run_due_plans(&category.parse()?).await
    }
}
