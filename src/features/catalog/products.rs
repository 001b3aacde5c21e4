//! Products.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;
use validator::Validate;

use super::Catalog;
use crate::{
    engine::{Intent, Receipt, Scope, Transaction},
    error::Result,
    features::paging::{Page, Paging},
    ranking::{CategoryId, Product, ProductEdit, ProductId, Source},
    refusal::{Code, Refusal, refuse},
    store::{
        members,
        products::{self, Among},
    },
};

const MAX_BATCH: usize = 10_000;

#[derive(Debug, Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ProductBatch {
    /// Up to 10,000, each with its `id`.
    #[validate(nested)]
    pub products: Vec<ProductEdit>,
}

#[derive(Debug, Default, Serialize, ToSchema)]
pub struct BatchReceipt {
    pub created: usize,
    pub updated: usize,
    pub unchanged: usize,
    /// The change that recorded flips of stock or publication, if there were any.
    pub change: Option<Uuid>,
}

impl Catalog {
    pub async fn product(&self, id: &ProductId) -> Result<Product> {
        let mut found =
            products::find(&self.reads.get().await?, std::slice::from_ref(id), Among::Current)
                .await?;
        Ok(found.remove(id).ok_or_else(|| no_product(id))?)
    }

    pub async fn products(
        &self,
        text: &str,
        outside: Option<&CategoryId>,
        paging: &Paging,
    ) -> Result<Page<Product>> {
        let (after, db) = (paging.mark()?, self.reads.get().await?);
        let found = products::search(&db, text, outside, after.as_ref(), paging.fetch()).await?;
        Ok(paging.page(found, |product| product.card.id.clone()))
    }

    pub async fn put_product(
        &self,
        intent: &Intent,
        id: &ProductId,
        edit: ProductEdit,
    ) -> Result<Product> {
        if let Some(other) = edit.id.as_ref().filter(|other| *other != id) {
            refuse!(InvalidInput, "the body's `id` is {other:?}, but the path's is {id:?}");
        }
        let mut tx = self.engine.begin(intent, Scope::Catalog).await?;
        let (mut products, _) = edit_products(&mut tx, intent, vec![(id.clone(), edit)]).await?;
        tx.commit(products.remove(0)).await
    }

    pub async fn patch_products(
        &self,
        intent: &Intent,
        batch: ProductBatch,
    ) -> Result<BatchReceipt> {
        if batch.products.len() > MAX_BATCH {
            refuse!(
                LimitExceeded,
                "`products` takes at most {MAX_BATCH}, not {}",
                batch.products.len()
            );
        }
        let mut seen = HashSet::new();
        let mut edits = Vec::with_capacity(batch.products.len());
        for (index, mut edit) in batch.products.into_iter().enumerate() {
            let Some(id) = edit.id.take() else {
                refuse!(InvalidInput, "products[{index}] needs an `id`")
            };
            if !seen.insert(id.clone()) {
                let detail = format!("product {id:?} is in the batch twice; send it once");
                return Err(Code::DuplicateProduct.because(detail).with("product", id).into());
            }
            edits.push((id, edit));
        }
        let mut tx = self.engine.begin(intent, Scope::Catalog).await?;
        let (_, receipt) = edit_products(&mut tx, intent, edits).await?;
        tx.commit(receipt).await
    }

    /// Also removes it from its categories, as one recorded change.
    pub async fn delete_product(&self, intent: &Intent, id: &ProductId) -> Result<Receipt> {
        let mut tx = self.engine.begin(intent, Scope::Catalog).await?;
        let (cause, product) = (intent.cause(Source::ProductDeletion), std::slice::from_ref(id));
        if products::availability(&tx.db, product, Among::Current).await?.is_empty() {
            return Err(no_product(id).into());
        }
        tx.set_deleted(id, true).await?;
        let memberships = members::memberships(&tx.db, product).await?;
        let categories: Vec<_> = memberships.into_iter().map(|(category, ..)| category).collect();
        tx.lock(&categories).await?;
        for category in &categories {
            let mut draft = tx.draft(category, Some(product.to_vec())).await?;
            if draft.state(id).is_some() {
                draft.remove_deleted(id)?;
            }
            tx.record(&cause, category, draft, None).await?;
        }
        tx.finish().await
    }
}

/// Returns each product as it now is.
async fn edit_products(
    tx: &mut Transaction<'_>,
    intent: &Intent,
    edits: Vec<(ProductId, ProductEdit)>,
) -> Result<(Vec<Product>, BatchReceipt)> {
    let ids: Vec<_> = edits.iter().map(|(id, _)| id.clone()).collect();
    let old = products::find(&tx.db, &ids, Among::Current).await?;
    let edited = edits.into_iter().map(|(id, edit)| edit.apply(&id, old.get(&id)));
    let edited = edited.collect::<Result<Vec<_>, _>>()?;
    let altered: Vec<_> =
        edited.iter().filter(|new| old.get(&new.card.id) != Some(new)).cloned().collect();

    let mut effect = tx.open_catalog().await?;
    tx.save_products(&altered, &mut effect).await?;
    let (cause, categories) = (intent.cause(Source::Catalog), effect.categories());
    tx.lock(&categories).await?;
    for category in &categories {
        let draft = tx.draft_after(&effect, category, Some(vec![])).await?;
        tx.record(&cause, category, draft, None).await?;
    }
    let created = edited.len() - old.len();
    let (updated, unchanged) = (altered.len() - created, edited.len() - altered.len());
    Ok((edited, BatchReceipt { created, updated, unchanged, change: tx.receipt().id }))
}

fn no_product(id: &ProductId) -> Refusal {
    Code::NotFound.because(format!("there is no product {id:?}"))
}
