//! Opening a transaction, and its locks.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use futures_util::try_join;

use super::{Engine, Intent, Receipt, Scope, products::CatalogWrite};
use crate::{
    error::{Error, Result},
    mirror::view::no_category,
    queue::Turn,
    ranking::{CategoryId, Change, Time},
    refusal::refuse,
    store::{
        Db,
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
    pub(super) turn: Option<Turn<'a, Option<CategoryId>>>,
}

pub(super) struct Locked {
    pub before: Category,
    /// As its row has it.
    pub saved: Category,
    pub after: Category,
    /// The change that leads from `before` to `after`, if Redis can take it as it is.
    pub plain: Option<Arc<Change>>,
    pub crowded: bool,
}

impl Engine {
    /// Fails with [`Error::Replayed`] if this very request was answered before.
    pub async fn begin<'a>(
        &'a self,
        intent: &'a Intent,
        scope: Scope<'_>,
    ) -> Result<Transaction<'a>> {
        let turn = if intent.dry_run { None } else { self.wait_for_turn(scope).await? };
        let db = self.pool.get().await?;
        let ids = match scope {
            Scope::Order(id) => std::slice::from_ref(id),
            Scope::Members(ids) => ids,
            Scope::Nothing | Scope::Catalog => &[],
        };
        let locked = match intent.dry_run {
            true => try_join!(db.snapshot(), categories::look(&db, ids))?.1,
            false => open_and_lock(&db, intent, scope, ids).await?,
        };

        if let Some(key) = &intent.key
            && let Some((request, answer)) = idempotency::find(&db, key).await?
        {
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
        tx.hold(locked);
        Ok(tx)
    }

    async fn wait_for_turn(
        &self,
        scope: Scope<'_>,
    ) -> Result<Option<Turn<'_, Option<CategoryId>>>> {
        let queue = match scope {
            Scope::Order(id) | Scope::Members([id]) => Some(id.clone()),
            Scope::Catalog => None,
            Scope::Nothing | Scope::Members(_) => return Ok(None),
        };
        match tokio::time::timeout(LONGEST_QUEUE, self.queues.wait_for_turn(queue)).await {
            Ok(turn) => Ok(Some(turn)),
            Err(_) => {
                refuse!(Unavailable, "a long write, such as an import, is in the way; try again")
            }
        }
    }
}

/// In one round trip.
async fn open_and_lock(
    db: &Db,
    intent: &Intent,
    scope: Scope<'_>,
    ids: &[CategoryId],
) -> Result<Vec<(Category, Time)>> {
    let key = async {
        match &intent.key {
            Some(key) => locks::idempotency_key(db, key.caller, &key.key).await,
            None => Ok(()),
        }
    };
    let catalog = async {
        match scope {
            Scope::Members(_) => locks::read_catalog(db).await,
            Scope::Catalog => locks::write_catalog(db).await,
            Scope::Nothing | Scope::Order(_) => Ok(()),
        }
    };
    Ok(try_join!(db.begin(), key, catalog, categories::lock(db, ids))?.3)
}

impl Transaction<'_> {
    /// If so, its connection is read-only.
    pub fn is_dry_run(&self) -> bool {
        self.intent.dry_run
    }

    /// Locks categories that the scope did not. Call it once, so that all are locked in id order.
    pub async fn lock(&mut self, ids: &[CategoryId]) -> Result<()> {
        let locked = match self.is_dry_run() {
            true => categories::look(&self.db, ids).await?,
            false => categories::lock(&self.db, ids).await?,
        };
        self.hold(locked);
        Ok(())
    }

    /// As [`Self::lock`], where some may be new. Those come as deleted, until given settings.
    pub async fn lock_or_create(&mut self, ids: &[CategoryId]) -> Result<()> {
        if self.is_dry_run() {
            let now = categories::now(&self.db).await?;
            self.hold(ids.iter().map(|id| (Category::reserved(id), now)).collect());
        } else {
            categories::reserve(&self.db, ids).await?;
        }
        self.lock(ids).await
    }

    /// A locked category that exists.
    pub fn category(&self, id: &CategoryId) -> Result<&Category> {
        let category = self.category_or_deleted(id)?;
        if category.settings.deleted { Err(no_category(id).into()) } else { Ok(category) }
    }

    pub fn category_or_deleted(&self, id: &CategoryId) -> Result<&Category> {
        Ok(&self.locked.get(id).ok_or_else(|| no_category(id))?.after)
    }

    fn hold(&mut self, locked: Vec<(Category, Time)>) {
        for (after, clock) in locked {
            self.now = self.now.max(self.engine.clock.read(clock));
            let (before, saved) = (after.clone(), after.clone());
            self.locked.insert(
                after.id.clone(),
                Locked { before, saved, after, plain: None, crowded: false },
            );
        }
    }
}
