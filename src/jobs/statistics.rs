//! Refreshes the planner's statistics after a bulk write.

use super::Job;
use crate::{
    error::Result,
    features::{agenda::Due, upkeep::Upkeep},
    shop::Shop,
};

pub struct Statistics;

impl Job for Statistics {
    const NAME: &str = "statistics";
    const DUE: Due = Upkeep::STALE_STATISTICS;

    async fn run(shop: &Shop, _: &str) -> Result<()> {
        shop.upkeep.refresh_statistics().await
    }
}
