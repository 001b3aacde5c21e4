//! What separates two curated orders.

use std::collections::HashMap;

use crate::ranking::{Position, ProductId, order::increasing};

#[derive(Debug, PartialEq)]
pub struct Difference {
    pub product: ProductId,
    /// `None` if it was added.
    pub from: Option<Position>,
    /// `None` if it was removed.
    pub to: Option<Position>,
}

/// The additions, the fewest moves and the removals that turn `old` into `new`.
pub fn between(old: &[ProductId], new: &[ProductId]) -> Vec<Difference> {
    let mut old_ranks: HashMap<_, _> = old.iter().zip(0..).collect();
    let ranks: Vec<_> =
        new.iter().map(|product| old_ranks.remove(product).map(|rank| (rank, 1))).collect();
    let stayed = increasing::heaviest(&ranks);

    let placed = (0..new.len()).filter(|&rank| !stayed[rank]).map(|rank| Difference {
        product: new[rank].clone(),
        from: ranks[rank].map(|(old_rank, _)| Position::of_rank(old_rank)),
        to: Some(Position::of_rank(rank)),
    });
    let removed = old.iter().filter_map(|product| {
        let from = Some(Position::of_rank(*old_ranks.get(product)?));
        Some(Difference { product: product.clone(), from, to: None })
    });
    placed.chain(removed).collect()
}
