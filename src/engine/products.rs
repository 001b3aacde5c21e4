//! Writing products with their history, and carrying that into their categories.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use futures_util::try_join;

use super::{Transaction, WriteContext};
use crate::{
    compute::compute,
    domain::{
        Availability, CategoryId, Cause, Member, ProductId, Time,
        catalog::history::{CatalogEntry, HistoryLine},
        history::chain::{LinesDigest, catalog_record},
        order::draft::Draft,
    },
    error::Result,
    store,
    store::{
        Db, catalog_history, categories,
        categories::Category,
        members, products,
        products::{Deleted, StoredProduct},
        skus,
    },
};

/// A write to this many products locks their categories along with them, and hands Redis their cards.
const FEW: usize = 100;

/// A transaction's write to products. It is one record in the catalog's chain.
pub(super) struct CatalogWrite {
    /// The first that products were saved for.
    cause: Option<Cause>,
    revision: i64,
    at: Time,
    lines: LinesDigest,
    /// Until the first are saved.
    few: Option<Few>,
    /// Each category with an edited member, and those whose stock or publication flipped.
    flips: BTreeMap<CategoryId, Vec<(ProductId, Availability)>>,
}

pub(super) struct ProductLocks {
    revision: (i64, Time),
    few: Option<Few>,
    categories: Vec<(Category, Time)>,
}

/// What was read of a few products along with their locks.
struct Few {
    stored: HashMap<ProductId, StoredProduct>,
    memberships: Vec<(CategoryId, Member)>,
}

/// A product that is new or altered.
pub struct ProductWrite {
    pub old: Option<StoredProduct>,
    pub new: CatalogEntry,
}

impl ProductLocks {
    /// The revision is drawn under the locks, so each product's revisions rise.
    pub(super) async fn take(
        db: &Db,
        context: &WriteContext,
        ids: &[ProductId],
    ) -> store::Result<Self> {
        if !context.dry_run && ids.len() <= FEW {
            let (stored, revision, categories, memberships) = try_join!(
                products::lock_and_read(db, ids),
                catalog_history::next_revision(db),
                categories::lock_with_members(db, ids),
                members::memberships(db, ids),
            )?;
            return Ok(Self { revision, few: Some(Few { stored, memberships }), categories });
        }
        if !context.dry_run {
            products::lock(db, ids).await?;
        }
        Ok(Self {
            revision: catalog_history::next_revision(db).await?,
            few: None,
            categories: vec![],
        })
    }
}

impl ProductWrite {
    /// The SKUs of the first that the second lacks.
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

    fn sides(&self) -> (Option<&CatalogEntry>, Option<&CatalogEntry>) {
        (self.old.as_ref().map(|old| &old.entry), Some(&self.new))
    }
}

