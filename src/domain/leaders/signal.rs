//! What a shop reports of a product: a sale, a refund, a view.

use std::ops::Range;

use chrono::{DateTime, TimeDelta, Utc};
use rust_decimal::Decimal;
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::value::RawValue;
use utoipa::ToSchema;

use crate::domain::{MetricId, ProductId, SignalId, Time};

const MAX_WHOLE_DIGITS: u32 = 18;
const MAX_DECIMALS: u32 = 10;
/// Allows for a sender whose clock or time zone is off.
pub const MAX_LEAD: TimeDelta = TimeDelta::days(1);

#[derive(Debug, Clone, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Signal {
    /// Counts once, across all metrics, however often it is sent.
    pub id: SignalId,
    pub product: ProductId,
    pub metric: MetricId,
    /// A number, or one in a string; negative for a refund. Up to 18 whole digits and 10 decimals.
    #[serde(deserialize_with = "exact_decimal")]
    #[schema(value_type = Amount)]
    pub value: Decimal,
    /// Defaults to now.
    pub at: Option<DateTime<Utc>>,
}

#[derive(ToSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "a value is read from its digits; this describes it")]
enum Amount {
    Number(f64),
    Text(String),
}

impl Signal {
    /// The range of times that a signal's `at` may have.
    pub fn times(now: Time) -> Range<Time> {
        Time::UNIX_EPOCH..now + MAX_LEAD
    }
}

/// Reads the digits as they were sent, never through a float.
fn exact_decimal<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Decimal, D::Error> {
    let raw = Box::<RawValue>::deserialize(deserializer)?;
    let digits = raw.get().trim_matches('"');
    let value = match digits.contains(['e', 'E']) {
        true => Decimal::from_scientific(digits),
        false => Decimal::from_str_exact(digits),
    };
    // Underscores are refused here, because the parser would skip them.
    let fits = |value: &Decimal| {
        !digits.contains('_')
            && value.abs() < Decimal::from(10_i64.pow(MAX_WHOLE_DIGITS))
            && value.normalize().scale() <= MAX_DECIMALS
    };
    value.ok().filter(fits).ok_or_else(|| {
        D::Error::custom(format!(
            "must be a number of up to {MAX_WHOLE_DIGITS} whole digits and {MAX_DECIMALS} decimals, not {:.40}",
            raw.get()
        ))
    })
}
