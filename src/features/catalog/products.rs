use std::collections::{BTreeSet, HashSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;
use validator::Validate;

use super::{
    Catalog,
    delta::{DeltaPlan, ImportOutcome},
};
use crate::{
    domain::{
        CategoryId, Condition, Product, ProductEdit, ProductId, Source,
        catalog::delta::ListedProduct,
    },
    engine::{Locks, Receipt, Scope, Transaction, WriteContext, rules::check_dependencies},
    error::Result,
    features::paging::{Page, Paging},
    refusal::{Refusal, refusal, refuse},
    store::{BATCH, categories, members, products, products::Deleted, rule_inputs},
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
    /// The id of the write, if it altered anything. It can be undone.
    pub change: Option<Uuid>,
    /// With `skip_unknown`: the SKUs that no product has.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub skipped: Option<Vec<String>>,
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
        let (mut after, db) = (paging.decode_cursor()?, self.reads.get().await?);
        let Some(condition) = condition else {
            let found =
                products::search(&db, text, deleted, outside, after.as_ref(), paging.fetch())
                    .await?;
            return Ok(paging.page(found, |product| product.card.id.clone()));
        };
        let (needs, now, mut found) =
            (condition.dependencies(), self.clock.local(categories::now(&db).await?), Vec::new());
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
        let write = async move |tx: &mut Transaction| {
            edit_products(tx, vec![ListedProduct::addressed(id.clone(), edit)]).await?;
            let mut saved = products::find(tx, std::slice::from_ref(id), Deleted::Excluded).await?;
            Ok(saved.remove(id).ok_or_else(|| no_product(id))?)
        };
        self.engine.write(context, Locks::product(id), write).await
    }

    pub async fn patch_products(
        &self,
        context: &WriteContext,
        batch: ProductBatch,
    ) -> Result<BatchReceipt> {
        let ids = checked_ids(batch.products.iter().map(|edit| &edit.id))?;
        let edits = ids
            .iter()
            .cloned()
            .zip(batch.products)
            .map(|(id, edit)| ListedProduct::addressed(id, edit).merging());
        let (edits, locks) = (edits.collect(), Locks::Products(ids));
        self.engine.write(context, locks, async move |tx| edit_products(tx, edits).await).await
    }

    pub async fn deletion_of(&self, id: &ProductId) -> Result<Option<Uuid>> {
        Ok(products::deletion(&self.reads.get().await?, id).await?)
    }

    /// Restores a deleted product to the catalog, without putting it back into any category.
    pub async fn revive_product(&self, context: &WriteContext, id: &ProductId) -> Result<Receipt> {
        let write = async |tx: &mut Transaction| {
            tx.set_deleted(&tx.cause(Source::Catalog), id, false)
                .await?
                .ok_or_else(|| no_product(id))?;
            tx.use_catalog_change_id();
            Ok(tx.receipt())
        };
        self.engine.write(context, Locks::product(id), write).await
    }

    /// Deletes a product and removes it from its categories, as one recorded change.
    pub async fn delete_product(&self, context: &WriteContext, id: &ProductId) -> Result<Receipt> {
        let write = async |tx: &mut Transaction| {
            let cause = tx.cause(Source::ProductDeletion);
            if tx.set_deleted(&cause, id, true).await? != Some(false) {
                return Err(no_product(id).into());
            }
            let places = members::places(tx, std::slice::from_ref(id)).await?;
            let categories = BTreeSet::from_iter(places.into_iter().map(|(category, _)| category));
            tx.lock_categories(&Vec::from_iter(categories.clone())).await?;
            for category in &categories {
                let mut draft = tx.draft(category, Scope::AroundFixed, vec![id.clone()]).await?;
                // An editor may have removed the product before the category was locked.
                if draft.decisions(id).is_some() {
                    draft.remove_deleted(vec![id.clone()])?;
                    tx.record(&cause, category, draft, None).await?;
                }
            }
            tx.use_catalog_change_id();
            Ok(tx.receipt())
        };
        self.engine.write(context, Locks::product(id), write).await
    }
}

/// Refuses a batch that is too large, or in which an id is missing or repeated.
pub(super) fn checked_ids<'a>(
    ids: impl ExactSizeIterator<Item = &'a Option<ProductId>>,
) -> Result<Vec<ProductId>, Refusal> {
    if ids.len() > MAX_BATCH {
        refuse!(LimitExceeded, "`products` takes at most {MAX_BATCH}, not {}", ids.len());
    }
    let mut seen = HashSet::new();
    let check = |(index, id): (usize, &'a Option<ProductId>)| match id {
        None => refuse!(InvalidInput, "products[{index}] needs an `id`"),
        Some(id) if seen.insert(id) => Ok(id.clone()),
        Some(id) => {
            refuse!(DuplicateProduct { product: id } => "product {id:?} is in the batch twice; send it once")
        }
    };
    ids.enumerate().map(check).collect()
}

pub(super) async fn edit_products(
    tx: &mut Transaction,
    edits: Vec<ListedProduct>,
) -> Result<BatchReceipt> {
    apply_feed(tx, DeltaPlan::of_edits(edits)).await
}

pub(super) async fn apply_feed(tx: &mut Transaction, plan: DeltaPlan<'_>) -> Result<BatchReceipt> {
    let ImportOutcome { added, updated, unchanged, .. } =
        plan.apply(tx, &tx.cause(Source::Catalog)).await?;
    tx.use_catalog_change_id();
    Ok(BatchReceipt {
        created: added.count,
        updated: updated.count,
        unchanged,
        change: tx.receipt().id,
        skipped: None,
    })
}

pub(super) fn no_product(id: &ProductId) -> Refusal {
    refusal!(NotFound::Missing { kind: "product", id } => "there is no product {id:?}")
}
