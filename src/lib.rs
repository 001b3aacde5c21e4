//! Endcap keeps the curated order of products in a shop's categories.

pub mod demo;
pub mod local;
