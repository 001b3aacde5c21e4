//! A category's order, and the operations on it.
//!
//! Each `member` has a score (see `scores`) and a state, from which `served` derives what shoppers
//! see. Each `op` is applied to a `draft`, using `sort` and `rules`. That yields the `step`s and
//! `entry` rows that history keeps. `increasing` and `moves` find the fewest members to move.

pub mod draft;
pub mod entry;
pub mod increasing;
pub mod member;
pub mod moves;
pub mod op;
pub mod rules;
pub mod scores;
pub mod served;
pub mod settings;
pub mod sheet;
pub mod sort;
pub mod step;
