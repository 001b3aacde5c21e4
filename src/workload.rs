//! Each workload (kind of work) has its own connection pools, so that none can starve another.
//!
//! A request or a job runs within [`Workload::scope`], which selects the pool. So features are built once,
//! and need not be told whom they work for. `docs/limits.md` has the pools as a table.

use std::{sync::Arc, time::Duration};

use strum::{EnumIter, IntoEnumIterator};

use crate::{
    compute::background,
    store::{self, Database, Db, LockWait, Pool, WritePool},
};

/// Bounds each statement and each wait for a connection. It allows for one scan of the largest category.
const TIMEOUT: Duration = Duration::from_secs(30);
const PAGE_TIMEOUT: Duration = Duration::from_secs(5);
/// How many may wait for a pool whose work is quick, or is already limited before it asks for a connection.
const LONG_QUEUE: usize = 10_000;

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
    /// The pools add up to 38 connections, counting the poller's one and not counting `Sync`.
    pub fn new(database: &Database) -> Self {
        use Workload::*;
        let in_background = database.on(background());
        let [quick, long] =
            [database, &in_background].map(|it| move |size| it.pool(size, LONG_QUEUE, TIMEOUT));
        let editor_reads = quick(4);
        let reads = ByWorkload::new(|workload| match workload {
            Commands | Editors => editor_reads.clone(),
            Shoppers => database.pool(3, 1_024, PAGE_TIMEOUT),
            ShopperScans => database.pool(2, 256, TIMEOUT),
            ShopperLeaders => database.pool(1, 32, TIMEOUT),
            Sessions => quick(1),
            Feeds => quick(3),
            Signals => quick(2),
            Reports => in_background.pool(2, 32, TIMEOUT),
            Imports | Schedule | Background => long(2),
            // Each running pull or delivery uses one connection for its lock, and the rest are for its work.
            Sync => long(11),
        });
        let (editor_writes, schedule_locks, other_locks) = (quick(4), long(2), long(2));
        Self {
            writes: ByWorkload::new(|workload| match workload {
                Commands | Editors => WritePool::new(&editor_writes),
                _ => WritePool::new(reads.of(workload)),
            }),
            job_locks: ByWorkload::new(|workload| match workload {
                Schedule => WritePool::new(&schedule_locks),
                Sync => WritePool::new(reads.of(Sync)),
                _ => WritePool::new(&other_locks),
            }),
            category_repairs: WritePool::new(&long(3)),
            metric_repairs: WritePool::new(&long(2)),
            reads,
        }
    }
}
