//! The record of changes, and what follows from it.

pub mod attribute;
pub mod chain;
pub mod change;
pub mod diff;
pub mod exposure;
pub mod past;
pub mod placements;
mod replay;
pub mod rewind;
pub mod stamp;
pub mod timeline;
