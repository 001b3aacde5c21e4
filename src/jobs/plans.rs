use super::Job;
use crate::{
    error::Result, features::campaigns::Campaigns, scheduler::DueQuery, services::Services,
    workload::Workload,
};

pub struct Plans;

impl Job for Plans {
    const NAME: &str = "plans";
    const DUE: DueQuery = Campaigns::DUE;
    const WORKLOAD: Workload = Workload::Schedule;

    async fn run(services: &Services, plan: &str) -> Result<()> {
        services.campaigns.take_due_step(plan.parse().expect("its query lists ids")).await
    }
}
