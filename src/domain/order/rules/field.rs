use std::fmt;

use chrono::NaiveDate;
use chrono_tz::Tz;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use unicode_normalization::UnicodeNormalization;
use utoipa::ToSchema;

use super::{Dependencies, RuleInputs};
use crate::domain::{
    MetricId, Product, Time,
    leaders::span::MAX_DAYS,
    order::sort::{SortKey, number_in},
};

const FIELDS: &str = "name, price, discount, brand, tags, in_stock, variants_in_stock, launched_at, \
                      attributes.NAME, options.NAME, or an object with a `metric` and `days`";

/// `name`, `price`, `discount`, `brand`, `tags`, `in_stock`, `variants_in_stock`, `launched_at`,
/// `attributes.NAME`, `options.NAME` or `{"metric": "sales", "days": 30}`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "Value", into = "Value")]
#[schema(value_type = Value)]
pub struct ProductField(FieldKind);

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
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
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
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
pub enum FieldValue {
    Number(Decimal),
    Text(String),
    Flag(bool),
    Time(Time),
    /// A whole day in the shop's time zone. Only a test has one.
    Date(NaiveDate),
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

    pub fn attribute(name: &str) -> Self {
        Self(FieldKind::Attribute(name.into()))
    }

    pub fn attribute_name(&self) -> Option<&str> {
        match &self.0 {
            FieldKind::Attribute(name) => Some(name),
            FieldKind::Brand => Some("brand"),
            _ => None,
        }
    }

    pub fn option_name(&self) -> Option<&str> {
        if let FieldKind::Option(name) = &self.0 { Some(name) } else { None }
    }

    /// The newest product and the highest total come first.
    pub fn is_descending_by_default(&self) -> bool {
        matches!(self.0, FieldKind::LaunchedAt | FieldKind::Total(_))
    }

    pub fn add_dependencies(&self, needs: &mut Dependencies) {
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
            FieldKind::Discount => Vec::from_iter(discount(product).map(FieldValue::Number)),
            FieldKind::Brand => attribute("brand"),
            FieldKind::Tags => product.tags.iter().cloned().map(FieldValue::Text).collect(),
            FieldKind::InStock => vec![FieldValue::Flag(card.in_stock)],
            FieldKind::VariantsInStock => FieldValue::all_in(&json!(product.variants_in_stock)),
            FieldKind::LaunchedAt => vec![FieldValue::Time(product.launched_at)],
            FieldKind::Attribute(name) => attribute(name),
            FieldKind::Option(name) => option_values(product, name).map(|(_, it)| it).collect(),
            FieldKind::Total(total) => {
                let found = inputs.totals.get(total).and_then(|totals| totals.get(&card.id));
                vec![FieldValue::Number(found.copied().unwrap_or_default())]
            }
        }
    }

    pub fn sort_key(&self, product: &Product, inputs: &RuleInputs) -> Option<SortKey> {
        self.least(self.values(product, inputs)).map(|(key, _)| key)
    }

    /// The sort key for this field's value as JSON.
    pub fn key_of(&self, value: &Value) -> Option<SortKey> {
        self.least(FieldValue::all_in(value)).map(|(key, _)| key)
    }

    /// The value that a product is sorted by, with its key. A list counts as its least item.
    pub(super) fn least(&self, values: Vec<FieldValue>) -> Option<(SortKey, FieldValue)> {
        let keyed = values.into_iter().filter_map(|value| {
            let key = match (&value, value.number()) {
                (FieldValue::Flag(flag), _) => SortKey::Number(u8::from(*flag).into()),
                (FieldValue::Time(time), _) => SortKey::Number(time.timestamp_micros().into()),
                (_, Some(number)) if self.field_type() != FieldType::Text => {
                    SortKey::Number(number)
                }
                _ => SortKey::of_text(value.to_string().trim())?,
            };
            Some((key, value))
        });
        keyed.min_by(|a, b| a.0.cmp(&b.0))
    }
}

/// An option's value in each variant that can be bought, with that variant's index.
pub(super) fn option_values(
    product: &Product,
    name: &str,
) -> impl Iterator<Item = (usize, FieldValue)> {
    let name = name.to_lowercase();
    let buyable = product.variants.iter().enumerate().filter(|(_, it)| product.can_buy(it));
    buyable.filter_map(move |(index, variant)| {
        let (_, value) = variant.options.iter().find(|(own, _)| own.to_lowercase() == name)?;
        Some((index, FieldValue::Text(value.into())))
    })
}

/// The deepest discount among the variants that can be bought, else among all. If no variant has a
/// price to compare with, it is the product's own.
fn discount(product: &Product) -> Option<Decimal> {
    let Product { card, variants, .. } = product;
    let share = |price: Option<Decimal>, was: Option<Decimal>| {
        let (price, was) = (price?, was.filter(|was| Some(*was) > price));
        Some(was.map_or(Decimal::ZERO, |was| ((was - price) / was).round_dp(12).normalize()))
    };
    if variants.iter().all(|variant| variant.compare_at_price.is_none()) {
        return share(card.price, card.compare_at_price);
    }
    let shares = variants.iter().filter_map(|variant| {
        let share = share(variant.price.or(card.price), variant.compare_at_price)?;
        Some((product.can_buy(variant), share))
    });
    shares.max().map(|(_, share)| share)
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
            Self::Text(text) => number_in(text),
            Self::Flag(_) | Self::Time(_) | Self::Date(_) => None,
        }
    }

    pub fn date(&self, zone: Tz) -> Option<NaiveDate> {
        if let Self::Time(time) = self {
            Some(time.with_timezone(&zone).date_naive())
        } else {
            None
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
            Self::Date(date) => date.fmt(f),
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
