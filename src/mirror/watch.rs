//! What this instance knows of Postgres, and how fresh that is.
//!
//! Redis cannot know that it is stale, so every storefront answer is judged against this. One
//! read-only statement, four times a second, keeps it current and renews a lease.

use std::{collections::HashMap, sync::Arc, time::Duration};

use chrono::TimeDelta;
use parking_lot::RwLock;
use serde::Serialize;
use tokio::{
    sync::{Notify, broadcast, watch},
    time::{Instant, sleep_until, timeout},
};
use utoipa::ToSchema;

use super::mirrored::Mirror;
use crate::{
    auth::Credential,
    ranking::{CategoryId, MetricId, Time, Version, history::chain::Hash, leaders::MetricStamp},
    redis::category::Stamp,
    service::Service,
    store::{self, Pool, categories::Category, metrics::Metric, poll, tokens},
};

const INTERVAL: Duration = Duration::from_millis(250);
/// Requests can hurry the next poll, but only this much.
const LEAST_INTERVAL: Duration = Duration::from_millis(50);
/// Counted from when a poll started.
const LEASE: Duration = Duration::from_secs(1);
/// How long a request waits for a poll if it has a stale answer to give, and if it has none.
const SHORT_PATIENCE: Duration = Duration::from_millis(500);
const LONG_PATIENCE: Duration = Duration::from_secs(5);

/// A change to a category or its products can now be read.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct FeedEvent {
    pub category: CategoryId,
    pub version: Version,
}

pub struct Watch {
    pool: Pool,
    known: RwLock<Known>,
    hurry: Notify,
    /// When the last finished poll started.
    polled: watch::Sender<Instant>,
    feed: broadcast::Sender<FeedEvent>,
    pub plans_due: Notify,
    pub expired: Notify,
    pub crowded: Notify,
}

#[derive(Default)]
struct Known {
    /// Each with a moment at or after which it was read.
    categories: HashMap<CategoryId, (Arc<Category>, Instant)>,
    metrics: HashMap<MetricId, (MetricStamp, Instant)>,
    tokens: HashMap<Hash, Arc<Credential>>,
    cursor_key: Vec<u8>,
    lease_ends: Option<Instant>,
    /// Why the last poll failed.
    failure: Option<String>,
}

/// What the last poll saw.
#[derive(Default)]
pub struct Seen {
    at: Option<Time>,
    tags: HashMap<CategoryId, i64>,
    tokens: Option<i64>,
}

impl Known {
    fn join(&mut self, Metric { id, stamp }: &Metric, read_at: Instant) {
        let known = self.metrics.entry(id.clone()).or_insert((*stamp, read_at));
        *known = (known.0.join(*stamp), known.1.max(read_at));
    }
}

impl Category {
    pub fn stamp(&self) -> Stamp {
        Stamp { version: self.version, head: self.head, revision: self.revisions[0] }
    }
}

impl Watch {
    pub(crate) fn new(pool: Pool) -> Self {
        Self {
            pool,
            known: RwLock::default(),
            hurry: Notify::new(),
            polled: watch::Sender::new(Instant::now()),
            feed: broadcast::Sender::new(16_384),
            plans_due: Notify::new(),
            expired: Notify::new(),
            crowded: Notify::new(),
        }
    }

    pub fn is_fresh(&self) -> bool {
        self.known.read().lease_ends.is_some_and(|end| Instant::now() < end)
    }

    /// Why Postgres is taken to be down: the lease is over, and the last poll failed.
    pub fn outage(&self) -> Option<String> {
        let failure = self.known.read().failure.clone();
        failure.filter(|_| !self.is_fresh())
    }

    /// Waits for a poll that starts after now. False if none has succeeded.
    pub async fn refresh(&self) -> bool {
        self.refresh_briefly_if(false).await
    }

    pub async fn refresh_briefly_if(&self, has_stale_answer: bool) -> bool {
        let (asked, mut polled) = (Instant::now(), self.polled.subscribe());
        if self.outage().is_some() {
            return false;
        }
        self.hurry.notify_one();
        let patience = if has_stale_answer { SHORT_PATIENCE } else { LONG_PATIENCE };
        let in_time = timeout(patience, polled.wait_for(|started| *started >= asked)).await.is_ok();
        in_time && self.known.read().failure.is_none()
    }

    pub fn subscribe(&self) -> broadcast::Receiver<FeedEvent> {
        self.feed.subscribe()
    }

    /// Finds a deleted category too.
    pub(crate) fn category(&self, id: &CategoryId) -> Option<Arc<Category>> {
        self.known.read().categories.get(id).map(|(category, _)| category.clone())
    }

    pub fn mirrors(&self) -> Vec<Mirror> {
        let known = self.known.read();
        let metrics = known.metrics.keys().cloned().map(Mirror::Metric);
        known.categories.keys().cloned().map(Mirror::Category).chain(metrics).collect()
    }

