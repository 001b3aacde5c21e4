//! One product's positions, followed through a category's changes.

use std::collections::HashMap;

use crate::domain::{
    Change, Lane, Member, Position, ProductId, Score, order::served::InMemoryOrder,
};

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Positions {
    pub curated: Option<Position>,
    pub served: Option<Position>,
}

/// Counts of the members that a tracker need not load, as they are unpinned and untouched.
#[derive(Default)]
pub struct UnloadedCounts {
    pub flowing: usize,
    pub sunk: usize,
    /// How many are above each of the [`PositionTracker::places`].
    pub above: HashMap<(Lane, Score), usize>,
}

pub struct PositionTracker {
    order: InMemoryOrder,
    product: ProductId,
    /// How many members are above it in the curated order, and in the lane that serves it.
    above: [usize; 2],
}

impl PositionTracker {
    pub fn new(order: InMemoryOrder, product: ProductId) -> Self {
        let mut tracker = Self { order, product, above: [0; 2] };
        tracker.above = tracker.count_above(tracker.order.members());
        tracker
    }

    /// Costs only the change's own rows, unless it touches this product or the settings.
    pub fn apply(&mut self, change: &Change) {
        let touched = |this: &Self| {
            this.count_above(
                change.entries.iter().filter_map(|entry| this.order.member(&entry.product)),
            )
        };
        let before = touched(self);
        self.order
            .apply(&change.entries, change.settings.as_ref().map(|settings| settings.sold_out));
        if change.settings.is_some()
            || change.entries.iter().any(|entry| entry.product == self.product)
        {
            self.above = self.count_above(self.order.members());
        } else {
            let after = touched(self);
            self.above = [0, 1].map(|n| self.above[n] + after[n] - before[n]);
        }
    }

    /// The product's score in the curated order, and in the lane that serves it.
    pub fn places(&self) -> Vec<(Lane, Score)> {
        let Some(member) = self.order.member(&self.product) else { return vec![] };
        [(Lane::Curated, member.score)]
            .into_iter()
            .chain(member.served(self.order.sold_out()))
            .collect()
    }

    pub fn positions(&self, rest: &UnloadedCounts) -> Positions {
        let mut ranks = self
            .places()
            .into_iter()
            .zip(self.above)
            .map(|(place, above)| (place.0, above + rest.above.get(&place).unwrap_or(&0)));
        let served = |(lane, rank)| {
            let mut sizes = self.order.lane_sizes();
            (sizes.flowing, sizes.sunk) = (sizes.flowing + rest.flowing, sizes.sunk + rest.sunk);
            Position::of_rank(sizes.rank(lane, rank))
        };
        Positions {
            curated: ranks.next().map(|(_, rank)| Position::of_rank(rank)),
            served: ranks.next().map(served),
        }
    }

    fn count_above<'a>(&self, others: impl Iterator<Item = &'a Member>) -> [usize; 2] {
        let Some(member) = self.order.member(&self.product) else { return [0; 2] };
        let served = member.served(self.order.sold_out());
        others.fold([0; 2], |[curated, in_lane], other| {
            let both = served.zip(other.served(self.order.sold_out()));
            let above_in_lane =
                both.is_some_and(|(own, other)| own.0 == other.0 && other.1 > own.1);
            [
                curated + usize::from(other.score > member.score),
                in_lane + usize::from(above_in_lane),
            ]
        })
    }
}
