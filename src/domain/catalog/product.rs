use std::collections::BTreeMap;

use chrono::SubsecRound;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::{Map, Value};
use utoipa::ToSchema;
use validator::{Validate, ValidationError};

use super::{
    market::MarketFields,
    variant::{self, MAX_VARIANTS, Variant, VariantEdit, valid_sku},
};
use crate::{
    domain::{Availability, MarketId, ProductId, Time, order::rules::FieldValue, present},
    refusal::{Refusal, refusal},
};

const MAX_ATTRIBUTE_BYTES: usize = 16_384;
const MAX_TAGS: usize = 1_000;
const MAX_TAG_CHARACTERS: usize = 500;

/// What a storefront shows of a product.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Card {
    pub id: ProductId,
    pub name: String,
    pub price: Option<Decimal>,
    /// What it cost before, or costs elsewhere. It is a discount if above `price`.
    pub compare_at_price: Option<Decimal>,
    pub currency: Option<String>,
    pub image_url: Option<String>,
    pub url: Option<String>,
    pub in_stock: bool,
}

/// A product on a page of the served order.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct ServedCard {
    #[serde(flatten)]
    pub card: Card,
    #[schema(required)]
    pub brand: Option<String>,
    #[schema(required)]
    pub external_id: Option<String>,
}

impl ServedCard {
    /// Of several brands, it shows the first.
    pub fn new(card: Card, brand: Option<&Value>, external_id: Option<String>) -> Self {
        let brand =
            brand.and_then(|brand| FieldValue::all_in(brand).first().map(ToString::to_string));
        Self { card, brand, external_id }
    }

