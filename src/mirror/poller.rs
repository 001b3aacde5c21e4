//! What this instance knows of Postgres, and how fresh that is.
//!
//! Redis cannot know that it is stale, so every storefront answer is judged against this. One
//! read-only statement, four times a second, keeps it current and renews a lease.

use std::{collections::HashMap, sync::Arc, time::Duration};

use chrono::TimeDelta;
use parking_lot::{Mutex, RwLock};
use serde::Serialize;
use tokio::{
    sync::{Notify, broadcast, watch},
    time::{Instant, sleep_until, timeout},
};
use utoipa::ToSchema;

use super::{cache::unreachable, subject::MirrorSubject, view::no_category};
use crate::{
    auth::Credential,
    clock::Clock,
    domain::{
        CategoryId, MetricId, Time, Version,
        history::chain::Hash,
        leaders::{Metric, MetricStamp},
    },
    error::Result,
    store::{self, Database, Pool, categories::Category, jobs::DueQuery, poll, tokens},
};

const POLL_TIMEOUT: Duration = Duration::from_secs(3);
const INTERVAL: Duration = Duration::from_millis(250);
/// Requests can hurry the next poll, but only this much.
const LEAST_INTERVAL: Duration = Duration::from_millis(50);
/// Counted from when a poll started.
pub const LEASE: Duration = Duration::from_secs(1);
/// How long a request waits for a poll if it has a stale answer to give, and if it has none.
const SHORT_REFRESH_TIMEOUT: Duration = Duration::from_millis(500);
const LONG_REFRESH_TIMEOUT: Duration = Duration::from_secs(5);

/// A change to a category or its products can now be read.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct FeedEvent {
    pub category: CategoryId,
    pub version: Version,
}

/// The last write to products, and the last batch of signals, that can be read.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Revisions {
    pub catalog: i64,
    pub signals: i64,
}

pub struct Poller {
    database: Database,
    pool: Pool,
    known: RwLock<KnownState>,
    poll_now: Notify,
    /// When the last finished poll started.
    polled: watch::Sender<Instant>,
    feed: broadcast::Sender<FeedEvent>,
    revisions: watch::Sender<Revisions>,
    /// Each job's query, and how it is called when it has work.
    jobs: Mutex<Vec<(DueQuery, Arc<Notify>)>>,
    clock: Clock,
}

#[derive(Default)]
struct KnownState {
    /// Each with a moment at or after which it was read.
    categories: HashMap<CategoryId, (Arc<Category>, Instant)>,
    metrics: HashMap<MetricId, (MetricStamp, Instant)>,
    tokens: HashMap<Hash, Arc<Credential>>,
    secrets: poll::Secrets,
    lease_ends: Option<Instant>,
    /// Why the last poll failed.
    failure: Option<String>,
}

/// What the last poll saw.
#[derive(Default)]
pub struct PollCursor {
    at: Option<Time>,
    digests: HashMap<CategoryId, i64>,
    tokens: Option<i64>,
    was_read_only: bool,
}

impl KnownState {
    fn join(&mut self, Metric { id, stamp }: &Metric, read_at: Instant) {
        let known = self.metrics.entry(id.clone()).or_insert((*stamp, read_at));
        *known = (known.0.join(*stamp), known.1.max(read_at));
    }
}

impl Poller {
    pub fn new(database: &Database, clock: Clock) -> Self {
        Self {
            database: database.clone(),
            pool: database.pool(1, 1, POLL_TIMEOUT),
            known: RwLock::default(),
            poll_now: Notify::new(),
            polled: watch::Sender::new(Instant::now()),
            feed: broadcast::Sender::new(16_384),
            revisions: watch::Sender::default(),
            jobs: Mutex::default(),
            clock,
        }
    }

    pub fn is_fresh(&self) -> bool {
        self.known.read().lease_ends.is_some_and(|end| Instant::now() < end)
    }

    /// Why Postgres is taken to be down: the lease is over, and the last poll failed.
    fn outage(&self) -> Option<String> {
        let failure = self.known.read().failure.clone();
        failure.filter(|_| !self.is_fresh())
    }

