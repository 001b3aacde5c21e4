//! Keeps Redis connected and complete. Cached pages bypass Redis, so reads alone would not notice an empty one.

use std::time::Duration;

use tokio::time::{MissedTickBehavior, interval};

use crate::mirror::Mirror;

const TICK: Duration = Duration::from_millis(250);
const CHECKS_PER_TICK: usize = 100;

pub async fn run(mirror: Mirror) {
    let mut ticks = interval(TICK);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let mut unchecked = Vec::new();
    loop {
        ticks.tick().await;
        if !mirror.probe_redis().await {
            continue;
        }
        if unchecked.is_empty() {
            unchecked = mirror.known.subjects();
        }
        let batch = unchecked.split_off(unchecked.len().saturating_sub(CHECKS_PER_TICK));
        // Errors are ignored: a failure trips the circuit breaker, and the next round checks the subject again.
        futures_util::future::join_all(batch.into_iter().map(|one| mirror.check_redis(one))).await;
    }
}
