//! Changing an order, and taking a change back.

pub mod changes;
pub mod curated;
pub mod expiry;
pub mod undo;
mod why;

use crate::{engine::Engine, mirror::Mirror, workload::ReadPools};

pub struct Arranging {
    pub(crate) engine: Engine,
    pub(crate) reads: ReadPools,
    pub(crate) mirror: Mirror,
}
