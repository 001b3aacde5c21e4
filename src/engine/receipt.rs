use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::domain::{Action, CategoryId, Change, Position, ProductId, Version};

const LINES_SHOWN: usize = 1_000;

#[derive(Debug, Clone, Default, Serialize, ToSchema)]
pub struct Receipt {
    /// The change's id; null if nothing was recorded.
    #[schema(required)]
    pub id: Option<Uuid>,
    /// The category's version now; null unless the write was to one category.
    #[schema(required)]
    pub version: Option<Version>,
    pub dry_run: bool,
    /// How many members it wrote, or would write, apart from respacing.
    pub changed: usize,
    /// The first 1,000 of those.
    pub items: Vec<ReceiptLine>,
    /// How many products' details it altered, or would alter.
    pub products: usize,
    /// `changed`, for each category in which the change is recorded.
    #[serde(skip)]
    pub by_category: BTreeMap<CategoryId, usize>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
#[schema(as = Line)]
pub struct ReceiptLine {
    pub category: CategoryId,
    pub product: ProductId,
    pub action: Action,
    pub from: Option<Position>,
    pub to: Option<Position>,
}

impl Receipt {
    pub fn new(dry_run: bool) -> Self {
        Self { dry_run, ..Self::default() }
    }

    pub fn add(&mut self, change: &Change) {
        self.id = (!self.dry_run).then_some(change.cause.id);
        let entries = || change.entries.iter().filter(|entry| entry.action != Action::Respace);
        let changed = entries().count();
        self.changed += changed;
        *self.by_category.entry(change.category.clone()).or_default() += changed;
        let lines = entries().take(LINES_SHOWN - self.items.len()).map(|entry| ReceiptLine {
            category: change.category.clone(),
            product: entry.product.clone(),
            action: entry.action,
            from: entry.from,
            to: entry.to,
        });
        self.items.extend(lines);
    }
}
