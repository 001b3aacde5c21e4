//! Reads the history of a product's details.

use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use super::{Catalog, products::no_product};
use crate::{
    domain::{
        ActorKind, Cause, ProductId, Source,
        catalog::history::{CatalogChange, CatalogEntry, FieldChange},
    },
    error::Result,
    features::paging::{Page, Paging},
    store::catalog_history,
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
                let fields = before.map(|before| before.changes_to(&after));
                let CatalogChange { at, cause: Cause { id, actor, source, reason, .. }, .. } =
                    change;
                DetailsChange {
                    change: id,
                    at,
                    actor: actor.name,
                    actor_kind: actor.kind,
                    actor_id: actor.id,
                    source,
                    reason,
                    fields: fields.unwrap_or_default(),
                }
            };
        let mut page = paging.page(found, |(change, ..)| change.revision);
        // An undo that altered no product still has a line, so that it is on record.
        page.items.retain(|(_, before, after)| before.as_ref() != Some(after));
        Ok(page.map(describe))
    }
}
