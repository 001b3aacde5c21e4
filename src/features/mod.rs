//! The application layer: one folder for each capability, which `http`, `cli` and `jobs` call.
//!
//! Each feature is a struct that `services` builds once, with only the handles that it needs. It reads
//! through its pools or the mirror, applies the rules in `domain`, and writes only through the engine.
//! Several features share `paging` (cursors) and `listing` (members with their product details).

pub mod access;
pub mod arranging;
pub mod audit;
pub mod campaigns;
pub mod catalog;
pub mod leaders;
pub mod listing;
pub mod maintenance;
pub mod notices;
pub mod paging;
pub mod recipes;
pub mod recovery;

pub mod storefront;
pub mod sync;
