//! Rankings by numbers.

pub mod rankings;
pub mod signals;
pub mod standings;
pub mod trends;

use chrono_tz::Tz;
use tokio::sync::Semaphore;

use self::rankings::LeadersKey;
use crate::{
    engine::Engine,
    mirror::{Mirror, cache::PageCache},
    workload::ReadPools,
};

pub struct Leaders {
    pub(crate) engine: Engine,
    pub(crate) reads: ReadPools,
    pub(crate) mirror: Mirror,
    pub(crate) pages: PageCache<LeadersKey>,
    /// Bounds the batches of signals under way.
    pub(crate) batches: Semaphore,
    pub(crate) timezone: Tz,
}
