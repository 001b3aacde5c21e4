//! Works out which rows someone moved in a sheet, as the operations that they would have made by hand.

use std::collections::{HashMap, HashSet};

use super::{increasing, op::MAX_OPS};
use crate::domain::{Op, Place, ProductId};

/// The difference between the order that a sheet had and the one that it has now.
pub struct SheetEdit {
    moved: HashSet<ProductId>,
    /// Empty, unless the whole edit is pairs of rows that changed places.
    swaps: Vec<Op>,
}

impl SheetEdit {
    /// A row that is only in `edited` counts as moved.
    pub fn between(original: &[ProductId], edited: &[ProductId]) -> Self {
        let ranks: HashMap<_, _> = original.iter().zip(0..).collect();
        let former = Vec::from_iter(edited.iter().map(|product| ranks.get(product).copied()));
        let stays =
            increasing::heaviest(&Vec::from_iter(former.iter().map(|rank| Some(((*rank)?, 1)))));
        let rows = edited.iter().zip(stays).filter(|(_, stays)| !stays);
        let moved: HashSet<_> = rows.map(|(product, _)| product.clone()).collect();

        // Of two neighbours that changed places, either may be the one that was meant, so both count.
        let pairs = exchanged_pairs(&former).unwrap_or_default();
        let neighbours = pairs.iter().filter(|(a, b)| a + 1 == *b).count();
        if pairs.is_empty() || 2 * pairs.len() > moved.len() + neighbours {
            return Self { moved, swaps: vec![] };
        }
        let swaps = Vec::from_iter(
            pairs.iter().map(|&(a, b)| Op::Swap { a: edited[a].clone(), b: edited[b].clone() }),
        );
        Self { moved: swaps.iter().flat_map(Op::subjects).cloned().collect(), swaps }
    }

    pub fn has_moved(&self, product: &ProductId) -> bool {
        self.moved.contains(product)
    }

    /// The operations that repeat the edit. A plan may take its products back, so they are no anchors
    /// where there is another.
    pub fn ops(
        &self,
        edited: &[ProductId],
        is_placed_by_plan: impl Fn(&ProductId) -> bool,
    ) -> Vec<Op> {
        if (1..=MAX_OPS).contains(&self.swaps.len()) {
            return self.swaps.clone();
        }
        self.moves(edited, is_placed_by_plan)
    }

    /// Moves each block of moved rows to where `wanted` has it, from the top down.
    pub fn moves(
        &self,
        wanted: &[ProductId],
        is_placed_by_plan: impl Fn(&ProductId) -> bool,
    ) -> Vec<Op> {
        let (mut ops, mut end) = (Vec::new(), 0);
        for block in wanted.chunk_by(|a, b| self.has_moved(a) == self.has_moved(b)) {
            let above = wanted[..end].last();
            end += block.len();
            let to = match (above, wanted.get(end)) {
                _ if !self.has_moved(&block[0]) => continue,
                (None, _) => Place::Top,
                (_, None) => Place::Bottom,
                (Some(above), Some(below)) if is_placed_by_plan(above) => {
                    Place::Before(below.clone())
                }
                (Some(above), _) => Place::After(above.clone()),
            };
            ops.push(Op::Move { products: Some(block.to_vec()), condition: None, to });
        }
        // So many moves are a sheet that was sorted anew.
        if ops.len() > MAX_OPS { vec![Op::Arrange { products: wanted.to_vec() }] } else { ops }
    }
}

/// Given each row's former rank, returns the pairs that changed places, unless anything else happened.
fn exchanged_pairs(former: &[Option<usize>]) -> Option<Vec<(usize, usize)>> {
    let mut pairs = Vec::new();
    for (rank, other) in former.iter().enumerate() {
        let other = other.filter(|other| former.get(*other) == Some(&Some(rank)))?;
        pairs.extend((rank < other).then_some((rank, other)));
    }
    Some(pairs)
}

/// Gives each claim its position, and fills the gaps with the other members in order. Claims must ascend.
pub fn interleave(claims: &[(ProductId, f64)], members: &[ProductId]) -> Vec<ProductId> {
    let claimed: HashSet<_> = claims.iter().map(|(product, _)| product).collect();
    let mut others = members.iter().filter(|member| !claimed.contains(member)).cloned();
    let mut order = Vec::with_capacity(members.len());
    for (product, position) in claims {
        let gap = (position.ceil() as usize).saturating_sub(order.len() + 1);
        order.extend(others.by_ref().take(gap));
        order.push(product.clone());
    }
    order.extend(others);
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fewest_rows_count_as_moved_and_both_of_a_swap() {
        let ids =
            |text: &str| Vec::from_iter(text.chars().map(|it| it.to_string().parse().unwrap()));
        let cases =
            [("ABCDE", ""), ("EABCD", "E"), ("ABCED", "DE"), ("EBCDA", "AE"), ("BCXDEA", "AX")];
        for (edited, expected) in cases {
            let edit = SheetEdit::between(&ids("ABCDE"), &ids(edited));
            assert_eq!(edit.moved, HashSet::from_iter(ids(expected)), "{edited}");
        }
    }
}
