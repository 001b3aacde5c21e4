//! The past, and checking its record.

pub mod diff;
pub mod exposure;
pub mod history;
pub mod timeline;
pub mod verify;
