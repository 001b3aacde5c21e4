//! The one function that owns a write: its locks, its retries, its dry run and its commit.

use std::{sync::Arc, time::Duration};

use futures_util::{
    future::{OptionFuture, join, join_all},
    try_join,
};
use serde::Serialize;
use tokio::time::{Instant, sleep, timeout};

use super::{IdempotencyKey, Transaction, prefetch::Wanted};
use crate::{
    auth::Rights,
    clock::Clock,
    domain::{Actor, CategoryId, Ops, ProductId},
    error::{Error, Result},
    mirror::Mirror,
    queue::Queues,
    refusal::refuse,
    scheduler::JobScheduler,
    store,
    store::{WriteConnection, WritePool, gaps, idempotency, locks},
    workload::{ByWorkload, ReadPools, Workload},
};

/// How long a write is retried after contention.
const RETRY_TIMEOUT: Duration = Duration::from_secs(15);
const RETRY_DELAY: Duration = Duration::from_millis(50);
const QUEUE_TIMEOUT: Duration = Duration::from_secs(20);
/// How long a write's response waits for a Redis repair. Readers are served from Postgres meanwhile.
const REPAIR_TIMEOUT: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub struct Engine {
    dry_runs: ReadPools,
    writes: ByWorkload<WritePool>,
    mirror: Mirror,
    scheduler: Arc<JobScheduler>,
    clock: Clock,
    /// Writers of one category queue here, so that they use no connection while they wait.
    queues: Arc<Queues<CategoryId>>,
}

#[derive(Debug, Clone)]
pub struct WriteContext {
    pub actor: Actor,
    pub rights: Rights,
    pub key: Option<IdempotencyKey>,
    /// A dry run reads from a snapshot, takes no lock and writes nothing.
    pub dry_run: bool,
}

/// What a write locks before its closure runs. Products can be locked only here, and so always before
/// the categories that the closure adds with [`Transaction::lock_categories`].
#[derive(Clone)]
pub enum Locks {
    None,
    Categories(Vec<CategoryId>),
    /// One category, with what to prefetch of it in the same round trip.
    Change(CategoryId, Wanted),
    /// Every existing product that the write may save.
    Products(Vec<ProductId>),
    /// One lock for all users and tokens, so that their history is in commit order.
    Credentials,
    /// One lock for all recipes and rules, so that two concurrent writes cannot form a cycle.
    Rules,
}

impl WriteContext {
    pub fn by(actor: Actor) -> Self {
        Self { actor, rights: Rights::ALL, key: None, dry_run: false }
    }

    /// The context for a write that Endcap makes on its own, such as a job's.
    pub fn system(job: &str) -> Self {
        Self::by(Actor::system(job))
    }

    pub fn preview() -> Self {
        Self { dry_run: true, ..Self::system("preview") }
    }
}

impl Locks {
    pub fn category(id: &CategoryId) -> Self {
        Self::Categories(vec![id.clone()])
    }

    pub fn product(id: &ProductId) -> Self {
        Self::Products(vec![id.clone()])
    }

    pub fn change(id: &CategoryId, ops: &Ops) -> Self {
        Self::Change(id.clone(), Wanted::by(ops))
    }

    fn categories(&self) -> &[CategoryId] {
        match self {
            Self::Categories(ids) => ids,
            Self::Change(id, _) => std::slice::from_ref(id),
            _ => &[],
        }
    }

    async fn take(&self, tx: &mut Transaction) -> Result<()> {
        match self {
            Self::None => Ok(()),
            Self::Categories(ids) => tx.lock_categories(ids).await,
            Self::Change(id, wanted) => tx.lock_and_prefetch(&[(id.clone(), wanted.clone())]).await,
            Self::Products(ids) => tx.lock_products(ids).await,
            Self::Credentials => Ok(locks::credentials(tx).await?),
            Self::Rules => Ok(locks::rules(tx).await?),
        }
    }
}

impl Engine {
    pub fn new(
        reads: &ReadPools,
        writes: ByWorkload<WritePool>,
        mirror: &Mirror,
        scheduler: &Arc<JobScheduler>,
        clock: &Clock,
    ) -> Self {
        let (mirror, scheduler, clock) = (mirror.clone(), scheduler.clone(), clock.clone());
        Self { dry_runs: reads.clone(), writes, mirror, scheduler, clock, queues: Arc::default() }
    }

    /// Runs `body` in a transaction, and commits if it succeeds. Its answer is stored under the idempotency
    /// key, and a repeated request fails with [`Error::Replayed`]. After contention, `body` is run again.
    pub async fn write<T: Serialize>(
        &self,
        context: &WriteContext,
        locks: Locks,
        body: impl AsyncFnOnce(&mut Transaction) -> Result<T> + Clone,
    ) -> Result<T> {
        let prepare = async move || Ok((locks, ()));
        self.write_prepared(context, prepare, async move |tx, ()| body(tx).await).await
    }

