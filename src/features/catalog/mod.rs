//! Products and categories, and files of them.

pub mod categories;
pub mod delta;
pub mod export;
pub mod history;
pub mod import;
pub mod lookup;
pub mod products;
pub mod variants;

use chrono_tz::Tz;
use tokio::sync::Semaphore;

use crate::{clock::Clock, engine::Engine, workload::ReadPools};

pub struct Catalog {
    pub(crate) engine: Engine,
    pub(crate) reads: ReadPools,
    pub(crate) clock: Clock,
    /// Of the dates in files.
    pub(crate) timezone: Tz,
    /// Bounds the imports under way.
    pub(crate) imports: Semaphore,
}
