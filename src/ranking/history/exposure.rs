//! How long products were in the served top N.

use std::{collections::HashMap, ops::Range};

use chrono::TimeDelta;

use crate::ranking::{Change, ProductId, Time, order::served::Shelf};

/// Each product's stays in the top of any category.
#[derive(Default)]
pub struct Stays(HashMap<ProductId, Vec<Range<Time>>>);

/// Follows one category's top through its changes.
pub struct Tracker<'a> {
    stays: &'a mut Stays,
    shelf: Shelf,
    top: usize,
    since: HashMap<ProductId, Time>,
}

impl Stays {
    pub fn track(&mut self, shelf: Shelf, top: usize, start: Time) -> Tracker<'_> {
        let mut tracker = Tracker { stays: self, shelf, top, since: HashMap::new() };
        tracker.observe(start);
        tracker
    }

    /// Each product's total time. Stays in several categories at once count once.
    pub fn totals(self) -> impl Iterator<Item = (ProductId, TimeDelta)> {
        self.0.into_iter().map(|(product, mut stays)| {
            stays.sort_unstable_by_key(|stay| stay.start);
            let (mut total, mut counted_to) = (TimeDelta::zero(), Time::MIN_UTC);
            for stay in stays {
                total += stay.end.max(counted_to) - stay.start.max(counted_to);
                counted_to = counted_to.max(stay.end);
            }
            (product, total)
        })
    }
}

impl Tracker<'_> {
    pub fn apply(&mut self, change: &Change) {
        self.shelf
            .apply(&change.entries, change.settings.as_ref().map(|settings| settings.sold_out));
        self.observe(change.at);
    }

    /// Ends the open stays, and returns their products.
    pub fn finish(mut self, end: Time) -> Vec<ProductId> {
        let products = self.since.keys().cloned().collect();
        self.shelf = Shelf::default();
        self.observe(end);
        products
    }

    fn observe(&mut self, now: Time) {
        let mut left = std::mem::take(&mut self.since);
        for product in self.shelf.top(self.top) {
            self.since.insert(product.clone(), left.remove(product).unwrap_or(now));
        }
        for (product, since) in left.into_iter().filter(|(_, since)| *since < now) {
            self.stays.0.entry(product).or_default().push(since..now);
        }
    }
}
