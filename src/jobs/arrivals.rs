//! Tests newly written products against every membership rule.

use super::Job;
use crate::{error::Result, features::recipes::Recipes, scheduler::DueQuery, services::Services};

pub struct Arrivals;

impl Job for Arrivals {
    const NAME: &str = "arrivals";
    const DUE: DueQuery = Recipes::PRODUCTS_DUE;
    const AT_ONCE: usize = 1;

    async fn run(services: &Services, _: &str) -> Result<()> {
        services.recipes.match_written_products().await
    }
}
