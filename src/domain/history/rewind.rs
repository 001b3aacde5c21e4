//! Reads a recent order as the present one, with the members written since then put back.

use crate::domain::{
    Lane, Member, Score, Slot, SoldOut,
    order::served::{LaneSizes, pin_position},
};

/// The members that have been written since, as they were then and as they are now.
pub struct Rewind {
    pub then: Vec<Member>,
    pub now: Vec<Member>,
    pub sold_out: SoldOut,
}

/// Where to find the member that had a rank.
#[derive(Debug, PartialEq)]
pub enum RankSource {
    Written(Slot),
    /// The member is at this rank of the same lane today.
    Present(usize),
}

/// A [`Rewind`] of one lane. Both lists are sorted by descending score.
pub struct LaneRewind {
    then: Vec<Slot>,
    now: Vec<Score>,
}

impl Rewind {
    pub fn lane(&self, lane: Lane) -> LaneRewind {
        let slots = |members: &[Member]| {
            let slot =
                |one: &Member| Some((one.product.clone(), one.score_in(lane, self.sold_out)?));
            let mut slots: Vec<_> = members.iter().filter_map(slot).collect();
            slots.sort_unstable_by_key(|(_, score)| std::cmp::Reverse(*score));
            slots
        };
        let now = slots(&self.now).into_iter().map(|(_, score)| score).collect();
        LaneRewind { then: slots(&self.then), now }
    }

    pub fn lane_sizes(&self, present: LaneSizes) -> LaneSizes {
        let [flowing, pinned, sunk] = Lane::SERVED.map(|lane| self.lane(lane));
        let mut pins = present.pins;
        pins.retain(|pin| pinned.now.iter().all(|score| pin_position(*score) != *pin));
        pins.extend(pinned.then.iter().map(|(_, score)| pin_position(*score)));
        pins.sort_unstable();
        LaneSizes { pins, flowing: flowing.size(present.flowing), sunk: sunk.size(present.sunk) }
    }
}

impl LaneRewind {
    pub fn size(&self, present: usize) -> usize {
        present + self.then.len() - self.now.len()
    }

    /// How many members were above a score then, given how many are above it now.
    pub fn above(&self, score: Score, present: usize) -> usize {
        present + self.then.partition_point(|(_, other)| *other > score)
            - self.now.partition_point(|other| *other > score)
    }

    /// The scores that [`Self::locate`] has to know about.
    pub fn scores(&self) -> Vec<Score> {
        self.then.iter().map(|(_, score)| *score).chain(self.now.iter().copied()).collect()
    }

    /// Finds who had each past rank. `above` counts who is above each of [`Self::scores`] now.
    pub fn locate(&self, above: &[usize], ranks: &[usize]) -> Vec<RankSource> {
        let (of_then, taken) = above.split_at(self.then.len());
        let past =
            self.then.iter().zip(of_then).map(|((_, score), above)| self.above(*score, *above));
        let past: Vec<_> = past.collect();
        // For each rewritten member, count the untouched members that are above it today.
        let untouched_above: Vec<_> = taken.iter().enumerate().map(|(n, rank)| rank - n).collect();
        let locate = |rank: &usize| match past.binary_search(rank) {
            Ok(n) => RankSource::Written(self.then[n].clone()),
            Err(written_above) => {
                let nth = rank - written_above;
                RankSource::Present(nth + untouched_above.partition_point(|above| *above <= nth))
            }
        };
        ranks.iter().map(locate).collect()
    }
}
