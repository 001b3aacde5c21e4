//! One folder to a capability.

pub mod access;
pub mod arranging;
pub mod audit;
pub mod campaigns;
pub mod catalog;
pub mod leaders;
pub mod paging;
pub mod storefront;
pub mod upkeep;
