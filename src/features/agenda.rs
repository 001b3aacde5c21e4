//! Which work is due, who is at it, and when what has failed is tried again.

use std::{sync::Arc, time::Duration};

use chrono::TimeDelta;
use futures_util::try_join;
use tokio::sync::Notify;

use crate::{
    clock::Clock,
    error::Result,
    mirror::Mirror,
    ranking::Time,
    store::{Db, Pool, categories, jobs, locks},
};

pub use crate::store::jobs::Due;

const FIRST_PAUSE: TimeDelta = TimeDelta::milliseconds(500);
const LONGEST_PAUSE: TimeDelta = TimeDelta::minutes(1);
/// Postgres takes the lock from an instance that has been silent for 20 s.
const SIGN_OF_LIFE: Duration = Duration::from_secs(5);

pub struct Agenda {
    pub(crate) pool: Pool,
    pub(crate) mirror: Mirror,
    pub(crate) clock: Clock,
}

impl Agenda {
    /// Is called whenever this work is due.
    pub fn follow(&self, work: Due) -> Arc<Notify> {
        self.mirror.watch.follow(work)
    }

    pub async fn due(&self, job: &str, work: Due) -> Result<Vec<String>> {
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
            match tokio::time::timeout(SIGN_OF_LIFE, &mut work).await {
                Ok(outcome) => break outcome,
                Err(_) => drop(db.keep_alive().await),
            }
        };
        match (&outcome, failures) {
            (Ok(()), None) => {}
            (Ok(()), Some(_)) => jobs::forget_failures(&db, job, subject).await?,
            // That is no failure, and the next poll finds the work still due.
            (Err(error), _) if error.gave_way() => {}
            (Err(error), _) => {
                let pause = pause_after(failures.map_or(0, |(attempts, _)| attempts));
                let retry_at = self.now(&db).await? + pause;
                jobs::note_failure(&db, job, subject, &error.to_string(), retry_at).await?;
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
pub fn pause_after(earlier_failures: i32) -> TimeDelta {
    LONGEST_PAUSE.min(FIRST_PAUSE * (1 << earlier_failures.min(10)))
}
