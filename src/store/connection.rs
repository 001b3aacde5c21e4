//! One connection, with a deadline on everything that it does.

use std::{
    sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    time::Duration,
};

use deadpool_postgres::Object;
use futures_util::{Stream, stream};
use tokio::sync::Mutex;
use tokio_postgres::{Row, types::ToSql};

use super::{Error, Result, param::Param};

/// A rebuild hands each fetch to one script, which holds Redis meanwhile.
const ROWS_PER_FETCH: usize = 1_000;

type Params<'a> = &'a [&'a dyn Param];

/// Statements that are awaited together (`futures_util::try_join!`) are sent together, in order,
/// and share one round trip. Dropping it rolls back an open transaction.
pub struct Db {
    client: Option<Object>,
    timeout: Duration,
    /// Whether named statements can be used.
    pub(super) prepares: bool,
    /// Keeps statements in order while one of them is first prepared.
    sending: Mutex<()>,
    unanswered: AtomicUsize,
    in_transaction: AtomicBool,
}

impl Db {
    pub(super) fn new(client: Object, timeout: Duration) -> Self {
        Self {
            client: Some(client),
            timeout,
            prepares: false,
            sending: Mutex::new(()),
            unanswered: AtomicUsize::new(0),
            in_transaction: AtomicBool::new(false),
        }
    }

    /// For maintenance that reads a whole table, and that no request waits on.
    pub fn patient(mut self) -> Self {
        self.timeout = Duration::from_secs(24 * 60 * 60);
        self
    }

    /// The timeouts keep a stalled instance from holding a category for long.
    pub async fn begin(&self) -> Result<()> {
        self.in_transaction.store(true, Relaxed);
        self.run(
            "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '15s'; \
             SET LOCAL idle_in_transaction_session_timeout = '20s'; SET LOCAL jit = off",
        )
        .await
    }

    /// Lifts the timeouts of [`Self::begin`].
    pub async fn wait_for_locks(&self) -> Result<()> {
        self.run("SET LOCAL lock_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0")
            .await
    }

    /// From here on, every statement sees the same committed state.
    pub async fn snapshot(&self) -> Result<()> {
        self.in_transaction.store(true, Relaxed);
        self.run("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL jit = off").await
    }

    /// Keeps a transaction that has nothing to do from timing out.
    pub async fn keep_alive(&self) -> Result<()> {
        self.run("SELECT").await
    }

    pub async fn commit(&self) -> Result<()> {
        self.run("COMMIT").await.inspect(|()| self.in_transaction.store(false, Relaxed))
    }

    pub async fn rollback(&self) -> Result<()> {
        self.run("ROLLBACK").await.inspect(|()| self.in_transaction.store(false, Relaxed))
    }

    pub(super) async fn run(&self, sql: &str) -> Result<()> {
        self.timed(async {
            drop(self.sending.lock().await);
            self.client().batch_execute(sql).await
        })
        .await
    }

    /// Plans the statement afresh, for these very values.
    pub(super) async fn rows(&self, sql: &str, params: Params<'_>) -> Result<Vec<Row>> {
        let typed: Vec<_> =
            params.iter().map(|&p| (p as &(dyn ToSql + Sync), p.sql_type())).collect();
        self.timed(async {
            drop(self.sending.lock().await);
            self.client().query_typed(sql, &typed).await
        })
        .await
    }

    pub(super) async fn row(&self, sql: &str, params: Params<'_>) -> Result<Option<Row>> {
        Ok(self.rows(sql, params).await?.pop())
    }

    /// For the few statements of every write, whose plans do not depend on their values.
    pub(super) async fn prepared(&self, sql: &str, params: Params<'_>) -> Result<Vec<Row>> {
        if !self.prepares {
            return self.rows(sql, params).await;
        }
        let types: Vec<_> = params.iter().map(|param| param.sql_type()).collect();
        let values: Vec<_> = params.iter().map(|&param| param as &(dyn ToSql + Sync)).collect();
        self.timed(async {
            let sending = self.sending.lock().await;
            let statement = self.client().prepare_typed_cached(sql, &types).await?;
            drop(sending);
            self.client().query(&statement, &values).await
        })
        .await
    }

    /// Opens a result of any size for [`Self::fetch`]. Needs a transaction.
    pub(super) async fn declare(&self, cursor: &str, sql: &str, params: Params<'_>) -> Result<()> {
        self.rows(&format!("DECLARE {cursor} NO SCROLL CURSOR FOR {sql}"), params).await.map(drop)
    }

    /// The cursor's next batch. It is closed after the last, which is empty.
    pub(super) async fn fetch(&self, cursor: &str) -> Result<Vec<Row>> {
        let rows = self.rows(&format!("FETCH {ROWS_PER_FETCH} FROM {cursor}"), &[]).await?;
        if rows.is_empty() {
            self.run(&format!("CLOSE {cursor}")).await?;
        }
        Ok(rows)
    }

    /// A result of any size, a batch at a time. Needs a transaction.
    pub(super) async fn batches<'a, T>(
        &'a self,
        sql: &str,
        params: Params<'_>,
        read: fn(&Row) -> T,
    ) -> Result<impl Stream<Item = Result<Vec<T>>> + use<'a, T>> {
        self.declare("batches", sql, params).await?;
        Ok(stream::try_unfold((), move |()| async move {
            let rows = self.fetch("batches").await?;
            Ok((!rows.is_empty()).then(|| (rows.iter().map(read).collect(), ())))
        }))
    }

    fn client(&self) -> &Object {
        self.client.as_ref().expect("the client is taken only on drop")
    }

    async fn timed<T>(
        &self,
        work: impl Future<Output = std::result::Result<T, tokio_postgres::Error>>,
    ) -> Result<T> {
        self.unanswered.fetch_add(1, Relaxed);
        let result = tokio::time::timeout(self.timeout, work).await.map_err(|_| Error::Timeout)?;
        self.unanswered.fetch_sub(1, Relaxed);
        metrics::counter!("endcap_postgres_statements_total").increment(1);
        Ok(result?)
    }
}

impl Drop for Db {
    fn drop(&mut self) {
        let Some(client) = self.client.take() else { return };
        let (busy, open) = (*self.unanswered.get_mut() > 0, *self.in_transaction.get_mut());
        match tokio::runtime::Handle::try_current() {
            _ if !busy && !open => {}
            Ok(runtime) if !busy => {
                // Until the rollback is answered this counts as busy, and so is not used again.
                let db = Self::new(client, self.timeout);
                db.unanswered.store(1, Relaxed);
                runtime.spawn(async move {
                    db.unanswered.store(usize::from(db.rollback().await.is_err()), Relaxed);
                });
            }
            _ => drop(Object::take(client)),
        }
    }
}
