//! A cache of encoded pages. A page is valid while its category or metric has the digest that it was built for.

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

/// Limits concurrent page reads from Redis, which bounds their memory and how long a move waits behind them.
const READS_AT_ONCE: usize = 32;
/// The estimated bytes that an entry takes besides its body.
const ENTRY_OVERHEAD: usize = 600;

pub struct CachedPage {
    pub body: Bytes,
    pub etag: Bytes,
    pub version: Version,
    /// The page is at least as new as the state with this digest, and as the state at `started`.
    pub digest: i64,
    pub started: Instant,
}

pub struct PageAnswer {
    pub page: Arc<CachedPage>,
    /// Whether the page may be out of date, because Postgres could not confirm it.
    pub stale: bool,
}

pub enum Fill {
    Current(CachedPage),
    /// Postgres failed. The page, if any, is what Redis had.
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

/// The ETag depends only on the body, so it is the same on every instance.
pub fn etag(body: &[u8]) -> Bytes {
    format!("\"{}\"", hex::encode(&Hash::of(body).0[..12])).into()
}

impl<K: Clone + Eq + std::hash::Hash + Send + Sync + 'static> PageCache<K> {
    pub fn new(bytes: u64, key_bytes: fn(&K) -> usize) -> Self {
        let cache = Cache::builder()
            .max_capacity(bytes)
            .weigher(move |key, page: &Arc<CachedPage>| {
                (key_bytes(key) + page.body.len() + ENTRY_OVERHEAD) as u32
            })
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

    /// Limits a fill's read of Redis. The permit is released before the fill might wait for Postgres.
    pub async fn with_read_permit<T>(&self, read: impl Future<Output = T>) -> T {
        let permit = self.reads.acquire().await;
        let found = read.await;
        drop(permit);
        // Yielding lets the next reader send its request, so that Redis works while this page is built.
        tokio::task::yield_now().await;
        found
    }

    /// Returns the cached page if it is current or its fill started after `asked`, and otherwise fills it. In
    /// an outage it returns the newest page known. `fresh` says whether `is_current` rests on a recent poll.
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
