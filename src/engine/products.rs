//! Writing products, and carrying that into their categories.

use std::collections::{BTreeMap, HashMap};

use super::Transaction;
use crate::{
    error::Result,
    ranking::{Availability, CategoryId, Product, ProductId, order::draft::Draft},
    store::{members, products},
};

/// What a catalog write means for categories.
pub struct CatalogEffect {
    revision: i64,
    /// Each category with an edited member, and those whose stock or publication flipped.
    flips: BTreeMap<CategoryId, Vec<(ProductId, Availability)>>,
}

impl CatalogEffect {
    pub fn categories(&self) -> Vec<CategoryId> {
        self.flips.keys().cloned().collect()
    }
}

impl Transaction<'_> {
    /// Needs [`Scope::Catalog`](super::Scope::Catalog).
    pub async fn open_catalog(&self) -> Result<CatalogEffect> {
        Ok(CatalogEffect {
            revision: products::next_revision(&self.db).await?,
            flips: BTreeMap::new(),
        })
    }

    /// Saves a batch of products that are new or altered.
    pub async fn save_products(
        &mut self,
        batch: &[Product],
        effect: &mut CatalogEffect,
    ) -> Result<()> {
        if batch.is_empty() {
            return Ok(());
        }
        let available: HashMap<_, _> =
            batch.iter().map(|product| (&product.card.id, product.availability())).collect();
        let ids: Vec<_> = available.keys().copied().cloned().collect();
        for (category, product, was) in members::memberships(&self.db, &ids).await? {
            let is = available[&product];
            effect.flips.entry(category).or_default().extend((was != is).then_some((product, is)));
        }
        if !self.intent.dry_run {
            products::save(&self.db, batch, effect.revision).await?;
        }
        self.rows += batch.len();
        self.revision = Some(effect.revision);
        Ok(())
    }

    /// Deletes a product or brings it back. Needs the same scope.
    pub async fn set_deleted(&mut self, id: &ProductId, deleted: bool) -> Result<()> {
        if !self.is_dry_run() {
            let revision = products::next_revision(&self.db).await?;
            let altered = products::set_deleted(&self.db, id, deleted, revision).await?;
            self.revision = self.revision.max(altered.then_some(revision));
        }
        Ok(())
    }

    /// As [`Self::draft`], with a catalog write's effect on the category already in it.
    pub async fn draft_after(
        &mut self,
        effect: &CatalogEffect,
        id: &CategoryId,
        mut named: Option<Vec<ProductId>>,
    ) -> Result<Draft> {
        let Some(flips) = effect.flips.get(id) else { return self.draft(id, named).await };
        if let Some(named) = &mut named {
            named.extend(flips.iter().map(|(product, _)| product.clone()));
        }
        let mut draft = self.draft(id, named).await?;
        for (product, availability) in flips {
            // An editor may have removed it before the category was locked.
            if draft.state(product).is_some() {
                draft.alter(product, |state| state.availability = *availability)?;
            }
        }
        if let Some(locked) = self.locked.get_mut(id) {
            locked.after.revise(effect.revision);
        }
        Ok(draft)
    }
}
