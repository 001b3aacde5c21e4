//! Which work is due, who is at it, and when what has failed is tried again.

use std::{sync::Arc, time::Duration};

use chrono::TimeDelta;
use futures_util::try_join;
use tokio::sync::Notify;

use crate::{
    clock::Clock,
    domain::Time,
    error::Result,
    mirror::Mirror,
    store::{Db, Pool, categories, jobs, locks},
};

pub use crate::store::jobs::DueQuery;

const INITIAL_BACKOFF: TimeDelta = TimeDelta::milliseconds(500);
const MAX_BACKOFF: TimeDelta = TimeDelta::minutes(1);
/// Postgres takes the lock from an instance that has been silent for 20 s.
const HEARTBEAT: Duration = Duration::from_secs(5);

pub struct JobScheduler {
    pub(crate) pool: Pool,
    pub(crate) mirror: Mirror,
    pub(crate) clock: Clock,
}

impl JobScheduler {
    /// Is called whenever this work is due.
    pub fn subscribe(&self, work: DueQuery) -> Arc<Notify> {
        self.mirror.poller.follow(work)
    }

    pub async fn due(&self, job: &str, work: DueQuery) -> Result<Vec<String>> {
        let db = self.pool.get().await?;
        Ok(jobs::due(&db, job, work, self.now(&db).await?).await?)
    }

    /// Does the work, unless another instance is at it or it failed just now.
    pub async fn attempt(
        &self,
        job: &str,
        subject: &str,
        work: impl Future<Output = Result<()>>,
    ) -> Result<()> {
        let db = self.pool.get().await?;
        let ((), is_ours, failures) = try_join!(
            db.begin(),
            locks::try_job(&db, job, subject),
            jobs::failures(&db, job, subject)
        )?;
        let is_early = match failures {
            Some((_, retry_at)) => retry_at > self.now(&db).await?,
            None => false,
        };
        if !is_ours || is_early {
            return Ok(db.rollback().await?);
        }

        // The work is never dropped midway, even once the lock is lost: it takes locks of its own.
        let mut work = std::pin::pin!(work);
        let outcome = loop {
            match tokio::time::timeout(HEARTBEAT, &mut work).await {
                Ok(outcome) => break outcome,
                Err(_) => drop(db.keep_alive().await),
            }
        };
        match (&outcome, failures) {
            (Ok(()), None) => {}
            (Ok(()), Some(_)) => jobs::clear_failures(&db, job, subject).await?,
            // That is no failure, and the next poll finds the work still due.
            (Err(error), _) if error.is_contention() => {}
            (Err(error), _) => {
                let pause = backoff(failures.map_or(0, |(attempts, _)| attempts));
                let retry_at = self.now(&db).await? + pause;
                jobs::record_failure(&db, job, subject, &error.to_string(), retry_at).await?;
            }
        }
        db.commit().await?;
        outcome
    }

    async fn now(&self, db: &Db) -> Result<Time> {
        Ok(self.clock.read(categories::now(db).await?))
    }
}

/// How long to wait after a failure that follows this many others.
pub fn backoff(earlier_failures: i32) -> TimeDelta {
    MAX_BACKOFF.min(INITIAL_BACKOFF * (1 << earlier_failures.min(10)))
}
