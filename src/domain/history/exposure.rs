//! How long products were in the served top N.

use std::{collections::HashMap, ops::Range};

use crate::domain::{Change, ProductId, Time, order::served::InMemoryOrder};

/// The periods that each product spent in the top of any category.
#[derive(Default)]
pub struct Stays(HashMap<ProductId, Vec<Range<Time>>>);

pub struct StayTracker<'a> {
    stays: &'a mut Stays,
    order: InMemoryOrder,
    top: usize,
    since: HashMap<ProductId, Time>,
}

impl Stays {
    pub fn track(&mut self, order: InMemoryOrder, top: usize, start: Time) -> StayTracker<'_> {
        let mut tracker = StayTracker { stays: self, order, top, since: HashMap::new() };
        tracker.observe(start);
        tracker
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
    pub fn apply(&mut self, change: &Change) {
        self.order
            .apply(&change.entries, change.settings.as_ref().map(|settings| settings.sold_out));
        self.observe(change.at);
    }

    /// Ends the open stays, and returns their products.
    pub fn finish(mut self, end: Time) -> Vec<ProductId> {
        let products = self.since.keys().cloned().collect();
        self.order = InMemoryOrder::default();
        self.observe(end);
        products
    }

    fn observe(&mut self, now: Time) {
        let mut left = std::mem::take(&mut self.since);
        for product in self.order.top(self.top) {
            self.since.insert(product.clone(), left.remove(product).unwrap_or(now));
        }
        for (product, since) in left.into_iter().filter(|(_, since)| *since < now) {
            self.stays.0.entry(product).or_default().push(since..now);
        }
    }
}
