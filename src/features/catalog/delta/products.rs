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
    /// With its name. `None` unless it is locked or new.
    pub state: Option<(Availability, Box<str>)>,
}

/// A product that may have to be written.
pub struct Differing {
    index: usize,
    listed: ListedProduct,
    /// False if the survey found that it is new.
    is_known: bool,
}

impl Applying<'_, '_> {
    /// Finds, with no lock, the products that are not as the source has them. Returns all of them too,
    /// in the source's order.
    pub(super) async fn survey(
        &mut self,
        listed: Vec<ListedProduct>,
    ) -> Result<(Vec<Saved>, Vec<Differing>)> {
        let all = listed.iter().map(|one| Saved { id: one.id.clone(), state: None }).collect();
        let listed = listed.into_iter().enumerate();
        let mut listed = Vec::from_iter(listed.map(|(index, listed)| Differing {
            index,
            listed,
            is_known: true,
        }));
        if self.tx.has_locked_products() || self.tx.is_dry_run() {
            return Ok((all, listed));
        }
        let (mut rest, mut are_same) = (&mut listed[..], Vec::new());
        while let Some(batch @ [_, ..]) = rest.split_off_mut(..batch_size(rest)) {
            let known = products::stored(&self.tx.db, &known_ids(batch)).await?;
            let before = are_same.len();
            compute(batch.len(), || {
                for Differing { listed, is_known, .. } in batch {
                    let old = known.get(&listed.id);
                    *is_known = old.is_some();
                    are_same.push(old.filter(|old| !old.filed.deleted).is_some_and(|old| {
                        edited(listed.clone(), Some(old), old.first_seen)
                            .is_ok_and(|new| new == old.filed)
                    }));
                }
            });
            let same = are_same[before..].iter().filter(|same| **same).count();
            self.outcome.unchanged += same;
            self.advance(same);
        }
        listed.retain(|one| !are_same[one.index]);
        Ok((all, listed))
    }

    pub(super) async fn save(
        &mut self,
        differing: Vec<Differing>,
        saved: &mut [Saved],
    ) -> Result<()> {
        let mut differing = differing.into_iter();
        while differing.len() > 0 {
            let size = batch_size(differing.as_slice());
            let mut known = self.tx.stored(&known_ids(&differing.as_slice()[..size])).await?;
            let batch = differing.by_ref().take(size);
            let altered = compute(size, || self.compare(batch, &mut known, saved))?;
            if self.problems.total == 0 {
                self.tx.save_products(self.cause, &altered).await?;
            }
            self.advance(size);
        }
        Ok(self.check_faults()?)
    }

    fn compare(
        &mut self,
        batch: impl Iterator<Item = Differing>,
        known: &mut HashMap<ProductId, Stored>,
        saved: &mut [Saved],
    ) -> Result<Vec<Rewrite>> {
        let mut altered = Vec::new();
        for Differing { index, listed, .. } in batch {
            let stored = known.remove(&listed.id);
            let (line, old) = (listed.line, stored.as_ref().filter(|old| !old.filed.deleted));
            let new = match edited(listed, old, self.tx.now) {
                Ok(new) => new,
                Err(refusal) => {
                    self.fault(line, ["name", "id"], refusal)?;
                    continue;
                }
            };
            saved[index].state =
                Some((new.product.availability(), new.product.card.name.as_str().into()));
            self.outcome.note_product(old.map(|old| &old.filed.product), &new.product);
            if old.is_none_or(|old| old.filed != new) {
                altered.push(Rewrite { old: stored, new });
            }
        }
        Ok(altered)
    }

    pub(super) async fn unpublish(&mut self, absent: Vec<ProductId>) -> Result<()> {
        for ids in absent.chunks(BATCH) {
            let mut known = self.tx.stored(ids).await?;
            let on_sale = ids.iter().filter_map(|id| known.remove(id));
            let altered = on_sale.filter(|old| old.filed.product.published).map(|old| {
                let mut new = Filed { absent: true, ..old.filed.clone() };
                new.product.published = false;
                Rewrite { old: Some(old), new }
            });
            self.tx.save_products(self.cause, &altered.collect::<Vec<_>>()).await?;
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
        for (id, (_, new)) in saved.iter().filter_map(|one| Some((&one.id, one.state.as_ref()?))) {
            names.entry(id).and_modify(|name| *name = new);
        }
        for (id, name) in &mut samples {
            **name = names[id].to_owned();
        }
        Ok(())
    }
}

pub(super) fn known_ids(batch: &[Differing]) -> Vec<ProductId> {
    batch.iter().filter(|one| one.is_known).map(|one| one.listed.id.clone()).collect()
}

fn batch_size(listed: &[Differing]) -> usize {
    let mut variants = 0;
    let fitting = listed.iter().take(BATCH).take_while(|product| {
        variants += product.listed.edit.variants.iter().flatten().map(Vec::len).sum::<usize>();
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
