//! Health and maintenance.

pub mod health;
mod schema;
pub mod spacing;

use crate::{engine::Engine, mirror::Mirror, store::Schema, workload::ReadPools};

pub struct Maintenance {
    pub(crate) engine: Engine,
    pub(crate) reads: ReadPools,
    pub(crate) schema: Schema,
    pub(crate) mirror: Mirror,
}
