//! Health and maintenance.

pub mod maintenance;
