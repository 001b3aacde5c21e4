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
use std::sync::Arc;

use tokio::task::JoinSet;

use crate::{compute::background, error::Result, mirror::poller::PollCursor, services::Services};

/// Learns the state of Postgres, then starts the jobs. They stop when the set is dropped.
pub async fn start(services: &Arc<Services>, renormalize: bool) -> Result<JoinSet<()>> {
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

fn spawn<J: Job>(jobs: &mut JoinSet<()>, services: &Arc<Services>) {
    jobs.spawn_on(runner::run::<J>(services.clone()), background());
}

/// Starts the poll alone, which is all that reads need.
pub async fn follow(services: &Arc<Services>) -> Result<JoinSet<()>> {
    let (mirror, mut cursor) = (services.mirror.clone(), PollCursor::default());
    mirror.poller.poll_once(&mut cursor).await?;
    Ok(JoinSet::from_iter([async move { mirror.poller.run(cursor).await }]))
}
