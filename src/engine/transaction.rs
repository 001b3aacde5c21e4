//! Opening a transaction, and its locks.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use futures_util::try_join;

use super::{
    Engine, Intent, Receipt, Scope,
    at_hand::{AtHand, HANDFUL},
    products::{CatalogWrite, ProductLocks},
};
use crate::{
    error::{Error, Result},
    mirror::view::no_category,
    queue::Turn,
    ranking::{Card, CategoryId, Change, Hash, Time},
    refusal::refuse,
    store::{
        self, Db,
        categories::{self, Category},
        idempotency, locks,
    },
};

const LONGEST_QUEUE: Duration = Duration::from_secs(20);

pub struct Transaction<'a> {
    pub(super) engine: &'a Engine,
    pub(super) intent: &'a Intent,
    pub db: Db,
    /// Taken under the locks.
    pub now: Time,
    pub(super) locked: BTreeMap<CategoryId, Locked>,
    pub(super) receipt: Receipt,
    /// How many rows of any table it has written.
    pub(super) rows: usize,
    pub(super) catalog: Option<CatalogWrite>,
    pub(super) turn: Option<Turn<'a, CategoryId>>,
}

pub(super) struct Locked {
    pub before: Category,
    /// As its row has it.
    pub saved: Category,
    pub after: Category,
    /// The change that leads from `before` to `after`, if Redis can take it as it is.
    pub plain: Option<Arc<Change>>,
    /// The cards of its members that were written, if all of those are known.
    pub cards: Option<Vec<Card>>,
    pub crowded: bool,
    /// Of `saved`.
    pub at_hand: AtHand,
}

impl Engine {
    /// Fails with [`Error::Replayed`] if this very request was answered before.
    pub async fn begin<'a>(
        &'a self,
        intent: &'a Intent,
        scope: Scope<'_>,
    ) -> Result<Transaction<'a>> {
        let turn = if intent.dry_run { None } else { self.wait_for_turn(scope).await? };
        let db = if intent.dry_run { &self.dry_runs } else { &self.writes }.get().await?;
        let products = async {
            let Scope::Products(ids) = scope else { return Ok(None) };
            ProductLocks::take(&db, intent, ids).await.map(Some)
        };
        let at_hand = async {
            let Scope::Change(id, ops) = scope else { return Ok(None) };
            let Some(named) = Some(ops.named()).filter(|named| named.len() <= HANDFUL) else {
                return Ok(None);
            };
            AtHand::read((&db, &self.mirror), id, &named, &ops.destinations()).await.map(Some)
        };
        // In one round trip.
        let (answered, products, categories, at_hand) = try_join!(
            self.open(&db, intent),
            products,
            lock(&db, intent, scope.categories()),
            at_hand
        )?;

        if let Some((key, (request, answer))) = intent.key.as_ref().zip(answered) {
            if request != key.request {
                refuse!(
                    IdempotencyKeyReused,
                    "this Idempotency-Key was used for another request; use a new one"
                );
            }
            // This instance answers for the write now, and may not have heard of it yet.
            drop((db, turn));
            self.mirror.watch.refresh().await;
            return Err(Error::Replayed(answer));
        }
        let mut tx = Transaction {
            engine: self,
            intent,
            db,
            now: Time::MIN_UTC,
            locked: BTreeMap::new(),
            receipt: Receipt::new(intent.dry_run),
            rows: 0,
            catalog: None,
            turn,
        };
        tx.hold(categories);
        tx.locked.values_mut().zip(at_hand).for_each(|(locked, read)| locked.at_hand = read);
        products.into_iter().for_each(|locks| tx.hold_catalog(locks));
        Ok(tx)
    }

    async fn wait_for_turn(&self, scope: Scope<'_>) -> Result<Option<Turn<'_, CategoryId>>> {
        let [id] = scope.categories() else { return Ok(None) };
        let turn = tokio::time::timeout(LONGEST_QUEUE, self.queues.wait_for_turn(id.clone()));
        Ok(Some(turn.await.map_err(|_| store::Error::InTheWay)?))
    }

    /// Returns the request that first used the idempotency key, and its answer.
    async fn open(&self, db: &Db, intent: &Intent) -> store::Result<Option<(Hash, String)>> {
        match &intent.key {
            None if intent.dry_run => db.snapshot().await.map(|()| None),
            None => db.begin_as(self.manner).await.map(|()| None),
            Some(key) if intent.dry_run => {
                Ok(try_join!(db.snapshot(), idempotency::find(db, key))?.1)
            }
            Some(key) => {
                let lock = locks::idempotency_key(db, key.caller, &key.key);
                Ok(try_join!(db.begin_as(self.manner), lock, idempotency::find(db, key))?.2)
            }
        }
    }
}

async fn lock(
    db: &Db,
    intent: &Intent,
    ids: &[CategoryId],
) -> store::Result<Vec<(Category, Time)>> {
    if intent.dry_run { categories::look(db, ids).await } else { categories::lock(db, ids).await }
}

impl Transaction<'_> {
    /// If so, its connection is read-only.
    pub fn is_dry_run(&self) -> bool {
        self.intent.dry_run
    }

    /// Locks those that are not locked yet. Call it once, so that they are locked in id order.
    pub async fn lock(&mut self, ids: &[CategoryId]) -> Result<()> {
        let locked = lock(&self.db, self.intent, &self.unlocked(ids)).await?;
        self.hold(locked);
        Ok(())
    }

    /// As [`Self::lock`], where some may be new. Those come as deleted, until given settings.
    pub async fn lock_or_create(&mut self, ids: &[CategoryId]) -> Result<()> {
        if !self.is_dry_run() {
            categories::reserve(&self.db, ids).await?;
            return self.lock(ids).await;
        }
        self.lock(ids).await?;
        let now = categories::now(&self.db).await?;
        self.hold(self.unlocked(ids).iter().map(|id| (Category::reserved(id), now)).collect());
        Ok(())
    }

    /// A locked category that exists.
    pub fn category(&self, id: &CategoryId) -> Result<&Category> {
        let category = self.category_or_deleted(id)?;
        if category.settings.deleted { Err(no_category(id).into()) } else { Ok(category) }
    }

    pub fn category_or_deleted(&self, id: &CategoryId) -> Result<&Category> {
        Ok(&self.locked.get(id).ok_or_else(|| no_category(id))?.after)
    }

    fn unlocked(&self, ids: &[CategoryId]) -> Vec<CategoryId> {
        ids.iter().filter(|id| !self.locked.contains_key(*id)).cloned().collect()
    }

    pub(super) fn hold(&mut self, locked: Vec<(Category, Time)>) {
        for (after, clock) in locked {
            self.now = self.now.max(self.engine.clock.read(clock));
            let (before, saved, at_hand) = (after.clone(), after.clone(), AtHand::default());
            self.locked.insert(
                after.id.clone(),
                Locked { before, saved, after, plain: None, cards: None, crowded: false, at_hand },
            );
        }
    }
}
