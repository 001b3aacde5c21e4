//! Every Redis call. `client` has the connection, `group` runs each `script` on a group of keys,
//! `category` and `metric` map the domain onto groups, and `tenancy` keeps shops apart.
//!
//! Redis holds *groups*: keys in one hash slot that together are one committed state, named by a
//! stamp (see `lua/group.lua`). A category's group is
//!
//! | key | holds |
//! |---|---|
//! | `ranking:category:{id}` | the curated order, highest score first |
//! | `…:flowing`, `…:pinned`, `…:sunk` | the served lanes |
//! | `…:details` | each member's card, as JSON |
//! | `…:seal` | the meta key: the stamp, and the sizes of the other keys |
//!
//! A metric's group, `ranking:metric:{name}`, has a meta key too, and
//!
//! | key | holds |
//! |---|---|
//! | `…:week:total`, and so on | a ranking of a current period, lowest score first |
//! | `…:week:total:withheld` | those of its members that storefronts do not get |
//! | `…:inexact` | the products with a figure that a score would round |
//! | `…:details` | each product's card and exact figures, as JSON |

pub mod category;
mod client;
mod connect;
mod group;
pub mod metric;
mod script;
mod tenancy;

pub use client::{Error, Redis, Result};
pub use group::{Edits, KeyGroup};
