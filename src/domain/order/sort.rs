use std::{collections::HashMap, sync::LazyLock};

use icu_collator::{
    CollatorBorrowed, CollatorPreferences,
    options::{CollatorOptions, Strength},
    preferences::CollationNumericOrdering,
};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::{
    domain::{ProductId, leaders::Board},
    refusal::{Refusal, refuse},
};

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(
    untagged,
    expecting = "`by` must be name, price, newest, an attribute's name, or an object with a \
                 `metric` and a `period` (day, week, month or all)"
)]
pub enum SortBy {
    /// `name`, `price`, `newest`, or an attribute as `brand` or `attributes.brand`.
    Field(String),
    /// A figure of the period in which the operation is applied.
    Metric(Board),
}

/// Defaults to `asc`, except that `newest` puts the newest first and a metric the highest.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Asc,
    Desc,
}

/// A value to sort by. Numbers come before text.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum SortKey {
    Number(Decimal),
    /// A collation key.
    Text(Vec<u8>),
}

/// For each way to sort, the products that have a value.
#[derive(Default)]
pub struct SortKeys(pub HashMap<SortBy, HashMap<ProductId, SortKey>>);

/// Ignores case, ranks accents after letters, and reads digits as numbers.
static COLLATOR: LazyLock<CollatorBorrowed> = LazyLock::new(|| {
    let (mut preferences, mut options) =
        (CollatorPreferences::default(), CollatorOptions::default());
    preferences.numeric_ordering = Some(CollationNumericOrdering::True);
    options.strength = Some(Strength::Secondary);
    CollatorBorrowed::try_new(preferences, options).expect("the root collation is compiled in")
});

impl SortKey {
    /// Returns `None` for empty text.
    pub fn of_text(text: &str) -> Option<Self> {
        let mut key = Vec::new();
        let Ok(()) = COLLATOR.write_sort_key_to(text, &mut key);
        (!text.is_empty()).then_some(Self::Text(key))
    }
}

impl SortBy {
    pub fn attribute(&self) -> Option<&str> {
        match self {
            Self::Field(field) if matches!(field.as_str(), "name" | "price" | "newest") => None,
            Self::Field(field) => Some(field.strip_prefix("attributes.").unwrap_or(field)),
            Self::Metric(_) => None,
        }
    }

    /// The key for a product's value, unless that is as good as missing.
    pub fn key(&self, value: &Value) -> Option<SortKey> {
        let text = match value {
            Value::Null => return None,
            Value::String(text) => text.trim().to_owned(),
            other => other.to_string(),
        };
        // Attributes from files are text even where they mean numbers.
        let number = text.parse().ok().filter(|_| !self.is("name"));
        number.map(SortKey::Number).or_else(|| SortKey::of_text(&text))
    }

    fn is(&self, name: &str) -> bool {
        matches!(self, Self::Field(field) if field == name)
    }
}

impl SortKeys {
    /// Sorts stably, with missing values last in either direction.
    pub fn sort(
        &self,
        products: Vec<ProductId>,
        by: &SortBy,
        direction: Option<Direction>,
    ) -> Result<Vec<ProductId>, Refusal> {
        let keys = &self.0[by];
        if let Some(name) = by.attribute().filter(|_| keys.is_empty()) {
            refuse!(
                UnknownSortField,
                "cannot sort by {name:?}: use name, price, newest or an attribute of these products"
            );
        }
        let by_default = by.is("newest") || matches!(by, SortBy::Metric(_));
        let descending = direction.map_or(by_default, |direction| direction == Direction::Desc);
        let mut keyed: Vec<_> = products.into_iter().map(|id| (keys.get(&id), id)).collect();
        keyed.sort_by(|(a, _), (b, _)| {
            a.is_none().cmp(&b.is_none()).then(if descending { b.cmp(a) } else { a.cmp(b) })
        });
        Ok(keyed.into_iter().map(|(_, id)| id).collect())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn ascends(field: &str, values: Value) -> bool {
        let by = SortBy::Field(field.into());
        let keys = values.as_array().unwrap().iter().map(|value| by.key(value).unwrap());
        keys.is_sorted_by(|a, b| a < b)
    }

    #[test]
    fn names_ignore_case_and_accents_and_count_numbers() {
        assert!(ascends("name", json!(["apple", "Éclair", "egg", "Item 2", "item 10", "Zebra"])));
    }

    #[test]
    fn attributes_that_mean_numbers_sort_as_numbers() {
        assert!(ascends("weight", json!([-3, "-2.5", "0.25", 0.5, "9", 10, "heavy"])));
    }
}
