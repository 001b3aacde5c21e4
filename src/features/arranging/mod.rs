//! Editing a category's curated order, and reading it in the back office.
//!
//! `changes` applies an editor's operations as one change, and `expiry` ends the pins, hides and holds whose time
//! is up. `curated` reads the order and one member's details, for which `why` finds the changes that added,
//! placed, pinned or hid the member. `away` lists the decisions on products that are away.

pub mod away;
pub mod changes;
pub mod curated;
pub mod expiry;

mod why;

use std::sync::Arc;

use crate::{
    clock::Clock,
    engine::Engine,
    mirror::{Mirror, indexes::Indexes},
    workload::ReadPools,
};

pub struct Arranging {
    pub(crate) engine: Engine,
    pub(crate) reads: ReadPools,
    pub(crate) mirror: Mirror,
    pub(crate) indexes: Arc<Indexes>,
    pub(crate) clock: Clock,
}
