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
    mirror::{Mirror, watch::Seen},
    shop::Shop,
};

/// Learns the state of Postgres, then starts the jobs. They stop when the set is dropped.
pub async fn start(shop: &Shop, renormalize: bool) -> Result<JoinSet<()>> {
    let mut jobs = follow(shop).await?;
    jobs.spawn(sweep::run(shop.mirror.clone()));
    jobs.spawn_on(runner::run::<Plans>(shop.clone()), background());
    jobs.spawn_on(runner::run::<Expiry>(shop.clone()), background());
    jobs.spawn_on(runner::run::<Statistics>(shop.clone()), background());
    jobs.spawn_on(runner::run::<RecipeRuns>(shop.clone()), background());
    jobs.spawn_on(runner::run::<Members>(shop.clone()), background());
    jobs.spawn_on(runner::run::<Arrivals>(shop.clone()), background());
    if renormalize {
        jobs.spawn_on(runner::run::<Renormalization>(shop.clone()), background());
    }
    if shop.sync.has_shopify() {
        // Settings may have been mended, and much may have happened meanwhile.
        shop.sync.hurry(0).await?;
        jobs.spawn_on(runner::run::<sync::Pulls>(shop.clone()), background());
        jobs.spawn_on(runner::run::<sync::Pushes>(shop.clone()), background());
    }
    if shop.sync.has_webhook() {
        jobs.spawn_on(runner::run::<sync::Webhooks>(shop.clone()), background());
    }
    Ok(jobs)
}

/// Starts the poll alone, which is all that reads need.
pub async fn follow(shop: &Shop) -> Result<JoinSet<()>> {
    let mut seen = Seen::default();
    shop.mirror.watch.poll(&mut seen).await?;
    Ok(JoinSet::from_iter([poll(shop.mirror.clone(), seen)]))
}

async fn poll(mirror: Mirror, mut seen: Seen) {
    loop {
        mirror.watch.poll_due().await;
        // It logs its own failures, and the next round tries again.
        mirror.watch.poll(&mut seen).await.ok();
    }
}
