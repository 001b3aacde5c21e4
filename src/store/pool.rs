//! Pools of connections to Postgres.

use std::time::Duration;

use deadpool_postgres::{Manager, PoolError, Runtime};
use tokio_postgres::Config;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::{Db, Error, Result, tls};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);

pub struct Database {
    config: Config,
    tls: MakeRustlsConnect,
    prepares: bool,
}

pub struct Pool {
    connections: deadpool_postgres::Pool,
    timeout: Duration,
    prepares: bool,
}

impl Database {
    /// `prepares` allows named prepared statements, which an old PgBouncer cannot pass.
    pub fn new(url: &str, prepares: bool) -> Result<Self> {
        let (mut config, tls) = tls::configure(url)?;
        if config.get_application_name().is_none() {
            config.application_name("endcap");
        }
        Ok(Self { config, tls, prepares })
    }

    /// `timeout` bounds the wait for a connection, and for each statement.
    pub fn pool(&self, size: usize, timeout: Duration) -> Pool {
        let connections =
            deadpool_postgres::Pool::builder(Manager::new(self.config.clone(), self.tls.clone()))
                .max_size(size)
                .runtime(Runtime::Tokio1)
                .wait_timeout(Some(timeout))
                .create_timeout(Some(CONNECT_TIMEOUT.min(timeout)))
                .build()
                .expect("the timeouts have a runtime");
        Pool { connections, timeout, prepares: self.prepares }
    }
}

impl Pool {
    pub async fn get(&self) -> Result<Db> {
        match self.connections.get().await {
            Ok(client) => Ok(Db::new(client, self.timeout, self.prepares)),
            Err(PoolError::Backend(error)) => Err(Error::Unreachable(super::describe(&error))),
            Err(_) => Err(Error::Timeout),
        }
    }

    /// Drops the idle connections, which an outage may have left dead without a sign.
    pub fn reset(&self) {
        self.connections.retain(|_, _| false);
    }
}
