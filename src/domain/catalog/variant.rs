//! The sizes, colours and other forms in which a product is sold.

use std::{
    cell::LazyCell,
    collections::{BTreeMap, HashMap},
};

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize, Serializer};
use utoipa::ToSchema;
use validator::{Validate, ValidationError};

use super::product::{require, valid_price};
use crate::domain::present;

pub const MAX_VARIANTS: usize = 2_048;
const MAX_SKU_BYTES: usize = 200;
const MAX_OPTIONS: usize = 20;
const MAX_OPTION_CHARACTERS: usize = 500;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Variant {
    /// Need not be unique.
    #[schema(required)]
    pub sku: Option<String>,
    #[schema(required)]
    pub price: Option<Decimal>,
    /// Left out if it has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compare_at_price: Option<Decimal>,
    pub in_stock: bool,
    #[schema(value_type = BTreeMap<String, String>, example = json!({"Size": "M"}))]
    pub options: VariantOptions,
}

/// A field left out stays as it is in the variant with the same SKU, or else the same options.
#[derive(Debug, Clone, Default, Serialize, Deserialize, Validate, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct VariantEdit {
    #[validate(custom(function = "valid_sku"))]
    #[schema(min_length = 1, max_length = 200)]
    pub sku: Option<String>,
    #[serde(deserialize_with = "present")]
    #[validate(custom(function = "valid_price"))]
    #[schema(value_type = Option<String>, example = "29.90")]
    pub price: Option<Option<Decimal>>,
    #[serde(deserialize_with = "present")]
    #[validate(custom(function = "valid_price"))]
    #[schema(value_type = Option<String>)]
    pub compare_at_price: Option<Option<Decimal>>,
    #[serde(deserialize_with = "present")]
    #[schema(nullable = false)]
    pub in_stock: Option<bool>,
    #[validate(custom(function = "valid_options"))]
    #[schema(value_type = Option<BTreeMap<String, String>>, example = json!({"Size": "M"}))]
    pub options: Option<VariantOptions>,
}

/// Option names and values, sorted by name. A map would take several times the memory.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(from = "BTreeMap<String, String>")]
pub struct VariantOptions(Box<[(Box<str>, Box<str>)]>);

impl VariantOptions {
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (&**name, &**value))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<Name: Into<Box<str>>, Value: Into<Box<str>>> FromIterator<(Name, Value)> for VariantOptions {
    fn from_iter<I: IntoIterator<Item = (Name, Value)>>(pairs: I) -> Self {
        let mut pairs: Vec<(Box<str>, Box<str>)> =
            pairs.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        pairs.sort_by(|a, b| a.0.cmp(&b.0));
        pairs.dedup_by(|a, b| a.0 == b.0);
        Self(pairs.into())
    }
}

impl From<BTreeMap<String, String>> for VariantOptions {
    fn from(map: BTreeMap<String, String>) -> Self {
        map.into_iter().collect()
    }
}

impl Serialize for VariantOptions {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

/// Applies the edits. `in_stock` is the default for a new variant.
pub(super) fn edited(edits: Vec<VariantEdit>, old: &[Variant], in_stock: bool) -> Vec<Variant> {
    let by_sku = LazyCell::new(|| -> HashMap<_, _> {
        old.iter().rev().filter_map(|old| Some((old.sku.as_deref()?, old))).collect()
    });
    let by_options = LazyCell::new(|| -> HashMap<_, _> {
        old.iter().filter(|old| !old.options.is_empty()).map(|old| (&old.options, old)).collect()
    });
    let edit = |(index, edit): (usize, VariantEdit)| {
        let is_same = |old: &&Variant| {
            old.sku == edit.sku && edit.options.as_ref().is_none_or(|own| *own == old.options)
        };
        let old = old
            .get(index)
            .filter(is_same)
            .or_else(|| by_sku.get(edit.sku.as_deref()?).copied())
            .or_else(|| by_options.get(edit.options.as_ref()?).copied());
        Variant {
            sku: edit.sku,
            price: edit.price.unwrap_or_else(|| old?.price),
            compare_at_price: edit.compare_at_price.unwrap_or_else(|| old?.compare_at_price),
            in_stock: edit.in_stock.unwrap_or(old.map_or(in_stock, |old| old.in_stock)),
            options: edit.options.or_else(|| Some(old?.options.clone())).unwrap_or_default(),
        }
    };
    edits.into_iter().enumerate().map(edit).collect()
}

/// The variant that gives its product a price: the cheapest that can be bought, else of all.
pub(super) fn cheapest(variants: &[Variant]) -> Option<&Variant> {
    let priced = variants.iter().filter(|variant| variant.price.is_some());
    priced.min_by_key(|variant| (!variant.in_stock, variant.price))
}

pub fn is_sku(text: &str) -> bool {
    (1..=MAX_SKU_BYTES).contains(&text.len()) && !text.contains(char::is_control)
}

/// A shop's SKU, unless it is blank or cannot be one here.
pub fn as_sku(text: &str) -> Option<String> {
    Some(text.trim()).filter(|sku| is_sku(sku)).map(String::from)
}

pub fn valid_sku(sku: &str) -> Result<(), ValidationError> {
    require(is_sku(sku), "must be 1 to 200 bytes without control characters")
}

fn valid_options(options: &VariantOptions) -> Result<(), ValidationError> {
    let fits = |text: &str| (1..=MAX_OPTION_CHARACTERS).contains(&text.chars().count());
    require(
        options.0.len() <= MAX_OPTIONS
            && options.iter().all(|(name, value)| fits(name) && fits(value)),
        "must be at most 20, with names and values of 1 to 500 characters",
    )
}
