//! What a connector is told, and what it answers. All ids here are the platform's own.

use std::collections::{HashMap, HashSet};

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::ShopError;
use crate::domain::{
    Platform, ProductEdit, ProductId, Time,
    catalog::{delta::AttributeEdits, market::MarketFields},
};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ShopInfo {
    #[serde(default)]
    pub platform: Platform,
    /// Stays the same when the shop's address changes.
    pub id: String,
    pub name: String,
    pub currency_code: String,
}

pub struct CatalogRequest<'a> {
    pub shop: &'a ShopInfo,
    pub known: &'a LocalCatalog,
    /// What has not changed since this time may be left out. `None` asks for everything.
    pub since: Option<Time>,
    /// This and `unread` come from the previous pull.
    pub cursor: &'a Value,
    pub unread: &'a [UnreadCollection],
}

/// Endcap's products and categories that are linked to the shop's.
pub struct LocalCatalog {
    pub products: HashMap<String, LinkedProduct>,
    pub collections: HashMap<String, LinkedCollection>,
}

pub struct LinkedProduct {
    pub id: ProductId,
    pub published: bool,
    /// Whether the product is deleted from Endcap's catalog.
    pub deleted: bool,
}

pub struct LinkedCollection {
    pub name: String,
    pub size: usize,
}

#[derive(Default)]
pub struct RemoteCatalog {
    pub products: Vec<RemoteProduct>,
    pub gone_products: HashSet<String>,
    pub collections: Vec<Collection>,
    pub gone_collections: HashSet<String>,
    /// Every market of the shop.
    pub markets: Vec<RemoteMarket>,
    /// Why the collections could not be listed.
    pub unlisted: Option<ShopError>,
    pub unread: Vec<UnreadCollection>,
    pub warnings: Vec<String>,
    /// Whatever the connector wants back in the next pull. It is stored, so it must hold no secret.
    pub cursor: Value,
}

pub struct RemoteProduct {
    pub id: String,
    pub handle: String,
    /// It has a name, and lacks the external id.
    pub edit: ProductEdit,
    pub attributes: AttributeEdits,
    /// Its fields in each of the catalog's markets, in their order. If empty, those stay as they are.
    pub markets: Vec<MarketFields>,
}

pub struct RemoteMarket {
    pub id: String,
    pub handle: String,
    pub name: String,
    pub currency: String,
}

#[derive(Debug)]
pub struct Collection {
    pub id: String,
    pub handle: String,
    pub title: String,
    /// Whether its order is one that can be written.
    pub is_manual: bool,
    /// Every product's id, published or not, in the order that the shop shows.
    pub members: Vec<String>,
}

/// A collection that could not be read.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct UnreadCollection {
    pub collection: String,
    pub name: String,
    pub error: String,
}

pub struct RemoteOrder {
    pub at: Time,
    /// `None` if its amounts are given in the shop's own currency.
    pub currency: Option<String>,
    pub lines: Vec<SoldLine>,
}

/// What a line of an order comes to now, net of refunds and cancellations.
#[derive(Debug, Clone, PartialEq)]
pub struct SoldLine {
    /// Its signals' ids start with this, so it must never change.
    pub id: String,
    /// `None` for a custom item, and perhaps once the product is deleted.
    pub product: Option<String>,
    pub units: i64,
    /// After discounts, and without tax.
    pub revenue: Decimal,
}

impl RemoteProduct {
    /// A product that the shop has but shows no shopper. Its other details stay as they were last shown.
    pub(super) fn unpublished(id: &str, handle: &str, name: &str, created_at: Time) -> Self {
        let edit = ProductEdit {
            name: Some(name.into()),
            url: Some(Some(super::offers::product_path(handle))),
            published: Some(false),
            launched_at: Some(Some(created_at)),
            ..ProductEdit::default()
        };
        Self { id: id.into(), handle: handle.into(), edit, attributes: vec![], markets: vec![] }
    }

    /// Gives it what a storefront API shows of it.
    pub(super) fn publish(&mut self, shown: ProductEdit) {
        let (url, launched_at) = (self.edit.url.take(), self.edit.launched_at);
        self.edit = ProductEdit { published: Some(true), url, launched_at, ..shown };
    }

    pub fn name(&self) -> &str {
        self.edit.name.as_deref().unwrap_or_default()
    }
}

impl RemoteCatalog {
    /// Marks as gone whatever Endcap knows and a complete listing lacks.
    pub(super) fn infer_removals<'a>(
        &mut self,
        known: &LocalCatalog,
        products: impl IntoIterator<Item = &'a String>,
        has_collection: impl Fn(&String) -> bool,
    ) {
        let products: HashSet<_> = products.into_iter().collect();

        self.gone_products =
            known.products.keys().filter(|id| !products.contains(id)).cloned().collect();
        self.gone_collections =
            known.collections.keys().filter(|id| !has_collection(id)).cloned().collect();
    }
}
