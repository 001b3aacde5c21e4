//! Connects variants and products that refer to each other from different rows.

use std::collections::{HashMap, HashSet};

use super::{
    open_options::{OpenOptions, Variation},
    variants,
};
use crate::{
    domain::catalog::{VariantEdit, VariantOptions, delta::ListedProduct},
    files::notes::{Note, Notes},
};

#[derive(Default)]
pub struct VariantLinks {
    /// Products by their SKU or id, and by `id:` and their external id.
    by_name: HashMap<String, usize>,
    /// Variants whose product has not been seen yet, each with that product's name.
    unresolved: Vec<(String, Variation)>,
    /// Each product with the name of one of its variants, and that variant's options.
    child_refs: Vec<(usize, String, VariantOptions)>,
    /// The SKUs of the parts of bundles.
    parts: Vec<String>,
    /// Rows that are not products if another row lists them as a variant or a part.
    pub variant_only: HashSet<usize>,
    pub disabled: HashSet<usize>,
    /// Products whose own row makes all their variants sold out.
    pub sold_out: HashSet<usize>,
    /// Products of a type that has variants.
    pub parents: HashSet<usize>,
    pub open_options: OpenOptions,
}

impl VariantLinks {
    /// Of products that share a name, one of `parents` wins, and else the latest.
    pub fn add_names(&mut self, product: usize, names: impl IntoIterator<Item = String>) {
        for name in names {
            if self.parents.contains(&product) || !self.is_parent(&name) {
                self.by_name.insert(name, product);
            }
        }
    }

    pub fn is_parent(&self, name: &str) -> bool {
        self.by_name.get(name).is_some_and(|product| self.parents.contains(product))
    }

    /// Keeps a variant until all rows are read.
    pub fn defer(&mut self, parent: &str, variation: Variation) {
        self.unresolved.push((parent.to_owned(), variation));
    }

    /// Adds a variant to the product that has this name so far.
    pub fn attach(&mut self, parent: &str, variation: Variation, products: &mut [ListedProduct]) {
        match self.by_name.get(parent) {
            Some(&product) if variation.open.is_empty() => {
                variants::add(&mut products[product], variation.variant)
            }
            Some(&product) => self.open_options.variations.push((product, variation)),
            None => self.defer(parent, variation),
        }
    }

    pub fn add_children(&mut self, product: usize, children: Vec<(String, VariantOptions)>) {
        self.child_refs
            .extend(children.into_iter().map(|(name, options)| (product, name, options)));
    }

    pub fn add_bundle_parts(&mut self, parts: Vec<(String, VariantOptions)>) {
        self.parts.extend(parts.into_iter().map(|(name, _)| name));
    }

    /// Gives each product its variants. Returns the rows that turn out to be no products.
    pub fn resolve(mut self, products: &mut [ListedProduct], notes: &mut Notes) -> HashSet<usize> {
        for (parent, variation) in std::mem::take(&mut self.unresolved) {
            match self.by_name.contains_key(&parent) {
                true => self.attach(&parent, variation, products),
                false => notes.add(Note::Orphan, variation.line),
            }
        }
        self.open_options.expand(products, notes);
        let mut referenced: HashSet<_> =
            self.parts.iter().filter_map(|part| self.by_name.get(part).copied()).collect();
        for child_refs in self.child_refs.chunk_by(|a, b| a.0 == b.0) {
            let parent = child_refs[0].0;
            copy_options(&mut products[parent], child_refs);
            for (_, name, options) in child_refs {
                let Some(&child) = self.by_name.get(name).filter(|&&child| child != parent) else {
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
                if self.sold_out.contains(&parent) {
                    variant.in_stock = Some(false);
                }
                if self.disabled.contains(&child) {
                    variants::disable(&mut variant);
                }
                variants::add(&mut products[parent], variant);
                referenced.insert(child);
            }
        }
        &referenced & &self.variant_only
    }
}

/// Copies the options that a product lists for its children to the variants that it has already.
fn copy_options(product: &mut ListedProduct, child_refs: &[(usize, String, VariantOptions)]) {
    let Some(Some(variants)) = &mut product.edit.variants else { return };
    let options: HashMap<_, _> =
        child_refs.iter().map(|(_, sku, options)| (sku, options)).collect();
    for variant in variants {
        if let Some(&options) = variant.sku.as_ref().and_then(|sku| options.get(sku)) {
            variant.options = Some(options.clone());
        }
    }
}
