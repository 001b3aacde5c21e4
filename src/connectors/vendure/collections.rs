//! Vendure's collections hold variants. A product is a member if one of its enabled variants is.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Vendure,
    client::{ADMIN_PAGE, Api, options},
};
use crate::{
    connectors::{
        Result,
        paging::{self, OffsetPage},
        remote::Collection,
    },
    domain::Time,
};

/// One request reads the first pages of up to this many collections.
const COLLECTIONS_AT_ONCE: usize = 10;

#[derive(Hash, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CollectionSummary {
    pub id: String,
    slug: String,
    name: String,
    is_private: bool,
    updated_at: Time,
    product_variant_count: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Member {
    id: String,
    product_id: String,
    enabled: bool,
}

impl Vendure {
    /// Lists the collections that shoppers can see.
    pub(super) async fn collection_summaries(&self) -> Result<Vec<CollectionSummary>> {
        let fields = "id slug name isPrivate updatedAt productVariantCount";
        let mut all: Vec<CollectionSummary> =
            self.list("ReadCatalog", "collections", fields).await?;
        all.retain(|collection| !collection.is_private);
        Ok(all)
    }

    pub(super) async fn collections(
        &self,
        summaries: &[CollectionSummary],
    ) -> Result<Vec<Collection>> {
        let mut collections = Vec::new();
        for batch in summaries.chunks(COLLECTIONS_AT_ONCE) {
            for (summary, first) in batch.iter().zip(self.member_pages(batch, 0).await?) {
                let variants = match first.items.len() >= first.total {
                    true => first.items,
                    false => self.all_members(summary).await?,
                };
                let mut seen = HashSet::new();
                let products = variants.into_iter().filter(|it| it.enabled).map(|it| it.product_id);
                collections.push(Collection {
                    id: summary.id.clone(),
                    handle: summary.slug.clone(),
                    title: summary.name.clone(),
                    is_manual: false,
                    members: products.filter(|id| seen.insert(id.clone())).collect(),
                });
            }
        }
        Ok(collections)
    }

    async fn all_members(&self, collection: &CollectionSummary) -> Result<Vec<Member>> {
        let fetch = |offset| async move {
            Ok(self.member_pages(std::slice::from_ref(collection), offset).await?.remove(0))
        };
        paging::read_all(|it: &Member| &it.id, fetch).await
    }

    /// Returns one page of each collection.
    async fn member_pages(
        &self,
        collections: &[CollectionSummary],
        offset: usize,
    ) -> Result<Vec<OffsetPage<Member>>> {
        let field = |(n, it): (usize, &CollectionSummary)| {
            format!(
                "c{n}: collection(id: {}) {{ productVariants(options: {{{}}}) {{ totalItems items {{ id productId enabled }} }} }}",
                Value::from(&*it.id),
                options(offset, ADMIN_PAGE)
            )
        };
        let query =
            format!("{{ {} }}", String::from_iter(collections.iter().enumerate().map(field)));
        let mut data = self.query(Api::Admin("ReadCatalog"), &query, json!({})).await?;
        (0..collections.len())
            .map(|n| self.page(data[format!("c{n}")]["productVariants"].take()))
            .collect()
    }
}
