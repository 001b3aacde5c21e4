//! Changing an order, and taking a change back.

pub mod changes;
pub mod curated;
pub mod expiry;
pub mod undo;
mod why;

use crate::{engine::Engine, mirror::Mirror, store::Pool};

pub struct Arranging {
    pub(crate) engine: Engine,
    pub(crate) reads: Pool,
    pub(crate) mirror: Mirror,
}
