//! Bringing Redis up to what Postgres has committed: by catching up where it can, else by a rebuild.

use std::collections::HashMap;

use futures_util::{
    FutureExt, StreamExt, TryStreamExt,
    future::{BoxFuture, Shared},
};
use parking_lot::Mutex;

use super::{
    Mirror,
    mirrored::{Committed, Mirrored, Steps},
};
use crate::{
    compute::background,
    queue::Queues,
    ranking::leaders::Metric,
    redis::{self, Edits, Group},
    store::{self, Db, Pool, locks},
};

/// A repair that writers keep overtaking gives up after this many rounds; the sweep comes back.
const ROUNDS: usize = 5;

pub type Repair = Shared<BoxFuture<'static, ()>>;

pub struct Repairs {
    // Their sizes cap how many run at once. A move may wait for its category, but never for a metric.
    categories: Pool,
    metrics: Pool,
    queues: Queues<Mirrored>,
    /// Repairs that have not started, and so will see every write up to now.
    waiting: Mutex<HashMap<Mirrored, Repair>>,
    /// What Redis would not take when it was last tried, and why.
    refused: Mutex<HashMap<Mirrored, &'static str>>,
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
    fn trouble(&self) -> Option<&'static str> {
        match self {
            Self::Postgres(_) => None,
            Self::Redis(error) => error.trouble(),
            Self::Overtaken => {
                Some("it loses keys while they are being filled; raise its maxmemory")
            }
        }
    }
}

impl Repairs {
    pub fn new(categories: Pool, metrics: Pool) -> Self {
        let (queues, waiting, refused) = Default::default();
        Self { categories, metrics, queues, waiting, refused }
    }

    async fn connection(&self, mirrored: &Mirrored) -> store::Result<Db> {
        match mirrored {
            Mirrored::Category(_) => self.categories.get().await,
            Mirrored::Metric(_) => self.metrics.get().await,
        }
    }
}

impl Mirror {
    /// Starts a repair, or joins one that is yet to start. It runs whether or not it is awaited.
    pub fn repair(&self, mirrored: Mirrored) -> Repair {
        let start = |mirrored: &Mirrored| {
            let (mirror, mirrored) = (self.clone(), mirrored.clone());
            let repair = async move {
                let _turn = mirror.repairs.queues.wait_for_turn(mirrored.clone()).await;
                mirror.repairs.waiting.lock().remove(&mirrored);
                let repaired = mirror.synchronize(&mirrored).await;
                mirror.note_refusal(
                    &mirrored,
                    repaired.as_ref().err().and_then(RepairError::trouble),
                );
                match repaired {
                    Ok(()) | Err(RepairError::Redis(redis::Error::Disconnected)) => {}
                    Err(error) => tracing::warn!(%mirrored, %error, "could not repair Redis"),
                }
            };
            self.tasks.spawn_on(repair, background()).map(drop).boxed().shared()
        };
        self.repairs.waiting.lock().entry(mirrored).or_insert_with_key(start).clone()
    }

    /// A metric reaches Redis by catching up, whether or not these repairs are awaited.
    pub fn publish_metrics(&self, committed: Vec<Metric>) -> Vec<Repair> {
        self.watch.committed_metrics(&committed);
        committed.into_iter().map(|metric| self.repair(Mirrored::Metric(metric.id))).collect()
    }

    /// Starts a repair unless Redis holds what this instance last saw.
    pub async fn check_redis(&self, mirrored: Mirrored) -> redis::Result<()> {
        let expected = self.expected_stamp(&mirrored);
        if self.group(&mirrored).stamp().await? == expected {
            self.note_refusal(&mirrored, None);
        } else if self.watch.is_fresh() {
            drop(self.repair(mirrored));
        }
        Ok(())
    }

    /// Why Redis cannot do its job, although it answers.
    pub fn redis_trouble(&self) -> Option<&'static str> {
        self.redis.trouble().or(self.repairs.refused.lock().values().next().copied())
    }

    fn note_refusal(&self, mirrored: &Mirrored, cause: Option<&'static str>) {
        let mut refused = self.repairs.refused.lock();
        match cause {
            Some(cause) => refused.insert(mirrored.clone(), cause),
            None => refused.remove(mirrored),
        };
    }

    async fn synchronize(&self, mirrored: &Mirrored) -> Result<()> {
        if !self.redis.is_connected() {
            return Ok(());
        }
        let (db, group) = (self.repairs.connection(mirrored).await?, self.group(mirrored));
        for _ in 0..ROUNDS {
            mirrored.begin(&db).await?;
            // Read before Postgres, so that a stamp ahead of it cannot be a newer commit.
            let applied = match (group.stamp().await?, mirrored.read(&db).await?) {
                (Some(found), Some(state)) if found == state.stamp() => Some(true),
                (Some(found), Some(state)) => {
                    let applied = catch_up(&db, &group, &found, &state).await?;
                    metrics::counter!("endcap_redis_repairs_total", "kind" => "catch_up")
                        .increment(u64::from(applied == Some(true)));
                    applied
                }
                _ => None,
            };
            db.rollback().await?;
            match applied {
                Some(true) => break,
                Some(false) => {}
                None => return self.rebuild_with(&db, mirrored).await,
            }
        }
        Ok(())
    }

    pub async fn rebuild_now(&self, mirrored: &Mirrored) -> Result<()> {
        self.redis.reconnect().await?;
        let _turn = self.repairs.queues.wait_for_turn(mirrored.clone()).await;
        self.rebuild_with(&self.repairs.connection(mirrored).await?, mirrored).await
    }

    async fn rebuild_with(&self, db: &Db, mirrored: &Mirrored) -> Result<()> {
        let group = self.group(mirrored);
        for _ in 0..ROUNDS {
            db.snapshot().await?;
            locks::rebuilding(db).await?;
            let Some(state) = mirrored.read(db).await? else { return Ok(group.remove().await?) };
            let staged = group.stage(&state.stamp()).await?;
            let installed = fill_and_install(db, mirrored, &state, &staged, &group).await;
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

/// Starts in the snapshot that `state` was read in, and ends in a transaction.
async fn fill_and_install(
    db: &Db,
    mirrored: &Mirrored,
    state: &Committed,
    staged: &Group<'_>,
    group: &Group<'_>,
) -> Result<bool> {
    let stamp = state.stamp();
    if !advance(staged, &stamp, &stamp, state.contents(db, Edits::onto_empty).await?).await? {
        return Ok(false);
    }
    db.rollback().await?;

    db.begin().await?;
    locks::rebuilding(db).await?;
    // Publishers wait for this last step, so a slow rebuild cannot bury what they published.
    mirrored.hold(db).await?;
    let Some(now) = mirrored.read(db).await? else { return Ok(false) };
    Ok(catch_up(db, staged, &stamp, &now).await? == Some(true)
        && group.install(staged, &now.stamp()).await?)
}

/// Whether the group was at `from`, and so is now at `to`. `None` if only a rebuild leads there.
async fn catch_up(db: &Db, group: &Group<'_>, from: &str, to: &Committed) -> Result<Option<bool>> {
    let Some(steps) = to.since(db, from).await? else { return Ok(None) };
    advance(group, from, &to.stamp(), steps).await.map(Some)
}

/// Between two steps the group has a stamp that no reader accepts.
async fn advance(group: &Group<'_>, from: &str, to: &str, steps: Steps<'_>) -> Result<bool> {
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
