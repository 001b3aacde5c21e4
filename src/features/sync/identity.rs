//! Finds Endcap's ids for what a shop has. An id is made from the handle once, and kept for good.

use std::{
    collections::{HashMap, HashSet},
    hash::Hash,
    str::FromStr,
};

use validator::Validate;

use super::ShopSync;
use crate::{
    connectors::{
        ShopError,
        remote::{LocalCatalog, RemoteCatalog, RemoteProduct},
    },
    domain::{MarketId, ProductEdit, ProductId, catalog::delta::ListedProduct},
    error::Result,
    refusal::invalid_fields,
    store::products,
};

/// Leaves room for the shop's own number within an id's 200 bytes.
const MAX_HANDLE_BYTES: usize = 170;
const MAX_ID_BYTES: usize = 200;

impl ShopSync {
    /// Refuses a first pull if a product has the id of one in the shop, but neither its handle nor its name. Plain
    /// numbers from another platform's file would otherwise give one product's history to another.
    pub(super) async fn refuse_foreign_ids(
        &self,
        known: &LocalCatalog,
        found: &RemoteCatalog,
    ) -> Result<()> {
        let pairs =
            found.products.iter().filter_map(|one| Some((known.products.get(&one.id)?, one)));
        let doubtful = Vec::from_iter(
            pairs.filter(|(own, one)| !own.deleted && own.id.as_ref() != one.handle),
        );
        let ids = Vec::from_iter(doubtful.iter().map(|(own, _)| own.id.clone()));
        let names = products::names(&self.reads.get().await?, &ids).await?;
        match doubtful.iter().find(|(own, one)| names.get(&own.id).is_some_and(|name| name != one.name())) {
            None => Ok(()),
            Some((own, one)) => Err(ShopError::setup(format!(
                "the product {:?} has the external id {}, which in the shop is “{}”; clear the external ids that are another platform's, or connect the shop to a new database",
                own.id, one.id, one.name()
            )).into()),
        }
    }
}

/// Converts the products that were read, and maps the shop's id of every product in the shop to Endcap's.
/// `imported` has the products that a file import gave the [`number`] of the shop's id as their external id.
pub fn listed_products(
    known: &LocalCatalog,
    found: &RemoteCatalog,
    imported: &HashMap<String, Vec<ProductId>>,
    markets: &[Option<MarketId>],
    unusable: &mut Vec<String>,
) -> (Vec<ListedProduct>, HashMap<String, ProductId>) {
    let living = known.products.iter().filter(|(id, _)| !found.gone_products.contains(*id));
    let mut taken: HashSet<_> = living.clone().map(|(_, one)| one.id.clone()).collect();
    let mut ids: HashMap<_, _> = living
        .filter(|(_, one)| !one.deleted)
        .map(|(id, one)| (id.clone(), one.id.clone()))
        .collect();
    let imported: HashMap<_, _> =
        imported.iter().map(|(number, ids)| (number.as_str(), &ids[0])).collect();
    taken.extend(imported.values().map(|id| (*id).clone()));
    let mut listed = Vec::with_capacity(found.products.len());
    for product @ RemoteProduct { id: external_id, handle, .. } in &found.products {
        let edit =
            ProductEdit { external_id: Some(Some(external_id.clone())), ..product.edit.clone() };
        if let Err(errors) = edit.validate() {
            unusable.push(format!("“{}” was left out: {}", product.name(), invalid_fields(errors)));
            continue;
        }
        let linked = known.products.get(external_id).map(|linked| &linked.id);
        let id = match linked.or(imported.get(number(external_id)).copied()) {
            Some(id) => id.clone(),
            None => free_id(handle, external_id, |c| !c.is_control(), &mut taken),
        };
        ids.insert(external_id.clone(), id.clone());
        let markets = markets.iter().zip(&product.markets);
        listed.push(ListedProduct {
            attributes: product.attributes.clone(),
            markets: markets
                .filter_map(|(id, fields)| Some((id.clone()?, fields.clone())))
                .collect(),
            ..ListedProduct::addressed(id, edit)
        });
    }
    (listed, ids)
}

/// Makes an id from the handle. If that is taken, appends the number from the shop's id.
pub fn free_id<I>(
    handle: &str,
    external_id: &str,
    allows: fn(char) -> bool,
    taken: &mut HashSet<I>,
) -> I
where
    I: FromStr + Hash + Eq + Clone,
{
    let clean = |text: &str, bytes| {
        let text = text.replace(|c| !allows(c), "-");
        text[..text.floor_char_boundary(bytes)].to_owned()
    };
    let numbered = format!("{}-{}", clean(handle, MAX_HANDLE_BYTES), number(external_id));
    let plain = clean(handle, MAX_ID_BYTES).parse().ok().filter(|id| !taken.contains(id));
    let id: I = plain
        .or_else(|| clean(&numbered, MAX_ID_BYTES).parse().ok())
        .expect("it has a hyphen, and only an id's characters");
    taken.insert(id.clone());
    id
}

/// The last part of an id that is a path, as Shopify's are.
pub fn number(external_id: &str) -> &str {
    external_id.rsplit('/').next().unwrap_or_default()
}
