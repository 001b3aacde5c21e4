//! The latest state of each category and metric that this instance knows, from polls and its own writes.

use std::{
    collections::{HashMap, HashSet},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Instant,
};

use futures_util::{FutureExt, future::BoxFuture};
use parking_lot::RwLock;

use super::{feed::Feed, poller::PollListener, subject::MirrorSubject};
use crate::{
    domain::{
        CategoryId, MarketId, MetricId, Version,
        leaders::{Metric, MetricStamp},
    },
    store,
    store::{Db, categories::Category, poll::Poll},
};

/// Each value is paired with the earliest time at which it can have been read.
#[derive(Default)]
pub struct KnownState {
    categories: RwLock<HashMap<CategoryId, (Arc<Category>, Instant)>>,
    metrics: RwLock<HashMap<MetricId, (MetricStamp, Instant)>>,
    markets: RwLock<Vec<MarketId>>,
    /// Counts the changes of any category that this instance has learned of.
    changes: AtomicU64,
    pub feed: Feed,
}

impl KnownState {
    /// Also returns deleted categories.
    pub fn category(&self, id: &CategoryId) -> Option<Arc<Category>> {
        self.categories.read().get(id).map(|(category, _)| category.clone())
    }

    pub fn metric(&self, id: &MetricId) -> Option<MetricStamp> {
        self.metrics.read().get(id).map(|(stamp, _)| *stamp)
    }

    pub fn has_metrics(&self) -> bool {
        !self.metrics.read().is_empty()
    }

    pub fn has_market(&self, id: &MarketId) -> bool {
        self.markets.read().contains(id)
    }

    pub fn changes(&self) -> u64 {
        self.changes.load(Ordering::Relaxed)
    }

    pub fn versions(&self) -> HashMap<CategoryId, Version> {
        self.categories.read().iter().map(|(id, (it, _))| (id.clone(), it.version)).collect()
    }

    pub fn subjects(&self) -> Vec<MirrorSubject> {
        let mut subjects =
            Vec::from_iter(self.categories.read().keys().cloned().map(MirrorSubject::Category));
        subjects.extend(self.metrics.read().keys().cloned().map(MirrorSubject::Metric));
        subjects
    }

    /// Records a write by this instance, which must serve it from now on.
    pub fn committed(&self, category: Category) {
        self.update_category(category, Instant::now(), |_| true);
    }

    pub fn update_metrics(&self, metrics: &[Metric], read_at: Instant) {
        merge_metrics(&mut self.metrics.write(), metrics, read_at);
    }

    /// Stores `new`, unless the known state `may_be_newer`, by when it was read, and was written no earlier.
    /// Versions cannot be compared for this, as a database restore lowers them.
    fn update_category(
        &self,
        new: Category,
        read_at: Instant,
        may_be_newer: impl Fn(Instant) -> bool,
    ) {
        let mut categories = self.categories.write();
        let old = categories.get(&new.id);
        if old.is_some_and(|(old, at)| may_be_newer(*at) && old.written_at >= new.written_at) {
            return;
        }
        if old.is_none_or(|(old, _)| old.digest != new.digest) {
            self.changes.fetch_add(1, Ordering::Relaxed);
            self.feed.announce(&new);
        }
        categories.insert(new.id.clone(), (Arc::new(new), read_at));
    }
}

impl PollListener for KnownState {
    fn on_poll<'a>(&'a self, _: &'a Db, poll: &'a Poll) -> BoxFuture<'a, store::Result<()>> {
        // What this instance wrote while the poll ran is newer than what the poll saw.
        let is_later = |read_at: Instant| read_at > poll.started;
        if poll.is_complete {
            let ids: HashSet<_> = poll.written.iter().map(|category| &category.id).collect();
            self.categories.write().retain(|id, (_, at)| is_later(*at) || ids.contains(id));
        }
        for category in &poll.written {
            self.update_category(category.clone(), poll.started, is_later);
        }
        let mut metrics = self.metrics.write();
        metrics.retain(|_, (_, at)| is_later(*at));
        merge_metrics(&mut metrics, &poll.metrics, poll.started);
        self.markets.write().clone_from(&poll.markets);
        self.feed.announce_revisions(poll);
        std::future::ready(Ok(())).boxed()
    }
}

fn merge_metrics(
    known: &mut HashMap<MetricId, (MetricStamp, Instant)>,
    metrics: &[Metric],
    read_at: Instant,
) {
    for Metric { id, stamp } in metrics {
        let known = known.entry(id.clone()).or_insert((*stamp, read_at));
        *known = (known.0.join(*stamp), known.1.max(read_at));
    }
}
