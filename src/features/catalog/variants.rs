//! Stock and price updates by SKU, for systems that do not know product ids.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use rust_decimal::Decimal;
use serde::Deserialize;
use utoipa::ToSchema;
use validator::Validate;

use super::{
    Catalog,
    delta::DeltaPlan,
    products as feed,
    products::{BatchReceipt, MAX_BATCH},
};
use crate::{
    domain::{
        MarketId, Product, ProductEdit,
        catalog::{
            Variant, VariantEdit,
            delta::ListedProduct,
            market::{MarketProductEdit, OfferEdit},
            valid_price, valid_sku,
        },
        present,
    },
    engine::{Locks, Transaction, WriteContext},
    error::Result,
    refusal::{Code, refuse},
    store::{products, skus},
};

const UNKNOWN_SHOWN: usize = 100;

#[derive(Debug, Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct VariantBatch {
    /// Up to 10,000.
    #[validate(nested)]
    pub variants: Vec<SkuEdit>,
    /// It comes from the query.
    #[serde(skip)]
    pub skip_unknown: bool,
}

/// A field left out stays as it is, and `null` clears a price. In a market, `null` goes back to the shop's own.
#[derive(Debug, Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SkuEdit {
    /// Every variant with this SKU is edited, and so is a product that has it as its id.
    #[validate(custom(function = "valid_sku"))]
    #[schema(min_length = 1, max_length = 200)]
    pub sku: String,
    /// It can be `null` only in a market.
    #[serde(default, deserialize_with = "present")]
    pub in_stock: Option<Option<bool>>,
    #[serde(default, deserialize_with = "present")]
    #[validate(custom(function = "valid_price"))]
    #[schema(value_type = Option<String>, example = "29.90")]
    pub price: Option<Option<Decimal>>,
    #[serde(default, deserialize_with = "present")]
    #[validate(custom(function = "valid_price"))]
    #[schema(value_type = Option<String>)]
    pub compare_at_price: Option<Option<Decimal>>,
}

impl Catalog {
    pub async fn patch_variants(
        &self,
        context: &WriteContext,
        batch: VariantBatch,
        market: Option<&MarketId>,
    ) -> Result<BatchReceipt> {
        let (sent, market) = (batch.variants, self.named_market(market).await?.map(Arc::new));
        if let Some(index) =
            sent.iter().position(|edit| edit.in_stock == Some(None)).filter(|_| market.is_none())
        {
            refuse!(InvalidInput { field: format!("variants[{index}].in_stock") } => "variants[{index}].in_stock: must be true or false, not null");
        }
        if sent.len() > MAX_BATCH {
            refuse!(LimitExceeded, "`variants` takes at most {MAX_BATCH}, not {}", sent.len());
        }
        let mut edits = HashMap::new();
        if let Some(SkuEdit { sku, .. }) =
            sent.iter().find_map(|edit| edits.insert(&*edit.sku, edit))
        {
            refuse!(DuplicateProduct { sku } =>
                "the SKU {sku:?} is in the batch twice; send it once");
        }
        let named: Vec<_> = sent.iter().map(|edit| edit.sku.as_str()).collect();

        let ids = skus::holders(&self.reads.get().await?, &named).await?;
        let write = async |tx: &mut Transaction| {
            let stored = products::stored(tx, &ids).await?;
            let found = ids.iter().filter_map(|id| stored.get(id)).filter(|it| !it.entry.deleted);
            let found = Vec::from_iter(found.map(|it| &it.entry.product));

            let known = found.iter().flat_map(|one| one.skus().chain([one.card.id.as_ref()]));
            let known: HashSet<_> = known.collect();
            let unknown: Vec<_> = named.iter().filter(|sku| !known.contains(*sku)).collect();
            let skipped =
                batch.skip_unknown.then(|| unknown.iter().map(|sku| sku.to_string()).collect());
            if let Some(first) = unknown.first().filter(|_| !batch.skip_unknown) {
                let detail =
                    format!("no variant has the SKU {first:?} (unknown in all: {})", unknown.len());
                let shown = &unknown[..unknown.len().min(UNKNOWN_SHOWN)];
                return Err(Code::UnknownProduct.because(detail).with("skus", shown).into());
            }
            let edits = found.into_iter().map(|product| match &market {
                Some(market) => ListedProduct::in_market(
                    product.card.id.clone(),
                    market,
                    market_edit_of(product, &edits),
                ),
                None => ListedProduct::addressed(product.card.id.clone(), edit_of(product, &edits)),
            });
            let plan = DeltaPlan::of_edits(edits.collect()).with_stored(stored);
            Ok(BatchReceipt { skipped, ..feed::apply_feed(tx, plan).await? })
        };
        self.engine.write(context, Locks::Products(ids.clone()), write).await
    }
}

fn edit_of(product: &Product, edits: &HashMap<&str, &SkuEdit>) -> ProductEdit {
    // Only what differs is written, so that the product keeps a price or a stock of its own until then.
    let edited = |variant: &Variant| {
        let edit = variant.sku.as_deref().and_then(|sku| edits.get(sku));
        VariantEdit {
            sku: variant.sku.clone(),
            price: edit.and_then(|it| it.price).filter(|it| *it != variant.price),
            compare_at_price: edit
                .and_then(|it| it.compare_at_price)
                .filter(|it| *it != variant.compare_at_price),
            in_stock: edit.and_then(|it| it.in_stock?).filter(|it| *it != variant.in_stock),
            options: None,
        }
    };
    let variants: Vec<_> = product.variants.iter().map(edited).collect();
    let differs =
        |it: &VariantEdit| it.price.or(it.compare_at_price).is_some() || it.in_stock.is_some();
    let own = own_edit(product, edits);
    ProductEdit {
        variants: variants.iter().any(differs).then_some(Some(variants)),
        price: own.and_then(|own| own.price),
        compare_at_price: own.and_then(|own| own.compare_at_price),
        in_stock: own.and_then(|own| own.in_stock?),
        ..ProductEdit::default()
    }
}

fn market_edit_of(product: &Product, edits: &HashMap<&str, &SkuEdit>) -> MarketProductEdit {
    let offer = |&&SkuEdit { price, compare_at_price, in_stock, .. }: &&SkuEdit| OfferEdit {
        price,
        compare_at_price,
        in_stock,
    };
    let variants =
        product.skus().filter_map(|sku| Some((sku.to_owned(), offer(edits.get(sku)?)))).collect();
    let OfferEdit { price, compare_at_price, in_stock } =
        own_edit(product, edits).as_ref().map(offer).unwrap_or_default();
    MarketProductEdit {
        price,
        compare_at_price,
        in_stock,
        variants,
        ..MarketProductEdit::default()
    }
}

/// The edit whose SKU is the product's id, unless that is a variant's.
fn own_edit<'a>(product: &Product, edits: &HashMap<&str, &'a SkuEdit>) -> Option<&'a SkuEdit> {
    let id = product.card.id.as_ref();
    edits.get(id).copied().filter(|_| product.skus().all(|sku| sku != id))
}