    /// Waits for a poll that starts after now. False if none has succeeded.
    pub async fn refresh(&self) -> bool {
        self.refresh_within(false).await
    }

    pub async fn refresh_within(&self, has_stale_answer: bool) -> bool {
        let (asked, mut polled) = (Instant::now(), self.polled.subscribe());
        if self.outage().is_some() {
            return false;
        }
        self.poll_now.notify_one();
        let limit = if has_stale_answer { SHORT_REFRESH_TIMEOUT } else { LONG_REFRESH_TIMEOUT };
        let in_time = timeout(limit, polled.wait_for(|started| *started >= asked)).await.is_ok();
        in_time && self.known.read().failure.is_none()
    }

    /// From now on, each poll calls if this query has work that is due.
    pub fn follow(&self, work: DueQuery) -> Arc<Notify> {
        let wake = Arc::new(Notify::new());
        self.jobs.lock().push((work, wake.clone()));
        wake
    }

    /// Calls a job without waiting for the next poll.
    pub fn wake(&self, work: DueQuery) {
        let jobs = self.jobs.lock();
        jobs.iter().filter(|(its, _)| *its == work).for_each(|(_, wake)| wake.notify_one());
    }

    pub fn subscribe(&self) -> broadcast::Receiver<FeedEvent> {
        self.feed.subscribe()
    }

    pub fn subscribers(&self) -> usize {
        self.feed.receiver_count()
    }

    pub fn revisions(&self) -> watch::Receiver<Revisions> {
        self.revisions.subscribe()
    }

    /// Finds a deleted category too.
    pub fn category(&self, id: &CategoryId) -> Option<Arc<Category>> {
        self.known.read().categories.get(id).map(|(category, _)| category.clone())
    }

    /// What is known of a category, and whether Postgres vouches for it.
    pub async fn locate(
        &self,
        id: &CategoryId,
        least: Option<Version>,
    ) -> Result<(Arc<Category>, bool)> {
        let known = || self.category(id).filter(|category| !category.settings.deleted);
        let suffices = |category: &Arc<Category>| Some(category.version) >= least;
        if self.is_fresh()
            && let Some(category) = known().filter(suffices)
        {
            return Ok((category, true));
        }
        let fresh = self.refresh_within(known().filter(suffices).is_some()).await;
        match known() {
            Some(category) if fresh || suffices(&category) => Ok((category, fresh)),
            None if fresh => Err(no_category(id).into()),
            _ => Err(unreachable()),
        }
    }

    pub fn mirrored(&self) -> Vec<MirrorSubject> {
        let known = self.known.read();
        let metrics = known.metrics.keys().cloned().map(MirrorSubject::Metric);
        known.categories.keys().cloned().map(MirrorSubject::Category).chain(metrics).collect()
    }

    pub fn has_metrics(&self) -> bool {
        !self.known.read().metrics.is_empty()
    }

    pub fn metric(&self, id: &MetricId) -> Option<MetricStamp> {
        self.known.read().metrics.get(id).map(|(stamp, _)| *stamp)
    }

    pub fn token(&self, hash: &Hash) -> Option<Arc<Credential>> {
        self.known.read().tokens.get(hash).cloned()
    }

    pub fn cursor_key(&self) -> Vec<u8> {
        self.known.read().secrets.cursor_key.clone()
    }

    /// The shop's name in Redis.
    pub fn shop(&self) -> String {
        self.known.read().secrets.shop.clone()
    }

