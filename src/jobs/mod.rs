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
    spawn::<Plans>(&mut jobs, shop);
    spawn::<Expiry>(&mut jobs, shop);
    spawn::<Statistics>(&mut jobs, shop);
    spawn::<RecipeRuns>(&mut jobs, shop);
    spawn::<Members>(&mut jobs, shop);
    spawn::<Arrivals>(&mut jobs, shop);
    if renormalize {
        spawn::<Renormalization>(&mut jobs, shop);
    }
    if shop.sync.has_shopify() {
        // Settings may have been mended, and much may have happened meanwhile.
        shop.sync.hurry(0).await?;
        spawn::<sync::Pulls>(&mut jobs, shop);
        spawn::<sync::Pushes>(&mut jobs, shop);
    }
    if shop.sync.has_webhook() {
        spawn::<sync::Webhooks>(&mut jobs, shop);
    }
    Ok(jobs)
}

fn spawn<J: Job>(jobs: &mut JoinSet<()>, shop: &Shop) {
    jobs.spawn_on(runner::run::<J>(shop.clone()), background());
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
