//! Tracks which jobs are due, which instance runs each, and when a failed one is retried.

use std::{sync::Arc, time::Duration};

use futures_util::{FutureExt, future::BoxFuture, try_join};
use parking_lot::Mutex;
use tokio::sync::Notify;

pub use crate::store::jobs::DueQuery;
use crate::{
    clock::Clock,
    domain::Time,
    error::Result,
    mirror::poller::PollListener,
    store::{self, Db, LockWait, WritePool, categories, failures, jobs, locks, poll::Poll},
    workload::ByWorkload,
};

/// How often a running job pings its connection. Postgres releases the job's lock after 20 s of silence.
const HEARTBEAT: Duration = Duration::from_secs(5);

pub struct JobScheduler {
    pools: ByWorkload<WritePool>,
    clock: Clock,
    subscribers: Mutex<Vec<(DueQuery, Arc<Notify>)>>,
}

impl JobScheduler {
    pub fn new(pools: ByWorkload<WritePool>, clock: Clock) -> Self {
        Self { pools, clock, subscribers: Mutex::default() }
    }

    /// The returned handle is notified by each poll that finds this work due.
    pub fn subscribe(&self, work: DueQuery) -> Arc<Notify> {
        let notify = Arc::new(Notify::new());
        self.subscribers.lock().push((work, notify.clone()));
        notify
    }

    pub fn wake(&self, work: DueQuery) {
        let subscribers = self.subscribers.lock();
        subscribers.iter().filter(|(its, _)| *its == work).for_each(|(_, it)| it.notify_one());
    }

    pub async fn due(&self, job: &str, work: DueQuery) -> Result<Vec<String>> {
        let db = self.pools.current().get().await?;
        Ok(jobs::due(&db, job, work, self.now(&db).await?).await?)
    }

    /// Runs the work, unless another instance is running it or it is backing off after a failure.
    pub async fn attempt(
        &self,
        job: &str,
        subject: &str,
        work: impl Future<Output = Result<()>>,
    ) -> Result<()> {
        let db = self.pools.current().get().await?;
        let ((), is_ours, retry_at) = try_join!(
            db.begin(LockWait::Long),
            locks::try_job(&db, job, subject),
            failures::retry_at(&db, job, subject)
        )?;
        if !is_ours || retry_at.is_some() && retry_at > Some(self.now(&db).await?) {
            return Ok(db.rollback().await?);
        }
        // The work continues even if the job lock is lost. That is safe, as its writes take their own locks.
        let mut work = std::pin::pin!(work);
        let outcome = loop {
            match tokio::time::timeout(HEARTBEAT, &mut work).await {
                Ok(outcome) => break outcome,
                Err(_) => drop(db.keep_alive().await),
            }
        };
        match &outcome {
            Ok(()) if retry_at.is_some() => failures::clear(&db, job, Some(subject)).await?,
            // Contention does not count as a failure: the next poll finds the work still due.
            Err(error) if !error.is_contention() => {
                let now = self.now(&db).await?;
                failures::record(&db, job, subject, &error.to_string(), error.refusal(), now)
                    .await?;
            }
            _ => {}
        }
        db.commit().await?;
        outcome
    }

    async fn now(&self, db: &Db) -> Result<Time> {
        Ok(self.clock.read(categories::now(db).await?))
    }
}

impl PollListener for JobScheduler {
    fn due_queries(&self) -> Vec<DueQuery> {
        self.subscribers.lock().iter().map(|(work, _)| *work).collect()
    }

    fn on_poll<'a>(&'a self, _: &'a Db, poll: &'a Poll) -> BoxFuture<'a, store::Result<()>> {
        let now = self.clock.read(poll.now);
        let due = poll.due.iter().filter(|(_, at)| at.is_some_and(|at| at <= now));
        due.for_each(|(work, _)| self.wake(*work));
        std::future::ready(Ok(())).boxed()
    }
}
