//! Days, weeks and months in the shop's time zone.

use std::ops::Range;

use chrono::{Datelike, Days, Months, NaiveDate, NaiveTime, TimeDelta, TimeZone, Weekday};
use chrono_tz::Tz;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::Time;

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema, strum::AsRefStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Period {
    Day,
    /// From Monday.
    Week,
    Month,
}

impl Period {
    /// The days of the period that holds `date`.
    pub fn days(self, date: NaiveDate) -> Range<NaiveDate> {
        match self {
            Self::Day => date..date + Days::new(1),
            Self::Week => {
                let monday = date.week(Weekday::Mon).first_day();
                monday..monday + Days::new(7)
            }
            Self::Month => {
                let first = date - Days::new(date.day0().into());
                first..first + Months::new(1)
            }
        }
    }

    /// Covers exactly these days with few periods, each given with its first day.
    pub fn covering(days: Range<NaiveDate>) -> Vec<(Self, NaiveDate)> {
        let (mut periods, mut day) = (Vec::new(), days.start);
        while day < days.end {
            // A week must not run into a month that fits whole.
            let next_month = Self::Month.days(Self::Month.days(day).end);
            let end = if next_month.end <= days.end { next_month.start } else { days.end };
            let fits = |period: &Self| period.days(day).start == day && period.days(day).end <= end;
            let period = [Self::Month, Self::Week].into_iter().find(fits).unwrap_or(Self::Day);
            periods.push((period, day));
            day = period.days(day).end;
        }
        periods
    }

    pub fn span(self, date: NaiveDate, zone: Tz) -> Range<Time> {
        let days = self.days(date);
        day_start(days.start, zone)..day_start(days.end, zone)
    }
}

/// The first instant of a day. Some zones skip midnight when clocks go forward.
fn day_start(date: NaiveDate, zone: Tz) -> Time {
    (0..)
        .map(|quarter| date.and_time(NaiveTime::MIN) + TimeDelta::minutes(15 * quarter))
        .find_map(|local| zone.from_local_datetime(&local).earliest())
        .expect("every gap in local time ends")
        .to_utc()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_300_days_are_covered_exactly_and_mostly_by_months() {
        for start in NaiveDate::from_ymd_opt(2026, 1, 1).unwrap().iter_days().take(400) {
            let (end, mut next) = (start + Days::new(300), start);
            let periods = Period::covering(start..end);
            for (period, day) in &periods {
                assert_eq!(period.days(*day).start, next);
                next = period.days(*day).end;
            }
            assert_eq!(next, end);
            assert!(periods.iter().filter(|it| it.0 == Period::Month).count() >= 8, "{start}");
        }
    }

    #[test]
    fn periods_follow_the_local_clock() {
        for (period, date, zone, start, hours) in [
            (Period::Day, "2026-03-29", "Europe/Berlin", "2026-03-28T23:00:00Z", 23),
            (Period::Day, "2026-10-25", "Europe/Berlin", "2026-10-24T22:00:00Z", 25),
            (Period::Day, "2026-09-06", "America/Santiago", "2026-09-06T04:00:00Z", 23),
            (Period::Week, "2026-03-01", "Asia/Seoul", "2026-02-22T15:00:00Z", 7 * 24),
            (Period::Month, "2024-02-29", "UTC", "2024-02-01T00:00:00Z", 29 * 24),
        ] {
            let span = period.span(date.parse().unwrap(), zone.parse().unwrap());
            assert_eq!(span.start, start.parse::<Time>().unwrap(), "{date}");
            assert_eq!((span.end - span.start).num_hours(), hours, "{date}");
        }
    }
}
