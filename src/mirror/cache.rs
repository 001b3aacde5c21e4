//! A cache of encoded pages, each good for as long as its subject has the digest it was built for.

use std::{sync::Arc, time::Instant};

use bytes::Bytes;
use moka::{policy::EvictionPolicy, sync::Cache};
use serde::Serialize;
use tokio::sync::Semaphore;

use crate::{
    domain::{Version, history::chain::Hash},
    error::{Error, Result},
    queue::Queues,
    refusal::Code,
};

/// Bounds the memory that pages from Redis can take, and how long a move waits behind them there.
const READS_AT_ONCE: usize = 32;
/// What the cache spends on an entry besides its body.
const ENTRY_OVERHEAD: usize = 600;

pub struct CachedPage {
    pub body: Bytes,
    pub etag: Bytes,
    pub version: Version,
    /// The page is at least as new as its subject was with this digest, and as at this moment.
    pub digest: i64,
    pub started: Instant,
}

pub struct PageAnswer {
    pub page: Arc<CachedPage>,
    /// Postgres could not vouch for it.
    pub stale: bool,
}

pub enum Fill {
    Current(CachedPage),
    /// Postgres failed, and this is what Redis had.
    Failed(Error, Option<CachedPage>),
}

pub struct PageCache<K> {
    cache: Cache<K, Arc<CachedPage>>,
    /// Merges concurrent fills of one page.
    queues: Queues<K>,
    reads: Semaphore,
}

impl CachedPage {
    pub fn new(page: &impl Serialize, version: Version, digest: i64, started: Instant) -> Self {
        Self::of_json(serde_json::to_vec(page).expect("a page is JSON"), version, digest, started)
    }

    pub fn of_json(body: Vec<u8>, version: Version, digest: i64, started: Instant) -> Self {
        let body = body.into_boxed_slice();
        Self { etag: etag(&body), body: body.into(), version, digest, started }
    }
}

/// The same on every instance, as it depends on the bytes alone.
pub fn etag(body: &[u8]) -> Bytes {
    format!("\"{}\"", hex::encode(&Hash::of(body).0[..12])).into()
}

impl<K: Clone + Eq + std::hash::Hash + Send + Sync + 'static> PageCache<K> {
    pub fn new(bytes: u64) -> Self {
        let cache = Cache::builder()
            .max_capacity(bytes)
            .weigher(|_, page: &Arc<CachedPage>| (page.body.len() + ENTRY_OVERHEAD) as u32)
            .eviction_policy(EvictionPolicy::lru());
        Self {
            cache: cache.build(),
            queues: Queues::default(),
            reads: Semaphore::new(READS_AT_ONCE),
        }
    }

    pub fn get(&self, key: &K, digest: i64) -> Option<Arc<CachedPage>> {
        self.cache.get(key).filter(|page| page.digest == digest)
    }

    /// For a fill's read of Redis. It holds no turn while it waits for Postgres.
    pub async fn with_read_permit<T>(&self, read: impl Future<Output = T>) -> T {
        let turn = self.reads.acquire().await;
        let found = read.await;
        drop(turn);
        // Lets the next in line ask first, so that Redis works while this page is being built.
        tokio::task::yield_now().await;
        found
    }

    /// The cached page if it is current or was started after it was `asked` for, else what `fill`
    /// yields; in an outage, the last one known. `fresh` says that Postgres vouches for `is_current`.
    pub async fn get_or_fill(
        &self,
        key: &K,
        fresh: bool,
        asked: Instant,
        is_current: impl Fn(&CachedPage) -> bool,
        fill: impl Future<Output = Fill>,
    ) -> Result<PageAnswer> {
        let cached = || self.cache.get(key);
        let current = || cached().filter(|page| is_current(page) || page.started >= asked);
        if let Some(page) = current() {
            return Ok(PageAnswer { page, stale: !fresh });
        }
        let _turn = self.queues.wait_for_turn(key.clone()).await;
        if let Some(page) = current() {
            return Ok(PageAnswer { page, stale: !fresh });
        }
        match fill.await {
            Fill::Current(page) => {
                let page = Arc::new(page);
                self.cache.insert(key.clone(), page.clone());
                Ok(PageAnswer { page, stale: !fresh })
            }
            Fill::Failed(Error::Store(error), from_redis) if error.is_transient() => {
                let known = cached().into_iter().chain(from_redis.map(Arc::new));
                Ok(PageAnswer {
                    page: known.max_by_key(|page| page.version).ok_or(error)?,
                    stale: true,
                })
            }
            Fill::Failed(error, _) => Err(error),
        }
    }
}

pub fn unreachable() -> Error {
    Code::Unavailable.because("Postgres cannot be reached, and this is not known without it").into()
}
