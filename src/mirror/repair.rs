//! Bringing Redis up to what Postgres has committed: by catching up where it can, else by a rebuild.

use std::collections::HashMap;

use futures_util::{
    FutureExt, StreamExt, TryStreamExt,
    future::{BoxFuture, Shared},
};
use parking_lot::Mutex;

use super::mirrored::{Mirror, State, Steps};
use crate::{
    queue::Turns,
    redis::{self, Edits, Group},
    service::Service,
    store::{self, Db, Pool},
};

/// A repair that writers keep overtaking gives up after this many rounds; the sweep comes back.
const ROUNDS: usize = 5;

pub type Repair = Shared<BoxFuture<'static, ()>>;

pub struct Repairs {
    // Their sizes cap how many run at once. A move may wait for its category, but never for a metric.
    categories: Pool,
    metrics: Pool,
    turns: Turns<Mirror>,
    /// Repairs that have not started, and so will see every write up to now.
    waiting: Mutex<HashMap<Mirror, Repair>>,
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

impl Repairs {
    pub fn new(categories: Pool, metrics: Pool) -> Self {
        Self { categories, metrics, turns: Turns::default(), waiting: Mutex::default() }
    }

    async fn connection(&self, mirror: &Mirror) -> store::Result<Db> {
        match mirror {
            Mirror::Category(_) => self.categories.get().await,
            Mirror::Metric(_) => self.metrics.get().await,
        }
    }
}

impl Service {
    /// Starts a repair, or joins one that is yet to start. It runs whether or not it is awaited.
    pub(crate) fn repair(&self, mirror: Mirror) -> Repair {
        let start = |mirror: &Mirror| {
            let (service, mirror) = (self.clone(), mirror.clone());
            let task = self.tasks.spawn(async move {
                let _turn = service.repairs.turns.take(mirror.clone()).await;
                service.repairs.waiting.lock().remove(&mirror);
                match service.synchronize(&mirror).await {
                    Ok(()) | Err(RepairError::Redis(redis::Error::Disconnected)) => {}
                    Err(error) => tracing::warn!(%mirror, %error, "could not repair Redis"),
                }
            });
            task.map(drop).boxed().shared()
        };
        self.repairs.waiting.lock().entry(mirror).or_insert_with_key(start).clone()
    }

    /// Starts a repair unless Redis holds what this instance last saw.
    pub async fn check_redis(&self, mirror: Mirror) -> redis::Result<()> {
        let expected = self.expected_stamp(&mirror);
        if self.group(&mirror).stamp().await? != expected && self.watch.is_fresh() {
            drop(self.repair(mirror));
        }
        Ok(())
    }

    pub async fn reconnect_redis(&self) -> redis::Result<()> {
        self.redis.reconnect().await
    }

    pub fn has_redis(&self) -> bool {
        self.redis.is_connected()
    }

    async fn synchronize(&self, mirror: &Mirror) -> Result<()> {
        if !self.redis.is_connected() {
            return Ok(());
        }
        let (db, live) = (self.repairs.connection(mirror).await?, self.group(mirror));
        for _ in 0..ROUNDS {
            mirror.begin(&db).await?;
            // Read before Postgres, so that a stamp ahead of it cannot be a newer commit.
            let applied = match (live.stamp().await?, mirror.read(&db).await?) {
                (Some(found), Some(state)) if found == state.stamp() => Some(true),
                (Some(found), Some(state)) => {
                    let applied = catch_up(&db, &live, &found, &state).await?;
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
                None => return self.rebuild_with(&db, mirror).await,
            }
        }
        Ok(())
    }

    pub(crate) async fn rebuild_now(&self, mirror: &Mirror) -> Result<()> {
        self.redis.reconnect().await?;
        let _turn = self.repairs.turns.take(mirror.clone()).await;
        self.rebuild_with(&self.repairs.connection(mirror).await?, mirror).await
    }

    async fn rebuild_with(&self, db: &Db, mirror: &Mirror) -> Result<()> {
        let live = self.group(mirror);
        for _ in 0..ROUNDS {
            db.snapshot().await?;
            let Some(state) = mirror.read(db).await? else { return Ok(live.remove().await?) };
            let staged = live.stage(&state.stamp()).await?;
            let installed = fill_and_install(db, mirror, &state, &staged, &live).await;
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
    mirror: &Mirror,
    state: &State,
    staged: &Group<'_>,
    live: &Group<'_>,
) -> Result<bool> {
    let stamp = state.stamp();
    if !advance(staged, &stamp, &stamp, state.contents(db, Edits::onto_empty).await?).await? {
        return Ok(false);
    }
    db.rollback().await?;

    // Publishers wait for this last step, so a slow rebuild cannot bury what they published.
    mirror.hold(db).await?;
    let Some(now) = mirror.read(db).await? else { return Ok(false) };
    Ok(catch_up(db, staged, &stamp, &now).await? == Some(true)
        && live.install(staged, &now.stamp()).await?)
}

/// Whether the group was at `from`, and so is now at `to`. `None` if only a rebuild leads there.
async fn catch_up(db: &Db, group: &Group<'_>, from: &str, to: &State) -> Result<Option<bool>> {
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
