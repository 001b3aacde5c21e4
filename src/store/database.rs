//! Finds the server that takes writes, and tracks its health.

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

/// How long to wait for a host before also trying the next, so that a hung host blocks no other.
const NEXT_HOST_DELAY: Duration = Duration::from_millis(250);
/// How long an error such as a full disk is reported by the health check.
const TROUBLE_DURATION: Duration = Duration::from_secs(10);

pub(super) const READ_ONLY: &str = "it is read-only, as a standby or a server with a full disk is";

#[derive(Clone)]
pub struct Database {
    inner: Arc<DatabaseInner>,
    /// The runtime that drives the connections' I/O, whichever task opens them.
    runtime: Handle,
}

struct DatabaseInner {
    address: Address,
    /// The host that was last found to take writes.
    preferred: AtomicUsize,
    /// Connections that were opened in an earlier generation are not reused.
    generation: AtomicUsize,
    /// The reason why Postgres is considered down, if it is.
    outage: Mutex<Option<String>>,
    degraded_reason: Mutex<Option<(&'static str, Instant)>>,
}

pub struct Connection {
    pub(super) client: ClientWrapper,
    /// Whether named prepared statements are safe, which they are not behind a pooler.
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
            degraded_reason: Mutex::default(),
        };
        Ok(Self { inner: inner.into(), runtime: Handle::current() })
    }

    /// Returns a handle whose connections run on another runtime, since crossing runtimes slows each statement.
    pub fn on(&self, runtime: &Handle) -> Self {
        Self { inner: self.inner.clone(), runtime: runtime.clone() }
    }

    /// Starts or ends an outage. During one, the pools fail at once.
    pub fn set_outage(&self, cause: Option<String>) {
        *self.inner.outage.lock() = cause;
    }

    pub(super) fn outage(&self) -> Option<String> {
        self.inner.outage.lock().clone()
    }

    /// Discards every connection, since any may be silently dead or lead to a former primary.
    pub fn reset_connections(&self) {
        self.inner.generation.fetch_add(1, Relaxed);
    }

    /// Returns why Postgres cannot do its job although it answers. The text is public, so it never
    /// quotes the server.
    pub fn degraded_reason(&self) -> Option<&'static str> {
        self.inner
            .degraded_reason
            .lock()
            .filter(|(_, until)| Instant::now() < *until)
            .map(|(cause, _)| cause)
    }

    /// Reports the server as read-only for this long. The caller repeats it for as long as that is true.
    pub fn mark_read_only(&self, lasts: Duration) {
        *self.inner.degraded_reason.lock() = Some((READ_ONLY, Instant::now() + lasts));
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
        *self.inner.degraded_reason.lock() = Some((cause, Instant::now() + TROUBLE_DURATION));
    }

    /// Asks the server to stop the statement that this connection is running.
    pub(super) async fn cancel(&self, connection: &Connection) -> Result<()> {
        Ok(connection.client.cancel_token().cancel_query(self.inner.address.tls.clone()).await?)
    }

    /// Opens a connection, and also returns whether the server takes writes.
    async fn open(&self, server: &Config) -> Result<(Connection, bool), tokio_postgres::Error> {
        let generation = self.inner.generation.load(Relaxed);
        let (client, connection) = server.connect(self.inner.address.tls.clone()).await?;
        let client = ClientWrapper::new(client, tokio::spawn(async { drop(connection.await) }));
        // A pooler such as PgBouncer may lose named statements, or mix up two clients'. We detect
        // one by `application_name`, which a pooler can only `SET` after it has opened the session.
        let sql = "SELECT current_setting('transaction_read_only') = 'off', EXISTS (
                       SELECT FROM pg_settings
                       WHERE name = 'application_name' AND source = 'client' AND setting = $1)";
        let rows = client.query_typed(sql, &[(&server.get_application_name(), Type::TEXT)]).await?;
        Ok((Connection { client, supports_prepared: rows[0].get(1), generation }, rows[0].get(0)))
    }

    /// Connects to the first host that takes writes. A sole host may be read-only, since reads may be enough.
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
        let mut is_full = false;
        while let Some((host, opened)) = attempts.next().await {
            let cause = match opened {
                Err(error) if error.code() == Some(&SqlState::TOO_MANY_CONNECTIONS) => {
                    self.record_error(&error);
                    is_full = true;
                    continue;
                }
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
        Err(if is_full { Error::ServerFull } else { Error::Unreachable(causes.join("; ")) })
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
