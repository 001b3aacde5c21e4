//! Dates as shops export them: `2026-03-01 09:00:00 -0500`, `01.03.26`, `3/1/26, 9:00 AM`.

use chrono::{DateTime, NaiveDate, NaiveTime, TimeZone};
use chrono_tz::Tz;

use super::DateOrder::{self, Day, Month};
use crate::domain::Time;

const OFFSET_FORMATS: [&str; 3] =
    ["%Y-%m-%dT%H:%M:%S%.f%#z", "%Y-%m-%d %H:%M:%S%.f %#z", "%Y-%m-%dT%H:%M%#z"];
const TIME_FORMATS: [&str; 4] = ["%H:%M:%S%.f", "%H:%M", "%I:%M %p", "%I:%M:%S %p"];

/// Reads a time that states its own zone.
pub fn with_offset(text: &str) -> Option<Time> {
    OFFSET_FORMATS
        .iter()
        .find_map(|form| DateTime::parse_from_str(text, form).ok())
        .map(|it| it.to_utc())
}

/// Reads the dates of one file, and learns from them whether the day or the month comes first.
pub struct DateReader {
    pub now: Time,
    zone: Tz,
    given: Option<DateOrder>,
    seen: Vec<DateOrder>,
    saw_ambiguous: bool,
}

impl DateReader {
    /// A time without an offset is in the zone of `now`.
    pub fn new(now: DateTime<Tz>, given: Option<DateOrder>) -> Self {
        Self { now: now.to_utc(), zone: now.timezone(), given, seen: vec![], saw_ambiguous: false }
    }

    /// The order that would settle the ambiguous dates, if there were any and all the others agree.
    pub fn settling_order(&self) -> Option<DateOrder> {
        self.order().filter(|_| self.saw_ambiguous)
    }

    fn order(&self) -> Option<DateOrder> {
        self.given.or(self.seen.first().copied().filter(|_| self.seen.len() == 1))
    }

    /// Returns every time that the text can mean: none, one or two. A bare date gets the time `at`.
    pub fn read(&mut self, text: &str, at: NaiveTime) -> Vec<Time> {
        let text = super::values::normalize_width(text);
        if let Some(time) = with_offset(&text) {
            return vec![time];
        }
        let (day, clock) = text.split_once([' ', 'T']).unwrap_or((&text, ""));
        let clock = match clock.trim() {
            "" => Some(at),
            clock => {
                TIME_FORMATS.iter().find_map(|form| NaiveTime::parse_from_str(clock, form).ok())
            }
        };
        let days = self.days(day.trim_end_matches(','), text.ends_with(['M', 'm']));
        let time = |day: NaiveDate| {
            let local = day.and_time(clock?);
            // An hour that the clocks skip is read with the offset of about that time.
            let skipped = || self.zone.from_local_datetime(&(local + chrono::Duration::hours(1)));
            self.zone.from_local_datetime(&local).earliest().or_else(|| skipped().earliest())
        };
        days.into_iter().filter_map(time).map(|time| time.to_utc()).collect()
    }

    fn days(&mut self, text: &str, has_am_pm: bool) -> Vec<NaiveDate> {
        let parts: Vec<_> = text.split(['-', '/', '.']).collect();
        let numbers: Option<Vec<u16>> = parts.iter().map(|part| part.parse().ok()).collect();
        let Some(&[first, second, third]) = numbers.as_deref() else { return vec![] };
        let date = |year: u16, month: u16, day: u16| {
            let year = if year < 100 { year + 2000 } else { year };
            NaiveDate::from_ymd_opt(year.into(), month.into(), day.into()).filter(|_| year < 10_000)
        };
        if parts[0].len() == 4 {
            return date(first, second, third).into_iter().collect();
        }
        let (day_first, month_first) = (date(third, second, first), date(third, first, second));
        let order = match (day_first, month_first) {
            _ if self.given.is_some() => self.given,
            _ if text.contains('.') || first == second => Some(Day),
            (Some(_), None) => Some(self.record_order(Day)),
            (None, Some(_)) => Some(self.record_order(Month)),
            // Magento writes AM or PM with a two-digit year only for American English.
            _ if has_am_pm && parts[2].len() == 2 => self.order().or(Some(Month)),
            _ => self.order(),
        };
        self.saw_ambiguous |= order.is_none();
        let candidates = [(Day, day_first), (Month, month_first)].into_iter();
        candidates.filter_map(|(own, day)| day.filter(|_| order.is_none_or(|o| o == own))).collect()
    }

    fn record_order(&mut self, order: DateOrder) -> DateOrder {
        if !self.seen.contains(&order) {
            self.seen.push(order);
        }
        order
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reader() -> DateReader {
        DateReader::new(Time::UNIX_EPOCH.with_timezone(&Tz::Europe__Berlin), None)
    }

    fn read(reader: &mut DateReader, text: &str) -> Vec<String> {
        let times = reader.read(text, NaiveTime::MIN);
        times.iter().map(|time| time.format("%F %R").to_string()).collect()
    }

    #[test]
    fn reads_dates_as_shops_write_them() {
        for (text, time) in [
            ("2026-03-01", "2026-02-28 23:00"),
            ("2026-03-01 0:00:00", "2026-02-28 23:00"),
            ("2026-03-01T09:00:00Z", "2026-03-01 09:00"),
            ("2026-03-01T09:00-0800", "2026-03-01 17:00"),
            ("2026-03-01 09:00:00 -0500", "2026-03-01 14:00"),
            ("01.03.26, 09:00", "2026-03-01 08:00"),
            ("3/1/26, 2:30\u{202f}PM", "2026-03-01 13:30"),
            ("26/11/2027", "2027-11-25 23:00"),
            ("2026-03-29 02:30", "2026-03-29 01:30"),
        ] {
            assert_eq!(read(&mut reader(), text), [time], "{text}");
        }
        for text in ["soon", "0000-00-00", "31/31/26", "2026-03-01 noon", "1/2"] {
            assert!(read(&mut reader(), text).is_empty(), "{text}");
        }
    }

    #[test]
    fn other_dates_settle_an_ambiguous_one() {
        let mut reader = reader();
        assert_eq!(read(&mut reader, "1/3/2026 12:00").len(), 2);
        read(&mut reader, "11/26/2027");
        assert_eq!(reader.settling_order(), Some(Month));
        assert_eq!(read(&mut reader, "1/3/2026 12:00"), ["2026-01-03 11:00"]);
    }
}
