//! The products' share of a delta.

use std::collections::HashMap;

use super::Applying;
use crate::{
    compute::compute,
    engine::Rewrite,
    error::Result,
    ranking::{
        Availability, ProductId, Time,
        catalog::{
            delta::{Authority, ListedProduct},
            history::Filed,
        },
    },
    refusal::Refusal,
    store::{
        BATCH,
        products::{self, Stored},
    },
};

/// Bounds the size of one statement.
const VARIANTS_IN_A_BATCH: usize = 5 * BATCH;

/// What is still needed of a source's product once it is saved.
pub struct Saved {
    pub id: ProductId,
    pub availability: Availability,
    name: Box<str>,
}

impl Applying<'_, '_> {
    /// Saves the products that are new or altered. Returns all of them, in the source's order.
    pub(super) async fn save(&mut self, listed: Vec<ListedProduct>) -> Result<Vec<Saved>> {
        let mut saved = Vec::with_capacity(listed.len());
        let mut listed = listed.into_iter();
        while listed.len() > 0 {
            let size = batch_size(listed.as_slice());
            let ids: Vec<_> = listed.as_slice()[..size].iter().map(|one| one.id.clone()).collect();
            let mut known = products::stored(&self.tx.db, &ids).await?;
            let batch = listed.by_ref().take(size);
            let altered = compute(size, || self.compare(batch, &mut known, &mut saved))?;
            if self.problems.total == 0 {
                self.tx.save_products(&altered, &mut self.effect).await?;
            }
            self.advance(size);
        }
        self.check_faults()?;
        Ok(saved)
    }

    fn compare(
        &mut self,
        batch: impl Iterator<Item = ListedProduct>,
        known: &mut HashMap<ProductId, Stored>,
        saved: &mut Vec<Saved>,
    ) -> Result<Vec<Rewrite>, Refusal> {
        let mut altered = Vec::new();
        for product in batch {
            let stored = known.remove(&product.id);
            let (line, old) = (product.line, stored.as_ref().filter(|old| !old.filed.deleted));
            let new = match edited(product, old, self.tx.now) {
                Ok(new) => new,
                Err(refusal) => {
                    self.fault(line, ["name", "id"], refusal)?;
                    continue;
                }
            };
            let (card, availability) = (&new.product.card, new.product.availability());
            saved.push(Saved {
                id: card.id.clone(),
                availability,
                name: card.name.as_str().into(),
            });
            self.outcome.note_product(old.map(|old| &old.filed.product), &new.product);
            if old.is_none_or(|old| old.filed != new) {
                altered.push(Rewrite { old: stored, new });
            }
        }
        Ok(altered)
    }

    pub(super) async fn unpublish(&mut self, absent: Vec<ProductId>) -> Result<()> {
        for ids in absent.chunks(BATCH) {
            let mut known = products::stored(&self.tx.db, ids).await?;
            let on_sale = ids.iter().filter_map(|id| known.remove(id));
            let altered = on_sale.filter(|old| old.filed.product.published).map(|old| {
                let mut new = Filed { absent: true, ..old.filed.clone() };
                new.product.published = false;
                Rewrite { old: Some(old), new }
            });
            self.tx.save_products(&altered.collect::<Vec<_>>(), &mut self.effect).await?;
        }
        Ok(())
    }

    /// Gives names to the products that the outcome shows in categories.
    pub(super) async fn name_samples(&mut self, saved: &[Saved]) -> Result<()> {
        let mut samples = self.outcome.unnamed();
        if samples.is_empty() {
            return Ok(());
        }
        let ids: Vec<_> = samples.iter().map(|(id, _)| (*id).clone()).collect();
        let stored = products::labels(&self.tx.db, &ids, None).await?;
        let mut names: HashMap<_, _> =
            ids.iter().map(|id| (id, stored.get(id).map_or("", String::as_str))).collect();
        // A dry run has saved none of these.
        for product in saved {
            names.entry(&product.id).and_modify(|name| *name = &product.name);
        }
        for (id, name) in &mut samples {
            **name = names[id].to_owned();
        }
        Ok(())
    }
}

fn batch_size(listed: &[ListedProduct]) -> usize {
    let mut variants = 0;
    let fitting = listed.iter().take(BATCH).take_while(|product| {
        variants += product.edit.variants.iter().flatten().map(Vec::len).sum::<usize>();
        variants <= VARIANTS_IN_A_BATCH
    });
    fitting.count().max(1)
}

fn edited(mut listed: ListedProduct, old: Option<&Stored>, now: Time) -> Result<Filed, Refusal> {
    let was_absent = old.is_some_and(|old| old.filed.absent);
    // A catalog that has the product again puts it back on sale, though it may have no column for that.
    if was_absent && listed.authority == Authority::Full && listed.edit.name.is_some() {
        listed.edit.published.get_or_insert(true);
    }
    let absent = was_absent && listed.edit.published.is_none();
    let first_seen = old.map_or(now, |old| old.first_seen);
    let product = listed.apply(old.map(|old| &old.filed.product), first_seen)?;
    Ok(Filed { product, deleted: false, absent })
}
