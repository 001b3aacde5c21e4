//! What a shop's past sales say about a test: how sales rise and fall with the hour and the weekday, and how
//! small a lift would stand out from their noise.
//!
//! Hours are counted on the shop's own clock, from any midnight.

use super::statistics::{Estimate, MIN_PAIRS, Measure, Pair, critical_value};

pub const PAST_HOURS: usize = 28 * 24;
/// Each hour of the day and each weekday starts with this many sales, so that a thin past gives a flat rhythm.
const PRIOR_SALES: f64 = 3.0;
/// Fewer past sales say nothing about a test.
const MIN_SALES: f64 = 10.0;

/// No order sells this much more, so a test that could find only a greater lift can find none.
const MAX_LIFT: f64 = 10.0;
/// How many standard errors beyond significance a lift must be, to be found four times in five.
const POWER_MARGIN: f64 = 0.84;

/// The signals of a span.
#[derive(Debug, Clone, Copy, Default)]
pub struct Sales {
    pub total: f64,
    /// How many are positive, and the sum of those values' squares.
    pub count: f64,
    pub squares: f64,
}

pub struct Rhythm {
    /// Each hour from the first sale to the last.
    past: Vec<(i64, Sales)>,
    by_hour: [f64; 24],
    by_weekday: [f64; 7],
}

impl Rhythm {
    /// Takes consecutive hours.
    pub fn of(mut past: Vec<(i64, Sales)>) -> Self {
        past.truncate(past.iter().rposition(|(_, it)| it.count > 0.0).map_or(0, |last| last + 1));
        past.drain(..past.iter().position(|(_, it)| it.count > 0.0).unwrap_or(0));
        let mut rhythm = Self { past, by_hour: [1.0; 24], by_weekday: [1.0; 7] };
        let all = rhythm.all();
        if rhythm.past.len() < 2 * 24 || all.total <= 0.0 {
            return rhythm;
        }
        let prior = PRIOR_SALES * all.squares / all.total;

        let mut hours = [(0.0, 0.0); 24];
        for (hour, sales) in &rhythm.past {
            let (sum, count) = &mut hours[hour.rem_euclid(24) as usize];
            (*sum, *count) = (*sum + sales.total.max(0.0), *count + 1.0);
        }
        rhythm.by_hour = hours.map(|(sum, count)| (sum + prior) / count);

        let mut days = [const { Vec::new() }; 7];
        for day in rhythm.past.chunk_by(|a, b| a.0.div_euclid(24) == b.0.div_euclid(24)) {
            let total = day.iter().map(|(_, sales)| sales.total.max(0.0)).sum::<f64>();
            days[weekday(day[0].0)].extend((day.len() > 12).then(|| {
                let usual =
                    day.iter().map(|(hour, _)| rhythm.by_hour[hour.rem_euclid(24) as usize]);
                (total + prior) / usual.sum::<f64>()
            }));
        }
        if days.iter().all(|days| days.len() >= 2) {
            rhythm.by_weekday = days.map(median);
        }
        rhythm
    }

    /// What usually sells in a span, in no particular unit.
    pub fn usual(&self, start: f64, hours: f64) -> f64 {
        let (first, end) = (start.floor() as i64, start.fract() + hours);
        let part = |nth: i64| {
            let share = end.min(nth as f64 + 1.0) - start.fract().max(nth as f64);
            let hour = first + nth;
            share * self.by_hour[hour.rem_euclid(24) as usize] * self.by_weekday[weekday(hour)]
        };
        (0..end.ceil() as i64).map(part).sum()
    }

    /// The least lift that a test would find four times in five. It has `pairs` of periods, the first at `start`,
    /// and `counted` hours of each period count.
    pub fn detectable(&self, start: f64, period: f64, counted: f64, pairs: usize) -> Option<f64> {
        let all = self.all();
        if all.count < MIN_SALES || all.total <= 0.0 || pairs < MIN_PAIRS {
            return None;
        }
        // These are variances of the lift's logarithm, in a test that lasts one hour.
        let past_hours = self.past.len().max(24) as f64;
        let by_count = 4.0 * past_hours / all.count;
        let by_value = 4.0 * past_hours * all.squares / all.total.powi(2);
        let variance = self.rehearse(start, period).unwrap_or(by_value).max(by_count);
        let error = (variance / (2.0 * pairs as f64 * counted)).sqrt();
        Some(((critical_value(pairs) + POWER_MARGIN) * error).exp_m1()).filter(|it| *it <= MAX_LIFT)
    }

    /// Measures the past as if it had been such a test. Returns the variance, scaled to a test of one hour.
    fn rehearse(&self, start: f64, period: f64) -> Option<f64> {
        let length = (period.round() as usize).max(1);
        let skipped = (start as i64 - self.past.first()?.0).rem_euclid(2 * length as i64) as usize;
        let measure = |hours: &[(i64, Sales)]| Measure {
            total: hours.iter().map(|(_, sales)| sales.total).sum(),
            usual: self.usual(hours[0].0 as f64, length as f64),
        };
        let pair = |(nth, hours): (usize, &[(i64, Sales)])| {
            let [first, second] = [&hours[..length], &hours[length..]].map(measure);
            if nth % 2 == 0 {
                Pair { on: first, off: second }
            } else {
                Pair { on: second, off: first }
            }
        };
        let pairs = self.past.get(skipped..)?.chunks_exact(2 * length).enumerate().map(pair);
        let pairs = Vec::from_iter(pairs);
        let Estimate { low, high, .. } = Estimate::of(&pairs)?;
        let error = (high.ln_1p() - low.ln_1p()) / 2.0 / critical_value(pairs.len());
        // The rhythm fits the past that it was taken from better than it will fit the test.
        let repeats = (self.past.len() / if length < 12 { 24 } else { 7 * 24 }).max(2) as f64;
        let variance = error.powi(2) * (repeats + 1.0) / (repeats - 1.0);
        Some(variance * (2 * length * pairs.len()) as f64).filter(|it| it.is_finite())
    }

    fn all(&self) -> Sales {
        self.past.iter().fold(Sales::default(), |sum, (_, it)| Sales {
            total: sum.total + it.total,
            count: sum.count + it.count,
            squares: sum.squares + it.squares,
        })
    }
}

fn weekday(hour: i64) -> usize {
    hour.div_euclid(24).rem_euclid(7) as usize
}

/// A sale in one of the weeks does not move it.
fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2].midpoint(values[(values.len() - 1) / 2])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sparse_sales_give_no_absurd_lift() {
        let rhythm = |every: i64| {
            let sale = Sales { total: 50.0, count: 1.0, squares: 2_500.0 };
            let hour = |it: i64| (it, if it % every == 0 { sale } else { Sales::default() });
            Rhythm::of((0..PAST_HOURS as i64).map(hour).collect())
        };
        assert_eq!(rhythm(53).detectable(0.0, 0.01, 0.009, 6), None);
        assert!(rhythm(1).detectable(0.0, 3.0, 2.85, 56).is_some());
    }
}
