//! Plans: operations for later.

mod checks;
pub mod edit;
mod plans;
mod preview;
mod schedule;

use crate::{engine::Engine, mirror::Mirror, store::Pool};

pub struct Campaigns {
    pub(crate) engine: Engine,
    pub(crate) reads: Pool,
    pub(crate) mirror: Mirror,
}
