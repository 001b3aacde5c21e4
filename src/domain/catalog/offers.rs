//! A product's prices and stock as a short text, which history stores when a write alters nothing else.
//!
//! It has one offer for the product, one for each variant, and then for each market one for the product and one for
//! each SKU. Offers are joined by `;`, and each is `price,compare_at_price,in_stock`, as in `19.90,,t`.

use std::{fmt::Write, iter::once};

use rust_decimal::Decimal;

use super::{Product, market::Offer};

impl Product {
    pub fn offers(&self) -> impl Iterator<Item = Offer> {
        let offer = |price, compare_at_price, in_stock| Offer {
            price,
            compare_at_price,
            in_stock: Some(in_stock),
        };
        let own = offer(self.card.price, self.card.compare_at_price, self.card.in_stock);
        let variants =
            self.variants.iter().map(move |it| offer(it.price, it.compare_at_price, it.in_stock));
        let markets =
            self.markets.values().flat_map(|it| once(&it.offer).chain(it.variants.values()));
        once(own).chain(variants).chain(markets.copied())
    }

    /// The product with these offers in place of its own, or `None` unless it has just as many.
    pub fn with_offers(mut self, mut offers: impl Iterator<Item = Offer>) -> Option<Self> {
        let mut next =
            || offers.next().and_then(|it| Some((it.price, it.compare_at_price, it.in_stock?)));
        (self.card.price, self.card.compare_at_price, self.card.in_stock) = next()?;
        for variant in &mut self.variants {
            (variant.price, variant.compare_at_price, variant.in_stock) = next()?;
        }
        for market in self.markets.values_mut() {
            for offer in once(&mut market.offer).chain(market.variants.values_mut()) {
                *offer = offers.next()?;
            }
        }
        self.variants_in_stock = Self::share_in_stock(&self.variants, self.card.in_stock);
        offers.next().is_none().then_some(self)
    }

    /// Whether the two have the same offers for their variants and markets, digit for digit.
    pub fn has_same_inner_offers(&self, other: &Self) -> bool {
        let exact = |it: Offer| {
            (
                [it.price, it.compare_at_price].map(|price| price.map(|it| it.serialize())),
                it.in_stock,
            )
        };
        self.offers().skip(1).map(exact).eq(other.offers().skip(1).map(exact))
    }

    pub fn differs_only_in_offers(&self, other: &Self) -> bool {
        self.clone().with_offers(other.offers()).as_ref() == Some(other)
    }
}

pub fn encode(offers: impl Iterator<Item = Offer>) -> String {
    let mut text = String::new();
    for Offer { price, compare_at_price, in_stock } in offers {
        for price in [price, compare_at_price] {
            price.inspect(|price| write!(text, "{price}").expect("a string takes any text"));
            text.push(',');
        }
        text.extend(in_stock.map(|in_stock| if in_stock { 't' } else { 'f' }));
        text.push(';');
    }
    text.pop();
    text
}

pub fn decode(text: &str) -> Option<Vec<Offer>> {
    let price = |text: &str| match text {
        "" => Some(None),
        _ => Decimal::from_str_exact(text).ok().map(Some),
    };
    let offer = |text: &str| {
        let (first, rest) = text.split_once(',')?;
        let (second, in_stock) = rest.split_once(',')?;
        let in_stock = match in_stock {
            "" => None,
            "t" | "f" => Some(in_stock == "t"),
            _ => return None,
        };
        Some(Offer { price: price(first)?, compare_at_price: price(second)?, in_stock })
    };
    text.split(';').map(offer).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn tee() -> Value {
        json!({
            "id": "tee", "name": "Tee", "price": "10.0", "compare_at_price": "15", "in_stock": true, "published": true,
            "attributes": {"price": "low"}, "tags": [], "variants_in_stock": 0.5, "launched_at": "2026-01-01T00:00:00Z",
            "variants": [
                {"sku": "S", "price": "10.0", "compare_at_price": "15", "in_stock": true, "options": {}},
                {"sku": "L", "price": null, "in_stock": false, "options": {}},
            ],
            "markets": {"uk": {"name": "T-shirt", "in_stock": false, "variants": {"S": {"price": "9"}}}},
        })
    }

    fn read(product: Value) -> Product {
        serde_json::from_value(product).unwrap()
    }

    #[test]
    fn offers_are_written_in_the_documented_form_and_read_back_digit_for_digit() {
        let text = encode(read(tee()).offers());
        assert_eq!(text, "10.0,15,t;10.0,15,t;,,f;,,f;9,,");
        let other = "7.50,,t;8,,t;7.50,0.0000000000000000000000000001,t;1,2,;,,t";
        let product = read(tee()).with_offers(decode(other).unwrap().into_iter()).unwrap();
        assert_eq!((encode(product.offers()).as_str(), product.variants_in_stock), (other, 1.0));
    }

    #[test]
    fn offers_that_do_not_fit_are_refused() {
        for text in [
            "",
            "1,,t",
            "1,,t;,,t;,,t;,,;,,;,,",
            "1,,;,,t;,,t;,,;,,",
            "x,,t;,,t;,,t;,,;,,",
            "1,,y;,,t;,,t;,,;,,",
        ] {
            let product = decode(text).and_then(|it| read(tee()).with_offers(it.into_iter()));
            assert_eq!(product, None, "{text}");
        }
    }

    #[test]
    fn any_other_difference_needs_the_whole_product() {
        for (path, value, is_offer) in [
            ("/variants/1/price", json!("3"), true),
            ("/markets/uk/variants/S", json!({"in_stock": true}), true),
            ("/markets/uk/variants", json!({"L": {"price": "9"}}), false),
            ("/markets/uk/name", json!("Top"), false),
            ("/markets", json!({}), false),
            ("/variants/1/sku", json!("XL"), false),
            ("/attributes/price", json!("high"), false),
            ("/published", json!(false), false),
        ] {
            let mut edited = tee();
            *edited.pointer_mut(path).unwrap() = value;
            assert_eq!(read(tee()).differs_only_in_offers(&read(edited)), is_offer, "{path}");
        }
    }
}
