//! A plan that runs as a test: a switchback experiment, which is on in one period of each pair, by a coin's toss.
//!
//! A [`Schedule`] cuts the plan's time into periods, and says how much of each counts. `rhythm` tells from the
//! shop's past what a period usually sells, and `statistics` estimates the lift. `simulation` shows that those
//! two are honest. `features::campaigns` switches the plan on and off, and gathers its result.

pub mod rhythm;
#[cfg(test)]
mod simulation;
pub mod statistics;

use std::ops::Range;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use self::statistics::MIN_PAIRS;
use super::{MetricId, Time};
use crate::refusal::{Refusal, refuse};

const MIN_PERIODS: usize = 2 * MIN_PAIRS;
const MAX_PERIODS: usize = 100_000;
/// How long the shoppers who saw the last order may take to buy.
const MAX_WASHOUT: TimeDelta = TimeDelta::minutes(10);
/// Every instance serves a change within this time.
const PROPAGATION: TimeDelta = TimeDelta::seconds(1);
/// A job that is later than this was kept from running.
const MIN_TOLERANCE: TimeDelta = TimeDelta::seconds(2);

/// Until its end, the plan is on in one period of each pair, chosen at random.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = PlanTest)]
pub struct Experiment {
    #[serde(default = "three_hours")]
    #[schema(minimum = 1, default = 10_800)]
    pub period_seconds: u32,
    /// What its result goes by.
    #[serde(default = "MetricId::revenue")]
    #[schema(default = "revenue")]
    pub metric: MetricId,
}

fn three_hours() -> u32 {
    3 * 3_600
}

#[derive(Debug, Clone, Copy)]
pub struct Schedule {
    pub start: Time,
    pub period: TimeDelta,
    /// How many periods fit, in whole pairs. In what is left before the end, the plan is off.
    pub periods: usize,
}

impl Experiment {
    pub fn schedule(&self, start: Time, end: Time) -> Schedule {
        let period = TimeDelta::seconds(self.period_seconds.max(1).into());
        let schedule = Schedule { start, period, periods: 0 };
        Schedule { periods: schedule.number_at(end) / 2 * 2, ..schedule }
    }

    /// Refuses times that could never give a verdict.
    pub fn checked_schedule(&self, start: Time, end: Option<Time>) -> Result<Schedule, Refusal> {
        let (field, seconds) = ("ends_at", self.period_seconds);
        if seconds == 0 {
            refuse!(InvalidInput { field: "test.period_seconds" } => "`test.period_seconds` must be at least 1");
        }
        let Some(end) = end else {
            refuse!(InvalidInput::TestNeedsEnd { field } => "a `test` needs an end; give `ends_at`")
        };
        let schedule @ Schedule { periods, period, .. } = self.schedule(start, end);
        if periods < MIN_PERIODS {
            let earliest = start + period * MIN_PERIODS as i32;
            refuse!(InvalidInput::TooFewPeriods { field, periods, least: MIN_PERIODS, earliest } =>
                "a `test` needs at least {MIN_PERIODS} periods, and only {periods} of {seconds} s fit before `ends_at`; end it at {earliest:?} or later, or lower `period_seconds`");
        }
        if periods > MAX_PERIODS {
            refuse!(LimitExceeded::TooMany { of: "periods", limit: MAX_PERIODS } =>
                "a `test` has at most {MAX_PERIODS} periods, not {periods}; give an earlier `ends_at`, or raise `period_seconds`");
        }
        Ok(schedule)
    }
}

impl Schedule {
    pub fn number_at(&self, time: Time) -> usize {
        ((time - self.start).num_seconds().max(0) / self.period.num_seconds()) as usize
    }

    pub fn span(&self, number: usize) -> Range<Time> {
        let start = self.start + TimeDelta::seconds(self.period.num_seconds() * number as i64);
        start..start + self.period
    }

    /// How much of each period's start does not count. It is the same whether the order changes or not, or else the
    /// coins would decide the spans too.
    pub fn washout(&self) -> TimeDelta {
        self.tolerance().min(self.period / 2)
    }

    /// Whether work that was due at one time and is done at another shows an outage.
    pub fn is_late(&self, due: Time, now: Time) -> bool {
        now - due > self.tolerance()
    }

    /// A running test is looked at several times in a period, so that an outage within one shows.
    pub fn next_look(&self, now: Time) -> Time {
        self.span(self.number_at(now)).end.min(now + MIN_TOLERANCE.max(self.period / 4))
    }

    /// The part of a period that counts, if shoppers had its order soon enough for any to.
    pub fn counted(&self, number: usize, served_from: Time) -> Option<Range<Time>> {
        let Range { start, end } = self.span(number);
        let reached_all = served_from + PROPAGATION.min(self.period / 4);
        (served_from <= start + self.period / 2)
            .then(|| reached_all.max(start + self.washout())..end)
    }

    fn tolerance(&self) -> TimeDelta {
        (self.period / 20).clamp(MIN_TOLERANCE, MAX_WASHOUT)
    }
}
