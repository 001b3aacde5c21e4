//! Background work. Every instance runs all of it.
//!
//! A job (`table`) is a query for its due subjects, and what to do for one. The poll wakes the
//! `runner` when that query has work, and the scheduler lets one instance at a time do it. The `sweep`
//! is no such job, since each instance checks Redis for itself.

mod runner;
mod sweep;
mod table;

use std::sync::Arc;

pub use table::*;
use tokio::task::JoinSet;

use crate::{compute::background, error::Result, mirror::poller::PollCursor, services::Services};

/// Learns the state of Postgres, then starts the jobs. They stop when the set is dropped.
pub async fn start(services: &Arc<Services>, renormalize: bool) -> Result<JoinSet<()>> {
    let mut tasks = follow(services).await?;
    tasks.spawn(sweep::run(services.mirror.clone()));
    let mut jobs = vec![PLANS, EXPIRY, STATISTICS, RECIPE_RUNS, MEMBERS, ARRIVALS];
    jobs.extend(renormalize.then_some(RENORMALIZATION));
    jobs.extend(services.sync.has_webhook().then_some(WEBHOOKS));
    if services.sync.has_shopify() {
        // Settings may have been mended, and much may have happened meanwhile.
        services.sync.request_pull(0).await?;
        jobs.extend([PULLS, PUSHES]);
    }
    for job in jobs {
        tasks.spawn_on(job.workload.scope(job.run_for_ever(services.clone())), background());
    }
    Ok(tasks)
}

/// Starts the poll alone, which is all that reads need.
pub async fn follow(services: &Services) -> Result<JoinSet<()>> {
    let (mirror, mut cursor) = (services.mirror.clone(), PollCursor::default());
    mirror.poller.poll_once(&mut cursor).await?;
    Ok(JoinSet::from_iter([async move { mirror.poller.run(cursor).await }]))
}
