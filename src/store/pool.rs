//! Pools of connections to Postgres.

use std::{sync::Arc, time::Duration};

use deadpool_postgres::{Manager, PoolError, Runtime};
use parking_lot::Mutex;
use tokio::sync::OnceCell;
use tokio_postgres::Config;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::{Db, Error, Result, tls};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub struct Database {
    config: Config,
    tls: MakeRustlsConnect,
    health: Arc<Mutex<Health>>,
}

#[derive(Default)]
struct Health {
    /// Why Postgres is taken to be down.
    outage: Option<String>,
    pools: Vec<deadpool_postgres::Pool>,
}

#[derive(Clone)]
pub struct Pool {
    connections: deadpool_postgres::Pool,
    timeout: Duration,
    application_name: String,
    is_direct: Arc<OnceCell<bool>>,
    health: Arc<Mutex<Health>>,
}

impl Database {
    pub fn new(url: &str) -> Result<Self> {
        let (mut config, tls) = tls::configure(url)?;
        if config.get_application_name().is_none() {
            config.application_name("endcap");
        }
        Ok(Self { config, tls, health: Arc::default() })
    }

    /// While there is an outage, its pools fail at once.
    pub fn set_outage(&self, cause: Option<String>) {
        self.health.lock().outage = cause;
    }

    /// Drops the idle connections, which an outage may have left dead without a sign.
    pub fn drop_idle(&self) {
        for pool in &self.health.lock().pools {
            pool.retain(|_, _| false);
        }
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
        self.health.lock().pools.push(connections.clone());
        let health = self.health.clone();
        Pool { connections, timeout, application_name, is_direct: Arc::default(), health }
    }
}

impl Pool {
    pub async fn get(&self) -> Result<Db> {
        let outage = self.health.lock().outage.clone();
        match outage {
            Some(cause) => Err(Error::Unreachable(cause)),
            None => self.probe().await,
        }
    }

    /// A connection whose reads all see one committed state.
    pub async fn snapshot(&self) -> Result<Db> {
        let db = self.get().await?;
        db.snapshot().await?;
        Ok(db)
    }

    /// Tries for a connection even in an outage, to find out whether that is over.
    pub async fn probe(&self) -> Result<Db> {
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
}
