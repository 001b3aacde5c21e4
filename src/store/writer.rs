//! The right to write. A [`Writer`] comes only from a [`WritePool`], and features are given none.

use std::{ops::Deref, sync::atomic::Ordering::Relaxed};

use super::{Db, Pool, Result, connection::Params, locks};

#[derive(Clone)]
pub struct WritePool(Pool);

/// Begins and ends transactions, and lends its [`Writer`] to the code that runs within them.
pub struct WriteConnection(Writer);

/// A connection within a transaction. In a dry run, it skips writes and locks.
pub struct Writer {
    db: Db,
    is_dry_run: bool,
}

/// How long a transaction waits for a lock that another has.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum LockWait {
    Long,
    /// It soon fails with [`Error::Contention`](super::Error::Contention), which frees its
    /// connection and its own locks.
    Short,
}

impl WritePool {
    pub fn new(pool: &Pool) -> Self {
        Self(pool.clone())
    }

    pub async fn get(&self) -> Result<WriteConnection> {
        Ok(WriteConnection(Writer { db: self.0.get().await?, is_dry_run: false }))
    }
}

impl WriteConnection {
    pub fn for_dry_run(db: Db) -> Self {
        Self(Writer { db, is_dry_run: true })
    }

    /// The timeouts keep a stalled instance from locking a category for long.
    pub async fn begin(&self, lock_wait: LockWait) -> Result<()> {
        if self.is_dry_run {
            return self.snapshot().await;
        }
        self.has_short_lock_wait.store(lock_wait == LockWait::Short, Relaxed);
        let lock_timeout = if lock_wait == LockWait::Long { "15s" } else { "200ms" };
        self.begin_with(&format!(
            "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '{lock_timeout}'; \
             SET LOCAL idle_in_transaction_session_timeout = '20s'; SET LOCAL jit = off; {}",
            locks::SHARE_SCHEMA
        ))
        .await
    }

    /// Begins a transaction that changes the schema, of which there may be none yet. It may take long.
    pub(super) async fn begin_migration(&self) -> Result<()> {
        self.begin_with("BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL jit = off").await?;
        self.lift_timeouts().await?;
        locks::migrations(self).await
    }

    pub async fn snapshot(&self) -> Result<()> {
        self.begin_snapshot().await
    }

    /// Keeps a transaction that has nothing to do from timing out.
    pub async fn keep_alive(&self) -> Result<()> {
        self.batch_execute("SELECT").await
    }

    pub async fn commit(&self) -> Result<()> {
        self.end_with("COMMIT").await
    }

    pub async fn rollback(&self) -> Result<()> {
        self.end_with("ROLLBACK").await
    }
}

impl Writer {
    /// Lets the rest of the transaction take, and wait for locks, as long as it needs.
    pub async fn lift_timeouts(&self) -> Result<()> {
        let sql = "SET LOCAL lock_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0";
        self.lift_timeout().batch_execute(sql).await
    }

    pub(super) async fn execute(&self, sql: &str, params: Params<'_>) -> Result<()> {
        if self.is_dry_run { Ok(()) } else { self.query(sql, params).await.map(drop) }
    }

    /// As [`Self::execute`], but pipelined with the next statement or the commit, to save a round trip.
    pub(super) async fn defer(&self, sql: &str, params: Params<'_>) -> Result<()> {
        if self.is_dry_run { Ok(()) } else { self.add_pending_write(sql, params).await }
    }

    /// Returns a clause such as `FOR UPDATE`, or nothing in a dry run.
    pub(super) fn locking(&self, clause: &'static str) -> &'static str {
        if self.is_dry_run { "" } else { clause }
    }

    /// Takes an advisory lock with this statement.
    pub(super) async fn lock(&self, sql: &str, params: Params<'_>) -> Result<()> {
        if self.is_dry_run { Ok(()) } else { self.query_prepared(sql, params).await.map(drop) }
    }
}

impl Deref for WriteConnection {
    type Target = Writer;

    fn deref(&self) -> &Writer {
        &self.0
    }
}

impl Deref for Writer {
    type Target = Db;

    fn deref(&self) -> &Db {
        &self.db
    }
}
