//! Writes products with their history, and propagates their availability to their categories.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use futures_util::try_join;

use super::{Scope, Transaction, prefetch::Wanted};
use crate::{
    auth::Permission,
    domain::{
        Availability, CategoryId, Cause, ProductId, Step, Time, Version,
        catalog::history::{CatalogChange, CatalogEntry, Tally},
        history::chain::LinesDigest,
        order::draft::Draft,
    },
    error::Result,
    refusal::refuse,
    store,
    store::{BATCH, catalog_history, members, products, products::StoredProduct, skus},
};

/// A transaction's writes to products, which become one record in the catalog's hash chain.
#[derive(Default)]
pub(super) struct CatalogWrite {
    /// The cause of the first save; `None` until a product has been saved.
    cause: Option<Cause>,
    revision: i64,
    at: Time,
    lines: LinesDigest,
    tally: Tally,
    /// An undo's step that lists what it reverses.
    request: Option<String>,
    /// The deleted products that it has brought back. A dry run does not find them in the catalog.
    revived: HashMap<ProductId, Availability>,
    /// The saved products by category, each with its new availability if that has changed.
    members: BTreeMap<CategoryId, Vec<(ProductId, Option<Availability>)>>,
}

impl CatalogWrite {
    /// What to prefetch of each affected category: the members whose availability has changed.
    pub(super) fn wanted(&self) -> impl Iterator<Item = (CategoryId, Wanted)> {
        self.members.iter().map(|(id, saved)| {
            let flipped = saved.iter().filter(|(_, flip)| flip.is_some());
            let products = flipped.map(|(product, _)| product.clone()).collect();
            (id.clone(), Wanted { products, ranks: vec![] })
        })
    }
}

pub struct ProductWrite {
    pub old: Option<StoredProduct>,
    pub new: CatalogEntry,
}

impl ProductWrite {
    /// The SKUs that `these` has and `those` lacks.
    fn skus_beyond<'a>(
        these: Option<&'a CatalogEntry>,
        those: Option<&'a CatalogEntry>,
    ) -> impl Iterator<Item = (&'a str, &'a ProductId)> {
        let skus = |of: Option<&'a CatalogEntry>| -> BTreeSet<_> {
            let products = of.into_iter().map(|entry| &entry.product);
            products.flat_map(|product| product.skus().map(|sku| (sku, &product.card.id))).collect()
        };
        let those = skus(those);
        skus(these).into_iter().filter(move |sku| !those.contains(sku))
    }

    fn sides(&self) -> (Option<&CatalogEntry>, &CatalogEntry) {
        (self.old.as_ref().map(|old| &old.entry), &self.new)
    }
}

impl Transaction {
    /// Locks the products before it draws the revision, so that each product's revisions only increase.
    pub(super) async fn lock_products(&mut self, ids: &[ProductId]) -> Result<()> {
        // Locking takes one statement for each batch, and only the last can be pipelined.
        let mut ids = Vec::from_iter(ids);
        ids.sort_unstable();
        let mut batches = ids.chunks(BATCH);
        let last = batches.next_back().unwrap_or_default();
        for batch in batches {
            products::lock(self, batch).await?;
        }
        let ((), (revision, now)) =
            try_join!(products::lock(self, last), catalog_history::next_revision(self))?;
        let at = self.clock.read(now);
        self.now = self.now.max(at);
        self.catalog = Some(CatalogWrite { revision, at, ..CatalogWrite::default() });
        Ok(())
    }

    /// Reads the availability of products that will join a category, and share-locks them until the commit.
    pub async fn lock_availability(
        &self,
        ids: &[ProductId],
    ) -> Result<HashMap<ProductId, Availability>> {
        Ok(products::lock_shared(self, ids).await?)
    }

    /// Saves a batch of products that are locked or new. A product may be saved only once in a transaction.
    pub async fn save_products(&mut self, cause: &Cause, batch: &[ProductWrite]) -> Result<()> {
        if !batch.is_empty() {
            self.rights.require(Permission::WriteProducts)?;
        }
        let Some(mut write) = self.catalog.take() else {
            refuse!(Internal, "products were saved without their locks")
        };
        let known = batch.iter().filter(|one| one.old.is_some());
        let known: HashMap<_, _> =
            known.map(|one| (&one.new.product.card.id, &one.new.product)).collect();
        let ids: Vec<_> = known.keys().copied().cloned().collect();
        let (memberships, ()) =
            try_join!(members::memberships(self, &ids), self.write_rows(&mut write, cause, batch))?;
        for (category, product, old) in memberships {
            let flip = Some(known[&product].availability()).filter(|new| *new != old);
            write.members.entry(category).or_default().push((product, flip));
        }
        for ProductWrite { old, new } in batch {
            let old = old.as_ref().map(|old| &old.entry);
            self.receipt.products += usize::from(old != Some(new));
            match old.filter(|_| !new.deleted) {
                Some(old) if !old.deleted => write.tally.add(&old.product, &new.product),
                Some(_) => drop(
                    write.revived.insert(new.product.card.id.clone(), new.product.availability()),
                ),
                None => {}
            }
        }
        self.rows += batch.len();
        self.catalog = Some(write);
        Ok(())
    }

