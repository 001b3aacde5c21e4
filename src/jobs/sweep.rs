//! Keeps Redis connected and complete. Cached pages bypass Redis, so reads alone would not notice an empty one.
//!
//! A metered Redis charges for each call. So a subject is checked when its stamp changes, and otherwise only in a slow
//! round. A lost connection, or a loss that the round or any request finds, has all of them checked at once.

use std::{collections::HashMap, time::Duration};

use futures_util::future::join_all;
use rand::seq::SliceRandom;
use tokio::time::{MissedTickBehavior, interval};

use crate::mirror::Mirror;

const TICK: Duration = Duration::from_millis(250);
const CHECKS_PER_TICK: usize = 100;
/// An idle instance probes Redis and checks one subject this often, which is under one script a second.
const TICKS_PER_SPOT_CHECK: usize = 10;

pub async fn run(mirror: Mirror) {
    let mut ticks = interval(TICK);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    // The stamp at which Redis was last seen to have each subject.
    let (mut seen, mut round, mut is_well) = (HashMap::new(), Vec::new(), false);
    for tick in (0..TICKS_PER_SPOT_CHECK).cycle() {
        ticks.tick().await;
        if tick == 0 || !is_well || !mirror.is_redis_connected() {
            let was_well = is_well && mirror.is_redis_connected();
            is_well = mirror.probe_redis().await;
            if !(was_well && is_well) {
                seen.clear();
            }
        }
        if !is_well {
            continue;
        }
        if tick == 0 {
            if round.is_empty() {
                round.extend(seen.keys().cloned());
            }
            if let Some(subject) =
                round.pop().filter(|it| seen.get(it) == Some(&mirror.expected_stamp(it)))
                && !mirror.check_redis(subject).await
            {
                seen.clear();
            }
        }

        if mirror.take_found_loss() {
            seen.clear();
        }
        let mut due = Vec::from_iter(
            mirror.known.subjects().into_iter().map(|it| (mirror.expected_stamp(&it), it)),
        );
        due.retain(|(stamp, subject)| seen.get(subject) != Some(stamp));
        // Subjects that cannot be repaired stay due, and must not keep the others from their turn.
        due.shuffle(&mut rand::rng());
        due.truncate(CHECKS_PER_TICK);
        let checks =
            join_all(due.iter().map(|(_, subject)| mirror.check_redis(subject.clone()))).await;
        seen.extend(
            due.into_iter()
                .zip(checks)
                .filter(|(_, agrees)| *agrees)
                .map(|((stamp, subject), _)| (subject, stamp)),
        );
    }
}
