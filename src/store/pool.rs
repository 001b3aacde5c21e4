//! Pools of connections to Postgres.

use std::time::Duration;

use deadpool_postgres::{Manager, PoolError, Runtime};
use tokio::sync::OnceCell;
use tokio_postgres::Config;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::{Db, Error, Result, tls};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);

pub struct Database {
    config: Config,
    tls: MakeRustlsConnect,
}

pub struct Pool {
    connections: deadpool_postgres::Pool,
    timeout: Duration,
    application_name: String,
    is_direct: OnceCell<bool>,
}

impl Database {
    pub fn new(url: &str) -> Result<Self> {
        let (mut config, tls) = tls::configure(url)?;
        if config.get_application_name().is_none() {
            config.application_name("endcap");
        }
        Ok(Self { config, tls })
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
        let application_name = self.config.get_application_name().unwrap_or_default().into();
        Pool { connections, timeout, application_name, is_direct: OnceCell::new() }
    }
}

impl Pool {
    pub async fn get(&self) -> Result<Db> {
        let mut db = match self.connections.get().await {
            Ok(client) => Db::new(client, self.timeout),
            Err(PoolError::Backend(error)) => {
                return Err(Error::Unreachable(super::describe(&error)));
            }
            Err(_) => return Err(Error::Timeout),
        };
        db.prepares = *self.is_direct.get_or_try_init(|| self.reaches_postgres_itself(&db)).await?;
        Ok(db)
    }

    /// A pooler such as PgBouncer may lose named statements, or mix up two clients'. It shows itself
    /// in that its sessions were not opened under our name: it can only `SET` that later.
    async fn reaches_postgres_itself(&self, db: &Db) -> Result<bool> {
        let sql = "SELECT FROM pg_settings
                   WHERE name = 'application_name' AND source = 'client' AND setting = $1";
        Ok(db.row(sql, &[&self.application_name]).await?.is_some())
    }

    /// Drops the idle connections, which an outage may have left dead without a sign.
    pub fn reset(&self) {
        self.connections.retain(|_, _| false);
    }
}
