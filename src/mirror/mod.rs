//! The copies of Postgres's state, in Redis and in this process: how fresh they are, and their repair.
//!
//! The `poller` asks Postgres what has changed, and tells `known` (each category's and metric's latest
//! stamp), `identity` and its other listeners. A page in the `cache` is served only while it matches
//! what is known. The engine hands each commit to `publish`. Where Redis is not at the known stamp,
//! `repair` catches it up or rebuilds it, one `subject` at a time. `order` reads a `view` of a
//! category from Redis if that has it, and else from Postgres. `indexes` keeps categories in memory, to filter.

pub mod cache;
pub mod feed;
mod identity;
pub mod indexes;
mod known;
pub mod order;
pub mod poller;
pub mod publish;
pub mod repair;
pub mod subject;
pub mod view;

use std::{ops::Deref, sync::Arc};

use tokio_util::task::TaskTracker;

use self::{identity::ShopIdentity, known::KnownState, poller::Poller, repair::Repairs};
use crate::{
    domain::{CategoryId, MarketId, Version},
    error::Result,
    redis::Redis,
    store::categories::Category,
};

#[derive(Clone)]
pub struct Mirror(Arc<MirrorInner>);

pub struct MirrorInner {
    pub(crate) redis: Redis,
    pub poller: Poller,
    pub known: Arc<KnownState>,
    pub identity: Arc<ShopIdentity>,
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
    /// Repairs are spawned on `tasks`, so that shutdown can wait for them.
    pub fn new(redis: Redis, poller: Poller, repairs: Repairs, tasks: TaskTracker) -> Self {
        let identity = poller.add_listener(ShopIdentity::default());
        let known = poller.add_listener(KnownState::default());
        Self(Arc::new(MirrorInner { redis, poller, known, identity, repairs, tasks }))
    }

    pub fn is_redis_connected(&self) -> bool {
        self.redis.is_connected()
    }

    /// Connects to Redis if necessary, and returns whether it accepts this shop's writes.
    pub async fn probe_redis(&self) -> bool {
        self.redis.connect_and_probe(&self.identity.name_in_redis()).await.is_ok()
    }

    /// Returns a category's known state and whether that is fresh. It polls first if the state is stale or
    /// below version `least`, but the result can still be below `least` if that version does not exist.
    pub async fn locate(
        &self,
        id: &CategoryId,
        least: Option<Version>,
    ) -> Result<(Arc<Category>, bool)> {
        let known = || self.known.category(id).filter(|category| !category.settings.deleted);
        let suffices = |category: &Arc<Category>| Some(category.version) >= least;
        if self.poller.is_fresh()
            && let Some(category) = known().filter(suffices)
        {
            return Ok((category, true));
        }
        let fresh = self.poller.refresh(known().filter(suffices).is_some()).await;
        match known() {
            Some(category) if fresh || suffices(&category) => Ok((category, fresh)),
            None if fresh => Err(view::no_category(id).into()),
            _ => Err(cache::unreachable()),
        }
    }

    /// Refuses a market that does not exist. It polls first, unless the market is known.
    pub async fn check_market(&self, id: Option<&MarketId>) -> Result<()> {
        match id.filter(|id| !self.known.has_market(id)) {
            None => Ok(()),
            Some(_) if !self.poller.refresh(false).await => Err(cache::unreachable()),
            Some(id) if self.known.has_market(id) => Ok(()),
            Some(id) => Err(view::no_market(id).into()),
        }
    }
}
