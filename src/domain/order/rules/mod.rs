//! Conditions on products, and recipes that rank by them.
//!
//! A `condition` tests a product's `field`s, and finds its `matching` variants. A `recipe` lists keys,
//! which `ranking` measures and sorts by. Both first report their [`Dependencies`]; the caller loads
//! those as [`RuleInputs`], and then passes in the products, a batch at a time.

mod condition;
mod field;
mod matching;
mod ranking;
mod recipe;

use std::collections::{BTreeSet, HashMap};

use chrono::DateTime;
use chrono_tz::Tz;
pub use condition::Condition;
pub use field::{ProductField, RecentTotal};
pub use ranking::Ranking;
pub use recipe::{Every, RankKey, RankKeys, Recipe};
use rust_decimal::Decimal;

use crate::domain::{CategoryId, Product, ProductId, Score, Time};

/// What a rule must know of products beyond their details.
#[derive(Debug, Default)]
pub struct Dependencies {
    pub categories: BTreeSet<CategoryId>,
    pub totals: BTreeSet<RecentTotal>,
    /// Whether the passing of time can change the answer.
    pub time: bool,
    /// Whether it asks how new a product is.
    pub newness: bool,
}

/// The loaded [`Dependencies`] for a batch of products.
#[derive(Debug)]
pub struct RuleInputs {
    /// In the shop's time zone.
    pub now: DateTime<Tz>,
    /// When the shop's first import was. Products without a launch date got this one, but are not new.
    pub first_import: Option<Time>,
    /// Their scores in the categories where they are members.
    pub scores: HashMap<CategoryId, HashMap<ProductId, Score>>,
    pub totals: HashMap<RecentTotal, HashMap<ProductId, Decimal>>,
}

impl RuleInputs {
    fn score(&self, category: &CategoryId, product: &Product) -> Option<Score> {
        self.scores.get(category)?.get(&product.card.id).copied()
    }
}
