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
    error::Result,
    mirror::{Mirror, watch::Seen},
    shop::Shop,
};

/// Learns the state of Postgres, then starts the jobs. They stop when the set is dropped.
pub async fn start(shop: &Shop, renormalize: bool) -> Result<JoinSet<()>> {
    let mut jobs = follow(shop).await?;
    jobs.spawn(sweep::run(shop.mirror.clone()));
    jobs.spawn(runner::run::<Plans>(shop.clone()));
    jobs.spawn(runner::run::<Expiry>(shop.clone()));
    jobs.spawn(runner::run::<Statistics>(shop.clone()));
    jobs.spawn(runner::run::<RecipeRuns>(shop.clone()));
    jobs.spawn(runner::run::<Members>(shop.clone()));
    jobs.spawn(runner::run::<Arrivals>(shop.clone()));
    if renormalize {
        jobs.spawn(runner::run::<Renormalization>(shop.clone()));
    }
    if shop.sync.has_shopify() {
        // Settings may have been mended, and much may have happened meanwhile.
        shop.sync.hurry(0).await?;
        jobs.spawn(runner::run::<sync::Pulls>(shop.clone()));
        jobs.spawn(runner::run::<sync::Pushes>(shop.clone()));
    }
    if shop.sync.has_webhook() {
        jobs.spawn(runner::run::<sync::Webhooks>(shop.clone()));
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
