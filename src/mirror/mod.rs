//! What Redis and this instance hold of Postgres's state: how fresh it is, and its repair.

pub mod cache;
pub mod mirrored;
pub mod order;
pub mod repair;
pub mod view;
pub mod watch;

use std::{ops::Deref, sync::Arc};

use tokio_util::task::TaskTracker;

use self::{repair::Repairs, watch::Watch};
use crate::redis::Redis;

#[derive(Clone)]
pub struct Mirror(Arc<Parts>);

pub struct Parts {
    pub redis: Redis,
    pub watch: Watch,
    repairs: Repairs,
    tasks: TaskTracker,
}

impl Deref for Mirror {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.0
    }
}

impl Mirror {
    /// Repairs run among `tasks`.
    pub fn new(redis: Redis, watch: Watch, repairs: Repairs, tasks: TaskTracker) -> Self {
        Self(Arc::new(Parts { redis, watch, repairs, tasks }))
    }
}
