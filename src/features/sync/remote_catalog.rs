//! Reads Shopify's catalog. An item counts as deleted only if a direct lookup fails to find it, never merely
//! because a listing omits it.

use std::collections::{BTreeSet, HashMap, HashSet};

use futures_util::{StreamExt, TryStreamExt, stream};
use serde::{Deserialize, Serialize};

use super::pull::UnreadCollection;
use crate::{
    domain::Time,
    shopify::{
        Priority, Result, ShopifyClient, ShopifyError,
        catalog::ShopifyProduct,
        collections::{Collection, CollectionSummary},
    },
    store::{categories::Category, pulls::LinkedProduct},
};

const REQUESTS_AT_ONCE: usize = 4;
/// Shopify may not report a change of stock, members or order. So each pull also rereads a rotating part of
/// what seems unchanged: this many products, and this many pages of collections.
const PRODUCTS_PER_ROTATION: usize = 1_000;
const PAGES_PER_ROTATION: usize = 100;
const PAGE: usize = 250;

/// Endcap's linked products and categories, by their Shopify ids.
pub(super) struct LocalCatalog {
    pub products: HashMap<String, LinkedProduct>,
    pub collections: HashMap<String, Category>,
}

/// Where the rotating reread continues in the next pull.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct RotationCursor {
    /// The creation time of the next product to read.
    product: Option<Time>,
    /// The id of the last collection that was read.
    collection: String,
}

#[derive(Default)]
pub(super) struct RemoteCatalog {
    pub products: Vec<ShopifyProduct>,
    pub gone_products: HashSet<String>,
    pub collections: Vec<Collection>,
    pub gone_collections: HashSet<String>,
    /// Why the collections could not be listed.
    pub unlisted: Option<ShopifyError>,
    pub unread: Vec<UnreadCollection>,
    pub turn: RotationCursor,
}

pub(super) struct CatalogReader<'a> {
    pub client: &'a ShopifyClient,
    pub known: &'a LocalCatalog,
    /// Changes are read from this time on; `None` reads everything.
    pub since: Option<Time>,
    /// This and `unread` come from the previous pull.
    pub turn: &'a RotationCursor,
    pub unread: &'a [UnreadCollection],
}

impl CatalogReader<'_> {
    pub async fn read(&self) -> Result<RemoteCatalog> {
        let mut found = RemoteCatalog { turn: self.turn.clone(), ..RemoteCatalog::default() };
        found.products = self.client.products(self.since).await?;
        if self.since.is_some() {
            let (others, next) =
                self.client.products_from(self.turn.product, PRODUCTS_PER_ROTATION).await?;
            found.products.extend(others);
            found.turn.product = next;
        }
        match self.client.collections().await {
            Ok(summaries) => self.read_collections(summaries, &mut found).await,
            Err(fault) => found.unlisted = Some(fault),
        }
        let candidates = self.possibly_deleted_products(&found).await;
        let look_up = |id: String| async { self.client.product(&id).await.map(|one| (id, one)) };
        let mut answers = stream::iter(candidates).map(look_up).buffered(REQUESTS_AT_ONCE);
        while let Some((id, product)) = answers.try_next().await? {
            match product {
                Some(product) => found.products.push(product),
                None => drop(found.gone_products.insert(id)),
            }
        }
        let mut seen = HashSet::new();
        found.products.retain(|product| seen.insert(product.id.clone()));
        Ok(found)
    }

    /// Lists the products to look up directly: those that may be deleted, and members that search has not listed.
    async fn possibly_deleted_products(&self, found: &RemoteCatalog) -> BTreeSet<String> {
        let known = &self.known.products;
        let mut candidates: BTreeSet<_> = match self.since {
            None => {
                known.iter().filter(|(_, one)| !one.deleted).map(|(id, _)| id.clone()).collect()
            }
            Some(since) => {
                let deleted = self.client.deleted_products(since).await.unwrap_or_else(|error| {
                    tracing::warn!(%error, "deletions are left for the next whole pull");
                    vec![]
                });
                // A new product may reuse a deleted one's handle and so replace it, so look up the namesakes too.
                let newcomers = found.products.iter().filter(|one| !known.contains_key(&one.id));
                let handles: HashSet<_> = newcomers.map(|one| one.handle.as_str()).collect();
                let namesakes = known.iter().filter(|(_, one)| handles.contains(one.id.as_ref()));
                let deleted = deleted.into_iter().filter(|id| known.contains_key(id));
                deleted.chain(namesakes.map(|(id, _)| id.clone())).collect()
            }
        };
        let members = found.collections.iter().flat_map(|collection| &collection.members);
        candidates
            .extend(members.filter(|id| known.get(*id).is_none_or(|one| one.deleted)).cloned());
        for product in &found.products {
            candidates.remove(&product.id);
        }
        candidates
    }

    async fn read_collections(&self, summaries: Vec<CollectionSummary>, found: &mut RemoteCatalog) {
        let listed: HashSet<_> = summaries.iter().map(|summary| &summary.id).collect();
        let missing = self.known.collections.iter().filter(|(id, _)| !listed.contains(id));
        let mut wanted: HashMap<_, _> =
            missing.map(|(id, category)| (id.clone(), category.settings.name.clone())).collect();

        let (changed, mut others): (Vec<_>, Vec<_>) =
            summaries.iter().partition(|summary| self.may_have_changed(summary));
        wanted.extend(changed.into_iter().map(|one| (one.id.clone(), one.title.clone())));
        others.sort_by_key(|summary| (summary.id <= self.turn.collection, &summary.id));
        let mut pages = 0;
        for summary in others {
            if pages >= PAGES_PER_ROTATION {
                break;
            }
            pages += 1 + self.known.collections[&summary.id].size / PAGE;
            wanted.insert(summary.id.clone(), summary.title.clone());
            found.turn.collection.clone_from(&summary.id);
        }

        let read = |(id, name): (String, String)| async {
            (self.client.collection(&id, Priority::Background).await, id, name)
        };
        let mut answers = stream::iter(wanted).map(read).buffer_unordered(REQUESTS_AT_ONCE);
        while let Some((answer, id, name)) = answers.next().await {
            match answer {
                Ok(Some(collection)) => found.collections.push(collection),
                Ok(None) => drop(found.gone_collections.insert(id)),
                Err(fault) => found.unread.push(UnreadCollection {
                    collection: id,
                    name,
                    error: fault.to_string(),
                }),
            }
        }
        found.collections.sort_by(|a, b| a.handle.cmp(&b.handle));
        found.unread.sort_by(|a, b| a.name.cmp(&b.name));
    }

    fn may_have_changed(&self, summary: &CollectionSummary) -> bool {
        let Some((category, since)) = self.known.collections.get(&summary.id).zip(self.since)
        else {
            return true;
        };
        summary.updated_at >= since
            || summary.products_count.is_some_and(|counted| counted.count != category.size)
            || self.unread.iter().any(|trouble| trouble.collection == summary.id)
    }
}
