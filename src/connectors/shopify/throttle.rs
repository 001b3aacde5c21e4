//! A client-side token bucket that keeps requests within Shopify's query cost limit.

use std::{collections::HashMap, time::Duration};

use parking_lot::Mutex;
use serde::Deserialize;
use tokio::time::{Instant, sleep};

/// The share of the bucket that background work leaves for urgent work.
const URGENT_RESERVE: f64 = 0.25;
/// The cost assumed for a background query that has not been sent before.
const DEFAULT_COST: f64 = 500.0;
const MIN_WAIT: Duration = Duration::from_secs(1);
const MAX_WAIT: Duration = Duration::from_secs(30);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Priority {
    /// Someone is waiting for the request, so it may use the reserve.
    Urgent,
    Background,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Cost {
    requested_query_cost: f64,
    throttle_status: Bucket,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Bucket {
    maximum_available: f64,
    currently_available: f64,
    restore_rate: f64,
}

#[derive(Default)]
pub(super) struct Throttle {
    /// The bucket as Shopify last reported it, less the cost of requests sent since.
    bucket: Mutex<Option<(Bucket, Instant)>>,
    costs: Mutex<HashMap<&'static str, f64>>,
    /// Queues background requests, so that cheap ones cannot starve a costly one.
    background: tokio::sync::Mutex<()>,
}

impl Bucket {
    fn time_until(self, points: f64) -> Duration {
        let seconds = (points - self.currently_available) / self.restore_rate;
        Duration::try_from_secs_f64(seconds).unwrap_or_default().min(MAX_WAIT)
    }
}

impl Cost {
    pub fn wait(cost: Option<Self>) -> Duration {
        let wait = cost.map(|cost| cost.throttle_status.time_until(cost.requested_query_cost));
        wait.unwrap_or_default().max(MIN_WAIT)
    }
}

impl Throttle {
    pub async fn acquire(&self, query: &'static str, priority: Priority) {
        let (_guard, reserve, guess) = match priority {
            Priority::Urgent => (None, 0.0, 0.0),
            Priority::Background => {
                (Some(self.background.lock().await), URGENT_RESERVE, DEFAULT_COST)
            }
        };
        let cost = self.costs.lock().get(query).copied().unwrap_or(guess);
        while let Some(wait) = self.try_acquire(cost, reserve) {
            sleep(wait).await;
        }
    }

    pub fn record_cost(&self, query: &'static str, cost: Cost) {
        self.costs.lock().insert(query, cost.requested_query_cost);
        *self.bucket.lock() = Some((cost.throttle_status, Instant::now()));
    }

    /// Takes the points, or returns how long to wait until they are available.
    fn try_acquire(&self, cost: f64, reserve: f64) -> Option<Duration> {
        let mut known = self.bucket.lock();
        let (bucket, at) = known.as_mut()?;
        let (capacity, now) = (bucket.maximum_available, Instant::now());
        let restored = (now - *at).as_secs_f64() * bucket.restore_rate;
        (bucket.currently_available, *at) =
            (capacity.min(bucket.currently_available + restored), now);
        let wait = bucket.time_until(capacity.min(cost + capacity * reserve));
        if wait.is_zero() {
            bucket.currently_available -= cost;
        }
        (!wait.is_zero()).then_some(wait)
    }
}