    async fn write_rows(
        &self,
        write: &mut CatalogWrite,
        cause: &Cause,
        batch: &[ProductWrite],
    ) -> store::Result<()> {
        if batch.is_empty() || self.is_dry_run() {
            return Ok(());
        }
        write.cause.get_or_insert_with(|| cause.clone());
        let revision = write.revision;
        let edits = Vec::from_iter(batch.iter().map(ProductWrite::sides));
        let lines = catalog_history::append_lines(self, revision, &mut write.lines, &edits).await?;
        let (mut only_offers, mut whole) = (Vec::new(), Vec::new());
        for (one @ ProductWrite { old, new }, line) in batch.iter().zip(lines) {
            let has_same_flags = |old: &&StoredProduct| {
                (old.entry.deleted, old.entry.absent) == (new.deleted, new.absent)
            };
            match old.as_ref().filter(has_same_flags).filter(|_| line.offers.is_some()) {
                Some(old) => only_offers.push((old, &new.product)),
                None => whole.push(one),
            }
        }
        let sides = || whole.iter().map(|one| one.sides()).map(|(old, new)| (old, Some(new)));
        let gone =
            Vec::from_iter(sides().flat_map(|(old, new)| ProductWrite::skus_beyond(old, new)));
        let added =
            Vec::from_iter(sides().flat_map(|(old, new)| ProductWrite::skus_beyond(new, old)));
        let rows = whole.iter().map(|ProductWrite { old, new }| {
            // A product that is created again after its deletion gets a new `first_seen`.
            let kept = old.as_ref().filter(|old| {
                !old.entry.deleted || old.entry.product == new.product || cause.undoes.is_some()
            });
            (new, kept.map_or(self.now, |old| old.first_seen), old.as_ref().map(|old| old.revision))
        });
        // This is not pipelined, so that a stale write fails here as contention, and not on a duplicate SKU.
        products::save(self, &Vec::from_iter(rows), revision).await?;
        products::save_offers(self, &only_offers, revision).await?;
        try_join!(skus::remove(self, &gone), skus::add(self, &added)).map(drop)
    }

    /// Deletes or restores a locked product. Returns whether it was deleted before; `None` if it never existed.
    pub async fn set_deleted(
        &mut self,
        cause: &Cause,
        id: &ProductId,
        deleted: bool,
    ) -> Result<Option<bool>> {
        let Some(old) = products::stored(self, std::slice::from_ref(id)).await?.remove(id) else {
            return Ok(None);
        };
        let was_deleted = old.entry.deleted;
        if was_deleted != deleted {
            let new = CatalogEntry { deleted, ..old.entry.clone() };
            self.save_products(cause, &[ProductWrite { old: Some(old), new }]).await?;
        }
        Ok(Some(was_deleted))
    }

    /// Makes the receipt report the id of the write to products, if there was one.
    pub fn use_catalog_change_id(&mut self) {
        let cause = self.catalog.as_ref().and_then(|write| write.cause.as_ref());
        self.receipt.id = cause.map(|cause| cause.id).or(self.receipt.id);
    }

    pub fn note_catalog_step(&mut self, step: Option<Step>) {
        if let Some(write) = &mut self.catalog {
            write.request = step.map(|step| serde_json::json!([step]).to_string());
        }
    }

    pub(super) fn revived(&self, product: &ProductId) -> Option<Availability> {
        self.catalog.as_ref()?.revived.get(product).copied()
    }

    /// The revision of the write to products, if any was saved.
    pub(super) fn revision(&self) -> Option<i64> {
        self.catalog.as_ref().filter(|write| write.cause.is_some()).map(|write| write.revision)
    }

    /// Appends any write to products to the catalog's hash chain. This serializes such writes until they commit.
    pub(super) async fn append_catalog_change(&mut self) -> Result<()> {
        if let Some(CatalogWrite {
            cause: Some(cause), revision, at, lines, tally, request, ..
        }) = self.catalog.take()
        {
            let change = CatalogChange { version: Version(0), revision, at, cause, request };
            catalog_history::append_change(self, &change, tally, &change.record(lines)).await?;
        }
        Ok(())
    }

    /// The categories that contain a saved product.
    pub fn affected_categories(&self) -> Vec<CategoryId> {
        self.catalog.iter().flat_map(|write| write.members.keys().cloned()).collect()
    }

    /// Records the saved products' availability in each affected category that has not been drafted since.
    pub async fn record_availability(&mut self, cause: &Cause) -> Result<()> {
        self.lock_categories(&[]).await?;
        for id in &self.affected_categories() {
            let draft = self.draft_with_availability(id, Scope::States, vec![]).await?;
            self.record(cause, id, draft, None).await?;
        }
        Ok(())
    }

    /// Like [`Self::draft`], with the saved products' new availability already applied.
    pub async fn draft_with_availability(
        &mut self,
        id: &CategoryId,
        scope: Scope,
        mut named: Vec<ProductId>,
    ) -> Result<Draft> {
        let Some(saved) = self.catalog.as_mut().and_then(|write| write.members.remove(id)) else {
            return self.draft(id, scope, named).await;
        };
        let flips = Vec::from_iter(
            saved.iter().filter_map(|(product, flip)| Some((product.clone(), (*flip)?))),
        );
        named.extend(flips.iter().map(|(product, _)| product.clone()));
        let mut draft = self.draft(id, scope, named).await?;
        for (product, availability) in flips {
            // An editor may have removed the product before the category was locked.
            if draft.state(&product).is_some() {
                draft.alter(&product, |state| state.availability = availability)?;
            }
        }
        if let Some((revision, locked)) = self.revision().zip(self.locked.get_mut(id)) {
            locked.after.revision = revision;
            locked.add_stale_cards(saved.into_iter().map(|(product, _)| product));
        }
        Ok(draft)
    }
}
