//! Every call to Shopify's Admin GraphQL API.
//!
//! `account` turns settings into credentials. `client` sends one query with retries, after it gets
//! a `token` and waits for the `throttle`; `pagination` follows cursors. `catalog`, `collections`
//! and `orders` add their queries to [`ShopifyClient`] as methods, which `features::sync` calls.

mod account;
pub mod catalog;
mod client;
pub mod collections;
mod error;
pub mod orders;
mod pagination;
mod throttle;
mod token;

pub use account::ShopifyConfig;
pub use client::ShopifyClient;
pub use error::{Result, ShopifyError};
pub use throttle::Priority;

pub const API_VERSION: &str = "2026-10";
