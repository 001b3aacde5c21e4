//! The history of products' details: its records, what differs between two, and taking one back.

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::{Product, Variant, variant::cheapest};
use crate::domain::{Cause, ProductId, Time, Version};

/// A write to products. The whole catalog has one chain of them.
#[derive(Debug, Clone, PartialEq)]
pub struct CatalogChange {
    pub version: Version,
    /// Links the change to its [`HistoryLine`]s.
    pub revision: i64,
    pub at: Time,
    pub cause: Cause,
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
    /// The product's JSON, byte for byte as it is hashed.
    pub details: String,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct FieldChange {
    /// An attribute is `attributes.NAME`, except for `brand`. Of `variants`, only counts are shown.
    pub field: String,
    pub from: Value,
    pub to: Value,
}

impl From<&CatalogEntry> for HistoryLine {
    fn from(CatalogEntry { product, deleted, absent }: &CatalogEntry) -> Self {
        Self {
            product: product.card.id.clone(),
            deleted: *deleted,
            absent: *absent,
            details: serde_json::to_string(product).expect("a product is JSON"),
        }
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
    if old.variants != new.variants {
        let counts = |variants: &[Variant]| {
            let left = variants.iter().filter(|variant| variant.in_stock).count();
            json!((!variants.is_empty()).then(|| format!("{left} of {} in stock", variants.len())))
        };
        note("variants", counts(&old.variants), counts(&new.variants));
    }
    changes
}

fn altered_attributes<'a>(old: &'a Product, new: &'a Product) -> BTreeSet<&'a String> {
    let names = old.attributes.keys().chain(new.attributes.keys());
    names.filter(|name| old.attributes.get(*name) != new.attributes.get(*name)).collect()
}

/// Undoes the change from `before` to `after` on `now`. Fields that changed again since stay.
pub fn restored(before: &Product, after: &Product, now: &Product) -> Product {
    let mut product = now.clone();
    macro_rules! restore {
        ($name:literal, $($path:ident).+) => {
            product.$($path).+ = undo_field(&before.$($path).+, &after.$($path).+, &now.$($path).+).clone();
        };
    }
    each_field!(restore);
    for name in altered_attributes(before, after) {
        let [before, after, now] = [before, after, now].map(|of| of.attributes.get(name));
        match undo_field(&before, &after, &now) {
            Some(value) => product.attributes.insert(name.clone(), (*value).clone()),
            None => product.attributes.remove(name),
        };
    }
    if after.variants == now.variants {
        product.variants = before.variants.clone();
    } else {
        product.variants = restored_variants(&before.variants, &after.variants, &now.variants);
        rederive_from_variants(&mut product, now);
    }
    product.variants_in_stock = Product::share_in_stock(&product.variants, product.card.in_stock);
    product
}

fn undo_field<'a, T: PartialEq>(before: &'a T, after: &'a T, now: &'a T) -> &'a T {
    if now == after { before } else { now }
}

/// Keeps later prices and stock. If variants were added or removed since, nothing is restored.
fn restored_variants(before: &[Variant], after: &[Variant], now: &[Variant]) -> Vec<Variant> {
    fn key(variant: &Variant) -> (&Option<String>, &super::VariantOptions) {
        (&variant.sku, &variant.options)
    }
    if !after.iter().map(key).eq(now.iter().map(key)) || before.is_empty() {
        return now.to_vec();
    }
    let later: HashMap<_, _> = after.iter().map(key).zip(after.iter().zip(now)).collect();
    let restore = |before: &Variant| match later.get(&key(before)) {
        Some((after, now)) => Variant {
            price: *undo_field(&before.price, &after.price, &now.price),
            compare_at_price: *undo_field(
                &before.compare_at_price,
                &after.compare_at_price,
                &now.compare_at_price,
            ),
            in_stock: *undo_field(&before.in_stock, &after.in_stock, &now.in_stock),
            ..before.clone()
        },
        None => before.clone(),
    };
    before.iter().map(restore).collect()
}

/// If the price or stock was derived from the variants, derives it from the restored ones.
fn rederive_from_variants(product: &mut Product, now: &Product) {
    if let Some((current, next)) = cheapest(&now.variants).zip(cheapest(&product.variants)) {
        if now.card.price == current.price {
            product.card.price = next.price;
        }
        if now.card.compare_at_price == current.compare_at_price {
            product.card.compare_at_price = next.compare_at_price;
        }
    }
    let any = |variants: &[Variant]| variants.iter().map(|variant| variant.in_stock).max();
    if any(&now.variants) == Some(now.card.in_stock) {
        product.card.in_stock = any(&product.variants).unwrap_or(product.card.in_stock);
    }
}
