//! Respaces scores where moves are running out of room.

use super::Job;
use crate::{
    error::Result, features::maintenance::Maintenance, scheduler::DueQuery, services::Services,
};

pub struct Renormalization;

impl Job for Renormalization {
    const NAME: &str = "renormalization";
    const DUE: DueQuery = Maintenance::CROWDED;

    async fn run(services: &Services, category: &str) -> Result<()> {
        services.maintenance.respace_crowded(&category.parse()?).await
    }
}
