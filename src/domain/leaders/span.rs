use std::ops::Range;

use chrono::{Days, NaiveDate};

use super::Interval;

pub const MAX_DAYS: usize = 366;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Span {
    /// The period that holds a date.
    Calendar(Interval),
    /// This many days, ending with a date.
    Rolling(u16),
}

impl Span {
    /// `None` for all time.
    pub fn days(self, date: NaiveDate) -> Option<Range<NaiveDate>> {
        match self {
            Self::Calendar(period) => period.days(date),
            Self::Rolling(days) => {
                let end = date + Days::new(1);
                Some(end - Days::new(days.into())..end)
            }
        }
    }

    /// The days of the previous span, which a ranking is compared with.
    pub fn before(self, date: NaiveDate) -> Option<Range<NaiveDate>> {
        self.days(self.days(date)?.start.pred_opt()?)
    }
}
