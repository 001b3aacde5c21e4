//! Plans, which apply operations to categories at a set time. The back office calls them campaigns.
//!
//! `edit` creates and changes a plan, and `checks` validates it then. `approval` puts a second person
//! between a draft and its start. `schedule` starts it as an ordinary
//! change, and ends it by taking that change back. `preview` shows its effect through a dry run. `plans`
//! finds plans, and has `write_plan`, which locks a plan's categories for any write to it.
//! `experiments` switches a test on and off, and `result` says what it found.

pub mod approval;
mod checks;
mod drafting;
pub mod edit;
mod experiments;
mod plans;
mod preview;
pub mod result;
mod schedule;

use crate::{clock::Clock, engine::Engine, mirror::Mirror, workload::ReadPools};

pub struct Campaigns {
    pub(crate) engine: Engine,
    pub(crate) reads: ReadPools,
    pub(crate) mirror: Mirror,
    pub(crate) clock: Clock,
}
