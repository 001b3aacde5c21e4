//! As much of a change as bears on what shoppers get. Reports replay these, since whole changes take several times as
//! long to read.

use crate::domain::{
    Member, ProductId, Score, SoldOut, State, Time, Version, order::served::InMemoryOrder,
};

pub struct Effect {
    pub version: Version,
    pub at: Time,
    /// The category's setting, if it may have changed.
    pub sold_out: Option<SoldOut>,
    pub rows: Vec<EffectRow>,
}

/// Where a change left one product.
#[derive(Clone)]
pub struct EffectRow {
    pub product: ProductId,
    /// `None` unless it is a member.
    pub score: Option<Score>,
    pub is_away: bool,
    /// Only its availability, its pin and whether it is hidden are filled in.
    pub state: State,
}

impl Effect {
    pub fn apply_to(&self, order: &mut InMemoryOrder) {
        order.set_sold_out(self.sold_out);
        for EffectRow { product, score, state, .. } in &self.rows {
            let member =
                score.map(|score| Member { product: product.clone(), score, state: *state });
            order.set(product, member);
        }
    }
}
