//! Editing a category's curated order, and reading it in the back office.
//!
//! `changes` applies an editor's operations as one change, `undo` reverses a change, and `expiry` ends pins
//! and hides whose time is up. All three write through the engine. `curated` reads the order and one member's
//! details, for which `why` finds the changes that added, placed, pinned or hid the member.

pub mod away;
pub mod changes;
pub mod curated;
pub mod expiry;
pub mod undo;
mod why;

use crate::{clock::Clock, engine::Engine, mirror::Mirror, workload::ReadPools};

pub struct Arranging {
    pub(crate) engine: Engine,
    pub(crate) reads: ReadPools,
    pub(crate) mirror: Mirror,
    pub(crate) clock: Clock,
}
