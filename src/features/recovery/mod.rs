//! Taking mistakes back: one change, or many as one.
//!
//! `selection` finds the changes that a request means, with their records in categories and in the catalog.
//! `undo` takes them back in one write, the `details` of products first and then each category.

mod details;
pub mod selection;
pub mod undo;

use crate::{clock::Clock, engine::Engine, workload::ReadPools};

pub struct Recovery {
    pub(crate) engine: Engine,
    pub(crate) reads: ReadPools,
    pub(crate) clock: Clock,
}
