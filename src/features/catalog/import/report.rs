//! What an import did, or would do.

use serde::Serialize;
use serde_json::{Value, json};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::{
    files::Source,
    ranking::{Action, CategoryId, Change, Position, Product, ProductId},
};

const SAMPLED: usize = 100;

#[derive(Debug, Default, Serialize, ToSchema)]
pub struct ImportReport {
    /// The change, for undo; null in a dry run, or if no category's history took note.
    #[schema(required)]
    pub id: Option<Uuid>,
    pub dry_run: bool,
    pub file: Source,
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
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Sample<T> {
    pub count: usize,
    /// The first 100.
    pub items: Vec<T>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ImportedProduct {
    pub id: ProductId,
    pub name: String,
    /// Empty for a new product.
    pub fields: Vec<FieldChange>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct FieldChange {
    pub field: &'static str,
    pub from: Value,
    pub to: Value,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ImportedPlace {
    pub category: CategoryId,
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
}

impl<T> Default for Sample<T> {
    fn default() -> Self {
        Self { count: 0, items: Vec::new() }
    }
}

impl<T> Sample<T> {
    fn add(&mut self, item: impl FnOnce() -> T) {
        self.count += 1;
        if self.items.len() < SAMPLED {
            self.items.push(item());
        }
    }
}

impl ImportReport {
    pub fn new(file: Source, dry_run: bool) -> Self {
        Self { file, dry_run, ..Self::default() }
    }

    pub fn note_product(&mut self, old: Option<&Product>, new: &Product) {
        let sample = |fields| ImportedProduct {
            id: new.card.id.clone(),
            name: new.card.name.clone(),
            fields,
        };
        match old {
            None => self.added.add(|| sample(vec![])),
            Some(old) if old != new => self.updated.add(|| sample(differences(old, new))),
            Some(_) => self.unchanged += 1,
        }
    }

    /// Leaves the products' names to be filled in.
    pub fn note_change(&mut self, change: &Change, name: String, new: bool) {
        let before = (self.placed.count, self.moved.count);
        for entry in &change.entries {
            let (sample, to) = match (entry.action, entry.to) {
                (Action::Add, Some(to)) => (&mut self.placed, to),
                (Action::Move, Some(to)) => (&mut self.moved, to),
                _ => continue,
            };
            sample.add(|| ImportedPlace {
                category: change.category.clone(),
                product: entry.product.clone(),
                name: String::new(),
                from: entry.from,
                to,
            });
        }
        let (placed, moved) = (self.placed.count - before.0, self.moved.count - before.1);
        if new || placed + moved > 0 {
            self.categories.add(|| ImportedCategory {
                id: change.category.clone(),
                name,
                new,
                placed,
                moved,
            });
        }
    }
}

fn differences(old: &Product, new: &Product) -> Vec<FieldChange> {
    let fields = |Product { card, published, attributes }: &Product| {
        [
            ("name", json!(card.name)),
            ("price", json!(card.price)),
            ("currency", json!(card.currency)),
            ("image_url", json!(card.image_url)),
            ("url", json!(card.url)),
            ("in_stock", json!(card.in_stock)),
            ("published", json!(published)),
            ("brand", json!(attributes.get("brand"))),
        ]
    };
    let pairs = fields(old)
        .into_iter()
        .zip(fields(new))
        .map(|((field, from), (_, to))| FieldChange { field, from, to });
    // 9.5 and 9.50 are written differently, but are one price.
    let same_price = old.card.price == new.card.price;
    pairs
        .filter(|change| change.from != change.to && !(change.field == "price" && same_price))
        .collect()
}
