//! Health and maintenance.

pub mod health;
mod schema;
pub mod spacing;

use crate::{engine::Engine, mirror::Mirror, store::Pool};

pub struct Maintenance {
    pub(crate) engine: Engine,
    pub(crate) reads: Pool,
    pub(crate) writes: Pool,
    pub(crate) mirror: Mirror,
}
