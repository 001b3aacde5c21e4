//! Ranks products by metrics, such as sales.
//!
//! `signals` adds incoming events to a metric's totals in Postgres, from where Redis catches up. `rankings`
//! reads a ranking from the page cache, Redis or Postgres, and `standings` shapes it into a response.
//! `hidden` keeps hidden products out of the public ones.
//! `trends` ranks for staff, comparing a running period with the same part of the one before.
//! `orders` turns a file of orders into signals.

pub mod hidden;
pub mod orders;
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
    pub(crate) hidden: tokio::sync::Mutex<Option<std::sync::Arc<hidden::HiddenProducts>>>,
    pub(crate) batches: Semaphore,
    pub(crate) timezone: Tz,
}
