//! The connection to Redis or a Redis Cluster, behind a breaker.

use std::time::Duration;

use parking_lot::Mutex;
use redis::{Cmd, ErrorKind, FromRedisValue, RedisError, ServerErrorKind, ToRedisArgs};

use super::{
    dial::{Connection, Dialer},
    script::Script,
};

/// Postgres can answer any read, so Redis is not worth a longer wait.
pub(super) const TIMEOUT: Duration = Duration::from_millis(500);
/// Bulk work has nobody waiting on it.
pub(super) const BULK_TIMEOUT: Duration = Duration::from_secs(5);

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

/// After a failure every call fails at once, until [`Redis::reconnect`] succeeds. So no request
/// waits on a dead server, or for a connection.
pub struct Redis {
    /// Starts every key, to keep shops that share a server apart.
    pub(super) prefix: String,
    connection: Mutex<Option<Connection>>,
    dialer: tokio::sync::Mutex<Dialer>,
}

impl Redis {
    pub fn new(url: &str, prefix: &str) -> Result<Self> {
        Ok(Self {
            prefix: prefix.into(),
            connection: Mutex::new(None),
            dialer: Dialer::new(url)?.into(),
        })
    }

    pub fn is_connected(&self) -> bool {
        self.connection.lock().is_some()
    }

    /// Connects, unless it is connected.
    pub async fn reconnect(&self) -> Result<()> {
        let mut dialer = self.dialer.lock().await;
        if !self.is_connected() {
            let connection = dialer.connect().await?;
            *self.connection.lock() = Some(connection);
            tracing::info!("connected to Redis");
        }
        Ok(())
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
