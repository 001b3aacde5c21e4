//! The report of what a delta did, or would do in a dry run.

use rust_decimal::Decimal;
use serde::Serialize;
use utoipa::ToSchema;

use crate::domain::{
    Action, CategoryId, Change, Position, Product, ProductId,
    catalog::history::{FieldChange, differences},
};

pub(super) const SAMPLE_SIZE: usize = 100;

#[derive(Debug, Default, Serialize, ToSchema)]
pub struct ImportOutcome {
    /// Products new to the catalog.
    #[schema(inline)]
    pub added: Sample<ImportedProduct>,
    /// Products whose details differ.
    #[schema(inline)]
    pub updated: Sample<ImportedProduct>,
    /// How many of the file's products are neither.
    pub unchanged: usize,
    /// Products put into a category.
    #[schema(inline)]
    pub placed: Sample<ImportedPlace>,
    /// The fewest moves that give the file's order.
    #[schema(inline)]
    pub moved: Sample<ImportedPlace>,
    /// How often a product stays out of a category, because it was removed or the category deleted.
    pub left_out: usize,
    /// Categories that are new, or whose members or order differ.
    #[schema(inline)]
    pub categories: Sample<ImportedCategory>,
    /// Products that are not in the catalog and have no name in the file: members of collections, and drafts.
    #[schema(inline)]
    pub unknown: Sample<UnknownProduct>,
    /// Products that the file lacks, and that are published or still where an import put them.
    #[schema(inline)]
    pub absent: Sample<AbsentProduct>,
    /// Members that an import added and that this file does not list. With `complete`, those of
    /// absent products too.
    #[schema(inline)]
    pub outdated: Sample<OutdatedPlace>,
    /// Whether the absent products are unpublished, and the outdated members removed.
    pub complete: bool,
    /// In a dry run: the import itself would need `confirm_removals`.
    pub needs_confirmation: bool,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Sample<T> {
    pub count: usize,
    /// The first 100.
    pub items: Vec<T>,
}

/// As it is afterwards.
#[derive(Debug, Serialize, ToSchema)]
pub struct ImportedProduct {
    pub id: ProductId,
    pub name: String,
    pub price: Option<Decimal>,
    pub compare_at_price: Option<Decimal>,
    pub currency: Option<String>,
    pub in_stock: bool,
    pub published: bool,
    /// Empty for a new product.
    pub fields: Vec<FieldChange>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct UnknownProduct {
    pub id: ProductId,
    /// The first that names it.
    pub line: u32,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct AbsentProduct {
    pub id: ProductId,
    pub name: String,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct OutdatedPlace {
    pub category: CategoryId,
    pub category_name: String,
    pub product: ProductId,
    pub name: String,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ImportedPlace {
    pub category: CategoryId,
    pub category_name: String,
    pub product: ProductId,
    pub name: String,
    #[schema(required)]
    pub from: Option<Position>,
    pub to: Position,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ImportedCategory {
    pub id: CategoryId,
    pub name: String,
    pub new: bool,
    pub placed: usize,
    pub moved: usize,
    pub removed: usize,
}

impl<T> Default for Sample<T> {
    fn default() -> Self {
        Self { count: 0, items: Vec::new() }
    }
}

impl<T> Sample<T> {
    pub(super) fn add(&mut self, item: impl FnOnce() -> T) {
        self.count += 1;
        if self.items.len() < SAMPLE_SIZE {
            self.items.push(item());
        }
    }
}

impl ImportOutcome {
    pub(super) fn add_product(&mut self, old: Option<&Product>, new: &Product) {
        let card = &new.card;
        let sample = |fields| ImportedProduct {
            id: card.id.clone(),
            name: card.name.clone(),
            price: card.price,
            compare_at_price: card.compare_at_price,
            currency: card.currency.clone(),
            in_stock: card.in_stock,
            published: new.published,
            fields,
        };
        match old {
            None => self.added.add(|| sample(vec![])),
            Some(old) if old != new => self.updated.add(|| sample(differences(old, new))),
            Some(_) => self.unchanged += 1,
        }
    }

    /// Adds a category's change to the report. The products' names are filled in later.
    pub(super) fn add_change(&mut self, change: &Change, name: String, new: bool) {
        let (id, before) = (&change.category, (self.placed.count, self.moved.count));
        for entry in &change.entries {
            let (sample, to) = match (entry.action, entry.to) {
                (Action::Add, Some(to)) => (&mut self.placed, to),
                (Action::Move, Some(to)) => (&mut self.moved, to),
                _ => continue,
            };
            sample.add(|| ImportedPlace {
                category: id.clone(),
                category_name: name.clone(),
                product: entry.product.clone(),
                name: String::new(),
                from: entry.from,
                to,
            });
        }
        let (placed, moved) = (self.placed.count - before.0, self.moved.count - before.1);
        let removed = change.entries.iter().filter(|entry| entry.action == Action::Remove).count();
        if new || placed + moved + removed > 0 {
            let id = id.clone();
            self.categories.add(|| ImportedCategory { id, name, new, placed, moved, removed });
        }
    }

    /// The products whose names are still to be filled in.
    pub(super) fn unnamed(&mut self) -> Vec<(&ProductId, &mut String)> {
        let places = self.placed.items.iter_mut().chain(&mut self.moved.items);
        let outdated = self.outdated.items.iter_mut().map(|one| (&one.product, &mut one.name));
        places.map(|one| (&one.product, &mut one.name)).chain(outdated).collect()
    }
}
