use std::collections::{BTreeMap, HashMap};

use rust_decimal::Decimal;
use serde_json::{Value, json};

use super::{RankKey, RankKeys, RuleInputs, recipe::Measure};
use crate::domain::{Product, ProductId, order::sort::SortKey};

/// A category's members, as a recipe measures them.
pub struct Ranking {
    pub keys: RankKeys,
    /// For each measure: what it sorts by, and the value to show.
    measured: HashMap<ProductId, Vec<(Option<SortKey>, Value)>>,
}

impl Measure<'_> {
    fn evaluate(&self, product: &Product, inputs: &RuleInputs) -> (Option<SortKey>, Value) {
        let number = |number: i64| Some(SortKey::Number(number.into()));
        match self {
            Self::Matches(condition) => {
                let matches = condition.matches(product, inputs);
                (number(matches.into()), matches.into())
            }
            Self::Place(category) => {
                let score = inputs.score(category, product);
                (score.and_then(|score| number(score.0)), score.is_some().into())
            }
            Self::Field(field) => field
                .least(field.values(product, inputs))
                .map_or((None, Value::Null), |(key, value)| (Some(key), json!(value))),
        }
    }
}

impl Ranking {
    pub fn new(keys: RankKeys) -> Self {
        Self { keys, measured: HashMap::new() }
    }

    pub fn measure(&mut self, product: &Product, inputs: &RuleInputs) {
        let measures = self.keys.0.iter().flat_map(RankKey::measures);
        let measured = measures.map(|(measure, ..)| measure.evaluate(product, inputs));
        self.measured.insert(product.card.id.clone(), measured.collect());
    }

    /// What each product is ranked by, in id order, so that equal values are stored alike.
    pub fn values(&self) -> BTreeMap<&ProductId, Vec<&Value>> {
        self.measured
            .iter()
            .map(|(id, all)| (id, all.iter().map(|(_, value)| value).collect()))
            .collect()
    }

    /// Sorts the products, best first, into groups of those that tie. Each group keeps the order that it had.
    pub fn sort(&self, products: Vec<ProductId>) -> Vec<Vec<ProductId>> {
        let rows: Vec<_> = products.iter().map(|product| self.measured.get(product)).collect();
        let mut columns =
            (0..).map(|n| rows.iter().map(move |row| row.and_then(|row| row[n].0.as_ref())));
        let scores = self.keys.0.iter().map(|key| {
            let mut sums = vec![Decimal::ZERO; rows.len()];
            for ((_, descending, weight), column) in key.measures().into_iter().zip(&mut columns) {
                let percentiles = percentiles(&column.collect::<Vec<_>>(), descending);
                sums.iter_mut()
                    .zip(percentiles)
                    .for_each(|(sum, it)| *sum += weight * Decimal::from(it));
            }
            sums
        });
        let scores: Vec<_> = scores.collect();
        let mut ranks: Vec<_> = (0..products.len()).collect();
        ranks.sort_by(|&a, &b| {
            scores.iter().map(|sums| sums[b]).cmp(scores.iter().map(|sums| sums[a]))
        });
        let groups = ranks.chunk_by(|&a, &b| scores.iter().all(|sums| sums[a] == sums[b]));
        groups.map(|tied| tied.iter().map(|&rank| products[rank].clone()).collect()).collect()
    }
}

/// For each value, twice how many others it beats, plus how many it ties with. That is its
/// percentile, scaled to whole numbers so that equal sums tie exactly. A missing value is the worst.
fn percentiles(values: &[Option<&SortKey>], descending: bool) -> Vec<usize> {
    let mut worst_first: Vec<_> = (0..values.len()).collect();
    worst_first.sort_unstable_by(|&a, &b| SortKey::compare(values[b], values[a], descending));
    let (mut percentiles, mut beaten) = (vec![0; values.len()], 0);
    for tied in worst_first.chunk_by(|&a, &b| values[a] == values[b]) {
        tied.iter().for_each(|&index| percentiles[index] = 2 * beaten + tied.len() - 1);
        beaten += tied.len();
    }
    percentiles
}
