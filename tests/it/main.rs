//! Tests of the built binary against real servers, one file to a feature.

pub mod app;
mod changes;
mod local;
mod openapi;
