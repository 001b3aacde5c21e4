//! The clock that timestamps changes and decides when jobs are due.

use std::sync::Arc;

use chrono::DateTime;
use chrono_tz::Tz;
use parking_lot::Mutex;

use crate::domain::Time;

/// Follows Postgres's clock, so that all instances agree, unless the demo or a test has set a time.
#[derive(Debug, Clone)]
pub struct Clock {
    frozen: Arc<Mutex<Option<Time>>>,
    zone: Tz,
}

impl Clock {
    pub fn new(zone: Tz) -> Self {
        Self { frozen: Arc::default(), zone }
    }

    /// The same time in the shop's time zone.
    pub fn local(&self, time: Time) -> DateTime<Tz> {
        time.with_timezone(&self.zone)
    }

    /// Freezes the clock at `time`; `None` makes it follow Postgres again.
    pub fn set(&self, time: Option<Time>) {
        *self.frozen.lock() = time;
    }

    pub fn read(&self, postgres: Time) -> Time {
        self.frozen.lock().unwrap_or(postgres)
    }
}
