//! The products that have one term.

use fixedbitset::FixedBitSet;

use super::Slot;

/// A bit set is smaller and faster than a list once one in this many products has the term.
const DENSE: usize = 48;

/// A list keeps rare terms small, so that an index takes memory by the number of its values and not their square.
pub enum Posting {
    Sparse(Vec<Slot>),
    Dense(FixedBitSet),
}

impl Posting {
    /// `slots` is how many the index has, or expects.
    pub fn insert(&mut self, slot: Slot, slots: usize) {
        match self {
            Self::Dense(bits) => bits.grow_and_insert(slot as usize),
            Self::Sparse(list) => {
                list.push(slot);
                if list.len() * DENSE > slots.max(DENSE) {
                    let mut bits = FixedBitSet::with_capacity(slots);
                    list.iter().for_each(|slot| bits.grow_and_insert(*slot as usize));
                    *self = Self::Dense(bits);
                }
            }
        }
    }

    pub fn remove(&mut self, slot: Slot) {
        match self {
            Self::Dense(bits) => bits.remove(slot as usize),
            Self::Sparse(list) => list.retain(|other| *other != slot),
        }
    }

    pub fn add_to(&self, union: &mut FixedBitSet) {
        match self {
            Self::Dense(bits) => union.union_with(bits),
            Self::Sparse(list) => list.iter().for_each(|slot| union.insert(*slot as usize)),
        }
    }

    pub fn count_among(&self, mask: &FixedBitSet) -> usize {
        match self {
            Self::Dense(bits) => bits.intersection_count(mask),
            Self::Sparse(list) => list.iter().filter(|slot| mask.contains(**slot as usize)).count(),
        }
    }

    /// Counts the products of `mask` that have any of these terms.
    pub fn count_any<'a>(
        postings: impl Iterator<Item = &'a Self> + Clone,
        mask: &FixedBitSet,
    ) -> usize {
        let lists =
            postings.clone().map(|it| if let Self::Sparse(list) = it { Some(list) } else { None });
        if let Some(lists) = lists
            .collect::<Option<Vec<_>>>()
            .filter(|all| all.iter().map(|it| it.len()).sum::<usize>() * 256 < mask.len())
        {
            let mut slots = Vec::from_iter(
                lists.into_iter().flatten().filter(|slot| mask.contains(**slot as usize)),
            );
            slots.sort_unstable();
            slots.dedup();
            return slots.len();
        }
        let mut union = FixedBitSet::with_capacity(mask.len());
        postings.for_each(|posting| posting.add_to(&mut union));
        union.intersection_count(mask)
    }
}
