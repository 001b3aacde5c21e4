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

/// Members that a recipe ranks alike keep their order, so runs add to a tie only at its two ends, hour after hour.
/// Tied members are therefore just this far apart, and the room goes to the spaces between ties.
pub const TIE_STEP: i64 = 1 << 18;

impl Gap {
    /// The widest spacing that scores can have here. `tied` says of each space before, between and after them whether
    /// it takes only [`TIE_STEP`]. At least one must not.
    pub fn spacing(self, tied: &[bool]) -> i64 {
        let above = self.above.map_or(CEILING, |score| score.0);
        let below = self.below.map_or(-CEILING, |score| score.0);
        let (ties, others) = count(tied);
        (above - below - ties * TIE_STEP) / others
    }

    /// Returns the scores between those spaces, highest first. At either end of a category they are at most
    /// `end_step` apart, to leave room.
    pub fn spread(self, tied: &[bool], end_step: i64) -> impl Iterator<Item = Score> {
        let (even, (ties, others)) = (self.spacing(tied), count(tied));
        let step = even.min(end_step);
        let (mut score, step) = match (self.above, self.below) {
            (Some(above), Some(_)) => (above.0, even),
            (Some(above), None) => (above.0, step),
            (None, Some(below)) => (below.0 + others * step + ties * TIE_STEP, step),
            (None, None) => (others / 2 * step + ties / 2 * TIE_STEP, step),
        };
        tied[..tied.len() - 1].iter().map(move |&is_tied| {
            score -= if is_tied { TIE_STEP } else { step };
            Score(score)
        })
    }
}

/// Counts the spaces within ties, and the others.
fn count(tied: &[bool]) -> (i64, i64) {
    let ties = tied.iter().filter(|is_tied| **is_tied).count();
    (ties as i64, (tied.len() - ties) as i64)
}

/// When a gap is too tight, and how much room to make there.
#[derive(Debug, Clone, Copy)]
pub struct RespacePolicy {
    pub too_tight: i64,
    per_member: i64,
    widest: i64,
}

impl RespacePolicy {
    /// Used when a move finds no free score.
    pub const URGENT: Self = Self { too_tight: 1, per_member: 1 << 4, widest: GAP / 4 };
    /// Used by the background job, which is woken while a gap can still be halved 16 times.
    pub const ROUTINE: Self = Self { too_tight: 1 << 16, per_member: 1 << 17, widest: GAP / 4 };
    /// Used when an operator asks for renormalization.
    pub const THOROUGH: Self = Self { too_tight: 1 << 28, per_member: 1 << 30, widest: GAP / 4 };
    /// Used by a recipe's run. It leaves nothing to the job, which knows no ties, and makes room for many more runs.
    pub const RUN: Self = Self { per_member: 1 << 22, widest: 1 << 40, ..Self::ROUTINE };

    /// The spacing that a window of `count` members must reach. It grows with the window, so that a
    /// costly respace is not needed again soon.
    pub fn spacing(self, count: usize) -> i64 {
        (self.per_member * count as i64).min(self.widest)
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
            let scores: Vec<_> =
                gap.spread(&vec![false; expected.len() + 1], GAP).map(|score| score.0).collect();
            assert_eq!(scores, expected);
        }
    }

    #[test]
    fn tied_members_stay_close_and_leave_the_room_between_ties() {
        let gap = Gap { above: Some(Score(GAP)), below: Some(Score(0)) };
        let scores =
            Vec::from_iter(gap.spread(&[true, true, false, true], GAP).map(|score| score.0));
        assert_eq!(scores, [GAP - TIE_STEP, GAP - 2 * TIE_STEP, TIE_STEP]);
    }
}
