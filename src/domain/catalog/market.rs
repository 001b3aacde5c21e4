//! Markets. Each has the shop's one curated order, over stock and prices of its own.

use std::collections::BTreeMap;

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use validator::Validate;

use super::{Product, ProductEdit, valid_price, variant::cheapest};
use crate::domain::{MarketId, ProductId, present};

#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct Market {
    pub id: MarketId,
    pub name: String,
    pub currency: String,
}

/// What differs about a product in one market. A field that is left out is the shop's own.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct MarketFields {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub published: Option<bool>,
    #[serde(flatten)]
    pub offer: Offer,
    /// That of its prices, which is the one that the market had when they were written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub currency: Option<String>,
    /// Set by a pull, whose prices are all that the market has: one that is left out is none, not the shop's own.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub own_prices: bool,
    /// By SKU.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub variants: BTreeMap<String, Offer>,
}

/// A product's or a variant's price and stock in a market.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Offer {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub price: Option<Decimal>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compare_at_price: Option<Decimal>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub in_stock: Option<bool>,
}

/// A field left out stays as it is, and `null` goes back to the shop's own.
#[derive(Debug, Clone, Default, Deserialize, Validate, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MarketProductEdit {
    #[schema(nullable = false, required)]
    pub id: Option<ProductId>,
    #[serde(deserialize_with = "present")]
    #[validate(length(min = 1, max = 1000), custom(function = "crate::refusal::not_blank"))]
    pub name: Option<Option<String>>,
    #[serde(deserialize_with = "present")]
    #[validate(length(max = 2048))]
    pub url: Option<Option<String>>,
    #[serde(deserialize_with = "present")]
    #[validate(custom(function = "valid_price"))]
    #[schema(value_type = Option<String>)]
    pub price: Option<Option<Decimal>>,
    #[serde(deserialize_with = "present")]
    #[validate(custom(function = "valid_price"))]
    #[schema(value_type = Option<String>)]
    pub compare_at_price: Option<Option<Decimal>>,
    #[serde(deserialize_with = "present")]
    pub in_stock: Option<Option<bool>>,
    #[serde(deserialize_with = "present")]
    pub published: Option<Option<bool>>,
    /// By SKU.
    #[serde(skip)]
    pub variants: Vec<(String, OfferEdit)>,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct OfferEdit {
    pub price: Option<Option<Decimal>>,
    pub compare_at_price: Option<Option<Decimal>>,
    pub in_stock: Option<Option<bool>>,
}

impl OfferEdit {
    fn apply(self, offer: &mut Offer) {
        offer.price = self.price.unwrap_or(offer.price);
        offer.compare_at_price = self.compare_at_price.unwrap_or(offer.compare_at_price);
        offer.in_stock = self.in_stock.unwrap_or(offer.in_stock);
    }

    /// The edit that clears the fields which this one writes.
    fn clearing(self) -> Self {
        let (price, compare_at_price) =
            (self.price.and(Some(None)), self.compare_at_price.and(Some(None)));
        Self { price, compare_at_price, in_stock: self.in_stock.and(Some(None)) }
    }
}

impl MarketProductEdit {
    /// Takes the part of a file's edit that a market can have. Variants count only if the product has their SKUs.
    pub fn from_source(edit: ProductEdit, product: &Product) -> Self {
        let is_known = |sku: &String| product.skus().any(|own| own == sku);
        let variants = edit.variants.into_iter().flatten().flatten();
        let offer = |price, compare_at_price, in_stock: Option<bool>| OfferEdit {
            price,
            compare_at_price,
            in_stock: in_stock.map(Some),
        };
        let variants = Vec::from_iter(variants.map(|it| {
            (it.sku.filter(is_known), offer(it.price, it.compare_at_price, it.in_stock))
        }));
        let mut own = offer(edit.price, edit.compare_at_price, edit.in_stock);
        // Variants that cannot be told apart still say what the product costs, and whether it can be bought.
        if variants.iter().any(|(sku, _)| sku.is_none()) {
            let offers = || variants.iter().map(|(_, offer)| offer);
            let priced = offers().filter(|it| it.price.flatten().is_some());
            let cheapest = priced.min_by_key(|it| (it.in_stock == Some(Some(false)), it.price));
            own.price = own.price.or(cheapest.and_then(|it| it.price));
            own.compare_at_price =
                own.compare_at_price.or(cheapest.and_then(|it| it.compare_at_price));
            own.in_stock = own.in_stock.or(offers().filter_map(|it| it.in_stock).max());
        }
        Self {
            id: None,
            name: edit.name.map(|name| Some(name).filter(|name| *name != product.card.name)),
            url: edit.url,
            published: edit.published.map(Some),
            price: own.price,
            compare_at_price: own.compare_at_price,
            in_stock: own.in_stock,
            variants: variants.into_iter().filter_map(|(sku, offer)| Some((sku?, offer))).collect(),
        }
    }

