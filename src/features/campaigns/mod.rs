//! Plans: operations for later.

pub mod plans;
pub mod preview;
pub mod schedule;

use crate::{engine::Engine, mirror::Mirror, store::Pool};

pub struct Campaigns {
    pub(crate) engine: Engine,
    pub(crate) reads: Pool,
    pub(crate) mirror: Mirror,
}
