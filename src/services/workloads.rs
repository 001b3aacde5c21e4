//! Each kind of work has connections of its own, so that none can starve another.
//! `docs/limits.md` has them as a table.

use std::time::Duration;

use strum::EnumIter;

use crate::{
    compute::background,
    features::sync,
    store::{Database, LockWait, Pool},
};

/// Long enough for one pass over the largest category.
const TIMEOUT: Duration = Duration::from_secs(30);
const PAGE_TIMEOUT: Duration = Duration::from_secs(5);
/// For work that is bounded before it asks for a connection, or that is quick.
const LONG_QUEUE: usize = 10_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, EnumIter)]
pub enum Workload {
    /// A command, or an instance's start.
    Commands,
    Shoppers,
    Editors,
    /// Stock, prices and signals.
    Feeds,
    Imports,
    /// Reads that pass over much of a category or of history.
    Reports,
    /// Jobs that have to be on time.
    Schedule,
    Background,
    Sync,
}

pub(super) struct Pools {
    pages: Pool,
    /// Storefronts' reads of a whole category.
    pub passes: Pool,
    /// Storefronts' shop-wide rankings that Redis does not hold.
    pub rankings: Pool,
    pub sessions: Pool,
    editors: [Pool; 2],
    feeds: Pool,
    pub signals: Pool,
    imports: Pool,
    reports: Pool,
    /// For the work, and for the locks that say who is at it.
    schedule: [Pool; 2],
    background: [Pool; 2],
    /// Of categories, and of metrics.
    pub repairs: [Pool; 2],
    pub sync: Pool,
}

/// What a share works with.
pub(super) struct WorkloadPools {
    pub reads: Pool,
    pub writes: Pool,
    pub job_locks: Pool,
    pub lock_wait: LockWait,
}

impl Pools {
    /// With the poll's one, and without `sync`, these are 38 connections.
    pub fn new(database: &Database) -> Self {
        let apart = database.on(background());
        let [quick, long] =
            [database, &apart].map(|it| move |size| it.pool(size, LONG_QUEUE, TIMEOUT));
        Self {
            pages: database.pool(3, 1_024, PAGE_TIMEOUT),
            passes: database.pool(2, 256, TIMEOUT),
            rankings: database.pool(1, 32, TIMEOUT),
            sessions: quick(1),
            editors: [4, 4].map(quick),
            feeds: quick(3),
            signals: quick(2),
            imports: long(2),
            reports: apart.pool(2, 32, TIMEOUT),
            schedule: [2, 2].map(long),
            background: [2, 2].map(long),
            repairs: [3, 2].map(long),
            sync: long(sync::CONNECTIONS),
        }
    }

    /// Work that is quickly done again gives way, so that its connections never fill up with
    /// writes that wait for an import.
    pub fn of(&self, workload: Workload) -> WorkloadPools {
        use LockWait::{Long, Short};
        let ([reads, writes], others) = (&self.editors, &self.background[1]);
        let (reads, writes, job_locks, lock_wait) = match workload {
            Workload::Commands => (reads, writes, others, Long),
            Workload::Shoppers => (&self.pages, &self.pages, others, Short),
            Workload::Editors => (reads, writes, others, Short),
            Workload::Feeds => (&self.feeds, &self.feeds, others, Short),
            Workload::Imports => (&self.imports, &self.imports, others, Long),
            Workload::Reports => (&self.reports, &self.reports, others, Short),
            Workload::Schedule => (&self.schedule[0], &self.schedule[0], &self.schedule[1], Short),
            Workload::Background => (&self.background[0], &self.background[0], others, Short),
            Workload::Sync => (&self.sync, &self.sync, &self.sync, Long),
        };
        let [reads, writes, job_locks] = [reads, writes, job_locks].map(Pool::clone);
        WorkloadPools { reads, writes, job_locks, lock_wait }
    }
}
