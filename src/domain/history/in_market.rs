//! A category's changes as one market saw them: with its stock and publication in place of the shop's own.

use std::collections::{HashMap, VecDeque};

use crate::domain::{
    Action, Availability, Entry, Member, ProductId, Time, order::served::InMemoryOrder,
};

/// For the shop's own fields it is empty, and changes nothing.
#[derive(Default)]
pub struct MarketOverlay {
    /// The products that have a market's fields at some time: each one's availability there, and its membership.
    products: HashMap<ProductId, (Option<Availability>, Option<Member>)>,
    /// The writes to them that are still to come, by time.
    writes: VecDeque<(Time, ProductId, Availability)>,
}

impl MarketOverlay {
    /// Takes the next write to a product. `order` is the category at the start.
    pub fn note(
        &mut self,
        order: &InMemoryOrder,
        at: Time,
        product: ProductId,
        availability: Availability,
    ) {
        self.products
            .entry(product.clone())
            .or_insert_with(|| (None, order.member(&product).cloned()));
        self.writes.push_back((at, product, availability));
    }

    /// Makes the next write if that is no later than `until`. Returns its time, and the rows that it would have
    /// if the market had a history of its own.
    pub fn next_write(&mut self, until: Time) -> Option<(Time, Vec<Entry>)> {
        let (at, mut entries) =
            (self.writes.front().map(|(at, ..)| *at).filter(|at| *at <= until)?, Vec::new());
        while let Some((_, product, now)) = self.writes.pop_front_if(|(time, ..)| *time == at) {
            let (availability, member) = self.products.get_mut(&product)?;
            *availability = Some(now);
            if let Some(Member { score, state, .. }) =
                member.as_mut().filter(|it| it.state.availability != now)
            {
                state.availability = now;
                let (action, score) =
                    (if now.in_stock { Action::Restock } else { Action::SellOut }, Some(*score));
                entries.push(Entry {
                    product,
                    action,
                    also: vec![],
                    from: None,
                    to: None,
                    old_score: score,
                    new_score: score,
                    state: *state,
                    away: None,
                });
            }
        }
        Some((at, entries))
    }

    /// Gives the rows of one of the category's changes the market's availability.
    pub fn lay_over(&mut self, entries: &mut [Entry]) {
        for entry in entries {
            if let Some((availability, member)) = self.products.get_mut(&entry.product) {
                entry.state.availability = availability.unwrap_or(entry.state.availability);
                *member = entry.member();
            }
        }
    }
}
