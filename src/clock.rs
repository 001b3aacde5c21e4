//! The clock that timestamps changes and decides when jobs are due.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::domain::Time;

/// Follows Postgres's clock, so that all instances agree, unless the demo or a test has set a time.
#[derive(Debug, Clone, Default)]
pub struct Clock(Arc<Mutex<Option<Time>>>);

impl Clock {
    /// Freezes the clock at `time`; `None` makes it follow Postgres again.
    pub fn set(&self, time: Option<Time>) {
        *self.0.lock() = time;
    }

    pub fn read(&self, postgres: Time) -> Time {
        self.0.lock().unwrap_or(postgres)
    }
}
