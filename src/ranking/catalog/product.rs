//! A product's details, and edits to them.

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;
use validator::{Validate, ValidationError};

use crate::{
    ranking::{Availability, ProductId, present},
    refusal::{Code, Refusal},
};

const MAX_ATTRIBUTE_BYTES: usize = 16_384;

/// What a storefront shows of a product.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Card {
    pub id: ProductId,
    pub name: String,
    pub price: Option<Decimal>,
    pub currency: Option<String>,
    pub image_url: Option<String>,
    pub url: Option<String>,
    pub in_stock: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct Product {
    #[serde(flatten)]
    pub card: Card,
    pub published: bool,
    pub attributes: Map<String, Value>,
}

/// A field left out stays as it is, and `null` clears it. A new product needs a `name`.
#[derive(Debug, Clone, Default, Deserialize, Validate, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ProductEdit {
    /// Needed in a batch; elsewhere the path gives it.
    #[schema(nullable = false)]
    pub id: Option<ProductId>,
    #[serde(deserialize_with = "present")]
    #[validate(length(min = 1, max = 1000), custom(function = "crate::refusal::not_blank"))]
    #[schema(nullable = false, min_length = 1, max_length = 1000)]
    pub name: Option<String>,
    #[serde(deserialize_with = "present")]
    #[validate(custom(function = "valid_price"))]
    #[schema(value_type = Option<String>, example = "29.90")]
    pub price: Option<Option<Decimal>>,
    #[serde(deserialize_with = "present")]
    #[validate(custom(function = "valid_currency"))]
    #[schema(example = "EUR", pattern = "^[A-Za-z]{3}$")]
    pub currency: Option<Option<String>>,
    #[serde(deserialize_with = "present")]
    #[validate(length(max = 2048))]
    #[schema(max_length = 2048)]
    pub image_url: Option<Option<String>>,
    #[serde(deserialize_with = "present")]
    #[validate(length(max = 2048))]
    #[schema(max_length = 2048)]
    pub url: Option<Option<String>>,
    #[serde(deserialize_with = "present")]
    #[schema(nullable = false)]
    pub in_stock: Option<bool>,
    #[serde(deserialize_with = "present")]
    #[schema(nullable = false)]
    pub published: Option<bool>,
    /// Replaces all attributes.
    #[serde(deserialize_with = "present")]
    #[validate(custom(function = "valid_attributes"))]
    pub attributes: Option<Option<Map<String, Value>>>,
}

impl Product {
    pub fn availability(&self) -> Availability {
        Availability { in_stock: self.card.in_stock, published: self.published }
    }
}

impl ProductEdit {
    /// The product after this edit, where `old` is `None` for a new one.
    pub fn apply(self, id: &ProductId, old: Option<&Product>) -> Result<Product, Refusal> {
        let card = old.map(|old| &old.card);
        let name = self.name.or_else(|| Some(card?.name.clone())).ok_or_else(|| {
            Code::InvalidInput
                .because(format!("product {id:?} is new, so it needs a name"))
                .with("product", id)
        })?;
        let attributes = self.attributes.unwrap_or_else(|| Some(old?.attributes.clone()));
        Ok(Product {
            card: Card {
                id: id.clone(),
                name,
                price: self.price.unwrap_or_else(|| card?.price),
                currency: self.currency.unwrap_or_else(|| card?.currency.clone()),
                image_url: self.image_url.unwrap_or_else(|| card?.image_url.clone()),
                url: self.url.unwrap_or_else(|| card?.url.clone()),
                in_stock: self.in_stock.unwrap_or(card.is_none_or(|card| card.in_stock)),
            },
            published: self.published.unwrap_or(old.is_none_or(|old| old.published)),
            attributes: attributes.unwrap_or_default(),
        })
    }
}

fn require(holds: bool, rule: &'static str) -> Result<(), ValidationError> {
    holds.then_some(()).ok_or_else(|| ValidationError::new("invalid").with_message(rule.into()))
}

fn valid_price(price: &Decimal) -> Result<(), ValidationError> {
    let prices = Decimal::ZERO..Decimal::from(10_i64.pow(15));
    require(prices.contains(price), "must be at least 0 and have at most 15 whole digits")
}

fn valid_currency(code: &str) -> Result<(), ValidationError> {
    let letters = code.len() == 3 && code.bytes().all(|b| b.is_ascii_alphabetic());
    require(letters, "must be a three-letter code, such as EUR")
}

fn valid_attributes(attributes: &Map<String, Value>) -> Result<(), ValidationError> {
    let small = serde_json::to_vec(attributes).is_ok_and(|json| json.len() <= MAX_ATTRIBUTE_BYTES);
    require(small, "must be at most 16 kB of JSON")
}
