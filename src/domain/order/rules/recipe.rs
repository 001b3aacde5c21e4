use chrono::{DurationRound, TimeDelta};
use chrono_tz::Tz;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use strum::{AsRefStr, EnumString};
use utoipa::ToSchema;

use super::{Condition, Dependencies, ProductField, field::FieldValue};
use crate::domain::{CategoryId, RecipeId, Time, leaders::period::Period, order::sort::Direction};

const MAX_KEYS: usize = 10;
const MAX_WEIGHT: f64 = 1e6;

#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct Recipe {
    pub id: RecipeId,
    pub name: String,
    pub rank: RankKeys,
    pub every: Every,
    /// How often it has been saved.
    pub revision: i64,
}

#[derive(
    Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, ToSchema, AsRefStr, EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Every {
    Hour,
    /// At the shop's midnight.
    #[default]
    Day,
}

/// A later key breaks an earlier one's ties, and remaining ties keep their order.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "Vec<RankKey>")]
pub struct RankKeys(pub(super) Vec<RankKey>);

/// Exactly one of `first`, `last`, `by`, `blend` and `like`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RankKey {
    /// Matches come before the rest.
    #[serde(skip_serializing_if = "Option::is_none")]
    first: Option<Condition>,
    #[serde(skip_serializing_if = "Option::is_none")]
    last: Option<Condition>,
    /// Missing values come last.
    #[serde(skip_serializing_if = "Option::is_none")]
    by: Option<ProductField>,
    /// Goes with `by`.
    #[serde(skip_serializing_if = "Option::is_none")]
    order: Option<Direction>,
    /// By the weighted sum of each product's percentiles within the category.
    #[serde(skip_serializing_if = "Option::is_none")]
    blend: Option<Vec<Ingredient>>,
    /// In that category's curated order; products that it lacks come last.
    #[serde(skip_serializing_if = "Option::is_none")]
    like: Option<CategoryId>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Ingredient {
    by: ProductField,
    #[serde(skip_serializing_if = "Option::is_none")]
    order: Option<Direction>,
    /// Defaults to 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<f64>)]
    weight: Option<serde_json::Number>,
}

/// One thing that a key measures. A blend has several.
pub(super) enum Measure<'a> {
    Matches(&'a Condition),
    Field(&'a ProductField),
    Place(&'a CategoryId),
}

impl Every {
    /// When a recipe that ran at `now` is next due.
    pub fn next(self, now: Time, zone: Tz) -> Time {
        match self {
            Self::Hour => {
                now.duration_trunc(TimeDelta::hours(1)).unwrap_or(now) + TimeDelta::hours(1)
            }
            Self::Day => Period::Day.span(now.with_timezone(&zone).date_naive(), zone).end,
        }
    }
}

impl TryFrom<Vec<RankKey>> for RankKeys {
    type Error = String;

    fn try_from(keys: Vec<RankKey>) -> Result<Self, String> {
        if !(1..=MAX_KEYS).contains(&keys.len()) {
            return Err(format!("`rank` takes 1 to {MAX_KEYS} keys, not {}", keys.len()));
        }
        for RankKey { first, last, by, order, blend, like } in &keys {
            let kinds =
                [first.is_some(), last.is_some(), by.is_some(), blend.is_some(), like.is_some()];
            if kinds.into_iter().filter(|is| *is).count() != 1 || order.is_some() && by.is_none() {
                return Err(
                    "a key has one of `first`, `last`, `by` (with `order`), `blend` and `like`"
                        .into(),
                );
            }
            if blend.as_ref().is_some_and(|blend| !(1..=MAX_KEYS).contains(&blend.len())) {
                return Err(format!("`blend` takes 1 to {MAX_KEYS} fields"));
            }
            let mut weights = blend.iter().flatten().filter_map(|it| it.weight.as_ref()?.as_f64());
            if let Some(weight) = weights.find(|weight| !(0.0..=MAX_WEIGHT).contains(weight)) {
                return Err(format!("a `weight` is from 0 to {MAX_WEIGHT}, not {weight}"));
            }
        }
        Ok(Self(keys))
    }
}

impl RankKeys {
    pub fn dependencies(&self) -> Dependencies {
        let mut needs = Dependencies::default();
        for (measure, ..) in self.0.iter().flat_map(RankKey::measures) {
            match measure {
                Measure::Matches(condition) => condition.add_dependencies(&mut needs),
                Measure::Field(field) => field.add_dependencies(&mut needs),
                Measure::Place(category) => needs.categories.extend([category.clone()]),
            }
        }
        needs
    }

    /// The categories whose order it follows.
    pub fn followed(&self) -> impl Iterator<Item = &CategoryId> {
        self.0.iter().filter_map(|key| key.like.as_ref())
    }

    /// Pairs each key with its share of a product's measured values: one value, or for a blend a list.
    pub fn with_values(&self, values: Vec<Value>) -> Vec<(RankKey, Value)> {
        let mut values = values.into_iter();
        let pair = |key: &RankKey| match &key.blend {
            Some(blend) => (key.clone(), values.by_ref().take(blend.len()).collect()),
            None => (key.clone(), values.next().unwrap_or_default()),
        };
        self.0.iter().map(pair).collect()
    }
}

impl RankKey {
    /// Describes a value from [`RankKeys::with_values`] for a person.
    pub fn describe(&self, value: &Value) -> String {
        let values = value
            .as_array()
            .filter(|_| self.blend.is_some())
            .map_or(std::slice::from_ref(value), Vec::as_slice);
        let end = if self.first.is_some() { "first" } else { "last" };
        let each = self.measures().into_iter().zip(values).map(|((measure, ..), value)| {
            match (measure, value) {
                (Measure::Matches(_), Value::Bool(true)) => format!("among those that go {end}"),
                (Measure::Matches(_), _) => format!("not among those that go {end}"),
                (Measure::Field(field), Value::Null) => format!("no {field}"),
                (Measure::Field(field), Value::String(text)) => format!("{field} {text}"),
                (Measure::Field(field), value) => format!("{field} {value}"),
                (Measure::Place(_), Value::Bool(true)) => {
                    "its place in the category that it follows".into()
                }
                (Measure::Place(_), _) => "not in the category that it follows".into(),
            }
        });
        each.collect::<Vec<_>>().join(", ")
    }

    /// The key's measures, each with whether it sorts descending, and its weight.
    pub(super) fn measures(&self) -> Vec<(Measure<'_>, bool, Decimal)> {
        let field = |by, order: Option<Direction>, weight| {
            let descending = order
                .map_or(ProductField::is_descending_by_default(by), |it| it == Direction::Desc);
            (Measure::Field(by), descending, weight)
        };
        let blended = self.blend.iter().flatten().map(|Ingredient { by, order, weight }| {
            let weight =
                weight.as_ref().and_then(|weight| FieldValue::one(&json!(weight))?.number());
            field(by, *order, weight.unwrap_or(Decimal::ONE))
        });
        let single = [
            self.first.as_ref().map(|it| (Measure::Matches(it), true, Decimal::ONE)),
            self.last.as_ref().map(|it| (Measure::Matches(it), false, Decimal::ONE)),
            self.like.as_ref().map(|it| (Measure::Place(it), true, Decimal::ONE)),
            self.by.as_ref().map(|by| field(by, self.order, Decimal::ONE)),
        ];
        single.into_iter().flatten().chain(blended).collect()
    }
}
