//! Gap-spaced scores: whole numbers strictly between ±2^53, so that a float64 holds each exactly.

use crate::domain::Score;

pub const GAP: i64 = 1 << 32;
pub const CEILING: i64 = 1 << 53;

/// The scores between two neighbours. A missing neighbour is the ceiling or the floor.
#[derive(Debug, Clone, Copy)]
pub struct Gap {
    pub above: Option<Score>,
    pub below: Option<Score>,
}

impl Gap {
    /// The widest even spacing that `count` scores can have here.
    pub fn spacing(self, count: usize) -> i64 {
        let above = self.above.map_or(CEILING, |score| score.0);
        let below = self.below.map_or(-CEILING, |score| score.0);
        (above - below) / (count as i64 + 1)
    }

    /// Returns `count` scores, highest first. At either end they are `GAP` apart, to leave room.
    pub fn spread(self, count: usize) -> impl Iterator<Item = Score> {
        let (even, count) = (self.spacing(count), count as i64);
        let step = even.min(GAP);
        let (first, step) = match (self.above, self.below) {
            (Some(above), Some(_)) => (above.0 - even, even),
            (Some(above), None) => (above.0 - step, step),
            (None, Some(below)) => (below.0 + count * step, step),
            (None, None) => ((count - 1) / 2 * step, step),
        };
        (0..count).map(move |n| Score(first - n * step))
    }
}

/// When a gap is too tight, and how much room to make there.
#[derive(Debug, Clone, Copy)]
pub struct RespacePolicy {
    pub too_tight: i64,
    per_member: i64,
}

impl RespacePolicy {
    /// Used when a move finds no free score.
    pub const URGENT: Self = Self { too_tight: 1, per_member: 1 << 4 };
    /// Used by the background job, which is woken while a gap can still be halved 16 times.
    pub const ROUTINE: Self = Self { too_tight: 1 << 16, per_member: 1 << 17 };
    /// Used when an operator asks for renormalization.
    pub const THOROUGH: Self = Self { too_tight: 1 << 28, per_member: 1 << 30 };

    /// The spacing that a window of `count` members must reach. It grows with the window, so that a
    /// costly respace is not needed again soon.
    pub fn spacing(self, count: usize) -> i64 {
        (self.per_member * count as i64).min(GAP / 4)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_spread_between_neighbours_and_step_at_the_ends() {
        for (above, below, expected) in [
            (None, None, vec![GAP, 0, -GAP]),
            (Some(100), Some(0), vec![50]),
            (Some(100), Some(0), vec![75, 50, 25]),
            (Some(3), Some(0), vec![2, 1]),
            (None, Some(5), vec![5 + 2 * GAP, 5 + GAP]),
            (Some(5), None, vec![5 - GAP]),
            (None, Some(CEILING - 2), vec![CEILING - 1]),
            (Some(2 - CEILING), None, vec![1 - CEILING]),
        ] {
            let gap = Gap { above: above.map(Score), below: below.map(Score) };
            let scores: Vec<_> = gap.spread(expected.len()).map(|score| score.0).collect();
            assert_eq!(scores, expected);
        }
    }
}
