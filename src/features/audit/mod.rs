//! Read-only reports on the past, and verification of its record. No past order is stored: all come from history.
//!
//! `history` searches changes, and `catalog` the writes to products.
//! `past` reads the served order at a past point, `moment` finds the changes
//! around one, and `diff` compares two. `timeline` follows one product's positions. `exposure` (time in the
//! top) and `placements` (pins as booked and as delivered) use `replay` to step through a time span. `verify`
//! and `verify_catalog` check the hash chains, and that the current rows and Redis agree with them.

pub mod catalog;
pub mod diff;
pub mod exposure;
pub mod history;
pub mod moment;
mod past;
pub mod placements;
pub mod replay;
pub mod timeline;
pub mod verify;
mod verify_catalog;

use chrono_tz::Tz;

use crate::{mirror::Mirror, workload::ReadPools};

pub struct Audit {
    pub(crate) reads: ReadPools,
    pub(crate) mirror: Mirror,
    pub(crate) timezone: Tz,
}
