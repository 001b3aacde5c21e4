//! Tests of the built binary against real servers, one file to a feature.

pub mod app;
mod changes;
mod export;
mod import;
mod local;
mod openapi;
