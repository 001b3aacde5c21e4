//! The heaviest increasing subsequence: what can stay put while the rest moves around it.

/// Marks the items of a subsequence whose keys increase and whose weights add up to the most.
/// Keys are distinct. An item without one is never marked.
pub fn heaviest(items: &[Option<(usize, u64)>]) -> Vec<bool> {
    let mut keys: Vec<usize> = items.iter().flatten().map(|(key, _)| *key).collect();
    keys.sort_unstable();

    // A Fenwick tree over the keys: the weight and last item of the best chain up to each.
    let mut best: Vec<(u64, Option<usize>)> = vec![(0, None); keys.len() + 1];
    let best_below = |best: &[(u64, Option<usize>)], mut node: usize| {
        let mut found = (0, None);
        while node > 0 {
            found = found.max(best[node]);
            node &= node - 1;
        }
        found
    };

    let mut previous = vec![None; items.len()];
    for (index, item) in items.iter().enumerate() {
        let Some((key, weight)) = item else { continue };
        let lower_keys = keys.partition_point(|other| other < key);
        let (total, last) = best_below(&best, lower_keys);
        previous[index] = last;
        let mut node = lower_keys + 1;
        while node < best.len() {
            best[node] = best[node].max((total + weight, Some(index)));
            node += node & node.wrapping_neg();
        }
    }

    let mut marked = vec![false; items.len()];
    let last = best_below(&best, keys.len()).1;
    for index in std::iter::successors(last, |&index| previous[index]) {
        marked[index] = true;
    }
    marked
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weight_outvotes_length() {
        let light = [Some((9, 1)), Some((1, 1)), None, Some((2, 1))];
        assert_eq!(heaviest(&light), [false, true, false, true]);
        let heavy = [Some((9, 3)), Some((1, 1)), None, Some((2, 1))];
        assert_eq!(heaviest(&heavy), [true, false, false, false]);
    }
}
