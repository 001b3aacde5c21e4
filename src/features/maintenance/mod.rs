//! Health and maintenance.

pub mod health;
mod schema;
pub mod spacing;

use crate::{engine::Engine, mirror::Mirror, store::WritePool, workload::ReadPools};

pub struct Maintenance {
    pub(crate) engine: Engine,
    pub(crate) reads: ReadPools,
    /// Migrations cannot go through the engine, which needs their tables.
    pub(crate) schema: WritePool,
    pub(crate) mirror: Mirror,
}
