//! Filters and counts an index's products.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use fixedbitset::FixedBitSet;
use rust_decimal::{Decimal, prelude::ToPrimitive};
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    BrowseQuery, CategoryIndex, Field, Slot,
    posting::Posting,
    terms::{FieldTerms, Term},
};

/// A facet has this many of its commonest values.
const MAX_FACET_VALUES: usize = 500;

#[derive(Debug, Serialize, ToSchema)]
#[serde(untagged)]
pub enum FacetCounts {
    /// The commonest first.
    Values(Vec<FacetValue>),
    /// Both are null if nothing has a price.
    Range {
        #[schema(required)]
        min: Option<Decimal>,
        #[schema(required)]
        max: Option<Decimal>,
    },
}

#[derive(Debug, Serialize, ToSchema)]
pub struct FacetValue {
    /// Text; for `in_stock`, true or false.
    pub value: serde_json::Value,
    pub count: usize,
}

/// One field's filter.
struct Filter<'a> {
    field: &'a FieldTerms,
    values: Vec<u32>,
}

/// The served products that meet a query.
pub struct Matches<'a> {
    index: &'a CategoryIndex,
    query: &'a BrowseQuery,
    filters: Vec<Filter<'a>>,
    /// The products that meet the filters of each dimension. `None` is the price.
    masks: Vec<(Option<usize>, FixedBitSet)>,
    /// Whether the query filters by a field that no product has.
    is_hopeless: bool,
    all: FixedBitSet,
}

impl<'a> Matches<'a> {
    pub fn new(index: &'a CategoryIndex, query: &'a BrowseQuery) -> Self {
        let filter = |(field, values): (&Field, &BTreeSet<String>)| {
            let field = index.terms.fields.get(field)?;
            Some(Filter {
                field,
                values: values.iter().filter_map(|it| field.values.get(it)).copied().collect(),
            })
        };
        let filters = Vec::from_iter(query.filters.iter().filter_map(filter));
        let is_hopeless = filters.len() < query.filters.len();
        let mut matches =
            Self { index, query, filters, masks: vec![], is_hopeless, all: FixedBitSet::new() };
        let mut dimensions = Vec::from_iter(matches.filters.iter().map(|it| it.field.dimension));
        // Options sort together, and only they share a dimension.
        dimensions.dedup();
        for dimension in dimensions {
            let mut mask = FixedBitSet::with_capacity(index.slots());
            matches.terms(dimension, None).for_each(|term| term.posting.add_to(&mut mask));
            matches.masks.push((Some(dimension), mask));
        }
        matches.masks.extend(price_mask(&index.prices, query).map(|mask| (None, mask)));
        matches.all = matches.meeting(|_| true);
        matches
    }

    pub fn total(&self) -> usize {
        self.all.count_ones(..)
    }

    /// The matches in an order from a rank on, each with its rank there.
    pub fn in_order(&self, order: &'a [Slot], from: usize) -> impl Iterator<Item = (usize, Slot)> {
        order
            .iter()
            .copied()
            .enumerate()
            .skip(from)
            .filter(|(_, slot)| self.all.contains(*slot as usize))
    }

    pub fn facets(&self) -> BTreeMap<String, FacetCounts> {
        let counts = |field: &Option<Field>| match field {
            Some(field) => FacetCounts::Values(self.values(field)),
            None => self.price_range(),
        };
        self.query.facets.iter().map(|(name, field)| (name.clone(), counts(field))).collect()
    }

    /// The terms of a dimension that meet its filters, but for one field's.
    fn terms(&self, dimension: usize, except: Option<u32>) -> impl Iterator<Item = &'a Term> {
        let applies = |it: &&Filter| it.field.dimension == dimension && Some(it.field.id) != except;
        let (terms, filters) =
            (&self.index.terms, Vec::from_iter(self.filters.iter().filter(applies)));
        terms.in_dimension(dimension).filter(move |term| {
            filters.iter().all(|it| {
                terms
                    .label_of(term, it.field.id)
                    .is_some_and(|label| it.values.contains(&label.value))
            })
        })
    }

    /// The served products that meet the filters of these dimensions.
    fn meeting(&self, counts: impl Fn(Option<usize>) -> bool) -> FixedBitSet {
        let mut all = self.index.is_served.clone();
        if self.is_hopeless {
            all.clear();
        }
        self.masks
            .iter()
            .filter(|(of, _)| counts(*of))
            .for_each(|(_, mask)| all.intersect_with(mask));
        all
    }

    /// Each count is the total that the page would have with that value in place of the field's own choices.
    fn values(&self, field: &Field) -> Vec<FacetValue> {
        let terms = &self.index.terms;
        let Some(own) = terms.fields.get(field) else { return vec![] };
        let others = self.meeting(|dimension| dimension != Some(own.dimension));
        let labelled = self
            .terms(own.dimension, Some(own.id))
            .filter_map(|term| Some((terms.label_of(term, own.id)?, &term.posting)));
        let mut labelled = Vec::from_iter(labelled);
        labelled.sort_by_key(|(label, _)| label.value);
        let mut counted =
            Vec::from_iter(labelled.chunk_by(|a, b| a.0.value == b.0.value).filter_map(|same| {
                let count = match same {
                    [(_, only)] => only.count_among(&others),
                    _ => Posting::count_any(same.iter().map(|(_, posting)| *posting), &others),
                };
                // The spelling is one that a match has, so that it tells of no other product.
                let is_one_spelling = same.iter().all(|(label, _)| label.text == same[0].0.text);
                let spellings = same
                    .iter()
                    .filter(|(_, posting)| is_one_spelling || posting.count_among(&others) > 0);
                Some((
                    Reverse(count),
                    spellings.map(|(label, _)| &*label.text).min().filter(|_| count > 0)?,
                ))
            }));
        counted.sort_unstable();
        let value = |text: &str| {
            if *field == Field::InStock { (text == "true").into() } else { text.into() }
        };
        let shown = counted.into_iter().take(MAX_FACET_VALUES);
        shown.map(|(Reverse(count), text)| FacetValue { value: value(text), count }).collect()
    }

    fn price_range(&self) -> FacetCounts {
        let (mut least, mut most) = ((f64::INFINITY, None), (f64::NEG_INFINITY, None));
        for slot in self.meeting(|dimension| dimension.is_some()).ones() {
            let price = self.index.prices[slot];
            least = if price < least.0 { (price, Some(slot)) } else { least };
            most = if price > most.0 { (price, Some(slot)) } else { most };
        }
        let [min, max] = [least.1, most.1].map(|slot| self.index.listings[slot?].price);
        FacetCounts::Range { min, max }
    }
}

fn price_mask(prices: &[f64], query: &BrowseQuery) -> Option<FixedBitSet> {
    let [min, max] = [query.price_min, query.price_max].map(|price| price?.normalize().to_f64());
    let (min, max) = (min.or(max.and(Some(0.0)))?, max.unwrap_or(f64::INFINITY));
    let block = |prices: &[f64]| {
        prices
            .iter()
            .enumerate()
            .fold(0, |bits, (n, it)| bits | usize::from((*it >= min) & (*it <= max)) << n)
    };
    Some(FixedBitSet::with_capacity_and_blocks(
        prices.len(),
        prices.chunks(usize::BITS as usize).map(block),
    ))
}
