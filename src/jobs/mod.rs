//! Background jobs. Every instance runs all of them.
//!
//! A [`Job`] is a name, a query that lists its subjects (such as categories) with their due times, and a call
//! to a feature for one subject. There is no stored queue: due work follows from the state in Postgres. The
//! poller wakes a job's `runner` when work is due, and the scheduler locks each subject to one instance and
//! backs off after a failure. `sweep` is a plain loop that checks Redis.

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

/// Polls Postgres once, then starts the poller and the jobs. They stop when the returned set is dropped.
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
        // Pull at startup, as the settings may have been fixed and the shop may have changed meanwhile.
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

/// Starts only the poller, which is all that reads need.
pub async fn follow(services: &Arc<Services>) -> Result<JoinSet<()>> {
    let (mirror, mut cursor) = (services.mirror.clone(), PollCursor::default());
    mirror.poller.poll_once(&mut cursor).await?;
    Ok(JoinSet::from_iter([async move { mirror.poller.run(cursor).await }]))
}
