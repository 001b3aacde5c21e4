//! Rankings by numbers.

pub mod rankings;
pub mod signals;
pub mod standings;
pub mod trends;

use std::sync::Arc;

use chrono_tz::Tz;
use tokio::sync::Semaphore;

use self::rankings::LeadersKey;
use crate::{
    engine::Engine,
    mirror::{Mirror, cache::PageCache},
    store::Pool,
};

pub struct Leaders {
    /// On connections that signals have to themselves.
    pub(crate) engine: Engine,
    pub(crate) reads: Pool,
    /// For what storefronts ask of a category, and of the whole shop.
    pub(crate) passes: Pool,
    pub(crate) rankings: Pool,
    pub(crate) mirror: Mirror,
    pub(crate) pages: Arc<PageCache<LeadersKey>>,
    /// Bounds the batches of signals under way.
    pub(crate) batches: Semaphore,
    pub(crate) timezone: Tz,
}
