//! Opening a transaction, and its locks.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use futures_util::try_join;

use super::{
    Engine, Receipt, Scope, WriteContext,
    prefetch::{MAX_PREFETCH, Prefetched},
    products::{CatalogWrite, ProductLocks},
};
use crate::{
    domain::{Card, CategoryId, Change, Hash, Time},
    error::{Error, Result},
    mirror::view::no_category,
    queue::Turn,
    refusal::refuse,
    store::{
        self, Db,
        categories::{self, Category},
        idempotency, locks,
    },
};

const QUEUE_TIMEOUT: Duration = Duration::from_secs(20);

pub struct Transaction<'a> {
    pub(super) engine: &'a Engine,
    pub(super) context: &'a WriteContext,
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
    pub prefetched: Prefetched,
}

impl Engine {
    /// Fails with [`Error::Replayed`] if this very request was answered before.
    pub async fn begin<'a>(
        &'a self,
        context: &'a WriteContext,
        scope: Scope<'_>,
    ) -> Result<Transaction<'a>> {
        let turn = if context.dry_run { None } else { self.wait_for_turn(scope).await? };
        let db = if context.dry_run { &self.dry_runs } else { &self.writes }.get().await?;
        let products = async {
            let Scope::Products(ids) = scope else { return Ok(None) };
            ProductLocks::take(&db, context, ids).await.map(Some)
        };
        let prefetched = async {
            let Scope::Change(id, ops) = scope else { return Ok(None) };
            let Some(named) = Some(ops.named()).filter(|named| named.len() <= MAX_PREFETCH) else {
                return Ok(None);
            };
            Prefetched::read((&db, &self.mirror), id, &named, &ops.destinations()).await.map(Some)
        };
        // In one round trip.
        let (answered, products, categories, prefetched) = try_join!(
            self.open(&db, context),
            products,
            lock(&db, context, scope.categories()),
            prefetched
        )?;

        if let Some((key, (request, answer))) = context.key.as_ref().zip(answered) {
            if request != key.request {
                refuse!(
                    IdempotencyKeyReused,
                    "this Idempotency-Key was used for another request; use a new one"
                );
            }
            // This instance answers for the write now, and may not have heard of it yet.
            drop((db, turn));
            self.mirror.poller.refresh().await;
            return Err(Error::Replayed(answer));
        }
        let mut tx = Transaction {
            engine: self,
            context,
            db,
            now: Time::MIN_UTC,
            locked: BTreeMap::new(),
            receipt: Receipt::new(context.dry_run),
            rows: 0,
            catalog: None,
            turn,
        };
        tx.add_locked(categories);
        tx.locked.values_mut().zip(prefetched).for_each(|(locked, read)| locked.prefetched = read);
        products.into_iter().for_each(|locks| tx.add_product_locks(locks));
        Ok(tx)
    }

    async fn wait_for_turn(&self, scope: Scope<'_>) -> Result<Option<Turn<'_, CategoryId>>> {
        let [id] = scope.categories() else { return Ok(None) };
        let turn = tokio::time::timeout(QUEUE_TIMEOUT, self.queues.wait_for_turn(id.clone()));
        Ok(Some(turn.await.map_err(|_| store::Error::Contention)?))
    }

    /// Returns the request that first used the idempotency key, and its answer.
    async fn open(&self, db: &Db, context: &WriteContext) -> store::Result<Option<(Hash, String)>> {
        match &context.key {
            None if context.dry_run => db.snapshot().await.map(|()| None),
            None => db.begin_as(self.lock_wait).await.map(|()| None),
            Some(key) if context.dry_run => {
                Ok(try_join!(db.snapshot(), idempotency::find(db, key))?.1)
            }
            Some(key) => {
                let lock = locks::idempotency_key(db, key.caller, &key.key);
                Ok(try_join!(db.begin_as(self.lock_wait), lock, idempotency::find(db, key))?.2)
            }
        }
    }
}

async fn lock(
    db: &Db,
    context: &WriteContext,
    ids: &[CategoryId],
) -> store::Result<Vec<(Category, Time)>> {
    if context.dry_run {
        categories::get_many(db, ids).await
    } else {
        categories::lock(db, ids).await
    }
}

impl Transaction<'_> {
    /// If so, its connection is read-only.
    pub fn is_dry_run(&self) -> bool {
        self.context.dry_run
    }

    /// Locks those that are not locked yet. Call it once, so that they are locked in id order.
    pub async fn lock(&mut self, ids: &[CategoryId]) -> Result<()> {
        let locked = lock(&self.db, self.context, &self.unlocked(ids)).await?;
        self.add_locked(locked);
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
        self.add_locked(
            self.unlocked(ids).iter().map(|id| (Category::reserved(id), now)).collect(),
        );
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

    pub(super) fn add_locked(&mut self, locked: Vec<(Category, Time)>) {
        for (after, clock) in locked {
            self.now = self.now.max(self.engine.clock.read(clock));
            let (before, saved, prefetched) = (after.clone(), after.clone(), Prefetched::default());
            self.locked.insert(
                after.id.clone(),
                Locked {
                    before,
                    saved,
                    after,
                    plain: None,
                    cards: None,
                    crowded: false,
                    prefetched,
                },
            );
        }
    }
}