    pub fn of(product: &Product) -> Self {
        Self::new(
            product.card.clone(),
            product.attributes.get("brand"),
            product.external_id.clone(),
        )
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Product {
    #[serde(flatten)]
    pub card: Card,
    pub published: bool,
    pub attributes: Map<String, Value>,
    pub tags: Vec<String>,
    pub variants: Vec<Variant>,
    /// The share of its variants that can be bought, from 0 to 1. Without variants, 1 or 0.
    pub variants_in_stock: f64,
    /// Unless a write says otherwise, when Endcap first saw the product.
    #[schema(value_type = String, format = DateTime)]
    pub launched_at: Time,
    /// The shop platform's own id, by which an import finds the product first.
    pub external_id: Option<String>,
    /// By market, the fields that differ there. Left out if there are none.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub markets: BTreeMap<MarketId, MarketFields>,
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
    #[validate(custom(function = "valid_price"))]
    #[schema(value_type = Option<String>, example = "39.90")]
    pub compare_at_price: Option<Option<Decimal>>,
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
    /// `PUT` replaces all attributes. `PATCH` merges these into them, and `null` removes one.
    #[serde(deserialize_with = "present")]
    #[validate(custom(function = "valid_attributes"))]
    pub attributes: Option<Option<Map<String, Value>>>,
    /// Replaces all tags.
    #[serde(deserialize_with = "present")]
    #[validate(custom(function = "valid_tags"))]
    pub tags: Option<Option<Vec<String>>>,
    /// Replaces all variants, up to 2,048. Unless the same write says otherwise, the product is then
    /// in stock if one is, and costs the least of those that can be bought, else of all.
    #[serde(deserialize_with = "present")]
    #[validate(custom(function = "valid_variants"))]
    pub variants: Option<Option<Vec<VariantEdit>>>,
    /// Ignored, so that a product can be sent back as it was read.
    #[schema(read_only)]
    pub variants_in_stock: Option<f32>,
    /// Ignored likewise. A market's fields are written with `market=`.
    #[schema(read_only, value_type = Option<Object>)]
    pub markets: Option<IgnoredAny>,
    /// `null` stands for when Endcap first saw the product.
    #[serde(deserialize_with = "present")]
    #[validate(custom(function = "valid_launch"))]
    #[schema(value_type = Option<String>, format = DateTime)]
    pub launched_at: Option<Option<Time>>,
    #[serde(deserialize_with = "present")]
    #[validate(custom(function = "valid_sku"))]
    #[schema(min_length = 1, max_length = 200)]
    pub external_id: Option<Option<String>>,
}

impl Product {
    pub fn availability(&self) -> Availability {
        Availability { in_stock: self.card.in_stock, published: self.published }
    }

    /// The product with the stock and publication that a category's history has for it.
    pub fn with_availability(mut self, Availability { in_stock, published }: Availability) -> Self {
        (self.card.in_stock, self.published) = (in_stock, published);
        self.variants_in_stock = Self::share_in_stock(&self.variants, in_stock);
        self
    }

    pub fn skus(&self) -> impl Iterator<Item = &str> {
        self.variants.iter().filter_map(|variant| variant.sku.as_deref())
    }

    /// No variant of a sold-out product can be bought, whatever its own stock.
    pub fn can_buy(&self, variant: &Variant) -> bool {
        self.card.in_stock && variant.in_stock
    }

    /// Computes `variants_in_stock`.
    pub fn share_in_stock(variants: &[Variant], in_stock: bool) -> f64 {
        match variants.len() {
            _ if !in_stock => 0.0,
            0 => 1.0,
            all => variants.iter().filter(|variant| variant.in_stock).count() as f64 / all as f64,
        }
    }
}

impl ProductEdit {
    /// Sets the variants, and the price and stock that follow from them, even if that is none.
    pub fn of_variants(variants: Vec<VariantEdit>) -> Self {
        let has_price = variants.iter().any(|it| it.price.flatten().is_some());
        let none = (!has_price).then_some(None);
        Self {
            price: none,
            compare_at_price: none,
            in_stock: Some(variants.iter().any(|it| it.in_stock == Some(true))),
            variants: Some(Some(variants)),
            ..Self::default()
        }
    }

    /// The product after this edit, where `old` is `None` for a new one.
    pub fn apply(
        mut self,
        id: &ProductId,
        old: Option<&Product>,
        first_seen: Time,
    ) -> Result<Product, Refusal> {
        let variants = self.take_variants(old);
        let card = old.map(|old| &old.card);
        let name = self.name.or_else(|| Some(card?.name.clone())).ok_or_else(|| {
            refusal!(InvalidInput::NeedsName { product: id } =>
                "product {id:?} is new, so it needs a name")
        })?;
        let in_stock = self.in_stock.unwrap_or(card.is_none_or(|card| card.in_stock));
        let attributes = self.attributes.unwrap_or_else(|| Some(old?.attributes.clone()));
        let launched_at = self.launched_at.unwrap_or_else(|| Some(old?.launched_at));
        Ok(Product {
            card: Card {
                id: id.clone(),
                name,
                price: self.price.unwrap_or_else(|| card?.price),
                compare_at_price: self.compare_at_price.unwrap_or_else(|| card?.compare_at_price),
                currency: self.currency.unwrap_or_else(|| card?.currency.clone()),
                image_url: self.image_url.unwrap_or_else(|| card?.image_url.clone()),
                url: self.url.unwrap_or_else(|| card?.url.clone()),
                in_stock,
            },
            published: self.published.unwrap_or(old.is_none_or(|old| old.published)),
            attributes: attributes.unwrap_or_default(),
            tags: self.tags.unwrap_or_else(|| Some(old?.tags.clone())).unwrap_or_default(),
            variants_in_stock: Product::share_in_stock(&variants, in_stock),
            variants,
            // Postgres keeps microseconds.
            launched_at: launched_at.unwrap_or(first_seen).trunc_subsecs(6),
            external_id: self.external_id.unwrap_or_else(|| old?.external_id.clone()),
            markets: old.map(|old| old.markets.clone()).unwrap_or_default(),
        })
    }

    /// The variants after this edit. Fills in the price and stock that follow from them.
    fn take_variants(&mut self, old: Option<&Product>) -> Vec<Variant> {
        let before = old.map_or(&[][..], |old| &old.variants);
        let Some(edits) = self.variants.take() else {
            let mut variants = before.to_vec();
            // A product and its only variant share their price and stock.
            if let [only] = &mut variants[..] {
                only.price = self.price.unwrap_or(only.price);
                only.compare_at_price = self.compare_at_price.unwrap_or(only.compare_at_price);
                only.in_stock = self.in_stock.unwrap_or(only.in_stock);
            }
            return variants;
        };
        let edits = edits.unwrap_or_default();
        let sets_stock = edits.iter().any(|edit| edit.in_stock.is_some());
        let sets_prices = edits.iter().any(|edit| edit.price.or(edit.compare_at_price).is_some());
        let was_in_stock = old.is_none_or(|old| old.card.in_stock);
        let by_default = sets_stock || self.in_stock.unwrap_or(was_in_stock);
        let variants = variant::edited(edits, before, by_default);

        let any_in_stock = |variants: &[Variant]| variants.iter().any(|variant| variant.in_stock);
        let flips = !before.is_empty() && any_in_stock(before) != any_in_stock(&variants);
        if !variants.is_empty() && (sets_stock || flips) {
            self.in_stock.get_or_insert(any_in_stock(&variants));
        }
        // Prices that were given to the product itself outlast a write that names none.
        let own = old.zip(variant::cheapest(before)).filter(|_| !sets_prices);
        if let Some(cheapest) = variant::cheapest(&variants)
            && own.is_none_or(|(old, variant)| old.card.price == variant.price)
        {
            self.price.get_or_insert(cheapest.price);
            if before.iter().chain(&variants).any(|variant| variant.compare_at_price.is_some())
                && own.is_none_or(|(old, it)| old.card.compare_at_price == it.compare_at_price)
            {
                self.compare_at_price.get_or_insert(cheapest.compare_at_price);
            }
        }
        variants
    }
}

pub(super) fn require(is_valid: bool, rule: &'static str) -> Result<(), ValidationError> {
    is_valid.then_some(()).ok_or_else(|| ValidationError::new("invalid").with_message(rule.into()))
}

pub fn valid_price(price: &Decimal) -> Result<(), ValidationError> {
    let prices = Decimal::ZERO..Decimal::from(10_i64.pow(15));
    require(prices.contains(price), "must be at least 0 and have at most 15 whole digits")
}

pub fn valid_currency(code: &str) -> Result<(), ValidationError> {
    let letters = code.len() == 3 && code.bytes().all(|b| b.is_ascii_alphabetic());
    require(letters, "must be a three-letter code, such as EUR")
}

pub(super) fn valid_attributes(attributes: &Map<String, Value>) -> Result<(), ValidationError> {
    let small = serde_json::to_vec(attributes).is_ok_and(|json| json.len() <= MAX_ATTRIBUTE_BYTES);
    require(small, "must be at most 16 kB of JSON")
}

fn valid_tags(tags: &[String]) -> Result<(), ValidationError> {
    let fits = |tag: &String| !tag.trim().is_empty() && tag.chars().count() <= MAX_TAG_CHARACTERS;
    require(
        tags.len() <= MAX_TAGS && tags.iter().all(fits),
        "must be at most 1,000, each of 1 to 500 characters",
    )
}

fn valid_launch(time: &Time) -> Result<(), ValidationError> {
    require((1..=9999).contains(&chrono::Datelike::year(time)), "must be in the years 1 to 9999")
}

fn valid_variants(variants: &[VariantEdit]) -> Result<(), ValidationError> {
    require(variants.len() <= MAX_VARIANTS, "must be at most 2,048")?;
    variants.iter().zip(1..).try_for_each(|(variant, number)| {
        variant.validate().map_err(|errors| {
            let detail = crate::refusal::invalid_fields(errors).detail;
            ValidationError::new("invalid")
                .with_message(format!("in no. {number}, {detail}").into())
        })
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn after(edits: Value) -> Value {
        let apply = |old: Option<Product>, edit: &Value| {
            let edit: ProductEdit = serde_json::from_value(edit.clone()).unwrap();
            let edit = ProductEdit { name: Some("Tee".into()), ..edit };
            edit.apply(&"tee".parse().unwrap(), old.as_ref(), Time::UNIX_EPOCH).ok()
        };
        let Product { card, variants_in_stock, .. } =
            edits.as_array().unwrap().iter().fold(None, apply).unwrap();
        json!([card.price, card.compare_at_price, card.in_stock, variants_in_stock])
    }

    fn sizes(small: bool, large: bool) -> Value {
        json!({"variants": [
            {"sku": "S", "price": "10", "compare_at_price": "15", "in_stock": small},
            {"sku": "L", "price": "12", "in_stock": large},
        ]})
    }

    #[test]
    fn price_and_stock_follow_the_variants_that_can_be_bought() {
        assert_eq!(after(json!([sizes(true, true)])), json!(["10", "15", true, 1.0]));
        assert_eq!(
            after(json!([sizes(true, true), sizes(false, true)])),
            json!(["12", null, true, 0.5])
        );
        assert_eq!(after(json!([sizes(false, false)])), json!(["10", "15", false, 0.0]));
    }

    #[test]
    fn the_write_may_say_otherwise() {
        let mut edit = sizes(true, true);
        (edit["price"], edit["in_stock"]) = (json!("11"), json!(false));
        assert_eq!(after(json!([edit])), json!(["11", "15", false, 0.0]));
    }

    #[test]
    fn what_a_variant_leaves_out_stays() {
        let reordered = json!({"variants": [{"sku": "L", "price": "13"}, {"sku": "S"}]});
        assert_eq!(after(json!([sizes(false, true), reordered])), json!(["13", null, true, 0.5]));
        let only_small = json!({"variants": [{"sku": "S"}]});
        assert_eq!(after(json!([sizes(false, true), only_small])), json!(["10", "15", false, 0.0]));
    }

    #[test]
    fn an_only_variant_follows_its_product() {
        let (one, restock) = (
            json!({"variants": [{"sku": "S", "price": "10"}]}),
            json!({"variants": [{"sku": "S", "in_stock": true}]}),
        );
        let edit = json!({"price": "8", "in_stock": false});
        assert_eq!(after(json!([one, edit])), json!(["8", null, false, 0.0]));
        assert_eq!(after(json!([one, edit, restock])), json!(["8", null, true, 1.0]));
    }
}
