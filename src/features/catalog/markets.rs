//! Markets, and writes to their fields.

use std::sync::Arc;

use serde::Deserialize;
use utoipa::ToSchema;
use validator::Validate;

use super::{
    Catalog,
    products::{BatchReceipt, checked_ids, edit_products},
};
use crate::{
    domain::{
        Cause, MarketId, Source,
        catalog::{
            delta::ListedProduct,
            market::{Market, MarketProductEdit},
            valid_currency,
        },
        present,
    },
    engine::{Locks, ProductWrite, Transaction, WriteContext},
    error::Result,
    features::paging::{Page, Paging},
    mirror::view::no_market,
    refusal::refuse,
    store::{BATCH, markets, products},
};

const MAX_MARKETS: usize = 50;

/// A new market needs `currency`. Later, a field left out stays as it is.
#[derive(Debug, Clone, Default, Deserialize, Validate, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MarketEdit {
    /// Defaults to its id.
    #[serde(deserialize_with = "present")]
    #[validate(length(min = 1, max = 200), custom(function = "crate::refusal::not_blank"))]
    #[schema(nullable = false, min_length = 1, max_length = 200)]
    pub name: Option<String>,
    /// That of the prices which are written from now on.
    #[serde(deserialize_with = "present")]
    #[validate(custom(function = "valid_currency"))]
    #[schema(nullable = false, example = "SEK", pattern = "^[A-Za-z]{3}$")]
    pub currency: Option<String>,
}

#[derive(Debug, Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct MarketProductBatch {
    /// Up to 10,000.
    #[validate(nested)]
    pub products: Vec<MarketProductEdit>,
}

impl Catalog {
    pub async fn markets(&self, paging: &Paging) -> Result<Page<Market>> {
        Ok(paging.slice(markets::all(&self.reads.get().await?).await?)?)
    }

    pub async fn market(&self, id: &MarketId) -> Result<Market> {
        Ok(markets::get(&self.reads.get().await?, id).await?.ok_or_else(|| no_market(id))?)
    }

    /// The market that a write names, if it names one.
    pub(super) async fn named_market(&self, id: Option<&MarketId>) -> Result<Option<Market>> {
        let Some(id) = id else { return Ok(None) };
        self.market(id).await.map(Some)
    }

    pub async fn put_market(
        &self,
        context: &WriteContext,
        id: &MarketId,
        edit: MarketEdit,
    ) -> Result<Market> {
        let write = async move |tx: &mut Transaction| {
            let all = markets::all(tx).await?;
            let old = all.iter().find(|market| market.id == *id);
            if old.is_none() && all.len() >= MAX_MARKETS {
                refuse!(LimitExceeded::TooMany { of: "markets", limit: MAX_MARKETS } => "a shop has at most {MAX_MARKETS} markets");
            }
            let Some(currency) = edit.currency.or_else(|| Some(old?.currency.clone())) else {
                refuse!(InvalidInput { field: "currency" } => "market {id:?} is new, so it needs a `currency`")
            };
            let name = edit.name.or_else(|| Some(old?.name.clone())).unwrap_or(id.to_string());
            let market = Market { id: id.clone(), name, currency: currency.to_uppercase() };
            markets::save(tx, &market).await?;
            Ok(market)
        };
        self.engine.write(context, Locks::Rules, write).await
    }

    /// Takes the market's fields off every product too, as one write that can be undone.
    pub async fn delete_market(&self, context: &WriteContext, id: &MarketId) -> Result<Market> {
        let prepare = async || {
            let ids = markets::products(&self.reads.get().await?, id).await?;
            Ok((Locks::Products(ids.clone()), ids))
        };
        let write = async |tx: &mut Transaction, ids: Vec<_>| {
            let market = markets::get(tx, id).await?.ok_or_else(|| no_market(id))?;
            let cause = Cause {
                reason: Some(format!("Market “{}” deleted", market.name)),
                ..tx.cause(Source::Catalog)
            };
            for ids in ids.chunks(BATCH) {
                let mut writes = Vec::new();
                for old in products::stored(tx, ids).await?.into_values() {
                    let mut new = old.entry.clone();
                    new.product.markets.remove(id);
                    writes.push(ProductWrite { old: Some(old), new });
                }
                tx.save_products(&cause, &writes).await?;
            }
            tx.record_availability(&cause).await?;
            markets::delete(tx, id).await?;
            Ok(market)
        };
        let market = self.engine.write_prepared(context, prepare, write).await?;
        self.mirror.poller.refresh(false).await;
        Ok(market)
    }

    pub async fn patch_market_products(
        &self,
        context: &WriteContext,
        id: &MarketId,
        batch: MarketProductBatch,
    ) -> Result<BatchReceipt> {
        let (market, ids) = (
            Arc::new(self.market(id).await?),
            checked_ids(batch.products.iter().map(|edit| &edit.id))?,
        );
        let edits = ids
            .iter()
            .cloned()
            .zip(batch.products)
            .map(|(id, edit)| ListedProduct::in_market(id, &market, edit));
        let edits = edits.collect();
        self.engine
            .write(context, Locks::Products(ids), async move |tx| edit_products(tx, edits).await)
            .await
    }
}
