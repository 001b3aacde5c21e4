//! Every call to Shopify's Admin GraphQL API.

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
pub use client::Client;
pub use error::{Result, ShopifyError};
pub use throttle::Pace;

pub const API_VERSION: &str = "2026-10";
