//! Shows that the statistics are honest, on made-up shops whose true lift is known.
//!
//! Each shop has its own size, daily and weekly rhythm and trend, a sudden sale during the test and another
//! before it, and long-tailed order values. `--nocapture` prints the figures.

use std::f64::consts::TAU;

use super::{
    rhythm::{PAST_HOURS, Rhythm, Sales},
    statistics::{Estimate, Measure, Pair},
};

const SHOPS: u64 = 2_000;

/// SplitMix64. The simulation draws some hundred million numbers, for which `rand` is too slow unoptimized.
struct Random(u64);

impl Random {
    fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * ((self.bits() >> 11) as f64 + 0.5) / (1_u64 << 53) as f64
    }

    fn normal(&mut self) -> f64 {
        (-2.0 * self.between(0.0, 1.0).ln()).sqrt() * self.between(0.0, TAU).cos()
    }

    fn poisson(&mut self, mean: f64) -> usize {
        let (mut left, mut chance, mut count) = (self.between(0.0, 1.0 - 1e-9), (-mean).exp(), 0);
        while left > chance {
            (left, count) = (left - chance, count + 1);
            chance *= mean / count as f64;
        }
        count
    }
}

/// Hours of a period, and days of the test.
type Design = (usize, usize);

struct Shop {
    random: Random,
    design: Design,
    /// The hour at which the test starts, after four weeks of sales.
    start: usize,
    /// The orders to expect in each hour, without the campaign.
    demand: Vec<f64>,
    /// The values that an order may have, all equally likely.
    values: Vec<f64>,
    rhythm: Rhythm,
}

impl Shop {
    fn new(seed: u64, design @ (_, days): Design) -> Self {
        let mut random = Random(Random(seed).bits());
        let mut draw = |low, high| random.between(low, high);
        let start = PAST_HOURS + draw(0.0, 168.0) as usize;
        let hourly = draw(50_f64.ln(), 1_000_f64.ln()).exp() / 24.0;
        let (peak, swing, lunch) = (draw(12.0, 21.0), draw(0.5, 1.2), draw(0.0, 0.4));
        let weekdays = [(); 7].map(|()| draw(0.75, 1.35));
        let trend = draw(-0.015, 0.015) / 24.0;
        let sales = [(start - PAST_HOURS, PAST_HOURS), (start, days * 24)].map(|(from, hours)| {
            let begins = from as f64 + draw(0.0, hours as f64);
            (begins..begins + draw(4.0, 48.0), draw(1.5, 3.0))
        });
        let demand_in = |hour: usize| {
            let (time, angle) = (hour as f64, (hour as f64 - peak) / 24.0 * TAU);
            let shape = swing * angle.cos() + lunch * (2.0 * angle).sin();
            let sale = sales.iter().find(|(hours, _)| hours.contains(&time));
            let growth = trend * (time - start as f64);
            hourly * (shape + growth).exp() * weekdays[hour / 24 % 7] * sale.map_or(1.0, |it| it.1)
        };
        let demand = (0..start + days * 24).map(demand_in).collect();
        // Every fourth shop counts orders, and the others revenue.
        let spread = if seed.is_multiple_of(4) { 0.0 } else { draw(0.5, 1.2) };
        let values = (0..1_024).map(|_| 40.0 * (spread * random.normal()).exp()).collect();
        let mut shop = Self { random, design, start, demand, values, rhythm: Rhythm::of(vec![]) };
        let past = (start - PAST_HOURS..start).map(|hour| (hour as i64, shop.sell(hour, 0.0)));
        shop.rhythm = Rhythm::of(past.collect());
        shop
    }

    fn sell(&mut self, hour: usize, lift: f64) -> Sales {
        let count = self.random.poisson((self.demand[hour] * (1.0 + lift)).min(700.0));
        let (mut sales, mut left) = (Sales { count: count as f64, ..Sales::default() }, count);
        while left > 0 {
            let value = self.values[self.random.bits() as usize % 1_024];
            (sales.total, sales.squares) = (sales.total + value, sales.squares + value * value);
            left -= 1;
        }
        sales
    }

    fn pairs(&self) -> usize {
        self.design.1 * 24 / self.design.0 / 2
    }

    fn test(&mut self, lift: f64) -> Estimate {
        let (hours, count) = (self.design.0, self.pairs());
        let pair = |nth: usize| {
            let coin = self.random.bits() as usize % 2;
            let [on, off] = [(coin, lift), (1 - coin, 0.0)].map(|(half, lift)| {
                let from = self.start + (2 * nth + half) * hours;
                let total = (from..from + hours).map(|hour| self.sell(hour, lift).total).sum();
                Measure { total, usual: self.rhythm.usual(from as f64, hours as f64) }
            });
            Pair { on, off }
        };
        Estimate::of(&Vec::from_iter((0..count).map(pair))).unwrap()
    }

    fn detectable(&self) -> f64 {
        let hours = self.design.0 as f64;
        self.rhythm.detectable(self.start as f64, hours, hours, self.pairs()).unwrap()
    }

    /// The width of the interval's logarithm, if demand were known and only the orders themselves were random.
    fn narrowest(&self) -> f64 {
        let mean = |power| self.values.iter().map(|it| it.powi(power)).sum::<f64>() / 1_024.0;
        let orders = self.demand[self.start..].iter().sum::<f64>();
        2.0 * 1.96 * (4.0 * mean(2) / mean(1).powi(2) / orders).sqrt()
    }
}

/// The means over all shops.
#[derive(Debug, Default)]
struct Findings {
    false_verdicts: f64,
    coverage: f64,
    width: f64,
    power: f64,
}

fn simulate(design: Design) -> Findings {
    let (mut found, share) = (Findings::default(), |is: bool| f64::from(is) / SHOPS as f64);
    for seed in 0..SHOPS {
        let mut shop = Shop::new(seed, design);
        let Estimate { low, high, .. } = shop.test(0.0);
        found.false_verdicts += share(low > 0.0 || high < 0.0);
        found.width += (high.ln_1p() - low.ln_1p()) / shop.narrowest() / SHOPS as f64;

        let lift = shop.random.between(-0.2, 0.3);
        let Estimate { low, high, .. } = shop.test(lift);
        found.coverage += share((low..=high).contains(&lift));
        found.power += share(shop.test(shop.detectable()).low > 0.0);
    }
    println!("{design:?}: {found:.3?}");
    assert!(found.false_verdicts <= 0.06, "{found:?}");
    assert!((0.93..=0.97).contains(&found.coverage), "{found:?}");
    found
}

#[test]
fn two_weeks_of_three_hour_periods_are_honest_and_sharp() {
    let found = simulate((3, 14));
    assert!(found.width <= 1.4 && (0.75..=0.85).contains(&found.power), "{found:?}");
}

#[test]
fn a_week_of_hours_is_honest_and_sharp() {
    let found = simulate((1, 7));
    assert!(found.width <= 1.4 && (0.75..=0.85).contains(&found.power), "{found:?}");
}

#[test]
fn few_long_periods_are_honest_though_blunt() {
    let found = simulate((12, 9));
    assert!((0.7..=0.9).contains(&found.power), "{found:?}");
}
