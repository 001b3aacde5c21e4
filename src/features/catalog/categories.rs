use serde::Serialize;
use utoipa::ToSchema;

use super::Catalog;
use crate::{
    auth::Rights,
    domain::{CategoryId, Platform, Settings, SettingsEdit, Source, Version, plan::OrderingPlan},
    engine::{Locks, Receipt, Scope, Transaction, WriteContext},
    error::Result,
    features::paging::{Page, Paging},
    mirror::view::View,
    refusal::refuse,
    store::{categories, categories::Category, plans, rules},
};

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Category)]
pub struct Summary {
    pub id: CategoryId,
    #[serde(flatten)]
    pub settings: Settings,
    /// Its id in the connected shop, if it comes from there. Its members are then the shop's to decide.
    #[schema(required)]
    pub collection: Option<String>,
    /// How many members it has, served or not.
    pub size: usize,
    /// How many products a rule, a pull or a complete import has taken out, and keeps a place for.
    pub away: usize,
    pub version: Version,
    #[schema(required)]
    pub ordering_plan: Option<OrderingPlan>,
    #[serde(flatten)]
    pub failure: rules::RuleFailure,
}

impl From<Category> for Summary {
    fn from(Category { id, settings, collection, size, away, version, .. }: Category) -> Self {
        Self {
            id,
            settings,
            collection,
            size,
            away,
            version,
            ordering_plan: None,
            failure: Default::default(),
        }
    }
}

impl Catalog {
    pub async fn category(&self, id: &CategoryId) -> Result<Summary> {
        let db = self.reads.get().await?;
        let category = View::of(&db, id, None).await?.category;
        let failure = rules::failures(&db).await?.remove(id).unwrap_or_default();
        let ordering_plan = plans::ordering(&db, Some(id)).await?.remove(id);
        Ok(Summary { failure, ordering_plan, ..category.into() })
    }

    pub async fn categories(
        &self,
        rights: &Rights,
        text: &str,
        deleted: bool,
        paging: &Paging,
    ) -> Result<Page<Summary>> {
        let (after, db) = (paging.decode_cursor()?, self.reads.get().await?);
        let found =
            categories::search(&db, rights.within(), text, deleted, after.as_ref(), paging.fetch())
                .await?;
        let (mut failures, mut plans) =
            (rules::failures(&db).await?, plans::ordering(&db, None).await?);
        let page = paging.page(found, |category| category.id.clone());
        let mut failure = |id: &_| failures.remove(id).unwrap_or_default();
        Ok(page.map(|category| Summary {
            failure: failure(&category.id),
            ordering_plan: plans.remove(&category.id),
            ..category.into()
        }))
    }

    pub async fn put_category(
        &self,
        context: &WriteContext,
        id: &CategoryId,
        edit: SettingsEdit,
    ) -> Result<Summary> {
        let write = async move |tx: &mut Transaction| {
            tx.lock_or_create(std::slice::from_ref(id)).await?;
            let Category { settings: old, collection, .. } = tx.category_or_deleted(id)?;
            let settings = old.edited(id, edit);
            if settings.push
                && !old.push
                && collection.as_deref().is_some_and(|it| !Platform::is_shopify_id(it))
            {
                refuse!(
                    InvalidInput,
                    "`push` is for Shopify alone; the shop of {id:?} keeps no order of its own, so its storefront takes the order from Endcap"
                );
            }
            let draft = tx.draft(id, Scope::States, vec![]).await?;
            tx.record(&tx.cause(Source::Edit), id, draft, Some(settings.clone())).await?;
            let ordering_plan = tx.ordering_plan(id).await?;
            Ok(Summary { settings, ordering_plan, ..tx.category_or_deleted(id)?.clone().into() })
        };
        self.engine.write(context, Locks::category(id), write).await
    }

    /// Removes every member, as one recorded change. The history stays.
    pub async fn delete_category(
        &self,
        context: &WriteContext,
        id: &CategoryId,
    ) -> Result<Receipt> {
        let write = async |tx: &mut Transaction| {
            tx.category(id)?;
            tx.delete_category(&tx.cause(Source::Edit), id).await?;
            Ok(tx.receipt())
        };
        self.engine.write(context, Locks::category(id), write).await
    }
}