    /// Why Postgres cannot do its job, although it answers.
    pub fn trouble(&self) -> Option<&'static str> {
        self.database.trouble()
    }

    /// Takes note of a write by this instance, which must serve it from now on.
    pub fn committed(&self, category: Category) {
        let mut known = self.known.write();
        let old = known.categories.get(&category.id);
        // By time, as a restore takes versions back.
        if old.is_none_or(|(old, _)| old.written_at < category.written_at) {
            self.update_category(&mut known, category, Instant::now());
        }
    }

    pub fn committed_metrics(&self, metrics: &[Metric]) {
        let mut known = self.known.write();
        metrics.iter().for_each(|metric| known.join(metric, Instant::now()));
    }

    fn update_category(&self, known: &mut KnownState, category: Category, read_at: Instant) {
        let event = FeedEvent { category: category.id.clone(), version: category.version };
        let digest = category.digest;
        let old = known.categories.insert(category.id.clone(), (Arc::new(category), read_at));
        if old.is_none_or(|(old, _)| old.digest != digest) {
            // Nobody may be listening.
            self.feed.send(event).ok();
        }
    }

    async fn poll_once(&self, seen: &mut PollCursor, started: Instant) -> store::Result<()> {
        let db = self.pool.probe().await?;
        let (jobs, wakes): (Vec<_>, Vec<_>) = self.jobs.lock().iter().cloned().unzip();
        let mut digests = |poll: &poll::Poll| {
            seen.digests
                .extend(poll.written.iter().map(|category| (category.id.clone(), category.digest)));
            seen.digests.values().fold(0, |all, digest| all ^ digest)
        };
        // Recent writes usually explain everything. A long transaction or a restore does not.
        let last = seen.at.take().filter(|_| self.known.read().failure.is_none());
        let mut found = poll::since(&db, last.map(|at| at - TimeDelta::seconds(1)), &jobs).await?;
        // The next poll connects anew, and may find another server that takes writes.
        match (found.is_read_only, std::mem::replace(&mut seen.was_read_only, found.is_read_only)) {
            (true, _) => self.database.mark_read_only(LEASE),
            (false, true) => self.database.reset_connections(),
            (false, false) => {}
        }
        if found.is_standby {
            return Err(store::Error::Unreachable("it is a standby; name the primary too".into()));
        }
        let whole = last.is_none() || digests(&found) != found.digests;
        if whole {
            found = poll::since(&db, None, &jobs).await?;
            seen.digests = found
                .written
                .iter()
                .map(|category| (category.id.clone(), category.digest))
                .collect();
            let secrets = poll::secrets(&db).await?;
            self.known.write().secrets = secrets;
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
                .retain(|id, (_, read_at)| *read_at > started || seen.digests.contains_key(id));
        }
        for category in found.written {
            let own = known.categories.get(&category.id).filter(|(_, read_at)| *read_at > started);
            if own.is_none_or(|(own, _)| own.written_at < category.written_at) {
                self.update_category(&mut known, category, started);
            }
        }
        known.metrics.retain(|_, (_, read_at)| *read_at > started);
        found.metrics.iter().for_each(|metric| known.join(metric, started));
        known.lease_ends = Some(started + LEASE);
        let signals = found.metrics.iter().map(|metric| metric.stamp.revision).max().unwrap_or(0);
        let revisions = Revisions { catalog: found.catalog, signals };
        self.revisions.send_if_modified(|last| std::mem::replace(last, revisions) != revisions);

        let now = self.clock.read(found.now);
        let due = found.due.iter().zip(wakes).filter(|(due, _)| due.is_some_and(|due| due <= now));
        due.for_each(|(_, wake)| wake.notify_one());
        Ok(())
    }

    /// Polls Postgres once.
    pub async fn poll(&self, seen: &mut PollCursor) -> store::Result<()> {
        let started = Instant::now();
        let result = self.poll_once(seen, started).await;
        let failure = result.as_ref().err().map(ToString::to_string);
        let failed_before = std::mem::replace(&mut self.known.write().failure, failure).is_some();
        match (&result, failed_before) {
            (Err(error), false) => {
                tracing::warn!(%error, "lost Postgres; serving the last known orders")
            }
            (Ok(()), true) => {
                tracing::info!("Postgres is back");
                self.database.reset_connections();
            }
            _ => {}
        }
        self.database.set_outage(self.outage());
        self.polled.send_replace(started);
        result
    }

    /// Waits until the next poll is due.
    pub async fn poll_due(&self) {
        let last = *self.polled.borrow();
        sleep_until(last + LEAST_INTERVAL).await;
        tokio::select! {
            () = sleep_until(last + INTERVAL) => {}
            () = self.poll_now.notified() => {}
        }
    }
}
