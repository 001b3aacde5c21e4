//! The history of products' details: its records, and what differs between two.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::{Product, Variant, offers};
use crate::domain::{Cause, ProductId, Time, Version};

/// A write to products. The whole catalog has one chain of them.
#[derive(Debug, Clone, PartialEq)]
pub struct CatalogChange {
    pub version: Version,
    /// Links the change to its [`HistoryLine`]s.
    pub revision: i64,
    pub at: Time,
    pub cause: Cause,
    /// For an undo of several writes, the step that lists them, byte for byte as it is hashed.
    pub request: Option<String>,
}

/// How many products a write took off the shelves or repriced.
#[derive(Debug, Clone, Copy, Default, Serialize, ToSchema)]
pub struct Tally {
    pub unpublished: usize,
    pub sold_out: usize,
    pub repriced: usize,
}

impl Tally {
    /// A product counts if that happened to it in the shop's own fields, or in a market's that were written.
    pub fn add(&mut self, old: &Product, new: &Product) {
        let written = new.markets.keys().filter(|it| old.markets.get(it) != new.markets.get(it));
        let in_markets = Vec::from_iter(
            written.map(|it| [old, new].map(|product| product.clone().in_market(Some(it)))),
        );
        let in_markets = || in_markets.iter().map(|[old, new]| (old, new));
        let anywhere = || in_markets().chain([(old, new)]);
        self.unpublished +=
            usize::from(anywhere().any(|(old, new)| old.published && !new.published));
        self.sold_out +=
            usize::from(anywhere().any(|(old, new)| old.card.in_stock && !new.card.in_stock));
        // A market's first prices are in another currency than the shop's, and are no repricing.
        let mut comparable = in_markets()
            .filter(|(old, new)| old.card.currency == new.card.currency)
            .chain([(old, new)]);
        self.repriced += usize::from(comparable.any(|(old, new)| {
            let variants = kept_variants(old, new).map(|(old, new)| (old.price, new.price));
            variants.chain([(old.card.price, new.card.price)]).any(|(a, b)| a.is_some() && a != b)
        }));
    }
}

/// Each variant that has the same place and SKU as before, beside what it was.
fn kept_variants<'a>(
    old: &'a Product,
    new: &'a Product,
) -> impl Iterator<Item = (&'a Variant, &'a Variant)> {
    old.variants.iter().zip(&new.variants).filter(|(old, new)| old.sku == new.sku)
}

/// A product, and whether it is in the catalog.
#[derive(Debug, Clone, PartialEq)]
pub struct CatalogEntry {
    pub product: Product,
    pub deleted: bool,
    /// Whether it is unpublished only because a complete source lacked it.
    pub absent: bool,
}

/// A [`CatalogEntry`] as history stores it.
pub struct HistoryLine {
    pub product: ProductId,
    pub deleted: bool,
    pub absent: bool,
    /// The whole product's JSON, byte for byte as it is hashed.
    pub details: Option<String>,
    /// In place of `details`, if all else is as in the product's line before: its [`offers`].
    pub offers: Option<String>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct FieldChange {
    /// An attribute is `attributes.NAME`, except for `brand`, and a market's field is `markets.ID.NAME`. Of `variants`, counts are shown; where there are several, a new price is `variants.SKU.NAME`.
    pub field: String,
    pub from: Value,
    pub to: Value,
}

impl CatalogEntry {
    /// Deleting and restoring the product show as `deleted`.
    pub fn changes_to(&self, after: &Self) -> Vec<FieldChange> {
        let (from, to) = (self.deleted.into(), after.deleted.into());
        let deletion = (from != to).then(|| FieldChange { field: "deleted".into(), from, to });
        deletion.into_iter().chain(differences(&self.product, &after.product)).collect()
    }
}

impl HistoryLine {
    pub fn new(before: Option<&CatalogEntry>, after: &CatalogEntry) -> Self {
        let CatalogEntry { product, deleted, absent } = after;
        let is_short = before.is_some_and(|before| before.product.differs_only_in_offers(product));
        Self {
            product: product.card.id.clone(),
            deleted: *deleted,
            absent: *absent,
            details: (!is_short)
                .then(|| serde_json::to_string(product).expect("a product is JSON")),
            offers: is_short.then(|| offers::encode(product.offers())),
        }
    }

