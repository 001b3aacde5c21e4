//! The use cases, one to a file. They own the transactions.

use std::{ops::Deref, sync::Arc, time::Duration};

use chrono_tz::Tz;
use tokio::sync::Semaphore;
use tokio_util::task::TaskTracker;

use crate::{
    error::Result,
    features::{leaders::rankings::LeadersKey, storefront::top::PageKey},
    mirror::{cache::Pages, repair::Repairs, watch::Watch},
    queue::Turns,
    ranking::CategoryId,
    redis::Redis,
    refusal::Code,
    store::{self, Database, Db, Pool},
};

/// Long enough for one pass over the largest category.
const STATEMENT_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub struct Config {
    pub database_url: String,
    pub redis_url: String,
    pub redis_prefix: String,
    pub cache_bytes: u64,
    pub timezone: Tz,
}

#[derive(Clone)]
pub struct Service(Arc<Parts>);

pub struct Parts {
    // Each kind of work has a pool of its own, so that none can starve another.
    pub(crate) writes: Pool,
    pub(crate) reads: Pool,
    pub(crate) storefront_reads: Pool,
    pub(crate) signal_writes: Pool,
    pub(crate) leader_reads: Pool,
    pub(crate) redis: Redis,
    /// Writers wait here, rather than on a connection. `None` is the catalog's queue.
    pub(crate) turns: Turns<Option<CategoryId>>,
    pub(crate) imports: Semaphore,
    pub(crate) signal_batches: Semaphore,
    pub(crate) repairs: Repairs,
    pub(crate) pages: Pages<PageKey>,
    pub(crate) leader_pages: Pages<LeadersKey>,
    pub watch: Watch,
    pub timezone: Tz,
    /// Work that must finish even if whoever asked for it has gone.
    pub tasks: TaskTracker,
}

impl Deref for Service {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.0
    }
}

impl Service {
    /// Reaches for Redis, but does not need it.
    pub async fn connect(config: &Config) -> Result<Self> {
        let database = Database::new(&config.database_url)?;
        let redis = Redis::new(&config.redis_url, &config.redis_prefix).map_err(|error| {
            Code::InvalidInput.because(format!("REDIS_URL is not usable: {error}"))
        })?;
        if let Err(error) = redis.reconnect().await {
            tracing::warn!(%error, "going on without Redis");
        }
        Ok(Self(Arc::new(Parts {
            writes: database.pool(12, STATEMENT_TIMEOUT),
            reads: database.pool(8, STATEMENT_TIMEOUT),
            storefront_reads: database.pool(4, Duration::from_secs(5)),
            signal_writes: database.pool(3, STATEMENT_TIMEOUT),
            leader_reads: database.pool(3, STATEMENT_TIMEOUT),
            redis,
            turns: Turns::default(),
            imports: Semaphore::new(crate::features::catalog::import::MAX_AT_ONCE),
            signal_batches: Semaphore::new(crate::features::leaders::signals::MAX_AT_ONCE),
            repairs: Repairs::new(
                database.pool(4, STATEMENT_TIMEOUT),
                database.pool(3, STATEMENT_TIMEOUT),
            ),
            pages: Pages::new(config.cache_bytes / 8 * 7),
            leader_pages: Pages::new(config.cache_bytes / 8),
            watch: Watch::new(database.pool(1, Duration::from_secs(3))),
            timezone: config.timezone,
            tasks: TaskTracker::new(),
        })))
    }

    pub async fn migrate(&self) -> Result<()> {
        Ok(self.writes.migrate().await?)
    }

    pub(crate) async fn erase(&self) -> Result<()> {
        Ok(self.writes.erase().await?)
    }

    /// Waits for the writes and repairs under way.
    pub async fn finish(&self) {
        self.tasks.close();
        self.tasks.wait().await;
    }

    pub(crate) async fn reader(&self) -> Result<Db> {
        self.connection(&self.reads).await
    }

    /// Fails at once in a known outage.
    pub(crate) async fn connection(&self, pool: &Pool) -> Result<Db> {
        match self.watch.outage() {
            Some(cause) => Err(store::Error::Unreachable(cause).into()),
            None => Ok(pool.get().await?),
        }
    }
}

/// Runs work on `rows` rows. Much of it is kept from holding up other tasks on this thread.
pub(crate) fn compute<T>(rows: usize, work: impl FnOnce() -> T) -> T {
    if rows > store::BATCH { tokio::task::block_in_place(work) } else { work() }
}
