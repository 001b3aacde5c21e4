//! Every call to Shopify's Admin GraphQL API.

mod account;
pub mod catalog;
mod client;
pub mod collections;
mod fault;
mod listing;
pub mod orders;
mod throttle;
mod token;

pub use account::Settings;
pub use client::Client;
pub use fault::{Fault, Result};
pub use throttle::Pace;

pub const API_VERSION: &str = "2026-10";
