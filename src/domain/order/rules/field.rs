use std::fmt;

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use unicode_normalization::UnicodeNormalization;
use utoipa::ToSchema;

use super::{Dependencies, RuleInputs};
use crate::domain::{MetricId, Product, Time, leaders::span::MAX_DAYS};

const FIELDS: &str = "name, price, discount, brand, tags, in_stock, variants_in_stock, launched_at, \
                      attributes.NAME, options.NAME, or an object with a `metric` and `days`";

/// `name`, `price`, `discount`, `brand`, `tags`, `in_stock`, `variants_in_stock`, `launched_at`,
/// `attributes.NAME`, `options.NAME` or `{"metric": "sales", "days": 30}`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "Value", into = "Value")]
#[schema(value_type = Value)]
pub struct ProductField(FieldKind);

#[derive(Debug, Clone, PartialEq)]
enum FieldKind {
    Name,
    Price,
    Discount,
    Brand,
    Tags,
    InStock,
    VariantsInStock,
    LaunchedAt,
    Attribute(String),
    Option(String),
    Total(RecentTotal),
}

const BUILT_IN: [(&str, FieldKind); 8] = [
    ("name", FieldKind::Name),
    ("price", FieldKind::Price),
    ("discount", FieldKind::Discount),
    ("brand", FieldKind::Brand),
    ("tags", FieldKind::Tags),
    ("in_stock", FieldKind::InStock),
    ("variants_in_stock", FieldKind::VariantsInStock),
    ("launched_at", FieldKind::LaunchedAt),
];

/// A metric's total over the days that end with today.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RecentTotal {
    pub metric: MetricId,
    pub days: u16,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum FieldType {
    Text,
    Number,
    /// A number from 0 to 1.
    Fraction,
    Flag,
    Time,
    /// Text that may mean a number, as files give attributes and sizes.
    Untyped,
}

#[derive(Debug, Clone, PartialEq, PartialOrd, Serialize)]
#[serde(untagged)]
pub(super) enum FieldValue {
    Number(Decimal),
    Text(String),
    Flag(bool),
    Time(Time),
}

impl ProductField {
    pub(super) fn field_type(&self) -> FieldType {
        match self.0 {
            FieldKind::Name | FieldKind::Brand | FieldKind::Tags => FieldType::Text,
            FieldKind::Price | FieldKind::Total(_) => FieldType::Number,
            FieldKind::Discount | FieldKind::VariantsInStock => FieldType::Fraction,
            FieldKind::InStock => FieldType::Flag,
            FieldKind::LaunchedAt => FieldType::Time,
            FieldKind::Attribute(_) | FieldKind::Option(_) => FieldType::Untyped,
        }
    }

    /// Like the `sort` operation, this puts the newest product and the highest total first.
    pub(super) fn is_descending_by_default(&self) -> bool {
        matches!(self.0, FieldKind::LaunchedAt | FieldKind::Total(_))
    }

    pub(super) fn add_dependencies(&self, needs: &mut Dependencies) {
        if let FieldKind::Total(total) = &self.0 {
            needs.totals.insert(total.clone());
            needs.time = true;
        }
    }

