use std::{cmp::Ordering, collections::HashMap, sync::LazyLock};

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
    domain::{
        ProductId,
        leaders::Board,
        order::rules::{ProductField, RecentTotal},
    },
    refusal::{Refusal, refuse},
};

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(
    untagged,
    expecting = "`by` must be a field such as price, an attribute's name, or an object with a \
                 `metric` and either a `period` (day, week, month or all) or 1 to 366 `days`"
)]
pub enum SortBy {
    /// A field as a recipe names it, `newest` for `launched_at`, or an attribute's name alone.
    Field(String),
    /// A figure of the period in which the operation is applied.
    Metric(Board),
    #[schema(value_type = RecentTotal)]
    Total(ProductField),
}

/// Defaults to `asc`, except that the newest product and the highest figure of a metric come first.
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

    /// `Less` if `a` comes first. In either direction, text follows numbers and missing values are last.
    pub fn compare(a: Option<&Self>, b: Option<&Self>, descending: bool) -> Ordering {
        let group = |key: Option<&Self>| (key.is_none(), matches!(key, Some(Self::Text(_))));
        group(a).cmp(&group(b)).then_with(|| if descending { b.cmp(&a) } else { a.cmp(&b) })
    }
}

/// The number that an attribute or an option means, such as `9.5`, `9,5`, `40%` or `€1,200.50`. Files give them
/// as text. Where a mark could be either, it is read as in English: `1.200` is 1.2, and `1,200` is 1200.
pub fn number_in(text: &str) -> Option<Decimal> {
    let text = text.trim_matches(|c: char| c.is_whitespace() || "%€$£".contains(c));
    text.parse().ok().or_else(|| {
        let ungrouped = thousands_mark(text).map(|mark| text.replace(mark, ""));
        ungrouped.as_deref().unwrap_or(text).replace(',', ".").parse().ok()
    })
}

/// The mark that divides a number's whole part into groups of three, if one does.
fn thousands_mark(text: &str) -> Option<char> {
    let mark = text.chars().find(|&c| ",.'’ \u{a0}\u{202f}".contains(c))?;
    let whole = text.split(|c| c != mark && ",.".contains(c)).next()?;
    let mut groups = whole.trim_start_matches(['-', '+']).split(mark);
    let first = groups.next().filter(|first| !first.starts_with('0'))?;
    ((1..=3).contains(&first.len()) && groups.all(|group| group.len() == 3)).then_some(mark)
}

impl SortBy {
    /// Returns `None` for a metric's period, which is no field of a product.
    pub fn field(&self) -> Option<ProductField> {
        match self {
            Self::Field(name) => {
                let field = Value::from(if name == "newest" { "launched_at" } else { name });
                Some(field.try_into().unwrap_or_else(|_| ProductField::attribute(name)))
            }
            Self::Metric(_) => None,
            Self::Total(total) => Some(total.clone()),
        }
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
        let field = by.field();
        let name = field.as_ref().and_then(|field| field.attribute_name().or(field.option_name()));
        if let Some(name) = name.filter(|_| keys.is_empty()) {
            refuse!(
                UnknownSortField,
                "cannot sort by {name:?}: use a field such as price, or an attribute or option of these products"
            );
        }
        let by_default = field.is_none_or(|field| field.is_descending_by_default());
        let descending = direction.map_or(by_default, |direction| direction == Direction::Desc);
        let mut keyed: Vec<_> = products.into_iter().map(|id| (keys.get(&id), id)).collect();
        keyed.sort_by(|(a, _), (b, _)| SortKey::compare(*a, *b, descending));
        Ok(keyed.into_iter().map(|(_, id)| id).collect())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn ascends(field: &str, values: Value) -> bool {
        let by = SortBy::Field(field.into()).field().unwrap();
        let keys = values.as_array().unwrap().iter().map(|value| by.key_of(value).unwrap());
        keys.is_sorted_by(|a, b| a < b)
    }

    #[test]
    fn names_ignore_case_and_accents_and_count_numbers() {
        assert!(ascends("name", json!(["apple", "Éclair", "egg", "Item 2", "item 10", "Zebra"])));
    }

    #[test]
    fn thousands_marks_must_divide_groups_of_three() {
        for (texts, number) in [
            (&["1,200.50", "1.200,50", "1 200,5 €", "1'200.5"][..], Some("1200.5")),
            (&["12,500"], Some("12500")),
            (&["-1,200,300", "-1.200.300"], Some("-1200300")),
            (&["0,125", "0.125"], Some("0.125")),
            (&["1.200", "1,20"], Some("1.2")),
            (&["1,2,3", "38 40", "1,20.5", "1.2.3", "n/a"], None),
        ] {
            for text in texts {
                assert_eq!(number_in(text), number.map(|it| it.parse().unwrap()), "{text}");
            }
        }
    }

    #[test]
    fn attributes_that_mean_numbers_sort_as_numbers() {
        assert!(ascends("weight", json!([-3, "-2.5", "0.25", 0.5, "9", 10, "heavy"])));
        assert!(ascends(
            "margin",
            json!(["-5%", "0,45", "0,5", "7.25 %", "7,5%", "€9", "12,50 €"])
        ));
    }
}
