//! Plans: operations for later.

pub mod plans;
pub mod preview;
pub mod schedule;
