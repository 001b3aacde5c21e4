//! Plans: operations for later.

mod checks;
pub mod edit;
mod plans;
mod preview;
mod schedule;

use crate::{engine::Engine, mirror::Mirror, workload::ReadPools};

pub struct Campaigns {
    pub(crate) engine: Engine,
    pub(crate) reads: ReadPools,
    pub(crate) mirror: Mirror,
}
