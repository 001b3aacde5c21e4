//! Brings Redis up to what Postgres has committed: by an incremental catch-up if possible, else by a rebuild.

use std::{
    collections::HashMap,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use futures_util::{
    FutureExt, StreamExt, TryStreamExt,
    future::{BoxFuture, Shared},
};
use parking_lot::Mutex;

use super::{
    Mirror,
    subject::{CommittedState, MirrorSubject, Steps},
};
use crate::{
    compute::background,
    queue::Queues,
    redis::{self, Edits, KeyGroup},
    store::{self, Db, LockWait, WriteConnection, WritePool, locks},
};

/// A repair that writers keep overtaking gives up after this many rounds, and the sweep retries it later.
const ROUNDS: usize = 5;

pub type Repair = Shared<BoxFuture<'static, ()>>;

pub struct Repairs {
    // The pool sizes limit concurrent repairs. They are separate so that a move never waits for a metric's.
    categories: WritePool,
    metrics: WritePool,
    queues: Queues<MirrorSubject>,
    /// Repairs that have not started. Callers can join them, since they will see every write up to now.
    waiting: Mutex<HashMap<MirrorSubject, Repair>>,
    /// The subjects whose last repair Redis rejected, and why.
    refused: Mutex<HashMap<MirrorSubject, &'static str>>,
    /// Whether Redis has lacked a subject's keys since the sweep last asked.
    found_loss: AtomicBool,
}

#[derive(Debug, thiserror::Error)]
pub enum RepairError {
    #[error(transparent)]
    Postgres(#[from] store::Error),
    #[error(transparent)]
    Redis(#[from] redis::Error),
    #[error("Redis lost keys, or too much changed, during each rebuild")]
    Overtaken,
}

type Result<T> = std::result::Result<T, RepairError>;

impl RepairError {
    fn degraded_reason(&self) -> Option<&'static str> {
        match self {
            Self::Postgres(_) => None,
            Self::Redis(error) => error.degraded_reason(),
            Self::Overtaken => {
                Some("it loses keys while they are being filled; raise its maxmemory")
            }
        }
    }
}

impl Repairs {
    pub fn new(categories: WritePool, metrics: WritePool) -> Self {
        let (queues, waiting, refused, found_loss) = Default::default();
        Self { categories, metrics, queues, waiting, refused, found_loss }
    }

    async fn connection(&self, subject: &MirrorSubject) -> store::Result<WriteConnection> {
        match subject {
            MirrorSubject::Category(_) => self.categories.get().await,
            MirrorSubject::Metric(_) => self.metrics.get().await,
        }
    }
}

impl Mirror {
    /// Starts a repair, or joins one that is yet to start. It runs whether or not it is awaited.
    pub fn repair(&self, subject: MirrorSubject) -> Repair {
        let start = |subject: &MirrorSubject| {
            let (mirror, subject) = (self.clone(), subject.clone());
            let repair = async move {
                let _turn = mirror.repairs.queues.wait_for_turn(subject.clone()).await;
                mirror.repairs.waiting.lock().remove(&subject);
                let repaired = mirror.synchronize(&subject).await;
                mirror.record_trouble(
                    &subject,
                    repaired.as_ref().err().and_then(RepairError::degraded_reason),
                );
                match repaired {
                    Ok(()) | Err(RepairError::Redis(redis::Error::Disconnected)) => {}
                    Err(error) => tracing::warn!(%subject, %error, "could not repair Redis"),
                }
            };
            self.tasks.spawn_on(repair, background()).map(drop).boxed().shared()
        };
        self.repairs.waiting.lock().entry(subject).or_insert_with_key(start).clone()
    }

    /// Returns whether Redis has the stamp that this instance expects, and starts a repair if it has another.
    pub async fn check_redis(&self, subject: MirrorSubject) -> bool {
        let expected = self.expected_stamp(&subject);
        let Ok(found) = self.group(&subject).stamp().await else { return false };
        if found == expected {
            self.record_trouble(&subject, None);
        } else if self.poller.is_fresh() {
            drop(self.repair(subject));
        }
        found == expected
    }

    /// Whether a repair has found keys missing since the last call. What took those may have taken others.
    pub fn take_found_loss(&self) -> bool {
        self.repairs.found_loss.swap(false, Relaxed)
    }

    /// Why Redis is unusable although it is reachable, if it is.
    pub fn redis_trouble(&self) -> Option<&'static str> {
        self.redis.degraded_reason().or(self.repairs.refused.lock().values().next().copied())
    }

    fn record_trouble(&self, subject: &MirrorSubject, cause: Option<&'static str>) {
        let mut refused = self.repairs.refused.lock();
        match cause {
            Some(cause) => refused.insert(subject.clone(), cause),
            None => refused.remove(subject),
        };
    }

    async fn synchronize(&self, subject: &MirrorSubject) -> Result<()> {
        if !self.redis.is_connected() {
            return Ok(());
        }
        let (db, group) = (self.repairs.connection(subject).await?, self.group(subject));
        for _ in 0..ROUNDS {
            subject.begin(&db).await?;
            // Redis is read first, so a stamp that is ahead of Postgres cannot be just a newer commit.
            let applied = match (group.stamp().await?, subject.read(&db).await?) {
                (Some(found), Some(state)) if found == state.stamp() => Some(true),
                (Some(found), Some(state)) => {
                    let applied = catch_up(&db, &group, &found, &state).await?;
                    metrics::counter!("endcap_redis_repairs_total", "kind" => "catch_up")
                        .increment(u64::from(applied == Some(true)));
                    applied
                }
                (None, Some(_)) => {
                    self.repairs.found_loss.store(true, Relaxed);
                    None
                }
                (_, None) => None,
            };
            db.rollback().await?;
            match applied {
                Some(true) => break,
                Some(false) => {}
                None => return self.rebuild_with(&db, subject).await,
            }
        }
        Ok(())
    }

    pub async fn rebuild_now(&self, subject: &MirrorSubject) -> Result<()> {
        self.redis.reconnect().await?;
        let _turn = self.repairs.queues.wait_for_turn(subject.clone()).await;
        self.rebuild_with(&self.repairs.connection(subject).await?, subject).await
    }

    async fn rebuild_with(&self, db: &WriteConnection, subject: &MirrorSubject) -> Result<()> {
        let group = self.group(subject);
        for _ in 0..ROUNDS {
            db.snapshot().await?;
            locks::rebuilding(db).await?;
            let Some(state) = subject.read(db).await? else { return Ok(group.remove().await?) };
            let staged = group.stage(&state.stamp()).await?;
            let installed = fill_and_install(db, subject, &state, &staged, &group).await;
            if !matches!(installed, Ok(true)) {
                staged.remove().await.ok();
            }
            let installed = installed?;
            db.rollback().await?;
            if installed {
                metrics::counter!("endcap_redis_repairs_total", "kind" => "rebuild").increment(1);
                return Ok(());
            }
        }
        Err(RepairError::Overtaken)
    }
}

/// Fills the staged keys in the snapshot that read `state`, then locks the subject, catches up and installs them.
async fn fill_and_install(
    db: &WriteConnection,
    subject: &MirrorSubject,
    state: &CommittedState,
    staged: &KeyGroup<'_>,
    group: &KeyGroup<'_>,
) -> Result<bool> {
    let stamp = state.stamp();
    if !advance(staged, &stamp, &stamp, state.contents(db, Edits::onto_empty).await?).await? {
        return Ok(false);
    }
    db.rollback().await?;

    db.begin(LockWait::Long).await?;
    locks::rebuilding(db).await?;
    // Publishers wait for this lock, so a slow rebuild cannot overwrite what they published.
    subject.lock(db).await?;
    let Some(now) = subject.read(db).await? else { return Ok(false) };
    Ok(catch_up(db, staged, &stamp, &now).await? == Some(true)
        && group.install(staged, &now.stamp()).await?)
}

/// Moves the keys from `from` to `to`. Returns false if they were not at `from`, and `None` if it takes a rebuild.
async fn catch_up(
    db: &Db,
    group: &KeyGroup<'_>,
    from: &str,
    to: &CommittedState,
) -> Result<Option<bool>> {
    let Some(steps) = to.since(db, from).await? else { return Ok(None) };
    advance(group, from, &to.stamp(), steps).await.map(Some)
}

/// Applies the steps in order. Between two steps the keys carry a temporary stamp that no reader accepts.
async fn advance(group: &KeyGroup<'_>, from: &str, to: &str, steps: Steps<'_>) -> Result<bool> {
    let (mut steps, midway) = (steps.fuse(), format!("midway-{:x}", rand::random::<u64>()));
    let (mut at, mut step) = (from, steps.try_next().await?.unwrap_or_default());
    let mut ahead = steps.try_next().await?;
    while let Some(next) = ahead {
        let (applied, fetched) = tokio::join!(group.apply(at, &midway, &step), steps.try_next());
        ahead = fetched?;
        if !applied? {
            return Ok(false);
        }
        (at, step) = (&midway, next);
    }
    Ok(group.apply(at, to, &step).await?)
}
