//! The write path. Every change to an order, whoever asks for it, takes these steps:
//!
//! 1. [`Engine::begin`] queues, opens a transaction and takes the locks.
//! 2. [`Transaction::draft`] reads the named members, and the caller applies its operations.
//! 3. [`Transaction::record`] turns the draft into scores, and writes them with their history and
//!    their [`Cause`]. A transaction may make any number of changes.
//! 4. [`Transaction::commit`] commits, then publishes to Redis.

mod commit;
mod conflicts;
mod facts;
mod products;
mod receipt;
mod record;
pub mod rules;
mod take_back;
mod transaction;

use std::sync::Arc;

use crate::{
    clock::Clock,
    mirror::Mirror,
    queue::Queues,
    ranking::{Actor, CategoryId, Cause, Source},
    store::Pool,
};

pub use products::{CatalogEffect, Rewrite};
pub use receipt::{Line, Receipt};
pub use take_back::{Outcome, TakeBack};
pub use transaction::Transaction;

pub use crate::store::idempotency::IdempotencyKey;

#[derive(Clone)]
pub struct Engine {
    pool: Pool,
    mirror: Mirror,
    clock: Clock,
    /// Writers wait here, rather than on a connection. `None` is the catalog's queue.
    queues: Arc<Queues<Option<CategoryId>>>,
}

/// Who is writing, and how.
#[derive(Debug, Clone)]
pub struct Intent {
    pub actor: Actor,
    pub key: Option<IdempotencyKey>,
    /// Reads from a snapshot, and takes no lock.
    pub dry_run: bool,
}

/// What a transaction locks from the start.
#[derive(Clone, Copy)]
pub enum Scope<'a> {
    /// No order and no product.
    Nothing,
    /// One category, to which it adds no product.
    Order(&'a CategoryId),
    /// Categories, while the catalog holds still.
    Members(&'a [CategoryId]),
    /// The whole catalog. The caller then locks the categories that it finds it needs.
    Catalog,
}

impl Engine {
    pub fn new(pool: Pool, mirror: Mirror, clock: Clock) -> Self {
        Self { pool, mirror, clock, queues: Arc::default() }
    }

    /// The same, on other connections.
    pub fn on(&self, pool: Pool) -> Self {
        Self { pool, ..self.clone() }
    }
}

impl Intent {
    pub fn by(actor: Actor) -> Self {
        Self { actor, key: None, dry_run: false }
    }

    /// The cause of a new change.
    pub fn cause(&self, source: Source) -> Cause {
        Cause::new(&self.actor, source)
    }
}

impl<'a> Scope<'a> {
    pub fn members_of(category: &'a CategoryId) -> Self {
        Self::Members(std::slice::from_ref(category))
    }
}