    /// Reads a product from the `details` of its last whole line, and the `offers` of a later one.
    pub fn read_product(details: &str, offers: Option<&str>) -> Option<Product> {
        let whole: Product = serde_json::from_str(details).ok()?;
        let offers = offers.map_or_else(|| Some(whole.offers().collect()), offers::decode)?;
        whole.with_offers(offers.into_iter())
    }
}

/// Runs a macro for each field that is compared and restored whole.
macro_rules! each_field {
    ($run:ident) => {
        $run!("name", card.name);
        $run!("price", card.price);
        $run!("compare_at_price", card.compare_at_price);
        $run!("currency", card.currency);
        $run!("image_url", card.image_url);
        $run!("url", card.url);
        $run!("in_stock", card.in_stock);
        $run!("published", published);
        $run!("tags", tags);
        $run!("launched_at", launched_at);
        $run!("external_id", external_id);
    };
}

pub(super) use each_field;

pub fn differences(old: &Product, new: &Product) -> Vec<FieldChange> {
    let mut changes = Vec::new();
    let mut note =
        |field: &str, from, to| changes.push(FieldChange { field: field.into(), from, to });
    macro_rules! compare {
        ($name:literal, $($path:ident).+) => {
            if old.$($path).+ != new.$($path).+ {
                note($name, json!(old.$($path).+), json!(new.$($path).+));
            }
        };
    }
    each_field!(compare);
    for name in altered_attributes(old, new) {
        let field = if name == "brand" { name.clone() } else { format!("attributes.{name}") };
        note(&field, json!(old.attributes.get(name)), json!(new.attributes.get(name)));
    }
    if old.markets != new.markets {
        let [old, new] = [old, new].map(market_leaves);
        for path in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
            if old.get(path) != new.get(path) {
                note(
                    &format!("markets.{}", path.join(".")),
                    json!(old.get(path)),
                    json!(new.get(path)),
                );
            }
        }
    }
    if old.variants != new.variants {
        let counts = |variants: &[Variant]| {
            let left = variants.iter().filter(|variant| variant.in_stock).count();
            json!((!variants.is_empty()).then(|| format!("{left} of {} in stock", variants.len())))
        };
        note("variants", counts(&old.variants), counts(&new.variants));
        for (was, is) in kept_variants(old, new).filter(|_| new.variants.len() > 1) {
            let Some(sku) = &is.sku else { continue };
            for (name, from, to) in [
                ("price", was.price, is.price),
                ("compare_at_price", was.compare_at_price, is.compare_at_price),
            ] {
                if from != to {
                    note(&format!("variants.{sku}.{name}"), json!(from), json!(to));
                }
            }
        }
    }
    changes
}

pub(super) fn altered_attributes<'a>(old: &'a Product, new: &'a Product) -> BTreeSet<&'a String> {
    let names = old.attributes.keys().chain(new.attributes.keys());
    names.filter(|name| old.attributes.get(*name) != new.attributes.get(*name)).collect()
}

/// Each value among a product's markets' fields, by its path.
pub(super) fn market_leaves(product: &Product) -> BTreeMap<Vec<String>, Value> {
    let (mut leaves, mut open) = (BTreeMap::new(), vec![(vec![], json!(product.markets))]);
    while let Some((path, value)) = open.pop() {
        match value {
            Value::Object(fields) => open
                .extend(fields.into_iter().map(|(name, it)| ([&path[..], &[name]].concat(), it))),
            leaf => drop(leaves.insert(path, leaf)),
        }
    }
    leaves
}
