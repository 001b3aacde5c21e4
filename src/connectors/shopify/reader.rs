//! Reads Shopify's catalog. An item counts as deleted only if a direct lookup fails to find it, never merely
//! because a listing omits it.

use std::collections::{BTreeSet, HashMap, HashSet};

use futures_util::{StreamExt, TryStreamExt, stream};
use serde::{Deserialize, Serialize};

use super::{
    Priority, Result, ShopifyClient, catalog::ShopifyProduct, collections::CollectionSummary,
};
use crate::{
    connectors::remote::{CatalogRequest, Collection, RemoteCatalog, UnreadCollection},
    domain::Time,
};

const REQUESTS_AT_ONCE: usize = 4;
/// Shopify may not report a change of stock, members or order. So each pull also rereads a rotating part of
/// what seems unchanged: this many products, and this many pages of collections.
const PRODUCTS_PER_ROTATION: usize = 1_000;
const PAGES_PER_ROTATION: usize = 100;
const PAGE: usize = 250;

/// Where the rotating reread continues in the next pull.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
struct RotationCursor {
    /// The creation time of the next product to read.
    product: Option<Time>,
    /// The id of the last collection that was read.
    collection: String,
}

struct CatalogReader<'a> {
    client: &'a ShopifyClient,
    request: CatalogRequest<'a>,
    turn: RotationCursor,
}

pub async fn read(client: &ShopifyClient, request: CatalogRequest<'_>) -> Result<RemoteCatalog> {
    let turn = RotationCursor::deserialize(request.cursor).unwrap_or_default();
    CatalogReader { client, request, turn }.read().await
}

impl CatalogReader<'_> {
    async fn read(mut self) -> Result<RemoteCatalog> {
        let (client, mut found) = (self.client, RemoteCatalog::default());
        found.warnings.extend(client.find_online_store().await?);
        let mut products = client.products(self.request.since).await?;
        if self.request.since.is_some() {
            let (others, next) =
                client.products_from(self.turn.product, PRODUCTS_PER_ROTATION).await?;
            products.extend(others);
            self.turn.product = next;
        }
        match client.collections().await {
            Ok(summaries) => self.read_collections(summaries, &mut found).await,
            Err(fault) => found.unlisted = Some(fault),
        }
        let candidates = self.possibly_deleted_products(&products, &found.collections).await;
        let look_up = |id: String| async { client.product(&id).await.map(|one| (id, one)) };
        let mut answers = stream::iter(candidates).map(look_up).buffered(REQUESTS_AT_ONCE);
        while let Some((id, product)) = answers.try_next().await? {
            match product {
                Some(product) => products.push(product),
                None => drop(found.gone_products.insert(id)),
            }
        }
        let mut seen = HashSet::new();
        products.retain(|product| seen.insert(product.id.clone()));
        found.warnings.extend(nothing_published(&products));
        let currency = &self.request.shop.currency_code;
        found.products = products.into_iter().map(|one| one.into_remote(currency)).collect();
        found.cursor = serde_json::json!(self.turn);
        Ok(found)
    }

    /// Lists the products to look up directly: those that may be deleted, and members that search has not listed.
    async fn possibly_deleted_products(
        &self,
        products: &[ShopifyProduct],
        collections: &[Collection],
    ) -> BTreeSet<String> {
        let known = &self.request.known.products;
        let mut candidates: BTreeSet<_> = match self.request.since {
            None => {
                known.iter().filter(|(_, one)| !one.deleted).map(|(id, _)| id.clone()).collect()
            }
            Some(since) => {
                let deleted = self.client.deleted_products(since).await.unwrap_or_else(|error| {
                    tracing::warn!(%error, "deletions are left for the next whole pull");
                    vec![]
                });
                // A new product may reuse a deleted one's handle and so replace it, so look up the namesakes too.
                let newcomers = products.iter().filter(|one| !known.contains_key(&one.id));
                let handles: HashSet<_> = newcomers.map(|one| one.handle.as_str()).collect();
                let namesakes = known.iter().filter(|(_, one)| handles.contains(one.id.as_ref()));
                let deleted = deleted.into_iter().filter(|id| known.contains_key(id));
                deleted.chain(namesakes.map(|(id, _)| id.clone())).collect()
            }
        };
        let members = collections.iter().flat_map(|collection| &collection.members);
        candidates
            .extend(members.filter(|id| known.get(*id).is_none_or(|one| one.deleted)).cloned());
        for product in products {
            candidates.remove(&product.id);
        }
        candidates
    }

    async fn read_collections(
        &mut self,
        summaries: Vec<CollectionSummary>,
        found: &mut RemoteCatalog,
    ) {
        let listed: HashSet<_> = summaries.iter().map(|summary| &summary.id).collect();
        let missing = self.request.known.collections.iter().filter(|(id, _)| !listed.contains(id));
        let mut wanted: HashMap<_, _> =
            missing.map(|(id, category)| (id.clone(), category.name.clone())).collect();

        let (changed, mut others): (Vec<_>, Vec<_>) =
            summaries.iter().partition(|summary| self.may_have_changed(summary));
        wanted.extend(changed.into_iter().map(|one| (one.id.clone(), one.title.clone())));
        others.sort_by_key(|summary| (summary.id <= self.turn.collection, &summary.id));
        let mut pages = 0;
        for summary in others {
            if pages >= PAGES_PER_ROTATION {
                break;
            }
            pages += 1 + self.request.known.collections[&summary.id].size / PAGE;
            wanted.insert(summary.id.clone(), summary.title.clone());
            self.turn.collection.clone_from(&summary.id);
        }

        let read = |(id, name): (String, String)| async {
            (self.client.whole_collection(&id, Priority::Background).await, id, name)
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
        let Some((category, since)) =
            self.request.known.collections.get(&summary.id).zip(self.request.since)
        else {
            return true;
        };
        summary.updated_at >= since
            || summary.products_count.is_some_and(|counted| counted.count != category.size)
            || self.request.unread.iter().any(|trouble| trouble.collection == summary.id)
    }
}

fn nothing_published(products: &[ShopifyProduct]) -> Option<String> {
    let mut active = products.iter().filter(|product| product.is_active()).peekable();
    let is_so = active.peek().is_some() && active.all(|product| product.published_at.is_none());
    is_so.then(|| {
        "no product is published to the Online Store channel, so Endcap serves none".into()
    })
}
