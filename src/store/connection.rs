//! One connection, with a deadline on everything that it does.

use std::{
    mem::take,
    pin::pin,
    sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    time::Duration,
};

use futures_util::{
    Stream, TryStreamExt,
    future::{join, join_all, ready},
    stream,
};
use parking_lot::Mutex;
use tokio::time::timeout;
use tokio_postgres::{
    Row, Statement,
    error::SqlState,
    types::{ToSql, Type},
};

use super::{
    Database, Error, Result,
    cancel::AbandonedConnection,
    database::Connection,
    locks::SHARE_SCHEMA,
    param::{EncodedParam, Param},
    pool::Lease,
    row::Rows,
};

const ROWS_PER_FETCH: usize = 1_000;
/// Pending writes are sent at once when there are this many, or when one is this large.
const MAX_PENDING_WRITES: usize = 16;
const MAX_PENDING_BYTES: usize = 16 * 1024;

pub(super) type Params<'a> = &'a [&'a dyn Param];
type PgResult<T> = Result<T, tokio_postgres::Error>;

/// A connection for reading. The functions of `store` that write take a [`Writer`](super::Writer).
///
/// Statements that are awaited together (`futures_util::try_join!`) are pipelined: they are sent in
/// order, in one round trip. Dropping it cancels its statement, and rolls back its transaction.
pub struct Db {
    lease: Option<Lease>,
    database: Database,
    timeout: Mutex<Duration>,
    /// Keeps statements in order while one of them is first prepared.
    sending: tokio::sync::Mutex<()>,
    /// Writes that are pipelined with the next statement, which is usually the commit.
    pending_writes: Mutex<Vec<(String, Vec<EncodedParam>)>>,
    in_flight: AtomicUsize,
    in_transaction: AtomicBool,
    pub(super) has_short_lock_wait: AtomicBool,
}

enum Sql<'a> {
    Prepared(Statement),
    Unprepared(&'a str),
}

impl Db {
    pub(super) fn new(lease: Lease, database: Database, timeout: Duration) -> Self {
        Self {
            lease: Some(lease),
            database,
            timeout: timeout.into(),
            sending: Default::default(),
            pending_writes: Mutex::default(),
            in_flight: AtomicUsize::new(0),
            in_transaction: AtomicBool::new(false),
            has_short_lock_wait: AtomicBool::new(false),
        }
    }

    /// Lifts the statement timeout, for maintenance that reads a whole table and delays no request.
    pub fn lift_timeout(&self) -> &Self {
        *self.timeout.lock() = Duration::from_secs(24 * 60 * 60);
        self
    }

    pub(super) async fn begin_with(&self, sql: &str) -> Result<()> {
        self.in_transaction.store(true, Relaxed);
        self.batch_execute(sql).await
    }

    pub(super) async fn end_with(&self, sql: &str) -> Result<()> {
        self.batch_execute(sql).await.inspect(|()| self.in_transaction.store(false, Relaxed))
    }

    /// Begins a read-only transaction whose statements all see one committed state and use one core.
    pub(super) async fn begin_snapshot(&self) -> Result<()> {
        self.begin_with(&format!(
            "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL jit = off; \
             SET LOCAL max_parallel_workers_per_gather = 0; {SHARE_SCHEMA}"
        ))
        .await
    }

    pub(super) async fn batch_execute(&self, sql: &str) -> Result<()> {
        self.send(ready(Ok(())), |()| self.connection().client.batch_execute(sql)).await
    }

    /// Runs a statement unprepared, so that Postgres plans it for these very values.
    pub(super) async fn query(&self, sql: &str, params: Params<'_>) -> Result<Rows> {
        self.send(ready(Ok(Sql::Unprepared(sql))), |plan| self.run(plan, params)).await.map(Rows)
    }

    /// Runs a cached prepared statement. Use it for frequent ones whose plans do not depend on their values.
    pub(super) async fn query_prepared(&self, sql: &str, params: Params<'_>) -> Result<Rows> {
        self.send(self.prepare(sql, params), |plan| self.run(plan, params)).await.map(Rows)
    }

    /// Runs a look-up of `keys` keys, prepared only if they are few. A plan that was cached while
    /// the table was small would be very slow for many keys.
    pub(super) async fn query_by_keys(
        &self,
        keys: usize,
        sql: &str,
        params: Params<'_>,
    ) -> Result<Rows> {
        match keys {
            0 => Ok(Rows::default()),
            1..=10 => self.query_prepared(sql, params).await,
            _ => self.query(sql, params).await,
        }
    }

    /// Adds a prepared statement to the pending writes. If it fails, so does the next statement.
    pub(super) async fn add_pending_write(&self, sql: &str, params: Params<'_>) -> Result<()> {
        let values: Vec<_> = params.iter().map(|&param| EncodedParam::of(param)).collect();
        let is_small = values.iter().map(EncodedParam::size).sum::<usize>() <= MAX_PENDING_BYTES;
        let count = {
            let mut pending_writes = self.pending_writes.lock();
            pending_writes.push((sql.into(), values));
            pending_writes.len()
        };
        if is_small && count < MAX_PENDING_WRITES {
            return Ok(());
        }
        self.send(ready(Ok(())), |()| ready(Ok(()))).await
    }

    /// Reads each row as it arrives, while Postgres works on the next ones.
    pub(super) async fn for_each(
        &self,
        sql: &str,
        params: Params<'_>,
        mut read: impl FnMut(&Row) -> Result<()>,
    ) -> Result<()> {
        let statement = async |()| {
            let rows = self.connection().client.query_typed_raw(sql, typed(params)).await?;
            let mut rows = pin!(rows);
            while let Some(row) = rows.try_next().await? {
                if let Err(error) = read(&row) {
                    return Ok(Err(error));
                }
            }
            Ok(Ok(()))
        };
        self.send(ready(Ok(())), statement).await?
    }

    /// Opens a cursor for [`Self::fetch`]. It must run in a transaction.
    pub(super) async fn declare(&self, cursor: &str, sql: &str, params: Params<'_>) -> Result<()> {
        self.query(&format!("DECLARE {cursor} NO SCROLL CURSOR FOR {sql}"), params).await.map(drop)
    }

    /// Fetches the cursor's next batch. An empty batch is the last, and closes the cursor.
    pub(super) async fn fetch(&self, cursor: &str) -> Result<Rows> {
        let rows = self.query(&format!("FETCH {ROWS_PER_FETCH} FROM {cursor}"), &[]).await?;
        if rows.is_empty() {
            self.batch_execute(&format!("CLOSE {cursor}")).await?;
        }
        Ok(rows)
    }

    /// Streams a result of any size in batches. It must run in a transaction.
    pub(super) async fn batches<'a, T>(
        &'a self,
        sql: &str,
        params: Params<'_>,
        read: fn(&Row) -> Result<T>,
    ) -> Result<impl Stream<Item = Result<Vec<T>>> + use<'a, T>> {
        self.declare("batches", sql, params).await?;
        Ok(stream::try_unfold((), move |()| async move {
            let rows = self.fetch("batches").await?;
            Ok((!rows.is_empty()).then_some((rows.map(read)?, ())))
        }))
    }

    pub(super) fn connection(&self) -> &Connection {
        &self.lease.as_ref().expect("it is taken only on drop").connection
    }

    async fn prepare<'a>(&self, sql: &'a str, params: Params<'_>) -> PgResult<Sql<'a>> {
        let Connection { client, supports_prepared: true, .. } = self.connection() else {
            return Ok(Sql::Unprepared(sql));
        };
        let types: Vec<_> = params.iter().map(|param| param.sql_type()).collect();
        client.prepare_typed_cached(sql, &types).await.map(Sql::Prepared)
    }

    async fn run(&self, plan: Sql<'_>, params: Params<'_>) -> PgResult<Vec<Row>> {
        let client = &self.connection().client;
        match plan {
            Sql::Prepared(statement) => {
                let values = Vec::from_iter(params.iter().map(|&it| it as &(dyn ToSql + Sync)));
                client.query(&statement, &values).await
            }
            Sql::Unprepared(sql) => client.query_typed(sql, &typed(params)).await,
        }
    }

    /// Sends the pending writes and then this statement, in one round trip. The driver sends a
    /// statement when its future is first polled.
    async fn send<P, T, F: Future<Output = PgResult<T>>>(
        &self,
        plan: impl Future<Output = PgResult<P>>,
        statement: impl FnOnce(P) -> F,
    ) -> Result<T> {
        let writes = take(&mut *self.pending_writes.lock());
        let work = async {
            let mut params = Vec::with_capacity(writes.len());
            for (_, values) in &writes {
                params.push(Vec::from_iter(values.iter().map(|value| value as &dyn Param)));
            }
            let (sending, mut earlier) = (self.sending.lock().await, Vec::new());
            for n in 0..writes.len() {
                earlier.push(self.run(self.prepare(&writes[n].0, &params[n]).await?, &params[n]));
            }
            let own = statement(plan.await?);
            drop(sending);
            // The first error is the cause of those after it.
            let (earlier, own) = join(join_all(earlier), own).await;
            earlier.into_iter().try_for_each(|answer| answer.map(drop)).and(own)
        };
        self.in_flight.fetch_add(1, Relaxed);
        let limit = *self.timeout.lock();
        // The future is boxed, or else every future that runs a statement would be as large as the driver's.
        let answer = Box::pin(timeout(limit, work)).await.map_err(|_| Error::Timeout)?;
        self.in_flight.fetch_sub(1, Relaxed);
        metrics::counter!("endcap_postgres_statements_total").increment(1 + writes.len() as u64);
        match answer.as_ref().err().and_then(tokio_postgres::Error::code) {
            // An earlier statement has failed. Yield, so that a join reports that error and not this one.
            Some(&SqlState::IN_FAILED_SQL_TRANSACTION) => tokio::task::yield_now().await,
            // Postgres reports a lock timeout as a cancellation if it falls between two waits for one row.
            Some(&SqlState::QUERY_CANCELED) if self.has_short_lock_wait.load(Relaxed) => {
                return Err(Error::Contention);
            }
            _ => {}
        }
        Ok(answer.inspect_err(|error| self.database.record_error(error))?)
    }
}

fn typed(params: Params<'_>) -> Vec<(&(dyn ToSql + Sync), Type)> {
    params.iter().map(|&param| (param as &(dyn ToSql + Sync), param.sql_type())).collect()
}

impl Drop for Db {
    fn drop(&mut self) {
        let (busy, open) = (*self.in_flight.get_mut() > 0, *self.in_transaction.get_mut());
        let Some(lease) = self.lease.take().filter(|_| busy || open) else { return };
        let abandoned = AbandonedConnection(Some(lease));
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            runtime.spawn(abandoned.cancel_and_release(self.database.clone(), open));
        }
    }
}
