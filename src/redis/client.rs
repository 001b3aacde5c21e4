//! The connection to Redis or a Redis Cluster, behind a circuit breaker.

use std::time::Duration;

use parking_lot::Mutex;
use redis::{Cmd, ErrorKind, FromRedisValue, RedisError, ServerErrorKind, ToRedisArgs};

use super::{
    connect::{Reconnector, RedisConnection},
    script::Script,
    tenancy::Tenancy,
};

/// Postgres can answer any read, so Redis is not worth a longer wait.
pub(super) const TIMEOUT: Duration = Duration::from_millis(500);
/// Bulk commands may take longer, because no request waits for them.
pub(super) const BULK_TIMEOUT: Duration = Duration::from_secs(5);

const SENTINEL_MESSAGE: &str = "REDIS_URL leads to Sentinel; give the address of Redis itself";

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("Redis is not connected")]
    Disconnected,
    #[error("Redis did not answer in time")]
    Timeout,
    #[error("{SENTINEL_MESSAGE}")]
    Sentinel,
    #[error("Redis: {0}")]
    Failed(#[from] RedisError),
}

/// After a failure every call fails at once, until [`Redis::reconnect`] succeeds. So no request
/// waits on a dead server, or for a connection.
pub struct Redis {
    pub(super) tenancy: Tenancy,
    degraded_reason: Mutex<Option<&'static str>>,
    connection: Mutex<Option<RedisConnection>>,
    reconnector: tokio::sync::Mutex<Reconnector>,
}

impl Redis {
    pub fn new(url: &str, prefix: &str) -> Result<Self> {
        Ok(Self {
            tenancy: Tenancy::new(prefix),
            degraded_reason: Mutex::default(),
            connection: Mutex::new(None),
            reconnector: Reconnector::new(url)?.into(),
        })
    }

    pub fn is_connected(&self) -> bool {
        self.connection.lock().is_some()
    }

    /// Why the last probe failed, if the server was reachable but refused it.
    pub fn degraded_reason(&self) -> Option<&'static str> {
        *self.degraded_reason.lock()
    }

    pub(super) fn record_health(&self, result: Result<()>) -> Result<()> {
        // `Disconnected` says nothing new: it is also returned between attempts to connect.
        if !matches!(result, Err(Error::Disconnected)) {
            let degraded_reason = result.as_ref().err().and_then(Error::degraded_reason);
            if let Err(error) = &result
                && degraded_reason != self.degraded_reason()
            {
                tracing::warn!(%error, "Redis cannot do its job; answering from Postgres");
            }
            *self.degraded_reason.lock() = degraded_reason;
        }
        result
    }

    pub async fn reconnect(&self) -> Result<()> {
        let mut reconnector = self.reconnector.lock().await;
        if !self.is_connected() {
            let connection = reconnector.connect().await?;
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
                RedisConnection::Single(mut single) => command.query_async(&mut single).await,
                RedisConnection::Cluster(mut cluster) => command.query_async(&mut cluster).await,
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
    /// The cause, if the server answered. It is shown publicly, so it never quotes the server.
    pub fn degraded_reason(&self) -> Option<&'static str> {
        let error = match self {
            Self::Sentinel => return Some(SENTINEL_MESSAGE),
            Self::Failed(error) if !error.is_io_error() => error,
            _ => return None,
        };
        let says = |words| error.to_string().contains(words);
        Some(match error.code() {
            _ if error.kind() == ErrorKind::AuthenticationFailed => "it refuses Endcap's password",
            Some("NOAUTH") => "it needs a password",
            Some("OOM") => "it is out of memory (OOM); raise its maxmemory",
            Some("READONLY") => "it is a read-only replica",
            Some("MISCONF") => "it cannot save to its disk, and so refuses writes (MISCONF)",
            code if code == Some("NOPERM") || says("user executing the script") || says("ACL") => {
                "Endcap's user lacks a permission (NOPERM); it needs @scripting, @read and @write"
            }
            _ => "it refuses Endcap's commands; the log has its answer",
        })
    }

    fn breaks_connection(&self) -> bool {
        let Self::Failed(error) = self else { return true };
        // A demoted primary keeps the connection open, but its name may now lead to the new one.
        error.is_io_error()
            || error.is_unrecoverable_error()
            || error.kind() == ErrorKind::Server(ServerErrorKind::ReadOnly)
    }
}
