//! Every Redis call.
//!
//! Redis holds *groups*: keys in one hash slot that together are one committed state, named by a
//! stamp (see `lua/seal.lua`). A category's group is
//!
//! | key | holds |
//! |---|---|
//! | `ranking:category:{id}` | the curated order, highest score first |
//! | `…:flowing`, `…:pinned`, `…:sunk` | the served lanes |
//! | `…:details` | each member's card, as JSON |
//! | `…:seal` | the stamp, and the sizes of the other keys |

pub mod category;
mod client;
mod dial;
mod group;
mod script;

pub use client::{Error, Redis, Result};
pub use group::{Edits, Group};
