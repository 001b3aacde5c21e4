//! Products and categories: editing them, and importing and exporting files.
//!
//! `products` edits by id, `variants` by SKU, and `import` reads a file. Each turns its input into a `delta`,
//! which one code path applies, as it does for a Shopify pull. `categories` manages categories and their
//! settings, and `markets` markets.
//! `history` lists a product's changes, `lookup` resolves pasted ids and SKUs, and `export`
//! writes an order as a spreadsheet.

pub mod categories;
pub mod delta;
pub mod export;
pub mod history;
pub mod import;
pub mod lookup;
pub mod markets;
pub mod products;
pub mod variants;

use std::sync::Arc;

use tokio::sync::Semaphore;

use crate::{
    clock::Clock, engine::Engine, features::leaders::Leaders, mirror::Mirror, workload::ReadPools,
};

pub struct Catalog {
    pub(crate) engine: Engine,
    pub(crate) reads: ReadPools,
    pub(crate) mirror: Mirror,
    pub(crate) clock: Clock,
    /// Counts a file that lists orders.
    pub(crate) leaders: Arc<Leaders>,
    pub(crate) imports: Semaphore,
}
