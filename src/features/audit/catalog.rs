//! Lists the writes to products.

use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use super::{Audit, history::HistoryFilter};
use crate::{
    auth::Rights,
    domain::{
        ActorKind, Cause, ProductId, Source,
        catalog::history::{CatalogChange, FieldChange, Tally},
    },
    error::Result,
    features::{
        paging::{Page, Paging},
        recovery::selection,
    },
    mirror::view::check_range,
    store::catalog_search,
};

const PRODUCTS_SHOWN: usize = 3;

#[derive(Debug, Serialize, ToSchema)]
pub struct CatalogItem {
    /// Its id, which is the same in the categories that it changed.
    pub change: Uuid,
    pub at: DateTime<Utc>,
    pub actor: String,
    pub actor_kind: Option<ActorKind>,
    pub actor_id: Option<Uuid>,
    pub source: Source,
    pub reason: Option<String>,
    /// The change that it takes back; of several, the first.
    pub undoes: Option<Uuid>,
    pub undone: bool,
    /// How many products it wrote.
    pub total: usize,
    #[serde(flatten)]
    pub tally: Tally,
    /// The first three of them that match.
    pub items: Vec<WrittenProduct>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct WrittenProduct {
    pub product: ProductId,
    /// As the write left it.
    pub product_name: String,
    pub created: bool,
    pub fields: Vec<FieldChange>,
}

impl Audit {
    pub async fn catalog_history(
        &self,
        filter: &HistoryFilter,
        paging: &Paging,
    ) -> Result<Page<CatalogItem>> {
        check_range(filter.from, filter.to)?;
        let (before, db) = (paging.decode_cursor()?, self.reads.get().await?);
        let found = catalog_search::page(&db, filter, before, paging.fetch()).await?;
        let page = paging.page(found, |(_, change, _)| (change.at, change.revision));
        let (ids, revisions): (Vec<_>, Vec<_>) =
            page.items.iter().map(|(_, it, _)| (it.cause.id, it.revision)).unzip();
        let mut lines =
            catalog_search::first_lines(&db, filter, &revisions, PRODUCTS_SHOWN).await?;
        let (undone, _) = selection::undone(&db, &Rights::ALL, &ids).await?;
        // An undo that altered no product has one line all the same.
        let blank = Vec::from_iter(
            lines.extract_if(.., |(_, old, new)| old.as_ref() == Some(new)).map(|it| it.0),
        );
        Ok(page.map(|(total, CatalogChange { revision, at, cause, .. }, tally)| {
            let Cause { id, actor, source, reason, undoes, .. } = cause;
            let items = lines.extract_if(.., |line| line.0 == revision).map(|(_, old, new)| {
                WrittenProduct {
                    created: old.is_none(),
                    fields: old.map_or(vec![], |old| old.changes_to(&new)),
                    product: new.product.card.id,
                    product_name: new.product.card.name,
                }
            });
            CatalogItem {
                change: id,
                at,
                actor: actor.name,
                actor_kind: actor.kind,
                actor_id: actor.id,
                source,
                reason,
                undoes,
                undone: undone.get(&id) == Some(&true),
                total: total - usize::from(blank.contains(&revision)),
                tally,
                items: items.collect(),
            }
        }))
    }
}
