//! The past, and checking its record.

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
