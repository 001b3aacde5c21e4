//! Variants that name their product, and products that name their variants, above or below them.

use std::collections::{HashMap, HashSet};

use super::variants;
use crate::domain::catalog::{Options, VariantEdit, delta::ListedProduct};
use crate::files::notes::{Note, Notes};

#[derive(Default)]
pub struct Links {
    /// Products by their SKU or id, and by `id:` and their external id.
    named: HashMap<String, usize>,
    /// Each variant with the name of its product, and its line.
    waiting: Vec<(String, VariantEdit, u32)>,
    /// Each product with the name of one of its variants, and that variant's options.
    claims: Vec<(usize, String, Options)>,
    /// What bundles are made of.
    parts: Vec<String>,
    /// Rows that are no products if another claims them.
    pub not_by_themselves: HashSet<usize>,
    pub disabled: HashSet<usize>,
}

impl Links {
    pub fn name(&mut self, product: usize, names: impl IntoIterator<Item = String>) {
        self.named.extend(names.into_iter().map(|name| (name, product)));
    }

    /// Of products that share a SKU, the nearest above is meant.
    pub fn attach(
        &mut self,
        parent: &str,
        variant: VariantEdit,
        line: u32,
        products: &mut [ListedProduct],
    ) {
        match self.named.get(parent) {
            Some(&product) => variants::add(&mut products[product], variant),
            None => self.waiting.push((parent.to_owned(), variant, line)),
        }
    }

    pub fn claim(&mut self, product: usize, children: Vec<(String, Options)>) {
        self.claims.extend(children.into_iter().map(|(name, options)| (product, name, options)));
    }

    pub fn claim_parts(&mut self, parts: Vec<(String, Options)>) {
        self.parts.extend(parts.into_iter().map(|(name, _)| name));
    }

    /// Gives each product its variants. Returns the rows that turn out to be no products.
    pub fn resolve(self, products: &mut [ListedProduct], notes: &mut Notes) -> HashSet<usize> {
        for (parent, variant, line) in self.waiting {
            match self.named.get(&parent) {
                Some(&product) => variants::add(&mut products[product], variant),
                None => notes.add(Note::Orphan, line),
            }
        }
        let mut claimed: HashSet<_> =
            self.parts.iter().filter_map(|part| self.named.get(part).copied()).collect();
        for claims in self.claims.chunk_by(|a, b| a.0 == b.0) {
            let parent = claims[0].0;
            describe(&mut products[parent], claims);
            for (_, name, options) in claims {
                let Some(&child) = self.named.get(name).filter(|&&child| child != parent) else {
                    continue;
                };
                let ListedProduct { id, sku, edit, .. } = &products[child];
                let mut variant = VariantEdit {
                    sku: Some(sku.clone().unwrap_or_else(|| id.to_string())),
                    price: edit.price,
                    compare_at_price: edit.compare_at_price,
                    in_stock: edit.in_stock,
                    options: Some(options.clone()),
                };
                if self.disabled.contains(&child) {
                    variants::switch_off(&mut variant);
                }
                variants::add(&mut products[parent], variant);
                claimed.insert(child);
            }
        }
        &claimed & &self.not_by_themselves
    }
}

/// Gives their options to variants that named the product themselves.
fn describe(product: &mut ListedProduct, claims: &[(usize, String, Options)]) {
    let Some(Some(variants)) = &mut product.edit.variants else { return };
    let options: HashMap<_, _> = claims.iter().map(|(_, sku, options)| (sku, options)).collect();
    for variant in variants {
        if let Some(&options) = variant.sku.as_ref().and_then(|sku| options.get(sku)) {
            variant.options = Some(options.clone());
        }
    }
}
