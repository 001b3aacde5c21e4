//! Turns what a storefront API shows in one market into that market's fields.

use std::collections::HashSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::domain::{
    ProductEdit,
    catalog::{
        VariantEdit,
        market::{MarketFields, Offer},
        valid_price,
    },
};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// A headless platform does not know its storefront's address, so this is relative to it.
pub fn product_path(handle: &str) -> String {
    format!("/products/{}", utf8_percent_encode(handle, ESCAPED))
}

/// The fields in which `there`, the product as a market shows it, differs from the shop's `own`.
pub fn market_fields(own: &ProductEdit, there: &ProductEdit) -> MarketFields {
    let differing =
        |own: Option<&String>, there: Option<&String>| there.filter(|_| own != there).cloned();
    let mut fields = MarketFields {
        name: differing(own.name.as_ref(), there.name.as_ref()),
        url: differing(own.url.iter().flatten().next(), there.url.iter().flatten().next()),
        ..MarketFields::default()
    };
    let offers = |edit| Vec::from_iter(variants(edit).map(|it| (it.sku.as_ref(), offer(it))));
    let (own_offers, offers) = (offers(own), offers(there));
    if (&own.currency, &own_offers) == (&there.currency, &offers) {
        return fields;
    }
    let priced = offers.iter().map(|(_, offer)| *offer).filter(|it| it.price.is_some());
    let cheapest = priced.min_by_key(|it| (it.in_stock == Some(false), it.price));
    fields.offer = Offer { in_stock: there.in_stock, ..cheapest.unwrap_or_default() };
    (fields.currency, fields.own_prices) = (there.currency.clone().flatten(), true);
    // A market knows a variant by its SKU. One that it lacks cannot be bought there.
    let (mut seen, absent) = (HashSet::new(), Offer { in_stock: Some(false), ..Offer::default() });
    for (sku, offer) in
        offers.into_iter().chain(own_offers.into_iter().map(|(sku, _)| (sku, absent)))
    {
        fields.variants.extend(sku.filter(|sku| seen.insert(*sku)).map(|sku| (sku.clone(), offer)));
    }
    fields
}

/// The fields of a product that a market does not show.
pub fn unpublished() -> MarketFields {
    MarketFields { published: Some(false), ..MarketFields::default() }
}

fn variants(edit: &ProductEdit) -> impl Iterator<Item = &VariantEdit> {
    edit.variants.iter().flatten().flatten()
}

fn offer(variant: &VariantEdit) -> Offer {
    let [price, compare_at_price] = [variant.price, variant.compare_at_price]
        .map(|price| price.flatten().filter(|price| valid_price(price).is_ok()));
    Offer { price, compare_at_price, in_stock: variant.in_stock }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::domain::Time;

    /// What a market shows of a product that costs 10 and 20 euros in the shop's own.
    fn shown(currency: &str, variants: Value) -> Value {
        let edit = |currency: &str, variants| ProductEdit {
            name: Some("Tee".into()),
            currency: Some(Some(currency.into())),
            ..ProductEdit::of_variants(serde_json::from_value(variants).unwrap())
        };
        let own = edit(
            "EUR",
            json!([{"sku": "S", "price": "10", "in_stock": true}, {"sku": "L", "price": "20", "in_stock": true}]),
        );
        let (fields, market) =
            (market_fields(&own, &edit(currency, variants)), "m".parse().unwrap());
        let mut product = own.apply(&"tee".parse().unwrap(), None, Time::UNIX_EPOCH).unwrap();
        product.markets.insert(Clone::clone(&market), fields);
        let product = product.in_market(Some(&market));
        json!([product.card.price, product.card.currency, product.variants_in_stock])
    }

    #[test]
    fn a_market_never_falls_back_on_the_shops_own_price() {
        assert_eq!(
            shown("EUR", json!([{"sku": "L", "price": "25", "in_stock": true}])),
            json!(["25", "EUR", 0.5])
        );
        assert_eq!(
            shown("EUR", json!([{"sku": "L", "price": "25", "in_stock": false}])),
            json!(["25", "EUR", 0.0])
        );
        for currency in ["EUR", "SEK"] {
            let unpriced = json!([{"sku": "S", "in_stock": true}, {"sku": "L", "in_stock": true}]);
            assert_eq!(shown(currency, unpriced), json!([null, currency, 1.0]));
        }
    }
}
