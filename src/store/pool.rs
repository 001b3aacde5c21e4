//! Pools of connections to Postgres.

use std::{sync::Arc, time::Duration};

use deadpool::{
    Runtime,
    managed::{self, PoolError},
};
use tokio::sync::Semaphore;

use super::{Database, Db, Error, Result};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub struct Pool {
    connections: managed::Pool<Database>,
    /// Limits how many callers may wait for a connection.
    queue: Arc<Semaphore>,
    timeout: Duration,
}

impl Database {
    /// Makes a pool that turns callers away once `queue` are waiting. `timeout` bounds their wait,
    /// and each statement.
    pub fn pool(&self, size: usize, queue: usize, timeout: Duration) -> Pool {
        let connections = managed::Pool::builder(self.clone())
            .max_size(size)
            .runtime(Runtime::Tokio1)
            .wait_timeout(Some(timeout))
            .create_timeout(Some(CONNECT_TIMEOUT.min(timeout)))
            .build()
            .expect("the timeouts have a runtime");
        Pool { connections, queue: Semaphore::new(queue).into(), timeout }
    }
}

impl Pool {
    pub async fn get(&self) -> Result<Db> {
        match self.connections.manager().outage() {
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
        match self.connections.get().await {
            Ok(connection) => {
                Ok(Db::new(connection, self.connections.manager().clone(), self.timeout))
            }
            Err(PoolError::Backend(error)) => Err(error),
            Err(_) => Err(Error::Timeout),
        }
    }
}
