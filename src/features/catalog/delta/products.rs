//! Compares a delta's products with the catalog, and saves those that differ.

use std::collections::HashMap;

use super::DeltaWriter;
use crate::{
    compute::compute,
    domain::{
        Availability, Cause, ProductId, Time,
        catalog::{
            delta::{Authority, ListedProduct},
            history::CatalogEntry,
        },
    },
    engine::{ProductWrite, Transaction},
    error::Result,
    files::ImportError,
    refusal::{Code, Refusal, RefusalCause},
    store::{
        BATCH, Db,
        products::{self, StoredProduct},
        skus,
    },
};

/// Bounds the size of one statement.
const VARIANTS_IN_A_BATCH: usize = 5 * BATCH;

/// What is still needed of a source's product once it is saved.
pub struct SourceProduct {
    pub id: ProductId,
    /// The product's availability and name; `None` unless it is locked or new.
    pub state: Option<(Availability, Box<str>)>,
}

/// The products that may need writing. They reuse the source's vector, which can be most of an import's memory.
#[derive(Default)]
pub struct ProductDiff {
    listed: Vec<ListedProduct>,
    /// For each product in `listed`, its index in the source and how it compares with the catalog.
    found: Vec<(usize, DiffKind)>,
    /// Their rows, if those have already been read under their locks.
    pub stored: Option<HashMap<ProductId, StoredProduct>>,
}

#[derive(Clone, Copy, PartialEq)]
enum DiffKind {
    Same,
    New,
    MayDiffer,
}

impl SourceProduct {
    pub fn new(id: &ProductId) -> Self {
        Self { id: id.clone(), state: None }
    }
}

impl ProductDiff {
    pub fn all(listed: Vec<ListedProduct>) -> Self {
        Self {
            found: (0..listed.len()).map(|index| (index, DiffKind::MayDiffer)).collect(),
            listed,
            stored: None,
        }
    }
    pub fn known_ids(&self) -> Vec<ProductId> {
        known_ids(&self.listed, &self.found)
    }
}

impl DeltaWriter<'_> {
    /// Compares the source with the catalog, without locks. Returns all its products, and those that differ.
    pub(super) async fn diff_products(
        &mut self,
        db: &Db,
        mut listed: Vec<ListedProduct>,
    ) -> Result<(Vec<SourceProduct>, ProductDiff)> {
        let all = listed.iter().map(|one| SourceProduct::new(&one.id)).collect();
        let mut kinds = Vec::with_capacity(listed.len());

        while let rest @ [_, ..] = &listed[kinds.len()..] {
            let batch = &rest[..batch_size(rest)];
            let ids: Vec<_> = batch.iter().map(|one| one.id.clone()).collect();
            let known = products::stored(db, &ids).await?;
            let found: Vec<_> = compute(batch.len(), || {
                batch.iter().map(|one| classify(one, known.get(&one.id))).collect()
            });
            let same = found.iter().filter(|found| **found == DiffKind::Same).count();
            self.outcome.unchanged += same;
            self.advance(same);
            self.find_variant_owners(db, batch, &found).await?;
            kinds.extend(found);
        }
        // A few new products among known ones are more likely mistyped, and each gets its own error.
        let new = kinds.iter().filter(|kind| **kind == DiffKind::New).count();
        let new = new - self.variant_owners.len();
        let nameless = self.options.file.as_ref().filter(|file| !file.columns.contains_key("name"));
        if let Some(file) = nameless.filter(|_| new > 1 && new * 2 > kinds.len()) {
            return Err(Refusal::from(ImportError::nameless(new, file)).into());
        }
        let mut each = kinds.iter();
        listed.retain(|_| each.next() != Some(&DiffKind::Same));
        let found = kinds.into_iter().enumerate().filter(|(_, found)| *found != DiffKind::Same);
        Ok((all, ProductDiff { listed, found: found.collect(), stored: None }))
    }

    async fn find_variant_owners(
        &mut self,
        db: &Db,
        batch: &[ListedProduct],
        kinds: &[DiffKind],
    ) -> Result<()> {
        let new = batch.iter().zip(kinds).filter(|(_, kind)| **kind == DiffKind::New);
        let nameless = new.filter(|(one, _)| one.edit.name.is_none());
        let ids: Vec<&str> = nameless.map(|(one, _)| one.id.as_ref()).collect();
        if self.options.file.is_some() && !ids.is_empty() {
            let owners = skus::owners(db, &ids).await?.into_iter();
            self.variant_owners.extend(owners.filter_map(|(sku, mut all)| Some((sku, all.pop()?))));
        }
        Ok(())
    }

    pub(super) async fn save(
        &mut self,
        tx: &mut Transaction,
        cause: &Cause,
        differing: ProductDiff,
        saved: &mut [SourceProduct],
    ) -> Result<()> {
        let (mut listed, mut found) = (differing.listed.into_iter(), differing.found.into_iter());
        let (is_read, mut known) =
            (differing.stored.is_some(), differing.stored.unwrap_or_default());
        while listed.len() > 0 {
            let size = batch_size(listed.as_slice());
            if !is_read {
                let ids = known_ids(&listed.as_slice()[..size], found.as_slice());
                known = products::stored(tx, &ids).await?;
            }
            let batch = found.by_ref().map(|(index, _)| index).zip(listed.by_ref()).take(size);
            let altered = compute(size, || self.compare(batch, &mut known, saved, tx.now))?;
            if self.problems.total == 0 {
                tx.save_products(cause, &altered).await?;
            }
            self.advance(size);
        }
        Ok(self.check_errors()?)
    }

    fn compare(
        &mut self,
        batch: impl Iterator<Item = (usize, ListedProduct)>,
        known: &mut HashMap<ProductId, StoredProduct>,
        saved: &mut [SourceProduct],
        now: Time,
    ) -> Result<Vec<ProductWrite>> {
        let mut altered = Vec::new();
        for (index, listed) in batch {
            if let Some(owner) = self.variant_owners.get::<str>(listed.id.as_ref()) {
                let detail = format!("{:?} is a variant of the product {owner:?}", listed.id);
                let cure =
                    "add a row for that product, and give its id in this row under \"parent SKU\"";
                self.report_error(
                    listed.line,
                    ["id", "sku"],
                    Code::InvalidInput.because(detail),
                    cure,
                )?;
                continue;
            }
            let stored = known.remove(&listed.id);
            let (line, old) = (listed.line, stored.as_ref().filter(|old| !old.entry.deleted));
            let new = match edited(listed, old, now) {
                Ok(new) => new,
                Err(refusal) => {
                    let cure = match refusal.cause {
                        Some(RefusalCause::NeedsName) => "give it one, or correct its id",
                        _ => "or read fewer columns into them",
                    };
                    self.report_error(line, ["name", "id"], refusal, cure)?;
                    continue;
                }
            };
            saved[index].state =
                Some((new.product.availability(), new.product.card.name.as_str().into()));
            self.outcome.add_product(old.map(|old| &old.entry.product), &new.product);
            if old.is_none_or(|old| old.entry != new) {
                altered.push(ProductWrite { old: stored, new });
            }
        }
        Ok(altered)
    }

    /// Fills in the product names in the outcome's samples.
    pub(super) async fn name_samples(&mut self, db: &Db, saved: &[SourceProduct]) -> Result<()> {
        let mut samples = self.outcome.unnamed();
        if samples.is_empty() {
            return Ok(());
        }
        let ids: Vec<_> = samples.iter().map(|(id, _)| (*id).clone()).collect();
        let stored = products::names(db, &ids).await?;
        let mut names: HashMap<_, _> =
            ids.iter().map(|id| (id, stored.get(id).map_or("", String::as_str))).collect();
        // The source's names take precedence, since a dry run has not saved them.
        for (id, (_, new)) in saved.iter().filter_map(|one| Some((&one.id, one.state.as_ref()?))) {
            names.entry(id).and_modify(|name| *name = new);
        }
        for (id, name) in &mut samples {
            **name = names[id].to_owned();
        }
        Ok(())
    }
}

