//! Makes up the demo shop's sales: a few hits and a long tail, busy weekends, trends and refunds.

use std::ops::Range;

use chrono::{Datelike, TimeDelta, Timelike, Utc};
use rand::{RngExt, SeedableRng, distr::weighted::WeightedIndex, rngs::StdRng};
use rust_decimal::Decimal;

use super::catalog::DemoItem;
use crate::{
    domain::{Actor, MetricId, Time, leaders::signal::Signal},
    engine::WriteContext,
    error::Result,
    services::Services,
};

const ORDERS: usize = 15_000;
/// What the demo's test is there to find.
const LIFT: f64 = 0.2;

/// The `lifted` products sell better in the times beside them.
pub async fn seed_sales(
    services: &Services,
    samples: &[DemoItem],
    opening: Time,
    (lifted, times): (&[String], &[Range<Time>]),
) -> Result<()> {
    let (mut random, now) = (StdRng::seed_from_u64(11), Utc::now());
    // Each product has its appeal, and a trend: above 1, its sales bunch up toward today.
    let mut profile = |sample| {
        (sample, random.random_range(0.005..1.0_f64).powf(-0.85), random.random_range(0.7..1.6))
    };
    // A few never sell, so that the morning check has something to report.
    let selling = samples.chunks(50).flat_map(|some| &some[1..]);
    let products: Vec<(&DemoItem, f64, f64)> = selling.map(&mut profile).collect();

    let appeal = WeightedIndex::new(products.iter().map(|(_, appeal, _)| appeal))
        .expect("there are products");

    let (mut sales, mut revenue) = (Vec::new(), Vec::new());
    while sales.len() < ORDERS {
        let (sample, _, trend) = &products[random.sample(&appeal)];
        let age = random.random::<f64>().powf(*trend) * (now - opening).as_seconds_f64();
        let at = now - TimeDelta::seconds(age as i64);
        let weekday = if at.weekday().number_from_monday() > 5 { 1.0 } else { 0.7 };
        let is_lifted = times.iter().any(|span| span.contains(&at)) && lifted.contains(&sample.id);
        let order = if is_lifted { 1.0 } else { 1.0 / (1.0 + LIFT) };
        if !random.random_bool(weekday * order * if at.hour() < 7 { 0.3 } else { 1.0 }) {
            continue;
        }
        let quantity = match random.random_range(0..40) {
            0 => -1,
            1..4 => 3,
            4..12 => 2,
            _ => 1,
        };
        let order = sales.len();
        let signal = |metric: MetricId, value| -> Result<_> {
            let id = format!("order-{order}-{metric}").parse()?;
            Ok(Signal { id, product: sample.id.parse()?, metric, value, at: Some(at) })
        };
        sales.push(signal(MetricId::sales(), quantity.into())?);
        revenue.push(signal(MetricId::revenue(), sample.price * Decimal::from(quantity))?);
    }
    let context = WriteContext::by(Actor::command("demo"));
    let send = |signals| services.leaders.count(&context, signals);
    tokio::try_join!(send(sales), send(revenue)).map(drop)
}