    pub(crate) fn metric(&self, id: &MetricId) -> Option<MetricStamp> {
        self.known.read().metrics.get(id).map(|(stamp, _)| *stamp)
    }

    pub(crate) fn token(&self, hash: &Hash) -> Option<Arc<Credential>> {
        self.known.read().tokens.get(hash).cloned()
    }

    pub(crate) fn cursor_key(&self) -> Vec<u8> {
        self.known.read().cursor_key.clone()
    }

    /// Takes note of a write by this instance, which must serve it from now on.
    pub(crate) fn committed(&self, category: Category) {
        let mut known = self.known.write();
        let old = known.categories.get(&category.id);
        // By time, as a restore takes versions back.
        if old.is_none_or(|(old, _)| old.written_at < category.written_at) {
            self.learn(&mut known, category, Instant::now());
        }
    }

    pub(crate) fn committed_metrics(&self, metrics: &[Metric]) {
        let mut known = self.known.write();
        metrics.iter().for_each(|metric| known.join(metric, Instant::now()));
    }

    fn learn(&self, known: &mut Known, category: Category, read_at: Instant) {
        let event = FeedEvent { category: category.id.clone(), version: category.version };
        let tag = category.tag;
        let old = known.categories.insert(category.id.clone(), (Arc::new(category), read_at));
        if old.is_none_or(|(old, _)| old.tag != tag) {
            // Nobody may be listening.
            self.feed.send(event).ok();
        }
    }

    async fn poll(&self, seen: &mut Seen, started: Instant) -> store::Result<()> {
        let db = self.pool.get().await?;
        let mut tags = |poll: &poll::Poll| {
            seen.tags
                .extend(poll.written.iter().map(|category| (category.id.clone(), category.tag)));
            seen.tags.values().fold(0, |all, tag| all ^ tag)
        };
        // Recent writes usually explain everything. A long transaction or a restore does not.
        let last = seen.at.take().filter(|_| self.known.read().failure.is_none());
        let mut found = poll::since(&db, last.map(|at| at - TimeDelta::seconds(1))).await?;
        let whole = last.is_none() || tags(&found) != found.tags;
        if whole {
            found = poll::since(&db, None).await?;
            seen.tags =
                found.written.iter().map(|category| (category.id.clone(), category.tag)).collect();
            let key = poll::cursor_key(&db).await?;
            self.known.write().cursor_key = key;
        }
        if seen.tokens != Some(found.tokens) {
            let tokens =
                tokens::all(&db).await?.into_iter().map(|(hash, token)| (hash, Arc::new(token)));
            self.known.write().tokens = tokens.collect();
        }
        (seen.at, seen.tokens) = (Some(found.now), Some(found.tokens));

        // What this instance wrote while the poll ran is newer than what the poll saw.
        let mut known = self.known.write();
        if whole {
            known
                .categories
                .retain(|id, (_, read_at)| *read_at > started || seen.tags.contains_key(id));
        }
        for category in found.written {
            let own = known.categories.get(&category.id).filter(|(_, read_at)| *read_at > started);
            if own.is_none_or(|(own, _)| own.stamp().age() < category.stamp().age()) {
                self.learn(&mut known, category, started);
            }
        }
        known.metrics.retain(|_, (_, read_at)| *read_at > started);
        found.metrics.iter().for_each(|metric| known.join(metric, started));
        known.lease_ends = Some(started + LEASE);

        let jobs = [
            (found.plans_due, &self.plans_due),
            (found.expired, &self.expired),
            (found.crowded, &self.crowded),
        ];
        jobs.into_iter().filter(|(has_work, _)| *has_work).for_each(|(_, job)| job.notify_one());
        Ok(())
    }
}

impl Service {
    /// Polls Postgres once.
    pub async fn poll(&self, seen: &mut Seen) -> store::Result<()> {
        let started = Instant::now();
        let result = self.watch.poll(seen, started).await;
        let failure = result.as_ref().err().map(ToString::to_string);
        let failed_before =
            std::mem::replace(&mut self.watch.known.write().failure, failure).is_some();
        match (&result, failed_before) {
            (Err(error), false) => {
                tracing::warn!(%error, "lost Postgres; serving the last known orders")
            }
            (Ok(()), true) => {
                tracing::info!("Postgres is back");
                [
                    &self.writes,
                    &self.reads,
                    &self.storefront_reads,
                    &self.signal_writes,
                    &self.leader_reads,
                ]
                .into_iter()
                .for_each(Pool::reset);
            }
            _ => {}
        }
        self.watch.polled.send_replace(started);
        result
    }

    /// Waits until the next poll is due.
    pub async fn poll_due(&self) {
        let last = *self.watch.polled.borrow();
        sleep_until(last + LEAST_INTERVAL).await;
        tokio::select! {
            () = sleep_until(last + INTERVAL) => {}
            () = self.watch.hurry.notified() => {}
        }
    }
}
