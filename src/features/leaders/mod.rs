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
    mirror::{Mirror, cache::Pages},
    store::Pool,
};

pub struct Leaders {
    /// On the connections of `signal_writes`.
    pub(crate) engine: Engine,
    pub(crate) signal_writes: Pool,
    pub(crate) reads: Pool,
    /// For rankings, which storefronts may ask for.
    pub(crate) leader_reads: Pool,
    pub(crate) mirror: Mirror,
    pub(crate) pages: Pages<LeadersKey>,
    /// Bounds the batches of signals under way.
    pub(crate) batches: Semaphore,
    pub(crate) timezone: Tz,
}
