//! Refreshes the planner's statistics after a bulk write.

use super::Job;
use crate::{
    error::Result, features::maintenance::Maintenance, scheduler::DueQuery, services::Services,
};

pub struct Statistics;

impl Job for Statistics {
    const NAME: &str = "statistics";
    const DUE: DueQuery = Maintenance::STALE_STATISTICS;

    async fn run(services: &Services, _: &str) -> Result<()> {
        services.maintenance.refresh_statistics().await
    }
}
