//! Endcap keeps the curated order of products in a shop's categories.
//!
//! `http`, `cli` and `jobs` call `features`, which write through `engine` and read through
//! `mirror`. Those call `store` (Postgres), `redis` and `domain` (the rules, which call nothing).
//! `docs/architecture.md` has the tour.

pub mod auth;
pub mod cli;
pub mod clock;
mod compute;
pub mod demo;
pub mod domain;
pub mod engine;
pub mod error;
pub mod features;
pub mod files;
pub mod http;
pub mod jobs;
pub mod local;
pub mod mirror;
pub mod outbound;
mod queue;
pub mod redis;
pub mod refusal;
pub mod scheduler;
pub mod secret;
pub mod services;
mod setting;
pub mod shopify;
pub mod store;
pub mod workload;
