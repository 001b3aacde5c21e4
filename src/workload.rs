//! Each workload (kind of work) has its own share of the connections, so that none can starve another.
//!
//! A request or a job runs within [`Workload::scope`], which selects the pool. So features are built once,
//! and need not be told whom they work for. `docs/limits.md` has the pools as a table.

use std::{sync::Arc, time::Duration};

use strum::{EnumIter, IntoEnumIterator};
use tokio::sync::Semaphore;

use crate::{
    compute::background,
    store,
    store::{Database, Db, LockWait, Pool, WritePool},
};

/// Bounds each statement and each wait for a connection. It allows for one scan of the largest category.
const TIMEOUT: Duration = Duration::from_secs(30);
const PAGE_TIMEOUT: Duration = Duration::from_secs(5);
/// How many may wait for a pool whose work is quick, or is already limited before it asks for a connection.
const LONG_QUEUE: usize = 10_000;

/// What all pools add up to, with the poller's connection.
const MAX_CONNECTIONS: usize = 50;
/// The poller's, a lock for each of the three kinds of job, and one to work with.
pub const MIN_CONNECTIONS: usize = 5;

tokio::task_local! {
    static CURRENT: Workload;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, EnumIter)]
pub enum Workload {
    /// A CLI command, or an instance's startup. This is the default outside any scope.
    Commands,
    Shoppers,
    /// Storefronts' reads of a whole category.
    ShopperScans,
    /// Storefronts' reads of shop-wide leaders that Redis does not have.
    ShopperLeaders,
    /// Storefronts' reads of a category's leaders.
    ShopperCategoryLeaders,
    /// Session checks. Every request of a signed-in person needs one, so nothing slow runs here.
    Sessions,
    Editors,
    /// Stock and price updates.
    Feeds,
    Signals,
    Imports,
    /// Reads that scan much of a category or of history.
    Reports,
    /// Jobs that have to be on time.
    Schedule,
    Background,
    Sync,
}

impl Workload {
    pub fn current() -> Self {
        CURRENT.try_get().unwrap_or(Self::Commands)
    }

    /// Runs work as this workload. Tasks that it spawns need a scope of their own.
    pub fn scope<F: Future>(self, work: F) -> impl Future<Output = F::Output> {
        CURRENT.scope(self, work)
    }

    /// Work that is cheap to redo waits only briefly for a lock, so its pool never fills up behind an import.
    pub fn lock_wait(self) -> LockWait {
        match self {
            Self::Commands | Self::Sessions | Self::Signals | Self::Imports | Self::Sync => {
                LockWait::Long
            }
            _ => LockWait::Short,
        }
    }

    /// Whether a write is retried after contention. A job is not, as the scheduler runs it again. Nor is a
    /// command, which has already waited long and reports to its user.
    pub fn retries(self) -> bool {
        !matches!(self, Self::Commands | Self::Schedule | Self::Background | Self::Sync)
    }
}

#[derive(Clone)]
pub struct ByWorkload<T>(Arc<[T]>);

/// The pools for reading, which are a feature's only access to Postgres outside a write.
pub type ReadPools = ByWorkload<Pool>;

impl<T> ByWorkload<T> {
    fn new(value: impl Fn(Workload) -> T) -> Self {
        Self(Workload::iter().map(value).collect())
    }

    pub fn of(&self, workload: Workload) -> &T {
        &self.0[workload as usize]
    }

    pub fn current(&self) -> &T {
        self.of(Workload::current())
    }
}

impl ReadPools {
    pub async fn get(&self) -> store::Result<Db> {
        self.current().get().await
    }

    pub async fn snapshot(&self) -> store::Result<Db> {
        self.current().snapshot().await
    }
}

pub struct WorkloadPools {
    pub reads: ReadPools,
    pub writes: ByWorkload<WritePool>,
    /// A running job keeps its advisory lock on one of these connections, and does its work on others.
    pub job_locks: ByWorkload<WritePool>,
    pub category_repairs: WritePool,
    pub metric_repairs: WritePool,
}

impl WorkloadPools {
    /// With no `cap`, it leaves a third of what Postgres gives to commands and other clients.
    pub async fn connect(database: &Database, cap: Option<usize>) -> store::Result<Self> {
        let limit = database.connection_limit().await?;
        let budget = cap.map_or(limit * 2 / 3, |cap| cap.min(limit));
        Ok(Self::new(database, budget.clamp(MIN_CONNECTIONS, MAX_CONNECTIONS)))
    }

    fn new(database: &Database, budget: usize) -> Self {
        use Workload::*;
        let (shared, is_short) = (budget - 1, budget < MAX_CONNECTIONS);
        let foreground = database.connections(shared);
        // Crossing runtimes slows each statement, but connections that are scarce must be able to do any work.
        let in_background = if is_short {
            foreground.clone()
        } else {
            database.on(background()).connections(shared)
        };

        // A job keeps its lock's connection while it waits for another, so locks must never take them all. Nor may
        // slow work, which gets half of the rest.
        let locks = [2, 2, 7].map(|size| (size * budget / MAX_CONNECTIONS).max(1));
        let rest = shared - locks.iter().sum::<usize>();
        let slow_work = Arc::new(Semaphore::new(if is_short { rest.div_ceil(2) } else { rest }));
        let [schedule_locks, other_locks, sync_locks] =
            locks.map(|size| WritePool::new(&in_background.pool(size, LONG_QUEUE, TIMEOUT)));
        let quick = |size| foreground.pool(size, LONG_QUEUE, TIMEOUT);
        let scans = |size, queue| foreground.pool(size, queue, TIMEOUT).within(&slow_work);
        let long = |size, queue| in_background.pool(size, queue, TIMEOUT).within(&slow_work);

        let (editor_reads, editor_writes) = (quick(4), quick(4));
        let reads = ByWorkload::new(|workload| match workload {
            Commands | Editors => editor_reads.clone(),
            Shoppers => foreground.pool(3, 1_024, PAGE_TIMEOUT),
            ShopperScans => foreground.pool(2, 256, TIMEOUT),
            ShopperLeaders => scans(1, 32),
            ShopperCategoryLeaders => scans(1, 256),
            Sessions => quick(1),
            Feeds => quick(3),
            Signals => quick(2),
            Reports => long(2, 32),
            Schedule => in_background.pool(2, LONG_QUEUE, TIMEOUT),
            Imports | Background => long(2, LONG_QUEUE),
            Sync => long(4, LONG_QUEUE),
        });
        Self {
            writes: ByWorkload::new(|workload| match workload {
                Commands | Editors => WritePool::new(&editor_writes),
                _ => WritePool::new(reads.of(workload)),
            }),
            job_locks: ByWorkload::new(|workload| match workload {
                Schedule => schedule_locks.clone(),
                Sync => sync_locks.clone(),
                _ => other_locks.clone(),
            }),
            category_repairs: WritePool::new(&long(3, LONG_QUEUE)),
            metric_repairs: WritePool::new(&long(2, LONG_QUEUE)),
            reads,
        }
    }
}
