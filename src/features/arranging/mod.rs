//! Changing an order, and taking a change back.

pub mod changes;
pub mod curated;
pub mod expiry;
pub mod undo;
