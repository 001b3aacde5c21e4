//! Publishes a commit to Redis and to this instance's known state.

use std::{sync::Arc, time::Instant};

use super::{Mirror, repair::Repair, subject::MirrorSubject};
use crate::{
    domain::{Change, ServedCard, Stamp, leaders::Metric},
    store::{Db, categories::Category, metrics},
};

/// What one transaction did to a category.
pub struct CategoryUpdate {
    pub from: Stamp,
    pub to: Category,
    /// `None` if one script cannot apply it, so that Redis has to catch up from Postgres.
    pub patch: Option<Patch>,
}

#[derive(Default)]
pub struct Patch {
    pub change: Option<Arc<Change>>,
    /// The cards of the members that have joined, or whose details were written.
    pub cards: Vec<ServedCard>,
}

impl Mirror {
    /// Patches Redis. If that is not possible, starts a repair and returns it.
    pub async fn publish(
        &self,
        CategoryUpdate { from, to, patch }: CategoryUpdate,
    ) -> Option<Repair> {
        let mut is_published = false;
        if let Some(Patch { change, cards }) = &patch {
            let entries = change.as_ref().map_or(&[][..], |change| &change.entries);
            let group = self.redis.category(&to.id);
            let published = group.publish((from, to.stamp()), entries, cards, to.settings.sold_out);
            is_published = published.await.unwrap_or(false);
        }
        let subject = MirrorSubject::Category(to.id.clone());
        self.known.committed(to);
        (!is_published).then(|| self.repair(subject))
    }

    /// Republishes every metric after a write to products, because leaders show products' details.
    pub async fn publish_catalog(&self, db: &Db) {
        if self.known.has_metrics()
            && let Ok(metrics) = metrics::all(db).await
        {
            self.publish_metrics(metrics);
        }
    }

    /// Starts a catch-up of each metric in Redis. The repairs run whether or not they are awaited.
    pub fn publish_metrics(&self, committed: Vec<Metric>) -> Vec<Repair> {
        self.known.update_metrics(&committed, Instant::now());
        committed.into_iter().map(|metric| self.repair(MirrorSubject::Metric(metric.id))).collect()
    }
}
