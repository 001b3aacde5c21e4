use std::sync::Arc;

use futures_util::{StreamExt, stream};

use crate::{
    error::{Error, Result},
    scheduler::DueQuery,
    services::Services,
    workload::Workload,
};

pub trait Job: 'static {
    const NAME: &'static str;
    /// The query that lists the job's subjects, such as categories, and when each is due.
    const DUE: DueQuery;
    /// How many subjects an instance works on at once, so that a slow one does not delay the rest.
    const AT_ONCE: usize = 3;
    const WORKLOAD: Workload = Workload::Background;

    /// Must be harmless if the subject is no longer due. A failure is retried with exponential backoff.
    fn run(services: &Services, subject: &str) -> impl Future<Output = Result<()>> + Send;
}

pub async fn run<J: Job>(services: Arc<Services>) {
    let woken = services.scheduler.subscribe(J::DUE);
    let rounds = stream::repeat(()).then(|()| async {
        woken.notified().await;
        due::<J>(&services).await
    });
    let subjects = rounds.flat_map(stream::iter);
    let work = subjects.for_each_concurrent(J::AT_ONCE, |subject| attempt::<J>(&services, subject));
    J::WORKLOAD.scope(work).await;
}

/// Runs the job once for each subject that is due now.
pub async fn run_due<J: Job>(services: &Services) {
    for subject in due::<J>(services).await {
        attempt::<J>(services, subject).await;
    }
}

async fn due<J: Job>(services: &Services) -> Vec<String> {
    services.scheduler.due(J::NAME, J::DUE).await.map_err(report::<J>).unwrap_or_default()
}

async fn attempt<J: Job>(services: &Services, subject: String) {
    // The future is boxed because some jobs' futures are too large for the stack.
    let attempt =
        services.scheduler.attempt(J::NAME, &subject, Box::pin(J::run(services, &subject)));
    attempt.await.unwrap_or_else(report::<J>);
}

fn report<J: Job>(error: Error) {
    if error.is_contention() {
        return;
    }
    tracing::warn!(job = J::NAME, %error, "a job failed, and will try again");
    metrics::counter!("endcap_job_failures_total", "job" => J::NAME).increment(1);
}
