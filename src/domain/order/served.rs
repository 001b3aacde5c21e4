//! The served order: pins laid over the flowing lane, then the sunk lane.

use std::{
    collections::{BTreeSet, HashMap},
    ops::Range,
};

use crate::domain::{Entry, Lane, Member, Position, ProductId, Score, SoldOut};

/// The pins and lane sizes, which together decide which lane serves each position.
#[derive(Debug, Clone, Default)]
pub struct LaneSizes {
    /// The positions of the served pins, ascending.
    pub pins: Vec<Position>,
    pub flowing: usize,
    pub sunk: usize,
}

impl LaneSizes {
    pub fn total(&self) -> usize {
        self.pins.len() + self.flowing + self.sunk
    }

    /// The served rank of the member that has this rank in its lane.
    pub fn rank(&self, lane: Lane, rank: usize) -> usize {
        match lane {
            // A pin past the end comes forward to follow the last flowing product.
            Lane::Pinned => self.pins[rank].rank().min(self.flowing + rank),
            Lane::Sunk => self.pins.len() + self.flowing + rank,
            Lane::Flowing | Lane::Curated => {
                self.pins.iter().fold(rank, |rank, pin| rank + usize::from(pin.rank() <= rank))
            }
        }
    }

    /// Which lane, and which rank in it, serves each rank of a page.
    pub fn page(&self, page: Range<usize>) -> Vec<(Lane, usize)> {
        let pinned: Vec<_> = (0..self.pins.len()).map(|n| self.rank(Lane::Pinned, n)).collect();
        let unsunk = pinned.len() + self.flowing;
        let source = |rank: usize| match pinned.binary_search(&rank) {
            Ok(pin) => (Lane::Pinned, pin),
            Err(pins_above) if rank < unsunk => (Lane::Flowing, rank - pins_above),
            Err(_) => (Lane::Sunk, rank - unsunk),
        };
        (page.start..page.end.min(self.total())).map(source).collect()
    }
}

/// The position that a score in the pinned lane stands for.
pub fn pin_position(score: Score) -> Position {
    Position(-score.0 as i32)
}

/// All of a category's members.
pub struct FullOrder {
    /// The served members, in the order that shoppers see.
    pub served: Vec<ProductId>,
    /// The other members, in curated order.
    pub unserved: Vec<ProductId>,
}

impl FullOrder {
    /// `members` are in curated order.
    pub fn of(members: Vec<Member>, sold_out: SoldOut) -> Self {
        let (mut flowing, mut pinned, mut sunk, mut unserved) = (vec![], vec![], vec![], vec![]);
        for member in members {
            match member.served(sold_out) {
                Some((Lane::Pinned, score)) => pinned.push((pin_position(score), member.product)),
                Some((Lane::Sunk, _)) => sunk.push(member.product),
                Some(_) => flowing.push(member.product),
                None => unserved.push(member.product),
            }
        }
        pinned.sort_unstable();
        let (pins, pinned): (Vec<_>, Vec<_>) = pinned.into_iter().unzip();
        let sizes = LaneSizes { pins, flowing: flowing.len(), sunk: sunk.len() };
        let product = |(lane, rank): (Lane, usize)| match lane {
            Lane::Pinned => pinned[rank].clone(),
            Lane::Sunk => sunk[rank].clone(),
            _ => flowing[rank].clone(),
        };
        Self { served: sizes.page(0..usize::MAX).into_iter().map(product).collect(), unserved }
    }
}

/// A whole category in memory, for replaying changes.
#[derive(Default)]
pub struct InMemoryOrder {
    sold_out: SoldOut,
    members: HashMap<ProductId, Member>,
    /// By [`Lane`]. Two members may share a score while a change is half applied.
    lanes: [BTreeSet<(Score, ProductId)>; 4],
}

impl InMemoryOrder {
    pub fn new(members: impl IntoIterator<Item = Member>, sold_out: SoldOut) -> Self {
        let mut order = Self { sold_out, ..Self::default() };
        members.into_iter().for_each(|member| order.set(&member.product.clone(), Some(member)));
        order
    }

    pub fn sold_out(&self) -> SoldOut {
        self.sold_out
    }

    pub fn member(&self, product: &ProductId) -> Option<&Member> {
        self.members.get(product)
    }

    pub fn members(&self) -> impl Iterator<Item = &Member> {
        self.members.values()
    }

    /// Replays one change. `sold_out` is its new setting, if it has one.
    pub fn apply(&mut self, entries: &[Entry], sold_out: Option<SoldOut>) {
        entries.iter().for_each(|entry| self.set(&entry.product, entry.member()));
        self.set_sold_out(sold_out);
    }

    /// Adds or replaces a member, or with `None` removes it.
    pub fn set(&mut self, product: &ProductId, member: Option<Member>) {
        let served = member.as_ref().and_then(|it| it.served(self.sold_out));
        let old = match member {
            Some(member) => self.members.insert(product.clone(), member),
            None => self.members.remove(product),
        };
        if let Some(old) = old
            && let Some((lane, score)) = old.served(self.sold_out)
        {
            self.lanes[lane as usize].remove(&(score, old.product));
        }
        if let Some((lane, score)) = served {
            self.lanes[lane as usize].insert((score, product.clone()));
        }
    }

    pub fn set_sold_out(&mut self, sold_out: Option<SoldOut>) {
        if let Some(sold_out) = sold_out.filter(|sold_out| *sold_out != self.sold_out) {
            *self = Self::new(std::mem::take(&mut self.members).into_values(), sold_out);
        }
    }

    pub fn lane_sizes(&self) -> LaneSizes {
        let len = |lane| self.lanes[lane as usize].len();
        LaneSizes {
            pins: self.lane(Lane::Pinned).map(|(score, _)| pin_position(*score)).collect(),
            flowing: len(Lane::Flowing),
            sunk: len(Lane::Sunk),
        }
    }

    /// The first `count` products that shoppers get.
    pub fn top(&self, count: usize) -> Vec<&ProductId> {
        let [mut flowing, mut pinned, mut sunk] = Lane::SERVED.map(|lane| self.lane(lane));
        let next = |(lane, _)| match lane {
            Lane::Pinned => pinned.next(),
            Lane::Sunk => sunk.next(),
            _ => flowing.next(),
        };
        self.lane_sizes()
            .page(0..count)
            .into_iter()
            .filter_map(next)
            .map(|(_, product)| product)
            .collect()
    }

    fn lane(&self, lane: Lane) -> impl Iterator<Item = &(Score, ProductId)> {
        self.lanes[lane as usize].iter().rev()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pins_take_their_positions_or_follow_the_last_flowing_product() {
        use Lane::*;
        let sizes = LaneSizes { pins: [1, 3, 9, 20].map(Position).into(), flowing: 3, sunk: 1 };
        let page = sizes.page(0..100);
        let lanes: Vec<_> = page.iter().map(|(lane, _)| *lane).collect();
        assert_eq!(lanes, [Pinned, Flowing, Pinned, Flowing, Flowing, Pinned, Pinned, Sunk]);
        for (served, (lane, rank)) in page.into_iter().enumerate() {
            assert_eq!(sizes.rank(lane, rank), served);
        }
    }
}
