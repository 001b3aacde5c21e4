use std::{collections::HashMap, ops::Range};

use crate::domain::{Position, ProductId, order::increasing};

#[derive(Debug, PartialEq)]
pub struct Difference {
    pub product: ProductId,
    /// `None` if it was added.
    pub from: Option<Position>,
    /// `None` if it was removed.
    pub to: Option<Position>,
}

/// An order in which only some products are named. The unnamed ones must be the same products, in
/// the same sequence, in both orders that are compared.
pub struct PartialOrder {
    pub size: usize,
    /// The named products with their ranks, ascending.
    pub named: Vec<(usize, ProductId)>,
}

/// A run of unnamed products that counts as moved, because a larger number passed it.
pub struct MovedRun {
    pub from: usize,
    pub to: Range<usize>,
}

impl PartialOrder {
    /// For each named product, how many unnamed ones come before it.
    fn cuts(&self) -> Vec<usize> {
        self.named.iter().enumerate().map(|(n, (rank, _))| rank - n).collect()
    }
}

/// The additions, the fewest moves and the removals that turn `old` into `new`.
pub fn between(old: &PartialOrder, new: &PartialOrder) -> (Vec<Difference>, Vec<MovedRun>) {
    let mut old_ranks: HashMap<_, _> = old.named.iter().map(|(rank, id)| (id, *rank)).collect();
    let (old_cuts, new_cuts) = (old.cuts(), new.cuts());
    let mut cuts = [&old_cuts[..], &new_cuts, &[0, new.size - new.named.len()]].concat();
    cuts.sort_unstable();
    cuts.dedup();

    // A part is a named product or a run of unnamed ones: its new ranks and its first old rank.
    let named =
        new.named.iter().map(|(rank, id)| (*rank..rank + 1, old_ranks.remove(id), Some(id)));
    let runs = cuts.windows(2).map(|run| {
        let rank = |cuts: &[usize]| run[0] + cuts.partition_point(|cut| *cut <= run[0]);
        (rank(&new_cuts)..rank(&new_cuts) + run[1] - run[0], Some(rank(&old_cuts)), None)
    });
    let mut parts: Vec<_> = named.chain(runs).collect();
    parts.sort_unstable_by_key(|(to, ..)| to.start);
    let weighed = parts.iter().map(|(to, from, _)| Some(((*from)?, to.len() as u64)));
    let stayed = increasing::heaviest(&Vec::from_iter(weighed));

    let (mut differences, mut passed) = (Vec::new(), Vec::new());
    for ((to, from, id), _) in parts.into_iter().zip(stayed).filter(|(_, stayed)| !stayed) {
        match id {
            Some(id) => differences.push(Difference {
                product: id.clone(),
                from: from.map(Position::of_rank),
                to: Some(Position::of_rank(to.start)),
            }),
            None => passed.extend(from.map(|from| MovedRun { from, to })),
        }
    }
    let removed = old.named.iter().filter(|(_, id)| old_ranks.contains_key(id));
    differences.extend(removed.map(|(rank, id)| Difference {
        product: id.clone(),
        from: Some(Position::of_rank(*rank)),
        to: None,
    }));
    (differences, passed)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;

    fn outline(order: &[usize], is_named: impl Fn(usize) -> bool) -> PartialOrder {
        let named = order.iter().enumerate().filter(|(_, id)| is_named(**id));
        let named = named.map(|(rank, id)| (rank, id.to_string().parse().unwrap()));
        PartialOrder { size: order.len(), named: named.collect() }
    }

    #[test]
    fn naming_only_what_was_touched_gives_as_few_moves_as_naming_all() {
        let (mut random, mut runs_passed) = (StdRng::seed_from_u64(1), 0);
        for _ in 0..500 {
            let (old, mut touched) = (Vec::from_iter(0..8), vec![]);
            let mut new = old.clone();
            for _ in 0..random.random_range(0..8) {
                let id = random.random_range(0..10);
                touched.push(id);
                new.retain(|other| *other != id);
                if random.random_bool(0.8) {
                    new.insert(random.random_range(0..=new.len()), id);
                }
            }
            let is_touched = |id| touched.contains(&id);
            let (few, passed) = between(&outline(&old, is_touched), &outline(&new, is_touched));
            let (all, _) = between(&outline(&old, |_| true), &outline(&new, |_| true));

            let unnamed: usize = passed.iter().map(|run| run.to.len()).sum();
            assert_eq!(few.len() + unnamed, all.len(), "{new:?}");
            for MovedRun { from, to } in passed {
                assert_eq!(old[from..from + to.len()], new[to]);
                runs_passed += 1;
            }
        }
        assert!(runs_passed > 0);
    }
}
