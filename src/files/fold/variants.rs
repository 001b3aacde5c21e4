//! Variants that have rows and ids of their own, above or below their product's row.

use std::collections::{HashMap, HashSet};

use crate::files::layout::simplify;
use crate::files::record::{Offer, Record};
use crate::files::{Field, Product};
use crate::ranking::ProductId;

/// What a `Kind` cell has in it for a variant: WooCommerce's word, and Magento's.
const VARIANT_KINDS: &[&str] = &["variation", "notvisibleindividually"];

#[derive(Default)]
pub struct Variants {
    /// The best offer among the variants that name this parent, and how many they are.
    by_parent: HashMap<String, (Offer, usize)>,
    /// Variants that wait for their parent to name them.
    by_sku: HashMap<String, Offer>,
    /// Products with the SKUs that they name as their variants.
    named: Vec<(usize, String)>,
    /// Products by the shop's internal number.
    numbered: HashMap<String, usize>,
}

impl Variants {
    pub fn len(&self) -> usize {
        self.by_parent.len() + self.by_sku.len()
    }

    /// Keeps the row's offer if the row is a variant, and says whether it is.
    pub fn take(&mut self, record: &mut Record<'_>, offer: Offer) -> bool {
        let kind = record.text(Field::Kind).map(simplify).unwrap_or_default();
        let parent = record.text(Field::Parent);
        if parent.is_none() && !VARIANT_KINDS.iter().any(|word| kind.contains(word)) {
            return false;
        }
        let id = record.text(Field::Id).unwrap_or_default();
        if parent == Some(id) {
            return false;
        }
        let offer =
            if record.is_enabled() { offer } else { Offer { price: None, in_stock: Some(false) } };
        match parent {
            Some(parent) => {
                let (best, count) = self.by_parent.entry(parent.to_owned()).or_default();
                (*best, *count) = (best.best(offer), *count + 1);
            }
            None => drop(self.by_sku.insert(id.to_owned(), offer)),
        }
        true
    }

    pub fn note_product(&mut self, product: usize, record: &mut Record<'_>) {
        self.numbered.extend(record.text(Field::Number).map(|number| (number.to_owned(), product)));
        // As in `sku=TEE-S,size=S|sku=TEE-M,size=M`.
        let parts = record.text(Field::Variants).unwrap_or_default().split(['|', ',']);
        self.named.extend(
            parts.filter_map(|part| Some((product, part.strip_prefix("sku=")?.to_owned()))),
        );
    }

    /// Gives each product the best offer of its variants. Returns how many variants have no product.
    pub fn fold_into(self, products: &mut [Product], index: &HashMap<ProductId, usize>) -> usize {
        let find = |id: &str| index.get(&id.parse::<ProductId>().ok()?).copied();
        let mut offers: HashMap<usize, Offer> = HashMap::new();
        let mut add = |product, offer: Offer| {
            offers.entry(product).and_modify(|best| *best = best.best(offer)).or_insert(offer);
        };
        let mut orphans: HashSet<_> = self.by_sku.keys().collect();
        for (product, sku) in &self.named {
            orphans.remove(sku);
            // A variant that is also sold by itself is among the products.
            if let Some(offer) =
                self.by_sku.get(sku).copied().or_else(|| Some(products[find(sku)?].offer()))
            {
                add(*product, offer);
            }
        }
        let mut orphans = orphans.len();
        for (parent, (offer, count)) in self.by_parent {
            match find(&parent).or_else(|| self.numbered.get(parent.strip_prefix("id:")?).copied())
            {
                Some(product) => add(product, offer),
                None => orphans += count,
            }
        }
        offers.into_iter().for_each(|(product, offer)| products[product].set_offer(offer));
        orphans
    }
}
