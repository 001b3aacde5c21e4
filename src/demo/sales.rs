//! Makes up the demo shop's sales: a few hits and a long tail, busy weekends, trends and refunds.

use chrono::{Datelike, TimeDelta, Timelike, Utc};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use rust_decimal::Decimal;
use serde_json::{json, value::to_raw_value};

use super::catalog::DemoItem;
use crate::{
    domain::{Actor, Time},
    engine::WriteContext,
    error::Result,
    features::leaders::signals::SignalBatch,
    services::Services,
};

const ORDERS: usize = 6_000;

pub async fn seed_sales(services: &Services, samples: &[DemoItem], opening: Time) -> Result<()> {
    let (mut random, now) = (StdRng::seed_from_u64(11), Utc::now());
    // Each product has its appeal, and a trend: above 1, its sales bunch up toward today.
    let mut profile = |sample| {
        (sample, random.random_range(0.005..1.0_f64).powf(-0.85), random.random_range(0.7..1.6))
    };
    let products: Vec<(&DemoItem, f64, f64)> = samples.iter().map(&mut profile).collect();

    let (mut sales, mut revenue) = (Vec::new(), Vec::new());
    while sales.len() < ORDERS {
        let (sample, _, trend) = products
            .choose_weighted(&mut random, |(_, appeal, _)| *appeal)
            .expect("there are products");
        let age = random.random::<f64>().powf(*trend) * (now - opening).as_seconds_f64();
        let at = now - TimeDelta::seconds(age as i64);
        let weekday = if at.weekday().number_from_monday() > 5 { 1.0 } else { 0.7 };
        if !random.random_bool(weekday * if at.hour() < 7 { 0.3 } else { 1.0 }) {
            continue;
        }
        let quantity = match random.random_range(0..40) {
            0 => -1,
            1..4 => 3,
            4..12 => 2,
            _ => 1,
        };
        let order = sales.len();
        let signal = |metric: &str, value: Decimal| {
            let id = format!("order-{order}-{metric}");
            json!({"id": id, "product": sample.id, "metric": metric, "value": value, "at": at})
        };
        sales.push(signal("sales", quantity.into()));
        revenue.push(signal("revenue", sample.price * Decimal::from(quantity)));
    }
    let context = WriteContext::by(Actor::command("demo"));
    let send = |signals| {
        let signals = to_raw_value(&signals).expect("signals are JSON");
        services.leaders.count_signals(&context, SignalBatch { signals })
    };
    tokio::try_join!(send(sales), send(revenue)).map(drop)
}
