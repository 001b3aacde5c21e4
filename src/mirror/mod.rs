//! What Redis and this instance hold of Postgres's state: how fresh it is, and its repair.

pub mod cache;
pub mod order;
pub mod poller;
pub mod repair;
pub mod subject;
pub mod view;

use std::{ops::Deref, sync::Arc};

use tokio_util::task::TaskTracker;

use self::{poller::Poller, repair::Repairs};
use crate::redis::Redis;

#[derive(Clone)]
pub struct Mirror(Arc<MirrorInner>);

pub struct MirrorInner {
    pub redis: Redis,
    pub poller: Poller,
    repairs: Repairs,
    tasks: TaskTracker,
}

impl Deref for Mirror {
    type Target = MirrorInner;

    fn deref(&self) -> &MirrorInner {
        &self.0
    }
}

impl Mirror {
    /// Repairs run among `tasks`.
    pub fn new(redis: Redis, poller: Poller, repairs: Repairs, tasks: TaskTracker) -> Self {
        Self(Arc::new(MirrorInner { redis, poller, repairs, tasks }))
    }
}
