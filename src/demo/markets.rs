//! The demo's two markets, each with its own prices and a warehouse that lacks some products.

use rust_decimal::Decimal;
use serde_json::json;

use super::{
    catalog::DemoItem,
    seed::{act_as, request},
};
use crate::{domain::Time, error::Result, services::Services};

/// Each with what 100 euros are there, and one in how many products it has sold out.
const MARKETS: [(&str, &str, &str, u32, usize); 2] =
    [("se", "Sweden", "SEK", 1_150, 7), ("uk", "United Kingdom", "GBP", 85, 11)];

pub(super) async fn open(services: &Services, samples: &[DemoItem], at: Time) -> Result<()> {
    let (catalog, context) = (&services.catalog, act_as(services, "catalog sync", at));
    for (id, name, currency, rate, sold_out) in MARKETS {
        let id = id.parse()?;
        catalog
            .put_market(&context, &id, request(json!({"name": name, "currency": currency})))
            .await?;
        let convert = |price: Decimal| (price * Decimal::new(rate.into(), 2)).round();
        let mut rows = Vec::new();
        for (nth, sample) in samples.iter().enumerate() {
            let sizes = sample.sizes.iter().map(|it| (&it.sku, it.price, it.compare_at_price));
            let whole = sample.sizes.is_empty().then_some((
                &sample.id,
                sample.price,
                sample.compare_at_price,
            ));
            rows.extend(sizes.chain(whole).map(|(sku, price, before)| {
                let in_stock = nth.is_multiple_of(sold_out).then_some(false);
                json!({"sku": sku, "price": convert(price), "compare_at_price": before.map(convert), "in_stock": in_stock})
            }));
        }
        catalog.patch_variants(&context, request(json!({"variants": rows})), Some(&id)).await?;
    }
    Ok(())
}
