//! What a write's closure works with: its connection, and the categories that it has locked.

use std::{
    collections::{BTreeMap, HashSet},
    ops::Deref,
    sync::Arc,
};

use futures_util::{TryFutureExt, future::try_join_all, try_join};

use super::{
    Receipt, WriteContext,
    prefetch::{MAX_PREFETCH, Prefetched, Wanted},
    products::CatalogWrite,
};
use crate::{
    clock::Clock,
    domain::{Actor, CategoryId, Cause, Change, ProductId, Source, Time},
    error::Result,
    mirror::{
        Mirror,
        publish::{CategoryUpdate, Patch},
        view::no_category,
    },
    store::{
        BATCH, WriteConnection, Writer, categories, categories::Category, members, statistics,
    },
};

/// The most cards that a commit reads to hand to Redis.
const MAX_PATCHED_CARDS: usize = 250;

/// It lends its [`Writer`] to the functions of `store`, but only the engine can commit it.
pub struct Transaction {
    db: Arc<WriteConnection>,
    pub(super) mirror: Mirror,
    pub(super) clock: Clock,
    pub actor: Actor,
    /// The time at which its last lock on products or categories was taken.
    pub now: Time,
    pub(super) locked: BTreeMap<CategoryId, Locked>,
    pub(super) catalog: Option<CatalogWrite>,
    pub(super) receipt: Receipt,
    /// The products that have joined a category, or whose details were written.
    pub(super) stale_cards: HashSet<ProductId>,
    /// How many rows of any table it has written.
    pub(super) rows: usize,
    /// Whether it has left a gap between scores nearly used up.
    pub(super) is_crowded: bool,
}

pub(super) struct Locked {
    pub before: Category,
    /// The category as this transaction has written it so far.
    pub saved: Category,
    /// The same, with edits that are no change of their own, and that the next write saves.
    pub after: Category,
    /// The change that leads from `before` to `after`, if Redis can take it in one script.
    pub only_change: Option<Arc<Change>>,

    /// Members prefetched at the version in `saved`; cleared after each change.
    pub prefetched: Prefetched,
}

impl Deref for Transaction {
    type Target = Writer;

    fn deref(&self) -> &Writer {
        &self.db
    }
}

impl Transaction {
    pub(super) fn new(
        db: Arc<WriteConnection>,
        context: &WriteContext,
        mirror: &Mirror,
        clock: &Clock,
    ) -> Self {
        Self {
            db,
            mirror: mirror.clone(),
            clock: clock.clone(),
            actor: context.actor.clone(),
            now: Time::MIN_UTC,
            locked: BTreeMap::new(),
            catalog: None,
            receipt: Receipt::new(context.dry_run),
            stale_cards: HashSet::new(),
            rows: 0,
            is_crowded: false,
        }
    }

    /// The cause of a new change by this write's actor.
    pub fn cause(&self, source: Source) -> Cause {
        Cause::new(&self.actor, source)
    }

    /// What has been recorded so far.
    pub fn receipt(&self) -> Receipt {
        let only = self.locked.values().next().filter(|_| self.locked.len() == 1);
        Receipt { version: only.map(|locked| locked.after.version), ..self.receipt.clone() }
    }

    /// A locked category that exists.
    pub fn category(&self, id: &CategoryId) -> Result<&Category> {
        let category = self.category_or_deleted(id)?;
        if category.settings.deleted { Err(no_category(id).into()) } else { Ok(category) }
    }

    pub fn category_or_deleted(&self, id: &CategoryId) -> Result<&Category> {
        Ok(&self.locked.get(id).ok_or_else(|| no_category(id))?.after)
    }

    /// Locks these categories, and those that have a member which was saved, all in id order.
    pub async fn lock_categories(&mut self, ids: &[CategoryId]) -> Result<()> {
        let mut wanted: BTreeMap<_, _> =
            ids.iter().map(|id| (id.clone(), Wanted::default())).collect();
        wanted.extend(self.catalog.iter().flat_map(CatalogWrite::wanted));
        wanted.retain(|id, _| !self.locked.contains_key(id));
        self.lock_and_prefetch(&Vec::from_iter(wanted)).await
    }

    /// As [`Self::lock_categories`], where some may be new. Those count as deleted until they get settings.
    pub async fn lock_or_create(&mut self, ids: &[CategoryId]) -> Result<()> {
        categories::reserve(self, ids).await?;
        self.lock_categories(ids).await?;
        // Only a dry run lacks any, as it has reserved none.
        for id in ids {
            if !self.locked.contains_key(id) {
                self.add_locked(Category::reserved(id), categories::now(self).await?);
            }
        }
        Ok(())
    }

    pub(super) async fn lock_and_prefetch(
        &mut self,
        wanted: &[(CategoryId, Wanted)],
    ) -> Result<()> {
        let ids: Vec<_> = wanted.iter().map(|(id, _)| id.clone()).collect();
        let worthwhile = wanted.iter().filter(|(_, it)| it.is_small() && ids.len() <= MAX_PREFETCH);
        let prefetch = worthwhile.map(|(id, wanted)| {
            Prefetched::read(self, id, wanted).map_ok(move |prefetched| (id, prefetched))
        });
        let (locked, prefetched) = try_join!(categories::lock(self, &ids), try_join_all(prefetch))?;
        locked.into_iter().for_each(|(category, now)| self.add_locked(category, now));
        for (id, prefetched) in prefetched {
            self.locked.entry(id.clone()).and_modify(|locked| locked.prefetched = prefetched);
        }
        Ok(())
    }

    pub(super) fn is_dry_run(&self) -> bool {
        self.receipt.dry_run
    }

    /// Writes what is left, and commits. Returns what has become of each category that it wrote.
    pub(super) async fn commit(mut self) -> Result<Vec<CategoryUpdate>> {
        for locked in self.locked.values_mut().filter(|it| it.after != it.saved) {
            locked.after.mark_written(self.now);
            categories::save(&self.db, &locked.after).await?;
        }
        if self.rows > BATCH {
            statistics::record_bulk_write(&self).await?;
        }
        self.append_catalog_change().await?;

        // A large write is left to repairs, so that it keeps its locks no longer for Redis's sake.
        let is_small = self.stale_cards.len() <= MAX_PATCHED_CARDS;
        let stale = Vec::from_iter(self.stale_cards.into_iter().filter(|_| is_small));
        let (mut cards, ()) = try_join!(members::cards(&self.db, &stale), self.db.commit())?;
        let written = self.locked.into_values().filter(|it| it.after != it.before);
        let update = |Locked { before, after, only_change: change, .. }| {
            let cards =
                cards.extract_if(.., |(id, _)| *id == after.id).map(|(_, card)| card).collect();
            let is_patchable = is_small && (change.is_some() || before.version == after.version);
            let patch = is_patchable.then_some(Patch { change, cards });
            CategoryUpdate { from: before.stamp(), to: after, patch }
        };
        Ok(written.map(update).collect())
    }

    fn add_locked(&mut self, category: Category, now: Time) {
        self.now = self.now.max(self.clock.read(now));
        let locked = Locked {
            before: category.clone(),
            saved: category.clone(),
            after: category,
            only_change: None,
            prefetched: Prefetched::default(),
        };
        self.locked.insert(locked.after.id.clone(), locked);
    }
}
