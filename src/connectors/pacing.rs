use std::time::Duration;

const MIN_PAUSE: Duration = Duration::from_secs(30);
/// A change should arrive within two minutes. This leaves a margin for a pull that is slower than the last.
const TARGET_DELAY: Duration = Duration::from_secs(105);
/// While that target allows, the pause is this many times as long as the pull.
const REST_FACTOR: u32 = 20;

/// How often a shop is read.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Pacing {
    /// The shop's own server bears the load, so a longer pull is followed by a longer pause. A pull of the catalog's
    /// changes misses nothing.
    #[default]
    SelfHosted,
    /// The platform's throttle bounds the load. A pull of changes may miss some, which whole pulls make up for.
    Throttled,
}

impl Pacing {
    /// The delay between the end of a pull that took this long and the start of the next.
    pub fn pause(self, took: Duration) -> Duration {
        match self {
            Self::Throttled => MIN_PAUSE,
            // A change that one pull just misses waits for its end, the pause and the whole of the next.
            Self::SelfHosted => (took * REST_FACTOR)
                .min(TARGET_DELAY.saturating_sub(took * 2))
                .max(MIN_PAUSE)
                .max(took),
        }
    }

    /// The same for orders, whose pulls are short and must leave most of the shop's time to those of the catalog.
    pub fn pause_for_orders(self, took: Duration) -> Duration {
        match self {
            Self::Throttled => MIN_PAUSE,
            Self::SelfHosted => self.pause(took).max((took * REST_FACTOR * 4).min(MIN_PAUSE * 2)),
        }
    }

    /// The wait after a whole pull is this many times as long as the pull took.
    pub fn whole_pull_factor(self) -> i32 {
        match self {
            Self::Throttled => 10,
            Self::SelfHosted => 40,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pull_of_up_to_eight_seconds_keeps_both_the_delay_and_the_load_low() {
        for took in (1..=80).map(|tenths| Duration::from_millis(100 * tenths)) {
            let pause = Pacing::SelfHosted.pause(took);
            assert!(took * 2 + pause < Duration::from_secs(120) && took * 10 < took + pause);
        }
    }
}
