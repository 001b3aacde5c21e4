//! One folder to a capability, each with only the handles that it needs. `paging` and `listing`
//! shape the answers of several.

pub mod access;
pub mod arranging;
pub mod audit;
pub mod campaigns;
pub mod catalog;
pub mod leaders;
pub mod listing;
pub mod maintenance;
pub mod paging;
pub mod recipes;

pub mod storefront;
pub mod sync;