    /// The product's values for this field: none if it is missing, and several if it is a list.
    pub(super) fn values(&self, product: &Product, inputs: &RuleInputs) -> Vec<FieldValue> {
        let card = &product.card;
        let attribute =
            |name: &str| product.attributes.get(name).map_or(vec![], FieldValue::all_in);
        match &self.0 {
            FieldKind::Name => vec![FieldValue::Text(card.name.clone())],
            FieldKind::Price => Vec::from_iter(card.price.map(FieldValue::Number)),
            FieldKind::Discount => Vec::from_iter(card.price.map(|price| {
                let was = card.compare_at_price.filter(|was| *was > price);
                FieldValue::Number(
                    was.map_or(Decimal::ZERO, |was| ((was - price) / was).round_dp(12).normalize()),
                )
            })),
            FieldKind::Brand => attribute("brand"),
            FieldKind::Tags => product.tags.iter().cloned().map(FieldValue::Text).collect(),
            FieldKind::InStock => vec![FieldValue::Flag(card.in_stock)],
            FieldKind::VariantsInStock => FieldValue::all_in(&json!(product.variants_in_stock)),
            FieldKind::LaunchedAt => vec![FieldValue::Time(product.launched_at)],
            FieldKind::Attribute(name) => attribute(name),
            FieldKind::Option(name) => {
                let (name, buyable) =
                    (name.to_lowercase(), product.variants.iter().filter(|it| it.in_stock));
                let options = buyable.flat_map(|variant| variant.options.iter());
                let named = options.filter(|(option, _)| option.to_lowercase() == name);
                named.map(|(_, value)| FieldValue::Text(value.into())).collect()
            }
            FieldKind::Total(total) => {
                let found = inputs.totals.get(total).and_then(|totals| totals.get(&card.id));
                vec![FieldValue::Number(found.copied().unwrap_or_default())]
            }
        }
    }
}

impl FieldValue {
    pub fn all_in(value: &Value) -> Vec<Self> {
        match value {
            Value::Array(items) => items.iter().filter_map(Self::one).collect(),
            one => Vec::from_iter(Self::one(one)),
        }
    }

    pub fn one(value: &Value) -> Option<Self> {
        match value {
            Value::Bool(flag) => Some(Self::Flag(*flag)),
            Value::Number(number) => {
                let text = number.to_string();
                text.parse().or_else(|_| Decimal::from_scientific(&text)).ok().map(Self::Number)
            }
            Value::String(text) if !text.trim().is_empty() => Some(Self::Text(text.clone())),
            _ => None,
        }
    }

    pub fn number(&self) -> Option<Decimal> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Text(text) => text.trim().parse().ok(),
            Self::Flag(_) | Self::Time(_) => None,
        }
    }

    /// The value as text for comparing: trimmed, in lower case and normalized to NFC.
    pub fn folded(&self) -> String {
        self.to_string().trim().to_lowercase().nfc().collect()
    }
}

impl fmt::Display for FieldValue {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => number.normalize().fmt(f),
            Self::Text(text) => text.fmt(f),
            Self::Flag(flag) => flag.fmt(f),
            Self::Time(time) => write!(f, "{time:?}"),
        }
    }
}

impl TryFrom<Value> for ProductField {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let unknown = || format!("there is no field {value}; use {FIELDS}");
        let Some(name) = value.as_str() else {
            let total = RecentTotal::deserialize(&value)
                .map_err(|error| format!("{}: {error}", unknown()))?;
            return match usize::from(total.days) {
                1..=MAX_DAYS => Ok(Self(FieldKind::Total(total))),
                days => Err(format!("a metric's `days` are 1 to {MAX_DAYS}, not {days}")),
            };
        };
        let kind = match name.split_once('.') {
            Some(("attributes", name)) if !name.is_empty() => {
                Some(FieldKind::Attribute(name.into()))
            }
            Some(("options", name)) if !name.is_empty() => Some(FieldKind::Option(name.into())),
            _ => BUILT_IN.into_iter().find(|(plain, _)| *plain == name).map(|(_, kind)| kind),
        };
        kind.map(Self).ok_or_else(unknown)
    }
}

impl From<ProductField> for Value {
    fn from(ProductField(kind): ProductField) -> Self {
        match kind {
            FieldKind::Attribute(name) => json!(format!("attributes.{name}")),
            FieldKind::Option(name) => json!(format!("options.{name}")),
            FieldKind::Total(total) => json!(total),
            plain => {
                json!(BUILT_IN.into_iter().find(|(_, kind)| *kind == plain).map(|(name, _)| name))
            }
        }
    }
}

impl fmt::Display for ProductField {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (&self.0, Value::from(self.clone())) {
            (FieldKind::Total(RecentTotal { metric, days }), _) => {
                write!(f, "{metric} in {days} days")
            }
            (_, name) => f.write_str(name.as_str().unwrap_or_default()),
        }
    }
}
