//! The write path. Every change to an order, whoever asks for it, takes these steps:
//!
//! 1. [`Service::begin`] queues, opens a transaction and takes the locks.
//! 2. [`Write::draft`] reads the named members, and the caller applies its operations.
//! 3. [`Write::record`] turns the draft into scores, and writes them with their history.
//! 4. [`Write::commit`] commits, then publishes to Redis.

mod commit;
mod products;
mod receipt;
mod record;

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use futures_util::try_join;
use uuid::Uuid;

use crate::{
    error::{Error, Result},
    mirror::view::no_category,
    queue::Turn,
    ranking::{
        CategoryId, Time,
        history::chain::{Cause, Change, Source},
    },
    refusal::{Code, refuse},
    service::Service,
    store::{
        Db,
        categories::{self, Category},
        idempotency::{self, Key},
        locks,
    },
};

pub use products::CatalogEffect;
pub use receipt::{Line, Receipt};

const LONGEST_QUEUE: Duration = Duration::from_secs(20);

/// Who is writing, and how.
#[derive(Debug, Clone, Default)]
pub struct Intent {
    pub actor: String,
    pub key: Option<Key>,
    pub dry_run: bool,
    /// Stands in for the clock, to make up a past for the demo and for tests.
    pub at: Option<Time>,
}

impl Intent {
    pub fn by(actor: impl Into<String>) -> Self {
        Self { actor: actor.into(), ..Self::default() }
    }
}

/// What a write locks from the start.
#[derive(Clone, Copy)]
pub enum Scope<'a> {
    /// No order and no product.
    Neither,
    /// The same, on a connection that no other write needs.
    Signals,
    /// One category, to which it adds no product.
    Category(&'a CategoryId),
    /// One category, while the catalog holds still.
    Membership(&'a CategoryId),
    /// The whole catalog. The caller then locks the categories that it finds it needs.
    Catalog,
}

pub struct Write<'a> {
    service: &'a Service,
    intent: &'a Intent,
    pub db: Db,
    pub cause: Cause,
    /// Taken under the locks, and later than any earlier write to the locked categories.
    pub now: Time,
    locked: BTreeMap<CategoryId, Locked>,
    receipt: Receipt,
    /// How many rows of any table it has written.
    rows: usize,
    /// Of the products that it has written.
    revision: Option<i64>,
    turn: Option<Turn<'a, Option<CategoryId>>>,
}

struct Locked {
    before: Category,
    after: Category,
    /// Kept if Redis can take it as it is.
    change: Option<Arc<Change>>,
    crowded: bool,
}

impl Service {
    /// Fails with [`Error::Replayed`] if this very request was answered before.
    pub(crate) async fn begin<'a>(
        &'a self,
        intent: &'a Intent,
        scope: Scope<'_>,
        source: Source,
    ) -> Result<Write<'a>> {
        let (queue, category) = match scope {
            Scope::Neither | Scope::Signals => (None, None),
            Scope::Category(id) | Scope::Membership(id) => (Some(Some(id.clone())), Some(id)),
            Scope::Catalog => (Some(None), None),
        };
        let turn = match queue {
            Some(queue) => {
                Some(tokio::time::timeout(LONGEST_QUEUE, self.turns.take(queue)).await.map_err(
                    |_| {
                        Code::Unavailable
                            .because("a long write, such as an import, is in the way; try again")
                    },
                )?)
            }
            None => None,
        };
        let pool = if matches!(scope, Scope::Signals) { &self.signal_writes } else { &self.writes };
        let db = self.connection(pool).await?;

        let key = async {
            match &intent.key {
                Some(key) => locks::idempotency_key(&db, key.caller, &key.key).await,
                None => Ok(()),
            }
        };
        let catalog = async {
            match scope {
                Scope::Membership(_) => locks::read_catalog(&db).await,
                Scope::Catalog => locks::write_catalog(&db).await,
                Scope::Neither | Scope::Signals | Scope::Category(_) => Ok(()),
            }
        };
        let lock = categories::lock(&db, category.map_or(&[], std::slice::from_ref));
        let ((), (), (), locked) = try_join!(db.begin(), key, catalog, lock)?;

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
            self.watch.refresh().await;
            return Err(Error::Replayed(answer));
        }
        let mut write = Write {
            service: self,
            intent,
            db,
            cause: Cause {
                id: Uuid::now_v7(),
                actor: intent.actor.clone(),
                reason: None,
                source,
                undoes: None,
                plan: None,
            },
            now: Time::MIN_UTC,
            locked: BTreeMap::new(),
            receipt: Receipt::new(intent.dry_run),
            rows: 0,
            revision: None,
            turn,
        };
        write.hold(locked);
        Ok(write)
    }
}

impl Write<'_> {
    /// Locks categories that the scope did not. Call it once, so that all are locked in id order.
    pub async fn lock(&mut self, ids: &[CategoryId]) -> Result<()> {
        let locked = categories::lock(&self.db, ids).await?;
        self.hold(locked);
        Ok(())
    }

    /// As [`Self::lock`], where some may be new. Those come as deleted, until given settings.
    pub async fn lock_or_create(&mut self, ids: &[CategoryId]) -> Result<()> {
        categories::reserve(&self.db, ids).await?;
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
        for (category, clock) in locked {
            let earliest = category.written_at + chrono::TimeDelta::microseconds(1);
            self.now = self.now.max(earliest).max(self.intent.at.unwrap_or(clock));
            let (id, after) = (category.id.clone(), category.clone());
            self.locked
                .insert(id, Locked { before: category, after, change: None, crowded: false });
        }
    }
}