    /// Of a field's value for the product and those for its variants, the later write counts.
    pub fn apply(self, market: &Market, old: &Product) -> Product {
        let mut product = old.clone();
        let mut fields = product.markets.remove(&market.id).unwrap_or_default();
        let own = OfferEdit {
            price: self.price,
            compare_at_price: self.compare_at_price,
            in_stock: self.in_stock,
        };
        let edits = || self.variants.iter().map(|(_, edit)| edit).chain([&own]);
        let sets_a_price = edits().any(|edit| edit.price.flatten().is_some());
        if sets_a_price && fields.currency.take().is_some_and(|it| it != market.currency) {
            fields.offers().for_each(|offer| (offer.price, offer.compare_at_price) = (None, None));
        }
        fields.currency.get_or_insert_with(|| market.currency.clone());
        // One variant's return to a product that was sold out brings back no other.
        if fields.offer.in_stock == Some(false) && edits().any(|edit| edit.in_stock.is_some()) {
            old.skus().for_each(|sku| {
                fields.variants.entry(sku.into()).or_default().in_stock = Some(false)
            });
        }
        fields.variants.values_mut().for_each(|offer| own.clearing().apply(offer));
        for (sku, edit) in self.variants {
            edit.clearing().apply(&mut fields.offer);
            edit.apply(fields.variants.entry(sku).or_default());
        }
        own.apply(&mut fields.offer);
        fields.name = self.name.unwrap_or(fields.name);
        fields.url = self.url.unwrap_or(fields.url);
        fields.published = self.published.unwrap_or(fields.published);
        fields.variants.retain(|_, offer| *offer != Offer::default());
        if fields.offers().all(|offer| offer.price.or(offer.compare_at_price).is_none()) {
            (fields.currency, fields.own_prices) = (None, false);
        }
        if fields != MarketFields::default() {
            product.markets.insert(market.id.clone(), fields);
        }
        product
    }
}

impl MarketFields {
    fn offers(&mut self) -> impl Iterator<Item = &mut Offer> {
        self.variants.values_mut().chain([&mut self.offer])
    }
}

impl Product {
    /// The product as shoppers in a market get it, or as it is if there is none.
    pub fn in_market(mut self, market: Option<&MarketId>) -> Self {
        if let Some(fields) =
            market.and_then(|market| std::mem::take(&mut self.markets).remove(market))
        {
            self.lay_over(fields);
        }
        self
    }

    fn lay_over(
        &mut self,
        MarketFields { name, url, published, offer, currency, own_prices, variants }: MarketFields,
    ) {
        let (card, is_single) = (&mut self.card, self.variants.len() == 1);
        let offers = Vec::from_iter(self.variants.iter().map(|variant| {
            let own =
                variant.sku.as_ref().and_then(|sku| variants.get(sku)).copied().unwrap_or_default();
            let shared = if is_single {
                offer
            } else {
                Offer { in_stock: offer.in_stock.filter(|it| !it), ..Offer::default() }
            };
            Offer {
                price: shared.price.or(own.price),
                compare_at_price: shared.compare_at_price.or(own.compare_at_price),
                in_stock: shared.in_stock.or(own.in_stock),
            }
        }));
        let prices_variants = offers.iter().any(|it| it.price.is_some());
        let has_price = offer.price.is_some() || prices_variants || own_prices;
        let follows_variants =
            prices_variants || cheapest(&self.variants).is_some_and(|it| it.price == card.price);
        // A price is shown only beside others of its currency.
        let is_same_currency = currency
            .as_ref()
            .zip(card.currency.as_ref())
            .is_some_and(|(a, b)| a.eq_ignore_ascii_case(b));
        let (keeps_own, takes_markets) =
            (!own_prices && (is_same_currency || !has_price), is_same_currency || has_price);
        let prices = |own: (Option<Decimal>, Option<Decimal>), offer: &Offer| match offer.price {
            Some(price) => (Some(price), offer.compare_at_price),
            None if keeps_own => {
                (own.0, offer.compare_at_price.filter(|_| takes_markets).or(own.1))
            }
            None => (None, None),
        };
        for (variant, offer) in self.variants.iter_mut().zip(&offers) {
            (variant.price, variant.compare_at_price) =
                prices((variant.price, variant.compare_at_price), offer);
            variant.in_stock = offer.in_stock.unwrap_or(variant.in_stock);
        }
        let derived = cheapest(&self.variants)
            .filter(|_| follows_variants && !variants.is_empty() && offer.price.is_none());
        (card.price, card.compare_at_price) = match derived {
            Some(variant) => (
                variant.price,
                offer.compare_at_price.filter(|_| takes_markets).or(variant.compare_at_price),
            ),
            None => prices((card.price, card.compare_at_price), &offer),
        };
        let by_variants = offers
            .iter()
            .any(|it| it.in_stock.is_some())
            .then(|| self.variants.iter().any(|it| it.in_stock));
        card.in_stock = offer.in_stock.or(by_variants).unwrap_or(card.in_stock);
        card.currency = if has_price { currency } else { card.currency.take() };
        card.name = name.unwrap_or(std::mem::take(&mut card.name));
        card.url = url.or(card.url.take());
        self.published = published.unwrap_or(self.published);
        self.variants_in_stock = Self::share_in_stock(&self.variants, card.in_stock);
    }
}
