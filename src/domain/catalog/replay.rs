//! Taking writes to a product back: each detail becomes what the last write that stands made it.

use std::collections::{BTreeMap, HashMap};

use serde_json::json;

use super::{
    Product, Variant, VariantOptions,
    history::{CatalogEntry, altered_attributes, each_field, market_leaves},
    market::MarketFields,
    variant::cheapest,
};
use crate::domain::{
    MarketId, Version,
    history::reversals::{Flips, Reversals},
};

/// Goes through one product's history, oldest first.
pub struct ProductReplay {
    /// The product as the last line has it.
    recorded: CatalogEntry,
    replayed: CatalogEntry,
    /// Whether the write that last deleted it is being taken back.
    is_revived: bool,
}

impl ProductReplay {
    pub fn new(first: CatalogEntry) -> Self {
        Self { recorded: first.clone(), replayed: first, is_revived: false }
    }

    /// Takes the next line. `flips` are the writes that are being taken back or redone.
    pub fn apply(
        &mut self,
        revision: Version,
        line: CatalogEntry,
        reversals: &Reversals,
        flips: &Flips,
    ) {
        let (before, base) = (&self.recorded, &mut self.replayed);
        let is_undo = reversals.is_undo(revision);
        // A product that was made again after its deletion stays as it was made, like any that was created.
        if !is_undo && before.deleted && before.product != line.product {
            *base = line.clone();
        } else if !is_undo && reversals.stands(revision, flips) {
            base.absent = *redo(&before.absent, &line.absent, &base.absent);
            base.product = redone(&before.product, &line.product, &base.product);
        }
        if line.deleted && !before.deleted {
            self.is_revived = flips.get(&revision) == Some(&false);
        }
        self.recorded = line;
    }

    /// A replay deletes nothing, as a product may have joined categories since it was brought back.
    pub fn finish(self) -> CatalogEntry {
        let CatalogEntry { product, absent, .. } = self.replayed;
        CatalogEntry {
            deleted: self.recorded.deleted && !self.is_revived,
            absent: absent && !product.published,
            product,
        }
    }
}

fn redo<'a, T: PartialEq>(before: &'a T, after: &'a T, base: &'a T) -> &'a T {
    if before == after { base } else { after }
}

/// Makes the change from `before` to `after` on `base`.
fn redone(before: &Product, after: &Product, base: &Product) -> Product {
    let mut product = after.clone();
    if before == base {
        return product;
    }
    macro_rules! redo {
        ($name:literal, $($path:ident).+) => {
            product.$($path).+ = redo(&before.$($path).+, &after.$($path).+, &base.$($path).+).clone();
        };
    }
    each_field!(redo);
    product.attributes = base.attributes.clone();
    for name in altered_attributes(before, after) {
        match after.attributes.get(name) {
            Some(value) => product.attributes.insert(name.clone(), value.clone()),
            None => product.attributes.remove(name),
        };
    }
    product.markets = redone_markets(before, after, base);
    if before.variants == after.variants {
        product.variants = base.variants.clone();
    } else if before.variants != base.variants {
        product.variants = redone_variants(&before.variants, &after.variants, &base.variants);
        rederive_from_variants(&mut product, after);
    }
    product.variants_in_stock = Product::share_in_stock(&product.variants, product.card.in_stock);
    product
}

fn redone_markets(
    before: &Product,
    after: &Product,
    base: &Product,
) -> BTreeMap<MarketId, MarketFields> {
    if before.markets == after.markets {
        return base.markets.clone();
    }
    let ([before, after, base], mut markets) =
        ([before, after, base].map(market_leaves), json!({}));
    for path in after.keys().chain(base.keys()) {
        let [before, after, base] = [&before, &after, &base].map(|leaves| leaves.get(path));
        // The currency came with an earlier price, and a later one needs it too.
        let currency = after.filter(|_| path.last().is_some_and(|name| name == "currency"));
        if let Some(value) = redo(&before, &after, &base).or(currency) {
            *path.iter().fold(&mut markets, |within, name| &mut within[name]) = value.clone();
        }
    }
    serde_json::from_value(markets).expect("they are made of markets' fields")
}

fn redone_variants(before: &[Variant], after: &[Variant], base: &[Variant]) -> Vec<Variant> {
    fn key(variant: &Variant) -> (&Option<String>, &VariantOptions) {
        (&variant.sku, &variant.options)
    }
    let [old, new, own] =
        [before, after, base].map(|all| all.iter().map(key).zip(all).collect::<HashMap<_, _>>());
    let redo_one = |after: &Variant| match (old.get(&key(after)), own.get(&key(after))) {
        (Some(before), Some(base)) => Some(Variant {
            price: *redo(&before.price, &after.price, &base.price),
            compare_at_price: *redo(
                &before.compare_at_price,
                &after.compare_at_price,
                &base.compare_at_price,
            ),
            in_stock: *redo(&before.in_stock, &after.in_stock, &base.in_stock),
            ..after.clone()
        }),
        // One that came with a write that is taken back stays only if this write altered it.
        (Some(before), None) if *before == after => None,
        _ => Some(after.clone()),
    };
    let is_lost = |it: &&Variant| !old.contains_key(&key(it)) && !new.contains_key(&key(it));
    after.iter().filter_map(redo_one).chain(base.iter().filter(is_lost).cloned()).collect()
}

/// If the write's price or stock came from its variants, derives it from the replayed ones.
fn rederive_from_variants(product: &mut Product, written: &Product) {
    if let Some((current, next)) = cheapest(&written.variants).zip(cheapest(&product.variants)) {
        if written.card.price == current.price {
            product.card.price = next.price;
        }
        if written.card.compare_at_price == current.compare_at_price {
            product.card.compare_at_price = next.compare_at_price;
        }
    }
    let any = |variants: &[Variant]| variants.iter().map(|variant| variant.in_stock).max();
    if any(&written.variants) == Some(written.card.in_stock) {
        product.card.in_stock = any(&product.variants).unwrap_or(product.card.in_stock);
    }
}
