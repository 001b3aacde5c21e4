//! Background jobs. Every instance runs all of them.
//!
//! A job (`table`) is a query that lists its subjects, such as categories, with their due times, and a call to a
//! feature for one subject. There is no stored queue: due work follows from the state in Postgres. The poller
//! wakes a job's `runner` when work is due, and the scheduler locks each subject to one instance and backs off
//! after a failure. `sweep` is a plain loop, since each instance checks Redis for itself, and so are those that `watch`.

mod runner;
mod sweep;
mod table;
mod watch;

use std::sync::Arc;

pub use table::*;
use tokio::task::JoinSet;

use crate::{
    compute::background, domain::Platform, error::Result, mirror::poller::PollCursor,
    services::Services, workload::Workload,
};

/// Polls Postgres once, then starts the poller and the jobs. They stop when the returned set is dropped.
pub async fn start(services: &Arc<Services>, renormalize: bool) -> Result<JoinSet<()>> {
    let mut tasks = follow(services).await?;
    tasks.spawn(sweep::run(services.mirror.clone()));
    let mut jobs = vec![PLANS, TESTS, EXPIRY, STATISTICS, RECIPE_RUNS, MEMBERS, ARRIVALS];
    jobs.extend(renormalize.then_some(RENORMALIZATION));
    if services.sync.has_webhook() {
        services.sync.notify_again_if_restored().await?;
        tasks.spawn_on(Workload::Sync.scope(watch::for_restores(services.clone())), background());
        jobs.push(WEBHOOKS);
    }
    if services.notices.has_chat() {
        tasks.spawn_on(Workload::Sync.scope(watch::for_notices(services.clone())), background());
        jobs.push(ALERTS);
    }
    if services.sync.platform().is_some() {
        // Pull at startup, as the settings may have been fixed and the shop may have changed meanwhile.
        services.sync.request_pull(0).await?;
        jobs.push(PULLS);
        jobs.extend(services.sync.follows(Platform::Shopify).then_some(PUSHES));
    }
    for job in jobs {
        tasks.spawn_on(job.workload.scope(job.run_for_ever(services.clone())), background());
    }
    Ok(tasks)
}

/// Starts only the poller, which is all that reads need.
pub async fn follow(services: &Services) -> Result<JoinSet<()>> {
    let (mirror, mut cursor) = (services.mirror.clone(), PollCursor::default());
    mirror.poller.poll_once(&mut cursor).await?;
    Ok(JoinSet::from_iter([async move { mirror.poller.run(cursor).await }]))
}
