//! Reads the history of products' details, and undoes an import's changes to them.

use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use super::{Catalog, products::no_product};
use crate::{
    compute::compute,
    domain::{
        ActorKind, CategoryId, Cause, ProductId, Source,
        catalog::history::{CatalogChange, CatalogEntry, FieldChange, differences, restored},
    },
    engine::{ProductWrite, Transaction},
    error::Result,
    features::paging::{Page, Paging},
    refusal::refuse,
    store::{
        Db, catalog_history,
        products::{self, StoredProduct},
    },
};

#[derive(Debug, Serialize, ToSchema)]
pub struct DetailsChange {
    /// The change's id.
    pub change: Uuid,
    pub at: DateTime<Utc>,
    pub actor: String,
    pub actor_kind: Option<ActorKind>,
    pub actor_id: Option<Uuid>,
    pub source: Source,
    pub reason: Option<String>,
    /// Empty where the product's history begins. Deleting and restoring it show as `deleted`.
    pub fields: Vec<FieldChange>,
    #[serde(skip)]
    revision: i64,
}

impl Catalog {
    /// Lists a product's changes, newest first, even if it is deleted.
    pub async fn product_history(
        &self,
        id: &ProductId,
        paging: &Paging,
    ) -> Result<Page<DetailsChange>> {
        let (below, db) = (paging.decode_cursor()?, self.reads.get().await?);
        let found = catalog_history::of_product(&db, id, below, paging.fetch()).await?;
        if found.is_empty() && below.is_none() {
            return Err(no_product(id).into());
        }
        let describe =
            |(change, before, after): (CatalogChange, Option<CatalogEntry>, CatalogEntry)| {
                let fields = before.map(|before| {
                    let (from, to) = (before.deleted.into(), after.deleted.into());
                    let deletion =
                        (from != to).then(|| FieldChange { field: "deleted".into(), from, to });
                    deletion
                        .into_iter()
                        .chain(differences(&before.product, &after.product))
                        .collect()
                });
                let CatalogChange {
                    revision,
                    at,
                    cause: Cause { id, actor, source, reason, .. },
                    ..
                } = change;
                DetailsChange {
                    change: id,
                    at,
                    actor: actor.name,
                    actor_kind: actor.kind,
                    actor_id: actor.id,
                    source,
                    reason,
                    fields: fields.unwrap_or_default(),
                    revision,
                }
            };
        Ok(paging.page(found.into_iter().map(describe).collect(), |change| change.revision))
    }
}

/// Undoes what an import, or the undo of one, did to products' details.
pub struct CatalogUndo(CatalogChange);

impl CatalogUndo {
    pub async fn of(db: &Db, change: Uuid) -> Result<Option<Self>> {
        let found = catalog_history::change(db, change).await?;
        let is_imports =
            |change: &CatalogChange| matches!(change.cause.source, Source::Import | Source::Undo);
        Ok(found.filter(is_imports).map(Self))
    }

    /// The products that [`Self::restore`] needs locked.
    pub async fn products(&self, db: &Db) -> Result<Vec<ProductId>> {
        Ok(catalog_history::altered_by(db, self.0.revision).await?)
    }

    /// Restores the details that nobody has changed since. Products that the import created stay. The
    /// categories in `others` are locked along with the products' own, to keep the lock order.
    pub async fn restore(
        &self,
        tx: &mut Transaction,
        cause: &Cause,
        others: &[CategoryId],
    ) -> Result<()> {
        let id = self.0.cause.id;
        if catalog_history::is_undone(tx, id).await? {
            refuse!(Conflict::AlreadyUndone =>
                "change {id} is undone already; undo that undo to redo it");
        }
        let mut line = 0;
        while let edits @ [.., (last, ..)] =
            &catalog_history::edits(tx, self.0.revision, line).await?[..]
        {
            line = *last;
            let edits =
                || edits.iter().filter_map(|(_, before, after)| Some((before.as_ref()?, after)));
            let ids: Vec<_> = edits().map(|(_, after)| after.product.card.id.clone()).collect();
            let mut known = products::stored(tx, &ids).await?;
            let rewrite = |(before, after): (&CatalogEntry, &CatalogEntry)| {
                rewrite(before, after, known.remove(&after.product.card.id)?)
            };
            let altered: Vec<_> = compute(ids.len(), || edits().filter_map(rewrite).collect());
            tx.save_products(cause, &altered).await?;
        }
        // Availability is recorded in categories as a separate change, which an undo never replays.
        let flips = Cause {
            reason: Some("Undo of an import".into()),
            ..Cause::new(&cause.actor, Source::Catalog)
        };
        tx.lock_categories(others).await?;
        tx.record_availability(&flips).await?;
        tx.use_catalog_change_id();
        Ok(())
    }
}

fn rewrite(
    before: &CatalogEntry,
    after: &CatalogEntry,
    old: StoredProduct,
) -> Option<ProductWrite> {
    let now = &old.entry;
    if before.deleted || after.deleted || now.deleted {
        return None;
    }
    let product = restored(&before.product, &after.product, &now.product);
    let absent =
        !product.published && if now.absent == after.absent { before.absent } else { now.absent };
    let new = CatalogEntry { product, deleted: false, absent };
    (new != *now).then_some(ProductWrite { old: Some(old), new })
}