pub async fn unpublish(tx: &mut Transaction, cause: &Cause, absent: Vec<ProductId>) -> Result<()> {
    for ids in absent.chunks(BATCH) {
        let mut known = products::stored(tx, ids).await?;
        let on_sale = ids.iter().filter_map(|id| known.remove(id));
        let altered = on_sale.filter(|old| old.entry.product.published).map(|old| {
            let mut new = CatalogEntry { absent: true, ..old.entry.clone() };
            new.product.published = false;
            ProductWrite { old: Some(old), new }
        });
        tx.save_products(cause, &altered.collect::<Vec<_>>()).await?;
    }
    Ok(())
}

fn known_ids(listed: &[ListedProduct], found: &[(usize, DiffKind)]) -> Vec<ProductId> {
    let known = listed.iter().zip(found).filter(|(_, (_, found))| *found != DiffKind::New);
    known.map(|(one, _)| one.id.clone()).collect()
}

fn classify(listed: &ListedProduct, stored: Option<&StoredProduct>) -> DiffKind {
    let Some(old) = stored else { return DiffKind::New };
    let is_same = edited(listed.clone(), stored, old.first_seen).is_ok_and(|new| new == old.entry);
    if is_same { DiffKind::Same } else { DiffKind::MayDiffer }
}

fn batch_size(listed: &[ListedProduct]) -> usize {
    let mut variants = 0;
    let fitting = listed.iter().take(BATCH).take_while(|product| {
        variants += product.edit.variants.iter().flatten().map(Vec::len).sum::<usize>();
        variants <= VARIANTS_IN_A_BATCH
    });
    fitting.count().max(1)
}

fn edited(
    mut listed: ListedProduct,
    old: Option<&StoredProduct>,
    now: Time,
) -> Result<CatalogEntry, Refusal> {
    let was_absent = old.is_some_and(|old| old.entry.absent);
    if listed.market.is_some() {
        let product = listed.apply(old.map(|old| &old.entry.product), now)?;
        return Ok(CatalogEntry { product, deleted: false, absent: was_absent });
    }
    // A product that returns to the source is republished, even if the source has no column for that.
    if was_absent && listed.authority == Authority::Full && listed.edit.name.is_some() {
        listed.edit.published.get_or_insert(true);
    }
    let absent = was_absent && listed.edit.published.is_none();
    let first_seen = old.map_or(now, |old| old.first_seen);
    let product = listed.apply(old.map(|old| &old.entry.product), first_seen)?;
    Ok(CatalogEntry { product, deleted: false, absent })
}
