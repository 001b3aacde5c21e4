//! Freshness, repair and the page cache.

pub mod cache;
pub mod mirrored;
pub mod order;
pub mod repair;
pub mod view;
pub mod watch;
