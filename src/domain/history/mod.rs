//! The record of a category's changes, and what is computed from it.
//!
//! A `change` is hashed into a `chain`, and a `stamp` names the state after it. To take changes back,
//! `obstacles` finds what is in the way, an `outline` finds from their `reversals` which changes stand, and
//! `replay` redoes those. `rewind` and `diff` read past orders; `timeline`, `exposure`, `placements` and
//! `attribute` feed the reports, which go by each change's `effect`, also `in_market`.

pub mod attribute;
pub mod chain;
pub mod change;
pub mod diff;
pub mod effect;
pub mod exposure;
pub mod in_market;
pub mod obstacles;
pub mod outline;
pub mod placements;
pub mod replay;
pub mod reversals;
pub mod rewind;
pub mod stamp;
pub mod timeline;
