//! The connection to Redis or a Redis Cluster, behind a breaker.

use std::time::{Duration, Instant};

use parking_lot::Mutex;
use redis::{
    AsyncConnectionConfig, Client, Cmd, ErrorKind, FromRedisValue, RedisError, ServerErrorKind,
    ToRedisArgs, aio::MultiplexedConnection, cluster::ClusterClient,
    cluster_async::ClusterConnection,
};

use super::script::Script;

/// Postgres can answer any read, so Redis is not worth a longer wait.
const TIMEOUT: Duration = Duration::from_millis(500);
/// Bulk work has nobody waiting on it.
const BULK_TIMEOUT: Duration = Duration::from_secs(5);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(1);
/// The least time between attempts to connect.
const RETRY_AFTER: Duration = Duration::from_millis(200);

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("Redis is not connected")]
    Disconnected,
    #[error("Redis did not answer in time")]
    Timeout,
    #[error("Redis: {0}")]
    Failed(#[from] RedisError),
}

#[derive(Clone)]
enum Connection {
    Single(MultiplexedConnection),
    Cluster(ClusterConnection),
}

/// After a failure every call fails at once, until [`Redis::reconnect`] succeeds. So no request
/// waits on a dead server, or for a connection.
pub struct Redis {
    client: Client,
    /// Starts every key, to keep shops that share a server apart.
    pub(super) prefix: String,
    connection: Mutex<Option<Connection>>,
    last_attempt: tokio::sync::Mutex<Option<Instant>>,
}

impl Redis {
    pub fn new(url: &str, prefix: &str) -> Result<Self> {
        Ok(Self {
            client: Client::open(url)?,
            prefix: prefix.into(),
            connection: Mutex::new(None),
            last_attempt: tokio::sync::Mutex::new(None),
        })
    }

    pub fn is_connected(&self) -> bool {
        self.connection.lock().is_some()
    }

    /// Connects, unless it is connected.
    pub async fn reconnect(&self) -> Result<()> {
        let mut last_attempt = self.last_attempt.lock().await;
        if self.is_connected() {
            return Ok(());
        }
        if last_attempt.is_some_and(|attempt| attempt.elapsed() < RETRY_AFTER) {
            return Err(Error::Disconnected);
        }
        let connection = tokio::time::timeout(CONNECT_TIMEOUT, self.connect()).await;
        *last_attempt = Some(Instant::now());
        *self.connection.lock() = Some(connection.map_err(|_| Error::Timeout)??);
        tracing::info!("connected to Redis");
        Ok(())
    }

    async fn connect(&self) -> Result<Connection> {
        let config = AsyncConnectionConfig::new().set_response_timeout(None);
        let mut single = self.client.get_multiplexed_async_connection_with_config(&config).await?;
        let info: String = redis::cmd("INFO").arg("cluster").query_async(&mut single).await?;
        if !info.contains("cluster_enabled:1") {
            return Ok(Connection::Single(single));
        }
        let cluster = ClusterClient::builder([self.client.get_connection_info().clone()])
            .connection_timeout(TIMEOUT)
            .response_timeout(BULK_TIMEOUT)
            .retries(2)
            .build()?;
        Ok(Connection::Cluster(cluster.get_async_connection().await?))
    }

    pub(super) async fn run<T: FromRedisValue>(
        &self,
        script: &Script,
        keys: &[String],
        args: impl ToRedisArgs,
    ) -> Result<T> {
        let command = |name: &str, script: &str| {
            let mut command = redis::cmd(name);
            command.arg(script).arg(keys.len()).arg(keys).arg(&args);
            command
        };
        // EVAL also loads the script, and on just the cluster node that needs it.
        match self.query(command("EVALSHA", &script.sha)).await {
            Err(Error::Failed(error))
                if error.kind() == ErrorKind::Server(ServerErrorKind::NoScript) =>
            {
                self.query(command("EVAL", &script.source)).await
            }
            result => result,
        }
    }

    pub(super) async fn query<T: FromRedisValue>(&self, command: Cmd) -> Result<T> {
        let connection = self.connection.lock().clone().ok_or(Error::Disconnected)?;
        let timeout = if command.args_iter().len() > 1_000 { BULK_TIMEOUT } else { TIMEOUT };
        let answer = tokio::time::timeout(timeout, async {
            match connection {
                Connection::Single(mut single) => command.query_async(&mut single).await,
                Connection::Cluster(mut cluster) => command.query_async(&mut cluster).await,
            }
        });
        let result = answer.await.map_err(|_| Error::Timeout).and_then(|answer| Ok(answer?));
        if let Err(error) = &result
            && error.breaks_connection()
            && self.connection.lock().take().is_some()
        {
            tracing::warn!(%error, "lost Redis; answering from Postgres");
            metrics::counter!("endcap_redis_disconnections_total").increment(1);
        }
        result
    }
}

impl Error {
    fn breaks_connection(&self) -> bool {
        let Self::Failed(error) = self else { return true };
        // A primary that turned replica keeps the connection open; its name may lead elsewhere now.
        error.is_io_error()
            || error.is_unrecoverable_error()
            || error.kind() == ErrorKind::Server(ServerErrorKind::ReadOnly)
    }
}
