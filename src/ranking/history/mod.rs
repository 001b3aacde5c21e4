//! The record of changes, and what follows from it.

pub mod chain;
pub mod change;
pub mod diff;
pub mod exposure;
pub mod past;
mod replay;
pub mod stamp;
pub mod timeline;
