//! What counting a file of orders has done.

use std::{cmp::Reverse, collections::BTreeMap};

use chrono::{DateTime, Utc};
use rust_decimal::Decimal;
use serde::Serialize;
use utoipa::ToSchema;

use super::MatchedOrders;
use crate::domain::{ProductId, leaders::orders::Item};

const MAX_NAMED: usize = 100;
const MAX_CANDIDATES: usize = 10;

/// Each line is in one of `counted`, `duplicates`, `cancelled` and `unknown`.
#[derive(Debug, Default, Serialize, ToSchema)]
pub struct SalesReport {
    /// Lines that are new, or that restate what was counted, such as after a refund.
    pub counted: usize,
    /// Lines that another file or a pull has counted.
    pub duplicates: usize,
    /// Lines of orders that were cancelled or wholly refunded, and had not been counted.
    pub cancelled: usize,
    /// Lines that name no product of the catalog, or several.
    pub unknown: usize,
    /// How many of those name several.
    pub ambiguous: usize,
    /// The 100 that have most of the `unknown` lines.
    pub unknown_items: Vec<UnknownItem>,
    /// What it adds to the metric `sales`.
    pub units: Decimal,
    pub revenue: Decimal,
    /// The times of its first and last order.
    pub from: DateTime<Utc>,
    pub to: DateTime<Utc>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct UnknownItem {
    #[schema(required)]
    pub sku: Option<String>,
    #[schema(required)]
    pub name: Option<String>,
    /// Up to 10 of the products that it fits. Empty if it fits none.
    pub candidates: Vec<ProductId>,
    pub lines: usize,
    /// The first of them.
    pub line: u32,
}

impl SalesReport {
    /// Has all that is known before any line is counted.
    pub(super) fn new(matched: &MatchedOrders) -> Self {
        let (orders, mut unknown) = (&matched.file.orders, BTreeMap::new());
        let lines = orders.iter().flat_map(|order| &order.lines);
        for line in lines.filter(|it| matched.product(it).is_none()) {
            let (lines, first) = unknown.entry(line.item).or_insert((0, line.line));
            (*lines, *first) = (*lines + 1, line.line.min(*first));
        }
        let mut unknown = Vec::from_iter(unknown);
        unknown.sort_by_key(|(_, (lines, _))| Reverse(*lines));
        let named = |&(item, (lines, line)): &(usize, _)| {
            let Item { sku, name } = matched.file.items[item].clone();
            let candidates =
                matched.candidates[item].iter().take(MAX_CANDIDATES).cloned().collect();
            UnknownItem { sku, name, candidates, lines, line }
        };
        let ambiguous = unknown.iter().filter(|(item, _)| !matched.candidates[*item].is_empty());
        let times = orders.iter().flat_map(|order| order.times());
        Self {
            unknown: unknown.iter().map(|(_, (lines, _))| lines).sum(),
            ambiguous: ambiguous.map(|(_, (lines, _))| lines).sum(),
            unknown_items: unknown.iter().take(MAX_NAMED).map(named).collect(),
            from: times.clone().min().unwrap_or_default(),
            to: times.max().unwrap_or_default(),
            ..Self::default()
        }
    }
}
