//! How long products were in the served top N.

use std::{collections::HashMap, ops::Range};

use super::effect::Effect;
use crate::domain::{ProductId, Time, order::served::InMemoryOrder};

/// The periods that each product spent in the top of any category.
#[derive(Default)]
pub struct Stays(HashMap<ProductId, Vec<Range<Time>>>);

pub struct StayTracker<'a> {
    stays: &'a mut Stays,
    order: InMemoryOrder,
    top: usize,
    /// The top as it is now, each product with the time when it came in.
    shown: Vec<(ProductId, Time)>,
}

impl Stays {
    pub fn track(&mut self, top: usize) -> StayTracker<'_> {
        StayTracker { stays: self, order: InMemoryOrder::default(), top, shown: vec![] }
    }

    pub fn products(&self) -> impl Iterator<Item = &ProductId> {
        self.0.keys()
    }

    /// Each product's stays, with overlapping ones from different categories merged.
    pub fn merged(self) -> impl Iterator<Item = (ProductId, Vec<Range<Time>>)> {
        self.0.into_iter().map(|(product, mut stays)| {
            stays.sort_unstable_by_key(|stay| stay.start);
            stays.dedup_by(|next, last| {
                let overlaps = next.start <= last.end;
                if overlaps {
                    last.end = last.end.max(next.end);
                }
                overlaps
            });
            (product, stays)
        })
    }
}

impl StayTracker<'_> {
    pub fn apply(&mut self, effect: &Effect) {
        effect.apply_to(&mut self.order);
        self.observe(effect.at);
    }

    /// Ends the open stays, and returns their products.
    pub fn finish(mut self, end: Time) -> Vec<ProductId> {
        let products = self.shown.iter().map(|(product, _)| product.clone()).collect();
        self.order = InMemoryOrder::default();
        self.observe(end);
        products
    }

    fn observe(&mut self, now: Time) {
        let top = self.order.top(self.top);
        if self.shown.iter().map(|(product, _)| product).eq(top.iter().copied()) {
            return;
        }
        let mut left: HashMap<_, _> = self.shown.drain(..).collect();
        for product in top {
            self.shown.push((product.clone(), left.remove(product).unwrap_or(now)));
        }
        for (product, since) in left.into_iter().filter(|(_, since)| *since < now) {
            self.stays.0.entry(product).or_default().push(since..now);
        }
    }
}
