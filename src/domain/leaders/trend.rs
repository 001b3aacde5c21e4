//! Compares an unfinished period with the same elapsed part of the previous one.

use std::ops::Range;

use chrono::NaiveDate;
use chrono_tz::Tz;
use serde::Deserialize;
use utoipa::ToSchema;

use super::{period::Period, span::Span};
use crate::domain::Time;

/// What to rank by. A product that lacks the figure is left out.
#[derive(Debug, Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum TrendFigure {
    #[default]
    Total,
    Previous,
    /// Newcomers first.
    Gain,
    /// `total` less `previous`.
    Rise,
}

/// The part of the previous period that matches what has elapsed of the current one.
#[derive(Debug, PartialEq)]
pub struct ComparablePeriod {
    pub whole_days: Range<NaiveDate>,
    /// The elapsed part of the day after `whole_days`.
    pub hours: Range<Time>,
}

/// Returns `None` if the period of `date` should be compared with the whole previous one.
pub fn comparable_period(
    span: Span,
    date: NaiveDate,
    now: Time,
    zone: Tz,
) -> Option<ComparablePeriod> {
    let today = now.with_timezone(&zone).date_naive();
    let days = span.days(date).filter(|days| days.contains(&today))?;
    let before = span.before(date)?;
    let same_day = Some(before.start + (today - days.start)).filter(|day| before.contains(day))?;
    let day = Period::Day.span(same_day, zone);
    let elapsed = now - Period::Day.span(today, zone).start;
    Some(ComparablePeriod {
        whole_days: before.start..same_day,
        hours: day.start..day.end.min(day.start + elapsed),
    })
}
