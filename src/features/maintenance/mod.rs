//! Operators' tasks, which commands, admin routes and jobs call.
//!
//! `health` reports whether Redis is in step with a category, and rebuilds it. `schema` migrates the database
//! and refreshes its planner statistics. `spacing` respaces scores so that moves keep finding room.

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
