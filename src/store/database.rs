//! Finding the server that takes writes, and knowing what is wrong with it.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use deadpool::managed::{Manager, Metrics, RecycleError, RecycleResult};
use deadpool_postgres::ClientWrapper;
use futures_util::{StreamExt, stream::FuturesUnordered};
use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio_postgres::{Config, error::SqlState, types::Type};
use tokio_util::task::AbortOnDropHandle;

use super::{Error, Result, address::Address};

/// How long a host has before the next is tried beside it, so that a hung one hides no other.
const NEXT_HOST_DELAY: Duration = Duration::from_millis(250);
/// How long a refusal counts against health.
const TROUBLE_DURATION: Duration = Duration::from_secs(10);

pub(super) const READ_ONLY: &str = "it is read-only, as a standby or a server with a full disk is";

#[derive(Clone)]
pub struct Database {
    inner: Arc<DatabaseInner>,
    /// The threads that read and write its connections, whoever happens to open one.
    runtime: Handle,
}

struct DatabaseInner {
    address: Address,
    /// The host that was last found to take writes.
    preferred: AtomicUsize,
    /// Connections of an earlier one are not used again.
    generation: AtomicUsize,
    /// Why Postgres is taken to be down.
    outage: Mutex<Option<String>>,
    trouble: Mutex<Option<(&'static str, Instant)>>,
}

pub struct Connection {
    pub(super) client: ClientWrapper,
    /// Whether named statements can be used.
    pub(super) supports_prepared: bool,
    generation: usize,
}

impl Database {
    pub fn new(url: &str) -> Result<Self> {
        let inner = DatabaseInner {
            address: Address::new(url, |name| std::env::var(name).ok())?,
            preferred: AtomicUsize::new(0),
            generation: AtomicUsize::new(0),
            outage: Mutex::default(),
            trouble: Mutex::default(),
        };
        Ok(Self { inner: inner.into(), runtime: Handle::current() })
    }

    /// For work that runs on other threads, since a statement is slow to cross from one to another.
    pub fn on(&self, runtime: &Handle) -> Self {
        Self { inner: self.inner.clone(), runtime: runtime.clone() }
    }

    /// While there is an outage, its pools fail at once.
    pub fn set_outage(&self, cause: Option<String>) {
        *self.inner.outage.lock() = cause;
    }

    pub(super) fn outage(&self) -> Option<String> {
        self.inner.outage.lock().clone()
    }

    /// Gives up every connection, since it may be dead without a sign, or lead to a former primary.
    pub fn reset_connections(&self) {
        self.inner.generation.fetch_add(1, Relaxed);
    }

    /// Why it cannot do its job although it answers. The words are ours, as anyone may read them.
    pub fn trouble(&self) -> Option<&'static str> {
        self.inner
            .trouble
            .lock()
            .filter(|(_, until)| Instant::now() < *until)
            .map(|(cause, _)| cause)
    }

    /// For a sign that comes again for as long as it is true.
    pub fn mark_read_only(&self, lasts: Duration) {
        *self.inner.trouble.lock() = Some((READ_ONLY, Instant::now() + lasts));
        self.reset_connections();
    }

    pub(super) fn record_error(&self, error: &tokio_postgres::Error) {
        let cause = match error.code() {
            Some(&SqlState::DISK_FULL) => "its disk is full",
            Some(&SqlState::TOO_MANY_CONNECTIONS) => "it takes no more connections",
            Some(&SqlState::INSUFFICIENT_PRIVILEGE) => "Endcap's role lacks a privilege",
            Some(&SqlState::INVALID_PASSWORD) => "it refuses Endcap's password",
            _ => return,
        };
        *self.inner.trouble.lock() = Some((cause, Instant::now() + TROUBLE_DURATION));
    }

    /// Asks the server to stop the statement that this connection is running.
    pub(super) async fn cancel(&self, connection: &Connection) -> Result<()> {
        Ok(connection.client.cancel_token().cancel_query(self.inner.address.tls.clone()).await?)
    }

    /// Also says whether the server takes writes.
    async fn open(&self, server: &Config) -> Result<(Connection, bool), tokio_postgres::Error> {
        let generation = self.inner.generation.load(Relaxed);
        let (client, connection) = server.connect(self.inner.address.tls.clone()).await?;
        let client = ClientWrapper::new(client, tokio::spawn(async { drop(connection.await) }));
        // A pooler such as PgBouncer may lose named statements, or mix up two clients'. It shows
        // itself in that its sessions were not opened under our name: it can only `SET` that later.
        let sql = "SELECT current_setting('transaction_read_only') = 'off', EXISTS (
                       SELECT FROM pg_settings
                       WHERE name = 'application_name' AND source = 'client' AND setting = $1)";
        let rows = client.query_typed(sql, &[(&server.get_application_name(), Type::TEXT)]).await?;
        Ok((Connection { client, supports_prepared: rows[0].get(1), generation }, rows[0].get(0)))
    }

    /// A lone host is taken as it is, since reading from it may be all that is wanted.
    async fn connect(self) -> Result<Connection> {
        let (servers, first) = (&self.inner.address.servers, self.inner.preferred.load(Relaxed));
        let this = &self;
        let attempt = |turn: usize| async move {
            let host = (first + turn) % servers.len();
            tokio::time::sleep(NEXT_HOST_DELAY * turn as u32).await;
            (host, this.open(&servers[host]).await)
        };
        let (mut attempts, mut causes) =
            (FuturesUnordered::from_iter((0..servers.len()).map(attempt)), vec![]);
        while let Some((host, opened)) = attempts.next().await {
            let cause = match opened {
                Ok((connection, takes_writes)) if takes_writes || servers.len() == 1 => {
                    self.inner.preferred.store(host, Relaxed);
                    return Ok(connection);
                }
                Ok(_) => READ_ONLY.into(),
                Err(error) => {
                    self.record_error(&error);
                    super::describe(&error)
                }
            };
            causes.push(if servers.len() == 1 {
                cause
            } else {
                format!("host {}: {cause}", host + 1)
            });
        }
        Err(Error::Unreachable(causes.join("; ")))
    }
}

impl Manager for Database {
    type Type = Connection;
    type Error = Error;

    async fn create(&self) -> Result<Connection> {
        let connecting = AbortOnDropHandle::new(self.runtime.spawn(self.clone().connect()));
        connecting.await.map_err(|ended| Error::Unreachable(ended.to_string()))?
    }

    async fn recycle(&self, connection: &mut Connection, _: &Metrics) -> RecycleResult<Error> {
        let is_good = !connection.client.is_closed()
            && connection.generation == self.inner.generation.load(Relaxed);
        is_good.then_some(()).ok_or(RecycleError::message("it is closed or given up"))
    }
}
