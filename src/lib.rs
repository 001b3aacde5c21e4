//! Endcap keeps the curated order of products in a shop's categories.
//!
//! `http`, `cli` and `jobs` call `features`, which `services` builds. Features write through `engine`, and
//! read from `store` (Postgres) or through `mirror`, which keeps `redis` and the page caches fresh. `domain`
//! has the rules and does no I/O. `workload` picks the connection pool for each kind of work.
//! `docs/architecture.md` has the tour.

pub mod auth;
pub mod cli;
pub mod clock;
mod compute;
pub mod connectors;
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
pub mod store;
pub mod workload;
