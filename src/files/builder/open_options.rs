//! Variations that are sold in any value of an option, such as WooCommerce's "Any size".

use std::collections::{HashMap, HashSet};

use validator::Validate;

use super::variants;
use crate::{
    domain::catalog::{MAX_VARIANTS, VariantEdit, VariantOptions, delta::ListedProduct},
    files::{
        MAX_VARIANT_ROWS,
        notes::{Note, Notes},
    },
};

#[derive(Default)]
pub struct OpenOptions {
    /// The options of each product with variations, each with all its values.
    pub offered: HashMap<usize, Vec<(String, Vec<String>)>>,
    pub variations: Vec<(usize, Variation)>,
}

/// A variant that has a row of its own.
pub struct Variation {
    pub variant: VariantEdit,
    /// The options that it names without a value.
    pub open: Vec<String>,
    pub line: u32,
}

impl OpenOptions {
    /// Adds a variant for each combination of values that no other variation is sold in.
    pub fn expand(self, products: &mut [ListedProduct], notes: &mut Notes) {
        let mut room = MAX_VARIANT_ROWS;
        let mut waiting: HashMap<usize, usize> = HashMap::new();
        self.variations.iter().for_each(|(index, _)| *waiting.entry(*index).or_default() += 1);
        for (index, Variation { variant, open, line }) in self.variations {
            let offered = self.offered.get(&index).into_iter().flatten();
            let lists = Vec::from_iter(
                offered.filter(|(name, all)| open.contains(name) && !all.is_empty()),
            );
            let present = products[index].edit.variants.iter().flatten().flatten();
            let count =
                lists.iter().fold(1, |count: usize, (_, all)| count.saturating_mul(all.len()));
            let later = waiting.entry(index).and_modify(|count| *count -= 1).or_default();
            if count > room.min(MAX_VARIANTS.saturating_sub(present.clone().count() + *later)) {
                notes.add(Note::TooManyCombinations, line);
                variants::add(&mut products[index], variant);
                continue;
            }
            room -= count;
            let sold = present.filter(|it| it.price != Some(None) && !lists.is_empty());
            let sold: HashSet<_> = sold.filter_map(|it| it.options.clone()).collect();
            for options in combinations(variant.options.clone().unwrap_or_default(), &lists) {
                let is_sold = sold.contains(&options);
                let one = VariantEdit { options: Some(options), ..variant.clone() };
                if !is_sold && one.validate().is_ok() {
                    variants::add(&mut products[index], one);
                }
            }
        }
    }
}

fn combinations(own: VariantOptions, lists: &[&(String, Vec<String>)]) -> Vec<VariantOptions> {
    lists.iter().fold(vec![own], |so_far, (name, values)| {
        let each =
            so_far.iter().flat_map(|options| values.iter().map(move |value| (options, value)));
        each.map(|(options, value)| options.iter().chain([(&**name, &**value)]).collect()).collect()
    })
}
