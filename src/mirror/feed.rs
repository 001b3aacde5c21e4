//! Notifies subscribers of each change as soon as this instance can serve it.

use serde::Serialize;
use tokio::sync::{broadcast, watch};
use utoipa::ToSchema;

use crate::{
    domain::{CategoryId, Version},
    store::{categories::Category, poll::Poll},
};

/// A change to a category or its products can now be read.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct FeedEvent {
    pub category: CategoryId,
    pub version: Version,
}

/// The revisions of the latest readable write to products and batch of signals.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Revisions {
    pub catalog: i64,
    pub signals: i64,
}

pub struct Feed {
    pub events: broadcast::Sender<FeedEvent>,
    pub revisions: watch::Sender<Revisions>,
}

impl Default for Feed {
    fn default() -> Self {
        Self { events: broadcast::Sender::new(16_384), revisions: watch::Sender::default() }
    }
}

impl Feed {
    pub(super) fn announce(&self, category: &Category) {
        // This fails only if nobody is listening.
        self.events
            .send(FeedEvent { category: category.id.clone(), version: category.version })
            .ok();
    }

    pub(super) fn announce_revisions(&self, poll: &Poll) {
        let signals = poll.metrics.iter().map(|metric| metric.stamp.revision).max().unwrap_or(0);
        let revisions = Revisions { catalog: poll.catalog, signals };
        self.revisions.send_if_modified(|last| std::mem::replace(last, revisions) != revisions);
    }
}
