//! The fewest moves that sort a list, for a platform that takes one move after another.

use super::increasing::heaviest;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Move {
    /// The item's index before any move.
    pub from: usize,
    /// Its index after all moves.
    pub to: usize,
    /// The index to insert it at, once the earlier moves are made.
    pub index: usize,
}

/// Returns the fewest moves that sort `keys`. Items with equal keys keep their order.
pub fn fewest<K: Ord>(keys: &[K]) -> Vec<Move> {
    let mut wanted: Vec<_> = (0..keys.len()).collect();
    wanted.sort_by_key(|&from| &keys[from]);
    let stays = heaviest(&wanted.iter().map(|&from| Some((from, 1))).collect::<Vec<_>>());

    // A moved item goes right after its predecessor, so its index is its final one plus the number
    // of items above the last fixed item that have yet to move away.
    let mut is_settled = vec![false; keys.len()];
    let (mut passed, mut unsettled_above, mut moves) = (0, 0, Vec::new());
    for (to, &from) in wanted.iter().enumerate() {
        is_settled[from] = true;
        if stays[to] {
            unsettled_above += is_settled[passed..from].iter().filter(|is| !**is).count();
            passed = from;
        } else {
            unsettled_above -= usize::from(from < passed);
            moves.push(Move { from, to, index: to + unsettled_above });
        }
    }
    moves
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A simple quadratic version, to check against.
    fn longest_increasing(keys: &[usize]) -> usize {
        let mut ending_at: Vec<usize> = Vec::new();
        for key in keys {
            let before = keys.iter().zip(&ending_at).filter(|(earlier, _)| *earlier < key);
            ending_at.push(1 + before.map(|(_, length)| *length).max().unwrap_or(0));
        }
        ending_at.into_iter().max().unwrap_or(0)
    }

    #[test]
    fn every_permutation_of_seven_is_sorted_in_the_fewest_moves() {
        for mut code in 0..5_040 {
            let mut keys = Vec::new();
            for key in 0..7 {
                keys.insert(code % (key + 1), key);
                code /= key + 1;
            }
            let (moves, mut list) = (fewest(&keys), keys.clone());
            for Move { from, index, .. } in &moves {
                list.retain(|key| *key != keys[*from]);
                list.insert(*index, keys[*from]);
            }
            assert!(list.is_sorted(), "{keys:?} became {list:?}");
            assert_eq!(moves.len(), 7 - longest_increasing(&keys), "{keys:?}");
        }
    }
}
