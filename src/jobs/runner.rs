//! Runs a job's work when it is due.

use std::sync::Arc;

use futures_util::{StreamExt, future::BoxFuture, stream};

use crate::{
    error::{Error, Result},
    scheduler::DueQuery,
    services::Services,
    workload::Workload,
};

#[derive(Clone, Copy)]
pub struct Job {
    pub name: &'static str,
    /// Lists its subjects, such as categories, and when each is due.
    pub due: DueQuery,
    /// How many subjects an instance works on at once, so that a slow one does not make all late.
    pub concurrency: usize,
    pub workload: Workload,
    /// It must do no harm where nothing is due any more. After a failure it is tried again, with backoff.
    pub run: for<'a> fn(&'a Services, &'a str) -> BoxFuture<'a, Result<()>>,
}

impl Job {
    pub(super) async fn run_for_ever(self, services: Arc<Services>) {
        let woken = services.scheduler.subscribe(self.due);
        let rounds = stream::repeat(()).then(|()| async {
            woken.notified().await;
            self.due_subjects(&services).await
        });
        let subjects = rounds.flat_map(stream::iter);
        subjects.for_each_concurrent(self.concurrency, |it| self.attempt(&services, it)).await;
    }

    /// Runs one round of what is due by the services' clock.
    pub async fn run_due(self, services: &Services) {
        for subject in self.due_subjects(services).await {
            self.attempt(services, subject).await;
        }
    }

    async fn due_subjects(self, services: &Services) -> Vec<String> {
        let due = services.scheduler.due(self.name, self.due).await;
        due.map_err(|error| self.report(error)).unwrap_or_default()
    }

    async fn attempt(self, services: &Services, subject: String) {
        let attempt =
            services.scheduler.attempt(self.name, &subject, (self.run)(services, &subject));
        attempt.await.unwrap_or_else(|error| self.report(error));
    }

    fn report(self, error: Error) {
        if !error.is_contention() {
            tracing::warn!(job = self.name, %error, "a job failed, and will try again");
            metrics::counter!("endcap_job_failures_total", "job" => self.name).increment(1);
        }
    }
}
