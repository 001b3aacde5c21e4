use super::Job;
use crate::{
    error::Result, features::arranging::Arranging, scheduler::DueQuery, services::Services,
    workload::Workload,
};

pub struct Expiry;

impl Job for Expiry {
    const NAME: &str = "expiry";
    const DUE: DueQuery = Arranging::EXPIRING;
    const WORKLOAD: Workload = Workload::Schedule;

    async fn run(services: &Services, category: &str) -> Result<()> {
        services.arranging.expire(&category.parse()?).await
    }
}
