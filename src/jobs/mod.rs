//! Background work. Every instance runs all of it; locks in Postgres keep them from doubling up.

mod sweep;

use futures_util::{StreamExt, stream};
use tokio::{sync::Notify, task::JoinSet};

use crate::{error::Result, mirror::watch::Seen, ranking::CategoryId, service::Service};

/// So that one slow category does not make the others' plans late.
const CATEGORIES_AT_ONCE: usize = 4;

/// Learns the state of Postgres, then starts the jobs. They stop when the set is dropped.
pub async fn start(service: &Service, renormalize: bool) -> Result<JoinSet<()>> {
    let mut seen = Seen::default();
    service.poll(&mut seen).await?;

    let mut jobs = JoinSet::new();
    jobs.spawn(poll(service.clone(), seen));
    jobs.spawn(sweep::run(service.clone()));
    let s = service.clone();
    jobs.spawn(async move {
        serve(
            "plans",
            &s.watch.plans_due,
            || s.categories_with_due_plans(),
            |id| s.run_due_plans(id),
        )
        .await
    });
    let s = service.clone();
    jobs.spawn(async move {
        serve("expiry", &s.watch.expired, || s.categories_with_expired(), |id| s.expire(id)).await
    });
    if renormalize {
        let s = service.clone();
        jobs.spawn(async move {
            serve(
                "renormalization",
                &s.watch.crowded,
                || s.crowded_categories(),
                |id| s.relieve(id),
            )
            .await
        });
    }
    Ok(jobs)
}

async fn poll(service: Service, mut seen: Seen) {
    loop {
        service.poll_due().await;
        // It logs its own failures, and the next round tries again.
        service.poll(&mut seen).await.ok();
    }
}

/// Each time it is called, finds the categories with work and does it. What fails is still due at
/// the next poll, which calls again.
async fn serve<Found, Done>(
    job: &'static str,
    call: &Notify,
    find: impl Fn() -> Found,
    work: impl Fn(CategoryId) -> Done,
) where
    Found: Future<Output = Result<Vec<CategoryId>>>,
    Done: Future<Output = Result<()>>,
{
    let report = |error: crate::error::Error| {
        tracing::warn!(job, %error, "a job failed, and will try again");
        metrics::counter!("endcap_job_failures_total", "job" => job).increment(1);
    };
    loop {
        call.notified().await;
        let categories = find().await.map_err(report).unwrap_or_default();
        let mut results = stream::iter(categories).map(&work).buffer_unordered(CATEGORIES_AT_ONCE);
        while let Some(result) = results.next().await {
            result.unwrap_or_else(report);
        }
    }
}
