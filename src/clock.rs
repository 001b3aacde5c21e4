//! The time by which changes are recorded and jobs fall due.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::domain::Time;

/// It follows Postgres's clock, so that all instances agree, unless it is set: to make up a past
/// for the demo, or to let time pass in a test.
#[derive(Debug, Clone, Default)]
pub struct Clock(Arc<Mutex<Option<Time>>>);

impl Clock {
    /// Stops it at this time; `None` lets it follow Postgres again.
    pub fn set(&self, time: Option<Time>) {
        *self.0.lock() = time;
    }

    /// The time, given what Postgres's clock shows.
    pub fn read(&self, postgres: Time) -> Time {
        self.0.lock().unwrap_or(postgres)
    }
}
