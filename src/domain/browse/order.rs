//! The sequence in which a page has a category's products.

use std::cmp::Reverse;

use rust_decimal::prelude::ToPrimitive;

use super::PageSort;
use crate::domain::{
    Availability, Hide, Lane, Member, Pin, Position, Product, Score, SoldOut, State,
    order::served::LaneSizes,
};

/// A product's number in an index. It keeps that while the index lasts.
pub type Slot = u32;

/// All that decides where a page has a member.
#[derive(Debug, Clone, Copy)]
pub struct Row {
    pub(super) score: Score,
    pin: Option<Position>,
    is_hidden: bool,
    availability: Availability,
    /// NaN if it has none, which no range contains.
    pub(super) price: f64,
    launched: i64,
}

/// The served members, with those that have sunk from an index on.
#[derive(Default)]
pub(super) struct Served {
    pub slots: Vec<Slot>,
    sunk_from: usize,
}

impl Row {
    /// `product` is as the market has it.
    pub fn new(Member { score, state, .. }: &Member, product: &Product) -> Self {
        Self {
            score: *score,
            pin: state.pin.map(|pin| pin.position),
            is_hidden: state.hide.is_some(),
            availability: product.availability(),
            price: product
                .card
                .price
                .and_then(|price| price.normalize().to_f64())
                .unwrap_or(f64::NAN),
            launched: product.launched_at.timestamp_micros(),
        }
    }

    fn lane(&self, sold_out: SoldOut) -> Option<Lane> {
        let pin = self.pin.map(|position| Pin { position, until: None });
        State {
            pin,
            hide: self.is_hidden.then_some(Hide { until: None }),
            ..State::new(self.availability)
        }
        .lane(sold_out)
    }
}

/// Brings a curated order up to date. That takes about one pass if few have moved.
pub(super) fn sort_by_score(curated: &mut Vec<Slot>, rows: &[Option<Row>]) {
    curated.retain(|slot| rows[*slot as usize].is_some());
    curated.sort_by_key(|slot| Reverse(rows[*slot as usize].map(|row| row.score)));
}

impl Served {
    pub fn of(curated: &[Slot], rows: &[Option<Row>], sold_out: SoldOut) -> Self {
        let (mut flowing, mut pinned, mut sunk) =
            (Vec::with_capacity(curated.len()), vec![], vec![]);
        for (slot, row) in
            curated.iter().filter_map(|slot| Some((*slot, rows[*slot as usize].as_ref()?)))
        {
            match (row.lane(sold_out), row.pin) {
                (Some(Lane::Pinned), Some(pin)) => pinned.push((pin, slot)),
                (Some(Lane::Sunk), _) => sunk.push(slot),
                (Some(_), _) => flowing.push(slot),
                (None, _) => {}
            }
        }
        pinned.sort_unstable();
        let sizes = LaneSizes {
            pins: pinned.iter().map(|(pin, _)| *pin).collect(),
            flowing: flowing.len(),
            sunk: sunk.len(),
        };
        let slot = |(lane, rank): (Lane, usize)| match lane {
            Lane::Pinned => pinned[rank].1,
            Lane::Sunk => sunk[rank],
            _ => flowing[rank],
        };
        Self {
            slots: sizes.page(0..usize::MAX).into_iter().map(slot).collect(),
            sunk_from: sizes.total() - sizes.sunk,
        }
    }

    /// Ties keep the served order, those without a price come last, and sunk products stay after all others.
    pub fn sorted(&self, rows: &[Option<Row>], sort: PageSort) -> Vec<Slot> {
        let key = |slot: &Slot| {
            let row = rows[*slot as usize].as_ref().expect("it is served");
            // The bits of a number that is not negative are in the order of its size.
            let price = row.price.abs().to_bits() as i64;
            match sort {
                PageSort::Newest => -row.launched,
                _ if row.price.is_nan() => i64::MAX,
                PageSort::Cheapest => price,
                PageSort::Dearest => -price,
            }
        };
        let mut slots = self.slots.clone();
        let (unsunk, sunk) = slots.split_at_mut(self.sunk_from);
        [unsunk, sunk].into_iter().for_each(|part| part.sort_by_cached_key(key));
        slots
    }
}
