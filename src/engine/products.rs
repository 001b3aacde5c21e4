//! Writing products with their history, and carrying that into their categories.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use futures_util::try_join;

use super::Transaction;
use crate::{
    compute::compute,
    error::Result,
    ranking::{
        Availability, CategoryId, Cause, ProductId,
        catalog::history::{CatalogChange, Filed, HistoryLine},
        history::chain::LinesDigest,
        order::draft::Draft,
    },
    store::{
        details, members,
        products::{self, Stored},
        skus,
    },
};

/// A transaction's write to products. It is one record in the catalog's chain.
pub(super) struct CatalogWrite {
    cause: Cause,
    pub revision: i64,
    lines: LinesDigest,
}

/// What a catalog write means for categories.
#[derive(Default)]
pub struct CatalogEffect {
    /// Each category with an edited member, and those whose stock or publication flipped.
    flips: BTreeMap<CategoryId, Vec<(ProductId, Availability)>>,
}

/// A product that is new or altered.
pub struct Rewrite {
    pub old: Option<Stored>,
    pub new: Filed,
}

impl CatalogEffect {
    pub fn categories(&self) -> Vec<CategoryId> {
        self.flips.keys().cloned().collect()
    }
}

impl Rewrite {
    /// The SKUs of the first that the second lacks.
    fn skus_beyond<'a>(
        these: Option<&'a Filed>,
        those: Option<&'a Filed>,
    ) -> impl Iterator<Item = (&'a str, &'a ProductId)> {
        let skus = |of: Option<&'a Filed>| -> BTreeSet<_> {
            let products = of.into_iter().map(|filed| &filed.product);
            products.flat_map(|product| product.skus().map(|sku| (sku, &product.card.id))).collect()
        };
        let those = skus(those);
        skus(these).into_iter().filter(move |sku| !those.contains(sku))
    }

    fn sides(&self) -> (Option<&Filed>, Option<&Filed>) {
        (self.old.as_ref().map(|old| &old.filed), Some(&self.new))
    }
}

impl Transaction<'_> {
    /// Needs [`Scope::Catalog`](super::Scope::Catalog). The first cause in a transaction is the one recorded.
    pub async fn open_catalog(&mut self, cause: &Cause) -> Result<CatalogEffect> {
        if self.catalog.is_none() {
            let (revision, clock) = products::next_revision(&self.db).await?;
            self.now = self.now.max(self.engine.clock.read(clock));
            let lines = LinesDigest::default();
            self.catalog = Some(CatalogWrite { cause: cause.clone(), revision, lines });
        }
        Ok(CatalogEffect::default())
    }

    /// Saves a batch of products. Each may come once.
    pub async fn save_products(
        &mut self,
        batch: &[Rewrite],
        effect: &mut CatalogEffect,
    ) -> Result<()> {
        let known = batch.iter().filter(|rewrite| rewrite.old.is_some());
        let available: HashMap<_, _> =
            known.map(|one| (&one.new.product.card.id, one.new.product.availability())).collect();
        if !available.is_empty() {
            let ids: Vec<_> = available.keys().copied().cloned().collect();
            for (category, product, was) in members::memberships(&self.db, &ids).await? {
                let is = available[&product];
                let flip = (was != is).then_some((product, is));
                effect.flips.entry(category).or_default().extend(flip);
            }
        }
        if batch.is_empty() || self.is_dry_run() {
            return Ok(());
        }
        let write = self.catalog.as_mut().expect("the catalog is opened before it is written");
        let (revision, first) = (write.revision, write.lines.count() as i32 + 1);
        let lines = compute(batch.len(), || {
            let lines: Vec<HistoryLine> = batch.iter().map(|one| (&one.new).into()).collect();
            lines.iter().for_each(|line| write.lines.add(line));
            lines
        });
        let sides = || batch.iter().map(Rewrite::sides);
        let gone: Vec<_> = sides().flat_map(|(old, new)| Rewrite::skus_beyond(old, new)).collect();
        let come: Vec<_> = sides().flat_map(|(old, new)| Rewrite::skus_beyond(new, old)).collect();
        let rows = batch.iter().map(|Rewrite { old, new }| {
            // One that is made again after it was deleted is new.
            let kept =
                old.as_ref().filter(|old| !old.filed.deleted || old.filed.product == new.product);
            (new, kept.map_or(self.now, |old| old.first_seen))
        });
        let rows: Vec<_> = rows.collect();
        try_join!(
            products::save(&self.db, &rows, revision),
            details::append_lines(&self.db, revision, first, &lines),
            skus::remove(&self.db, &gone),
            skus::add(&self.db, &come),
        )?;
        self.rows += batch.len();
        Ok(())
    }

    /// Deletes a product or brings it back. Needs the same scope.
    pub async fn set_deleted(
        &mut self,
        cause: &Cause,
        id: &ProductId,
        deleted: bool,
    ) -> Result<()> {
        let mut effect = self.open_catalog(cause).await?;
        let old = products::stored(&self.db, std::slice::from_ref(id)).await?.remove(id);
        let Some(old) = old.filter(|old| old.filed.deleted != deleted) else { return Ok(()) };
        let new = Filed { deleted, ..old.filed.clone() };
        self.save_products(&[Rewrite { old: Some(old), new }], &mut effect).await
    }

    /// Has the receipt name the write to products as its change, if there was one.
    pub fn answer_with_products(&mut self) {
        let written = self.catalog.as_ref().filter(|write| write.lines.count() > 0);
        self.receipt.id = written.map(|write| write.cause.id).or(self.receipt.id);
    }

    /// Appends the write to products to the catalog's chain. Returns its revision, if there was one.
    pub(super) async fn seal_catalog(&mut self) -> Result<Option<i64>> {
        let written = self.catalog.take().filter(|write| write.lines.count() > 0);
        let Some(CatalogWrite { cause, revision, lines }) = written else { return Ok(None) };
        let (version, head) = details::head(&self.db).await?;
        let change = CatalogChange { version: version.next(), revision, at: self.now, cause };
        details::append_change(&self.db, &change, change.hash(head, lines)).await?;
        Ok(Some(revision))
    }

    /// Records a catalog write's effect on categories, all of which must be locked.
    pub async fn record_effect(
        &mut self,
        cause: &Cause,
        effect: &CatalogEffect,
        categories: &[CategoryId],
    ) -> Result<()> {
        for id in categories {
            let draft = self.draft_after(effect, id, Some(vec![])).await?;
            self.record(cause, id, draft, None).await?;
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
        if let Some((locked, write)) = self.locked.get_mut(id).zip(self.catalog.as_ref()) {
            locked.after.revise(write.revision);
        }
        Ok(draft)
    }
}
