//! The transaction that a write's closure gets: its connection, and the categories that it has locked.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    ops::Deref,
    sync::Arc,
};

use futures_util::{TryFutureExt, future::try_join_all, try_join};
use serde::Serialize;

use super::{
    Receipt, WriteContext,
    prefetch::{Prefetched, Wanted},
    products::CatalogWrite,
};
use crate::{
    auth::Rights,
    clock::Clock,
    domain::{Actor, CategoryId, Cause, Change, ProductId, Source, Time},
    error::Result,
    mirror::{
        Mirror,
        publish::{CategoryUpdate, Patch},
        view::no_category,
    },
    store::{
        BATCH, WriteConnection, Writer, categories,
        categories::Category,
        edit_history,
        edit_history::{EditAction, EditedKind},
        members, statistics,
    },
};

/// The most products whose cards a commit reads in order to patch Redis directly. It covers the largest feed.
const MAX_PATCHED_PRODUCTS: usize = 10_000;

/// Dereferences to a [`Writer`] for the functions of `store`, but only the engine can commit it.
pub struct Transaction {
    db: Arc<WriteConnection>,
    pub(super) mirror: Mirror,
    pub(super) clock: Clock,
    pub actor: Actor,
    /// What each change and each write to products is checked against.
    pub rights: Rights,
    /// The time at which the last lock on products or categories was taken.
    pub now: Time,
    pub(super) locked: BTreeMap<CategoryId, Locked>,
    pub(super) catalog: Option<CatalogWrite>,
    pub(super) receipt: Receipt,
    /// How many products and history entries were written. A bulk write makes the planner's statistics stale.
    pub(super) rows: usize,
    /// Whether a change has nearly used up a gap between scores, so that renormalization is due.
    pub(super) is_crowded: bool,
}

pub(super) struct Locked {
    pub before: Category,
    /// The category as this transaction has written it so far.
    pub saved: Category,
    /// `saved`, plus pending edits that are not changes of their own. The next change or the commit saves them.
    pub after: Category,
    /// The change that leads from `before` to `after`, if Redis can take it in one script.
    pub only_change: Option<Arc<Change>>,
    /// The members whose cards Redis needs, because they joined or their details were written. `None` if they are too
    /// many for one script.
    stale_cards: Option<Vec<ProductId>>,
    /// Members prefetched at the version in `saved`; cleared after each change.
    pub prefetched: Prefetched,
}

impl Locked {
    pub fn add_stale_cards(&mut self, products: impl Iterator<Item = ProductId>) {
        if let Some(stale) = &mut self.stale_cards {
            stale.extend(products.take(BATCH + 1));
        }
        self.stale_cards.take_if(|stale| stale.len() > BATCH);
    }

    /// The cards that one script needs to take Redis from `before` to `after`, or `None` if none can.
    fn cards_to_patch(&self) -> Option<&Vec<ProductId>> {
        let is_known = self.only_change.is_some() || self.before.version == self.after.version;
        self.stale_cards.as_ref().filter(|_| is_known)
    }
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
            rights: context.rights.clone(),
            now: Time::MIN_UTC,
            locked: BTreeMap::new(),
            catalog: None,
            receipt: Receipt::new(context.dry_run),
            rows: 0,
            is_crowded: false,
        }
    }

    pub fn cause(&self, source: Source) -> Cause {
        Cause::new(&self.actor, source)
    }

    /// Records what is done to a recipe or a plan, with how that is before and after.
    pub async fn record_edit<T: Serialize>(
        &self,
        subject: (EditedKind, impl ToString),
        action: EditAction,
        states: [Option<&T>; 2],
    ) -> Result<()> {
        let now = self.read_clock().await?;
        Ok(edit_history::record(self, (&self.actor, now), subject, action, states).await?)
    }

    /// The time at this point of the transaction, which is later than [`Self::now`].
    pub async fn read_clock(&self) -> Result<Time> {
        Ok(self.clock.read(categories::now(self).await?))
    }

    pub fn receipt(&self) -> Receipt {
        let only = self.locked.values().next().filter(|_| self.locked.len() == 1);
        Receipt { version: only.map(|locked| locked.after.version), ..self.receipt.clone() }
    }

    /// Returns a locked category, and refuses one that is deleted.
    pub fn category(&self, id: &CategoryId) -> Result<&Category> {
        let category = self.category_or_deleted(id)?;
        if category.settings.deleted { Err(no_category(id).into()) } else { Ok(category) }
    }

    pub fn category_or_deleted(&self, id: &CategoryId) -> Result<&Category> {
        Ok(&self.locked.get(id).ok_or_else(|| no_category(id))?.after)
    }

    /// Locks these categories and those that contain a saved product, all in id order.
    pub async fn lock_categories(&mut self, ids: &[CategoryId]) -> Result<()> {
        self.rights.check_categories(ids)?;
        let mut wanted: BTreeMap<_, _> =
            ids.iter().map(|id| (id.clone(), Wanted::default())).collect();
        wanted.extend(self.catalog.iter().flat_map(CatalogWrite::wanted));
        wanted.retain(|id, _| !self.locked.contains_key(id));
        self.lock_and_prefetch(&Vec::from_iter(wanted)).await
    }

    /// Like [`Self::lock_categories`], but creates missing ones, which count as deleted until they get settings.
    pub async fn lock_or_create(&mut self, ids: &[CategoryId]) -> Result<()> {
        categories::reserve(self, ids).await?;
        self.lock_categories(ids).await?;
        // A category is still missing only in a dry run, which reserves no rows.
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
        let worthwhile = wanted.iter().filter(|(_, it)| it.is_small());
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

    /// Writes what is pending and commits. Returns an update to publish for each category that changed.
    pub(super) async fn commit(mut self) -> Result<Vec<CategoryUpdate>> {
        for locked in self.locked.values_mut().filter(|it| it.after != it.saved) {
            locked.after.mark_written(self.now);
            categories::save(&self.db, &locked.after).await?;
        }
        if self.rows > BATCH {
            statistics::record_bulk_write(&self).await?;
        }
        self.append_catalog_change().await?;

        // A larger write leaves Redis to a repair, rather than keep its locks while it reads the cards.
        let stale =
            BTreeSet::from_iter(self.locked.values().filter_map(Locked::cards_to_patch).flatten());
        let is_small = stale.len() <= MAX_PATCHED_PRODUCTS;
        let stale = Vec::from_iter(stale.into_iter().filter(|_| is_small).cloned());
        let (found, ()) = try_join!(members::cards(&self.db, &stale), self.db.commit())?;
        let mut cards = HashMap::<_, Vec<_>>::new();
        for (categories, card) in found {
            categories.into_iter().for_each(|id| cards.entry(id).or_default().push(card.clone()));
        }
        let written = self.locked.into_values().filter(|it| it.after != it.before);
        let update = |locked: Locked| {
            let is_patchable = is_small && locked.cards_to_patch().is_some();
            let Locked { before, after, only_change: change, .. } = locked;
            let cards = cards.remove(&after.id).unwrap_or_default();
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
            stale_cards: Some(vec![]),
            prefetched: Prefetched::default(),
        };
        self.locked.insert(locked.after.id.clone(), locked);
    }
}
