//! Pools of connections to Postgres.
//!
//! [`Connections`] are the open sockets, which many kinds of work share. A [`Pool`] is one kind's claim on them: how
//! many it may use at once, how many callers may wait, and for how long. Every wait is first come, first served.

use std::{sync::Arc, time::Duration};

use deadpool::{
    Runtime,
    managed::{self, Object, PoolError, QueueMode, WeakPool},
};
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::{sleep, timeout},
};

use super::{Database, Db, Error, Result};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
const IDLE_TIMEOUT: Duration = Duration::from_secs(15);
/// How long to wait before asking again, when other clients have all the connections that Postgres gives.
const SERVER_FULL_DELAY: Duration = Duration::from_millis(200);

#[derive(Clone)]
pub struct Connections(managed::Pool<Database>);

#[derive(Clone)]
pub struct Pool {
    connections: Connections,
    /// A caller takes a permit of each: the pool's own limit, and then any that it shares with others.
    limits: Vec<Arc<Semaphore>>,
    /// Limits how many callers may wait for a connection.
    queue: Arc<Semaphore>,
    timeout: Duration,
}

/// A connection in use. It goes back before its permits do, so that the next caller opens no new one.
pub(super) struct Lease {
    pub connection: Object<Database>,
    _permits: Vec<OwnedSemaphorePermit>,
}

impl Database {
    /// Up to `size` connections, which are opened when needed and closed when idle.
    pub fn connections(&self, size: usize) -> Connections {
        let pool = managed::Pool::builder(self.clone())
            .max_size(size)
            // Reusing the last one keeps its prepared statements warm, and lets the others fall idle.
            .queue_mode(QueueMode::Lifo)
            .runtime(Runtime::Tokio1)
            .create_timeout(Some(CONNECT_TIMEOUT))
            .build()
            .expect("the timeout has a runtime");
        tokio::spawn(close_idle(pool.weak()));
        Connections(pool)
    }

    /// Asks Postgres how many connections it gives this role in this database.
    pub async fn connection_limit(&self) -> Result<usize> {
        let sql = "SELECT least(
            current_setting('max_connections')::bigint - current_setting('superuser_reserved_connections')::bigint,
            (SELECT nullif(rolconnlimit, -1) FROM pg_roles WHERE rolname = session_user),
            (SELECT nullif(datconnlimit, -1) FROM pg_database WHERE datname = current_database()))";
        self.connections(1).pool(1, 1, 2 * IDLE_TIMEOUT).get().await?.query(sql, &[]).await?.one()
    }
}

/// One connection stays open, so that the first request after a pause need not wait for one.
async fn close_idle(pool: WeakPool<Database>) {
    loop {
        sleep(IDLE_TIMEOUT / 3).await;
        let Some(pool) = pool.upgrade() else { return };
        let mut spare = pool.status().size.saturating_sub(1);
        pool.retain(|_, usage| {
            let closes = spare > 0 && usage.last_used() > IDLE_TIMEOUT;
            spare -= usize::from(closes);
            !closes
        });
    }
}

impl Connections {
    /// Makes a pool that turns callers away once `queue` are waiting. `timeout` bounds their wait,
    /// and each statement.
    pub fn pool(&self, size: usize, queue: usize, timeout: Duration) -> Pool {
        let (limits, queue) = (vec![Semaphore::new(size).into()], Semaphore::new(queue).into());
        Pool { connections: self.clone(), limits, queue, timeout }
    }
}

impl Pool {
    /// Makes this pool's connections count against a limit that it shares with others.
    pub fn within(mut self, limit: &Arc<Semaphore>) -> Self {
        self.limits.push(limit.clone());
        self
    }

    pub async fn get(&self) -> Result<Db> {
        match self.database().outage() {
            Some(cause) => Err(Error::Unreachable(cause)),
            None => self.probe().await,
        }
    }

    /// Returns a connection whose reads all see one committed state.
    pub async fn snapshot(&self) -> Result<Db> {
        let db = self.get().await?;
        db.begin_snapshot().await?;
        Ok(db)
    }

    /// Tries for a connection even in an outage, to find out whether that is over.
    pub async fn probe(&self) -> Result<Db> {
        let _permit = self.queue.try_acquire().map_err(|_| Error::QueueFull)?;
        let mut cause = Error::Timeout;
        let lease = timeout(self.timeout, self.lease(&mut cause)).await.map_err(|_| cause)??;
        Ok(Db::new(lease, self.database().clone(), self.timeout))
    }

    /// Notes in `cause` what it is waiting for, in case the caller gives up.
    async fn lease(&self, cause: &mut Error) -> Result<Lease> {
        let mut _permits = Vec::with_capacity(self.limits.len());
        for limit in &self.limits {
            _permits.push(limit.clone().acquire_owned().await.expect("a limit is never closed"));
        }
        loop {
            match self.connections.0.get().await {
                Ok(connection) => return Ok(Lease { connection, _permits }),
                Err(PoolError::Backend(Error::ServerFull)) => *cause = Error::ServerFull,
                Err(PoolError::Backend(error)) => return Err(error),
                Err(_) => return Err(Error::Timeout),
            }
            sleep(SERVER_FULL_DELAY).await;
        }
    }

    fn database(&self) -> &Database {
        self.connections.0.manager()
    }
}
