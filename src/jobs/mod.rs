//! Background work, a file to a job. Every instance runs all of it.

mod arrivals;
mod expiry;
mod members;
mod plans;
mod recipes;
mod renormalization;
mod runner;
mod statistics;
mod sweep;
mod sync;

pub use arrivals::Arrivals;
pub use expiry::Expiry;
pub use members::Members;
pub use plans::Plans;
pub use recipes::RecipeRuns;
pub use renormalization::Renormalization;
pub use runner::{Job, run_due};
pub use statistics::Statistics;
use tokio::task::JoinSet;

use crate::{
    compute::background,
    error::Result,
    mirror::{Mirror, poller::PollCursor},
    services::Services,
};

/// Learns the state of Postgres, then starts the jobs. They stop when the set is dropped.
pub async fn start(services: &Services, renormalize: bool) -> Result<JoinSet<()>> {
    let mut jobs = follow(services).await?;
    jobs.spawn(sweep::run(services.mirror.clone()));
    spawn::<Plans>(&mut jobs, services);
    spawn::<Expiry>(&mut jobs, services);
    spawn::<Statistics>(&mut jobs, services);
    spawn::<RecipeRuns>(&mut jobs, services);
    spawn::<Members>(&mut jobs, services);
    spawn::<Arrivals>(&mut jobs, services);
    if renormalize {
        spawn::<Renormalization>(&mut jobs, services);
    }
    if services.sync.has_shopify() {
        // Settings may have been mended, and much may have happened meanwhile.
        services.sync.request_pull(0).await?;
        spawn::<sync::Pulls>(&mut jobs, services);
        spawn::<sync::Pushes>(&mut jobs, services);
    }
    if services.sync.has_webhook() {
        spawn::<sync::Webhooks>(&mut jobs, services);
    }
    Ok(jobs)
}

fn spawn<J: Job>(jobs: &mut JoinSet<()>, services: &Services) {
    jobs.spawn_on(runner::run::<J>(services.clone()), background());
}

/// Starts the poll alone, which is all that reads need.
pub async fn follow(services: &Services) -> Result<JoinSet<()>> {
    let mut seen = PollCursor::default();
    services.mirror.poller.poll(&mut seen).await?;
    Ok(JoinSet::from_iter([poll(services.mirror.clone(), seen)]))
}

async fn poll(mirror: Mirror, mut seen: PollCursor) {
    loop {
        mirror.poller.poll_due().await;
        // It logs its own failures, and the next round tries again.
        mirror.poller.poll(&mut seen).await.ok();
    }
}