impl Transaction<'_> {
    /// Locks all the products that it may save, at once and before any category.
    pub async fn lock_products(&mut self, ids: &[ProductId]) -> Result<()> {
        let locks = ProductLocks::take(&self.db, self.context, ids).await?;
        self.add_product_locks(locks);
        Ok(())
    }

    pub fn has_locked_products(&self) -> bool {
        self.catalog.is_some()
    }

    pub(super) fn add_product_locks(&mut self, locks: ProductLocks) {
        assert!(self.catalog.is_none() && self.locked.is_empty(), "products are locked first");
        let ProductLocks { revision: (revision, clock), few, categories } = locks;
        let (at, lines, flips) =
            (self.engine.clock.read(clock), Default::default(), BTreeMap::new());
        self.now = self.now.max(at);
        self.add_locked(categories);
        for (category, member) in few.iter().flat_map(|few| &few.memberships) {
            if let Some(locked) = self.locked.get_mut(category) {
                locked.cards = Some(vec![]);
                locked.prefetched.add(member.clone());
            }
        }
        self.catalog = Some(CatalogWrite { cause: None, revision, at, lines, few, flips });
    }

    /// Locked products, deleted ones too.
    pub async fn stored(&self, ids: &[ProductId]) -> Result<HashMap<ProductId, StoredProduct>> {
        let Some(few) = self.catalog.as_ref().and_then(|write| write.few.as_ref()) else {
            return Ok(products::stored(&self.db, ids).await?);
        };
        Ok(ids.iter().filter_map(|id| Some((id.clone(), few.stored.get(id)?.clone()))).collect())
    }

    /// The stock and publication of products that are to join a category, and stay so until the commit.
    pub async fn joining(&self, ids: &[ProductId]) -> Result<HashMap<ProductId, Availability>> {
        Ok(match self.is_dry_run() {
            true => products::availability(&self.db, ids, Deleted::Excluded).await?,
            false => products::lock_shared(&self.db, ids).await?,
        })
    }

    /// Saves a batch of products that are locked, or new. Each may come once.
    pub async fn save_products(&mut self, cause: &Cause, batch: &[ProductWrite]) -> Result<()> {
        let write = self.catalog.as_mut().expect("products are locked before they are saved");
        let known = batch.iter().filter(|rewrite| rewrite.old.is_some());
        let known: HashMap<_, _> =
            known.map(|one| (&one.new.product.card.id, &one.new.product)).collect();
        let memberships = match write.few.take().filter(|_| self.rows == 0) {
            Some(few) => few.memberships,
            None => {
                let ids: Vec<_> = known.keys().copied().cloned().collect();
                members::memberships(&self.db, &ids).await?
            }
        };
        for (category, Member { product, state, .. }) in memberships {
            let Some(new) = known.get(&product) else { continue };
            let (was, is) = (state.availability, new.availability());
            if let Some(cards) = self.locked.get_mut(&category).and_then(|it| it.cards.as_mut()) {
                cards.push(new.card.clone());
            }
            write.flips.entry(category).or_default().extend((was != is).then_some((product, is)));
        }
        if batch.is_empty() || self.context.dry_run {
            return Ok(());
        }
        write.cause.get_or_insert_with(|| cause.clone());
        let (revision, first) = (write.revision, write.lines.count() as i32 + 1);
        let lines = compute(batch.len(), || {
            let lines: Vec<HistoryLine> = batch.iter().map(|one| (&one.new).into()).collect();
            lines.iter().for_each(|line| write.lines.add(line));
            lines
        });
        let sides = || batch.iter().map(ProductWrite::sides);
        let gone: Vec<_> =
            sides().flat_map(|(old, new)| ProductWrite::skus_beyond(old, new)).collect();
        let come: Vec<_> =
            sides().flat_map(|(old, new)| ProductWrite::skus_beyond(new, old)).collect();
        let rows = batch.iter().map(|ProductWrite { old, new }| {
            // One that is made again after it was deleted is new.
            let kept =
                old.as_ref().filter(|old| !old.entry.deleted || old.entry.product == new.product);
            (new, kept.map_or(self.now, |old| old.first_seen), old.as_ref().map(|old| old.revision))
        });
        let rows: Vec<_> = rows.collect();
        try_join!(
            products::save(&self.db, &rows, revision),
            catalog_history::append_lines(&self.db, revision, first, &lines),
            skus::remove(&self.db, &gone),
            skus::add(&self.db, &come),
        )?;
        self.rows += batch.len();
        Ok(())
    }

    /// Deletes a locked product, or brings it back. False if there never was such a product.
    pub async fn set_deleted(
        &mut self,
        cause: &Cause,
        id: &ProductId,
        deleted: bool,
    ) -> Result<bool> {
        let Some(old) = self.stored(std::slice::from_ref(id)).await?.remove(id) else {
            return Ok(false);
        };
        if old.entry.deleted != deleted {
            let new = CatalogEntry { deleted, ..old.entry.clone() };
            self.save_products(cause, &[ProductWrite { old: Some(old), new }]).await?;
        }
        Ok(true)
    }

    /// Has the receipt name the write to products as its change, if there was one.
    pub fn use_catalog_change_id(&mut self) {
        let cause = self.catalog.as_ref().and_then(|write| write.cause.as_ref());
        self.receipt.id = cause.map(|cause| cause.id).or(self.receipt.id);
    }

    /// Of the write to products, if any was saved.
    pub(super) fn revision(&self) -> Option<i64> {
        self.catalog.as_ref().filter(|write| write.cause.is_some()).map(|write| write.revision)
    }

    /// Appends the write to products to the catalog's chain, if there was one. All such writes take
    /// turns from here to their commit.
    pub(super) async fn append_catalog_change(&mut self) -> Result<bool> {
        let Some(CatalogWrite { cause: Some(cause), revision, at, lines, .. }) =
            self.catalog.take()
        else {
            return Ok(false);
        };
        let record = catalog_record(revision, at, &cause, lines);
        catalog_history::append_change(&self.db, revision, at, &cause, &record).await?;
        Ok(true)
    }

    /// The categories that have a member which was saved.
    pub fn affected_categories(&self) -> Vec<CategoryId> {
        self.catalog.iter().flat_map(|write| write.flips.keys().cloned()).collect()
    }

    /// Records what saving products did to these categories, all of which must be locked.
    pub async fn record_availability(
        &mut self,
        cause: &Cause,
        categories: &[CategoryId],
    ) -> Result<()> {
        for id in categories {
            let draft = self.draft_with_availability(id, Some(vec![])).await?;
            self.record(cause, id, draft, None).await?;
        }
        Ok(())
    }

    /// As [`Self::draft`], with what saving products did to the category already in it.
    pub async fn draft_with_availability(
        &mut self,
        id: &CategoryId,
        mut named: Option<Vec<ProductId>>,
    ) -> Result<Draft> {
        let Some(flips) = self.catalog.as_mut().and_then(|write| write.flips.remove(id)) else {
            return self.draft(id, named).await;
        };
        if let Some(named) = &mut named {
            named.extend(flips.iter().map(|(product, _)| product.clone()));
        }
        let mut draft = self.draft(id, named).await?;
        for (product, availability) in flips {
            // An editor may have removed it before the category was locked.
            if draft.state(&product).is_some() {
                draft.alter(&product, |state| state.availability = availability)?;
            }
        }
        if let Some((revision, locked)) = self.revision().zip(self.locked.get_mut(id)) {
            locked.after.revision = revision;
        }
        Ok(draft)
    }
}
