use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use validator::Validate;

use super::{Catalog, products::MAX_BATCH};
use crate::{
    domain::{Card, CategoryId, ProductId},
    error::Result,
    refusal::{Refusal, refuse},
    store::{members, names, skus},
};

#[derive(Debug, Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Lookup {
    /// Up to 10,000 ids and SKUs.
    pub keys: Vec<String>,
    /// Marks its members. Of products that share a key, they are the ones meant.
    pub category: Option<CategoryId>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct LookupAnswer {
    /// One for each key, in their order.
    pub items: Vec<LookedUp>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct LookedUp {
    pub key: String,
    /// None if the key is unknown, and several if it is shared.
    pub products: Vec<FoundProduct>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct FoundProduct {
    #[serde(flatten)]
    pub card: Card,
    /// Whether it is in the `category`.
    pub member: bool,
}

impl Catalog {
    /// Adds the names for a refusal's ids, if they can be read.
    pub async fn add_names(&self, refusal: &mut Refusal) {
        if let Ok(db) = self.reads.get().await {
            names::add(&db, [refusal]).await;
        }
    }

    /// An id wins over a SKU, and an exact match over one in another case.
    pub async fn look_up(&self, Lookup { keys, category }: Lookup) -> Result<LookupAnswer> {
        if keys.len() > MAX_BATCH {
            refuse!(LimitExceeded, "`keys` takes at most {MAX_BATCH}, not {}", keys.len());
        }
        let db = self.reads.snapshot().await?;
        let distinct: HashSet<_> = keys.iter().map(String::as_str).collect();
        let mut found =
            skus::look_up(&db, &Vec::from_iter(distinct.iter().copied()), false).await?;
        let missing: Vec<_> =
            distinct.into_iter().filter(|key| !found.contains_key(*key)).collect();
        if !missing.is_empty() {
            found.extend(skus::look_up(&db, &missing, true).await?);
        }
        let mut members: HashSet<ProductId> = HashSet::new();
        if let Some(category) = &category {
            let ids: Vec<_> = found.values().flatten().map(|card| card.id.clone()).collect();
            members
                .extend(members::find(&db, category, &ids).await?.into_iter().map(|m| m.product));
        }
        Ok(LookupAnswer {
            items: keys.into_iter().map(|key| meant(key, &found, &members)).collect(),
        })
    }
}

fn meant(
    key: String,
    found: &HashMap<String, Vec<Card>>,
    members: &HashSet<ProductId>,
) -> LookedUp {
    /// Limits the products for one key. A few are enough to show that the key is ambiguous.
    const SHOWN: usize = 10;
    let cards = || found.get(&key).into_iter().flatten();
    let any_member = cards().any(|card| members.contains(&card.id));
    let meant = cards().filter(|card| members.contains(&card.id) == any_member).take(SHOWN);
    let products = meant.map(|card| FoundProduct { card: card.clone(), member: any_member });
    LookedUp { products: products.collect(), key }
}
