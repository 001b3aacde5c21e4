//! Products.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;
use validator::Validate;

use super::{
    Catalog, delta,
    delta::{DeltaOptions, ImportOutcome},
};
use crate::{
    domain::{
        CategoryId, Condition, Product, ProductEdit, ProductId, Source,
        catalog::delta::{Authority, Delta, ListedProduct},
    },
    engine::{Receipt, Scope, Transaction, WriteContext, rules::check_dependencies},
    error::Result,
    features::paging::{Page, Paging},
    refusal::{Code, Refusal, refuse},
    store::{BATCH, categories, products, products::Deleted, rule_inputs},
};

pub(super) const MAX_BATCH: usize = 10_000;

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
            products::find(&self.reads.get().await?, std::slice::from_ref(id), Deleted::Excluded)
                .await?;
        Ok(found.remove(id).ok_or_else(|| no_product(id))?)
    }

    pub async fn products(
        &self,
        text: &str,
        deleted: bool,
        outside: Option<&CategoryId>,
        condition: Option<&Condition>,
        paging: &Paging,
    ) -> Result<Page<Product>> {
        let (mut after, db) = (paging.mark()?, self.reads.get().await?);
        let Some(condition) = condition else {
            let found =
                products::search(&db, text, deleted, outside, after.as_ref(), paging.fetch())
                    .await?;
            return Ok(paging.page(found, |product| product.card.id.clone()));
        };
        let (needs, now, mut found) = (condition.needs(), categories::now(&db).await?, Vec::new());
        check_dependencies(&db, &needs).await?;
        while found.len() < paging.fetch() {
            let batch =
                products::search(&db, text, deleted, outside, after.as_ref(), BATCH).await?;
            let ids: Vec<_> = batch.iter().map(|product| product.card.id.clone()).collect();
            let inputs = rule_inputs::load(&db, &ids, &needs, now).await?;
            found.extend(batch.into_iter().filter(|product| condition.matches(product, &inputs)));
            let Some(last) = ids.get(BATCH - 1) else { break };
            after = Some(last.clone());
        }
        Ok(paging.page(found, |product| product.card.id.clone()))
    }

    pub async fn put_product(
        &self,
        context: &WriteContext,
        id: &ProductId,
        edit: ProductEdit,
    ) -> Result<Product> {
        if let Some(other) = edit.id.as_ref().filter(|other| *other != id) {
            refuse!(InvalidInput, "the body's `id` is {other:?}, but the path's is {id:?}");
        }
        let mut tx = self.engine.begin(context, Scope::product(id)).await?;
        edit_products(&mut tx, context, vec![(id.clone(), edit)]).await?;
        let saved =
            products::find(&tx.db, std::slice::from_ref(id), Deleted::Excluded).await?.remove(id);
        tx.commit(saved.ok_or_else(|| no_product(id))?).await
    }

    pub async fn patch_products(
        &self,
        context: &WriteContext,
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
        let ids: Vec<_> = edits.iter().map(|(id, _)| id.clone()).collect();
        let mut tx = self.engine.begin(context, Scope::Products(&ids)).await?;
        let receipt = edit_products(&mut tx, context, edits).await?;
        tx.commit(receipt).await
    }

    pub async fn deletion_of(&self, id: &ProductId) -> Result<Option<Uuid>> {
        Ok(products::deletion(&self.reads.get().await?, id).await?)
    }

    /// Puts a deleted product back into the catalog, and into no category.
    pub async fn revive_product(&self, context: &WriteContext, id: &ProductId) -> Result<Receipt> {
        let mut tx = self.engine.begin(context, Scope::product(id)).await?;
        if !tx.set_deleted(&context.cause(Source::Catalog), id, false).await? {
            return Err(no_product(id).into());
        }
        tx.finish().await
    }

    /// Also removes it from its categories, as one recorded change.
    pub async fn delete_product(&self, context: &WriteContext, id: &ProductId) -> Result<Receipt> {
        let mut tx = self.engine.begin(context, Scope::product(id)).await?;
        let (cause, product) = (context.cause(Source::ProductDeletion), std::slice::from_ref(id));
        if tx.stored(product).await?.values().all(|stored| stored.entry.deleted) {
            return Err(no_product(id).into());
        }
        tx.set_deleted(&cause, id, true).await?;
        let categories = tx.affected_categories();
        tx.lock(&categories).await?;
        for category in &categories {
            let mut draft = tx.draft(category, Some(product.to_vec())).await?;
            draft.remove_deleted(id)?;
            tx.record(&cause, category, draft, None).await?;
        }
        tx.finish().await
    }
}

pub(super) async fn edit_products(
    tx: &mut Transaction<'_>,
    context: &WriteContext,
    edits: Vec<(ProductId, ProductEdit)>,
) -> Result<BatchReceipt> {
    let listed = |(id, edit)| ListedProduct {
        authority: Authority::Addressed,
        ..ListedProduct::new(id, edit)
    };
    let delta = Delta { products: edits.into_iter().map(listed).collect(), ..Delta::default() };
    let ImportOutcome { added, updated, unchanged, .. } =
        delta::apply(tx, &context.cause(Source::Catalog), delta, DeltaOptions::default()).await?;
    Ok(BatchReceipt {
        created: added.count,
        updated: updated.count,
        unchanged,
        change: tx.receipt().id,
    })
}

pub(super) fn no_product(id: &ProductId) -> Refusal {
    Code::NotFound.because(format!("there is no product {id:?}"))
}
