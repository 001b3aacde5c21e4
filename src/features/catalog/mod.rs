//! Products and categories, and files of them.

pub mod categories;
pub mod export;
pub mod import;
pub mod products;

use tokio::sync::Semaphore;

use crate::{engine::Engine, store::Pool};

pub struct Catalog {
    pub(crate) engine: Engine,
    pub(crate) reads: Pool,
    /// Bounds the imports under way.
    pub(crate) imports: Semaphore,
}
