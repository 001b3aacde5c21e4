//! A category's changes as one market saw them: with its stock and publication in place of the shop's own.

use std::collections::{HashMap, VecDeque};

use super::effect::EffectRow;
use crate::domain::{Availability, ProductId, Time};

/// For the shop's own fields it is empty, and changes nothing.
#[derive(Default)]
pub struct MarketOverlay {
    /// The products that have a market's fields at some time: each one's availability there, and its last row.
    products: HashMap<ProductId, (Option<Availability>, Option<EffectRow>)>,
    /// The writes to them that are still to come, by time.
    writes: VecDeque<(Time, ProductId, Availability)>,
}

impl MarketOverlay {
    /// Takes the next write to a product.
    pub fn note(&mut self, at: Time, product: ProductId, availability: Availability) {
        self.products.entry(product.clone()).or_default();
        self.writes.push_back((at, product, availability));
    }

    /// Makes the next write if that is no later than `until`. Returns its time, and the rows that it would have
    /// if the market had a history of its own.
    pub fn next_write(&mut self, until: Time) -> Option<(Time, Vec<EffectRow>)> {
        let (at, mut rows) =
            (self.writes.front().map(|(at, ..)| *at).filter(|at| *at <= until)?, Vec::new());
        while let Some((_, product, now)) = self.writes.pop_front_if(|(time, ..)| *time == at) {
            let (availability, last) = self.products.get_mut(&product)?;
            *availability = Some(now);
            if let Some(row) =
                last.as_mut().filter(|it| it.score.is_some() && it.state.availability != now)
            {
                row.state.availability = now;
                rows.push(row.clone());
            }
        }
        Some((at, rows))
    }

    /// Gives the rows of one of the category's changes the market's availability.
    pub fn lay_over(&mut self, rows: &mut [EffectRow]) {
        for row in rows {
            if let Some((availability, last)) = self.products.get_mut(&row.product) {
                row.state.availability = availability.unwrap_or(row.state.availability);
                *last = Some(row.clone());
            }
        }
    }
}