    /// Like [`Self::write`], for when it takes work to find out what to lock. `prepare` does that before each
    /// attempt, with nothing locked, and passes its result to `body`.
    pub async fn write_prepared<P, T: Serialize>(
        &self,
        context: &WriteContext,
        prepare: impl AsyncFnOnce() -> Result<(Locks, P)> + Clone,
        body: impl AsyncFnOnce(&mut Transaction, P) -> Result<T> + Clone,
    ) -> Result<T> {
        let started = Instant::now();
        while Workload::current().retries() && started.elapsed() < RETRY_TIMEOUT {
            match Box::pin(self.attempt(context, prepare.clone(), body.clone())).await {
                Err(error) if error.is_contention() && started.elapsed() < RETRY_TIMEOUT => {}
                result => return result,
            }
            sleep(RETRY_DELAY + started.elapsed() / 10).await;
        }
        Box::pin(self.attempt(context, prepare, body)).await
    }

    /// Stores or replays `answer` under the idempotency key, for work that is safe to repeat and writes no row.
    pub async fn answer_once<T: Serialize + Clone>(
        &self,
        context: &WriteContext,
        answer: T,
    ) -> Result<T> {
        self.write(context, Locks::None, async move |_| Ok(answer)).await
    }

    async fn attempt<P, T: Serialize>(
        &self,
        context: &WriteContext,
        prepare: impl AsyncFnOnce() -> Result<(Locks, P)>,
        body: impl AsyncFnOnce(&mut Transaction, P) -> Result<T>,
    ) -> Result<T> {
        // A repeated request must get its first answer, even if `prepare` would now refuse it.
        let (locks, prepared) = match prepare().await {
            Ok((locks, prepared)) => (locks, Ok(prepared)),
            Err(refusal @ Error::Refused(_)) if context.key.is_some() => {
                (Locks::None, Err(refusal))
            }
            Err(error) => return Err(error),
        };
        // This comes first, so that no other refusal can tell of a category that is not the caller's.
        context.rights.check_categories(locks.categories())?;
        let turn = match locks.categories() {
            [id] if !context.dry_run => {
                timeout(QUEUE_TIMEOUT, self.queues.wait_for_turn(id.clone()))
                    .await
                    .map(Some)
                    .map_err(|_| store::Error::Contention)?
            }
            _ => None,
        };
        let db = Arc::new(match context.dry_run {
            true => WriteConnection::for_dry_run(self.dry_runs.get().await?),
            false => self.writes.current().get().await?,
        });
        let mut tx = Transaction::new(db.clone(), context, &self.mirror, &self.clock);
        // BEGIN, the idempotency check and the locks are pipelined.
        if let (Some(answer), ()) = try_join!(begin(&db, context), locks.take(&mut tx))? {
            drop((tx, db, turn));
            // A replay must be readable here at once, but another instance may have made the write.
            self.mirror.poller.refresh(false).await;
            return Err(Error::Replayed(answer));
        }

        let answer = body(&mut tx, prepared?).await?;
        if context.dry_run {
            db.rollback().await?;
            return Ok(answer);
        }
        if let Some(key) = &context.key {
            let answer = serde_json::to_string(&answer).expect("an answer is JSON");
            idempotency::save(&db, key, &answer).await?;
        }
        let (wrote_products, is_crowded) = (tx.revision().is_some(), tx.is_crowded);
        let updates = tx.commit().await?;

        // From here on nothing can fail the write, whatever Redis does.
        metrics::counter!("endcap_category_writes_total").increment(updates.len() as u64);
        let categories = join_all(updates.into_iter().map(|update| self.mirror.publish(update)));
        let catalog = OptionFuture::from(wrote_products.then(|| self.mirror.publish_catalog(&db)));
        let (repairs, _) = join(categories, catalog).await;
        drop(db);
        if is_crowded {
            self.scheduler.wake(gaps::CROWDED);
        }
        // The next writer in the queue waits until Redis is up to date.
        timeout(REPAIR_TIMEOUT, join_all(repairs.into_iter().flatten())).await.ok();
        drop(turn);
        Ok(answer)
    }
}

/// Begins the transaction, and returns the answer stored under the idempotency key, if there is one.
async fn begin(db: &WriteConnection, context: &WriteContext) -> Result<Option<String>> {
    let begin = db.begin(Workload::current().lock_wait());
    let Some(key) = &context.key else { return Ok(begin.await.map(|()| None)?) };
    let lock = locks::idempotency_key(db, key.caller, &key.key);
    match try_join!(begin, lock, idempotency::find(db, key))?.2 {
        Some((request, _)) if request != key.request => refuse!(
            IdempotencyKeyReused,
            "this Idempotency-Key was used for another request; use a new one"
        ),
        found => Ok(found.map(|(_, answer)| answer)),
    }
}
