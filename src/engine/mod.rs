//! The write path. Every change to an order, whoever asks for it, takes these steps:
//!
//! 1. [`Engine::begin`] queues, opens a transaction and takes the locks.
//! 2. [`Transaction::draft`] reads the named members, and the caller applies its operations.
//! 3. [`Transaction::record`] turns the draft into scores, and writes them with their history and
//!    their [`Cause`]. A transaction may make any number of changes.
//! 4. [`Transaction::commit`] commits, then publishes to Redis.

mod commit;
mod conflicts;
mod inputs;
mod prefetch;
mod products;
mod receipt;
mod record;
pub mod rules;
mod take_back;
mod transaction;

use std::sync::Arc;

use crate::{
    clock::Clock,
    domain::{Actor, CategoryId, Cause, Ops, ProductId, Source},
    mirror::Mirror,
    queue::Queues,
    store::{LockWait, Pool},
};

pub use products::ProductWrite;
pub use receipt::{Receipt, ReceiptLine};
pub use take_back::{TakeBack, TakeBackResult};
pub use transaction::Transaction;

pub use crate::store::idempotency::IdempotencyKey;

#[derive(Clone)]
pub struct Engine {
    pub(crate) writes: Pool,
    pub(crate) dry_runs: Pool,
    pub(crate) lock_wait: LockWait,
    pub(crate) mirror: Mirror,
    pub(crate) clock: Clock,
    /// A category's writers wait here, rather than on a connection.
    pub(crate) queues: Arc<Queues<CategoryId>>,
}

/// Who is writing, and how.
#[derive(Debug, Clone)]
pub struct WriteContext {
    pub actor: Actor,
    pub key: Option<IdempotencyKey>,
    /// Reads from a snapshot, and takes no lock.
    pub dry_run: bool,
}

/// What a transaction locks from the start.
#[derive(Clone, Copy)]
pub enum Scope<'a> {
    Nothing,
    Categories(&'a [CategoryId]),
    /// One category. What these operations will read of it is asked for along with the lock.
    Change(&'a CategoryId, &'a Ops),
    /// As [`Transaction::lock_products`].
    Products(&'a [ProductId]),
}

impl WriteContext {
    pub fn by(actor: Actor) -> Self {
        Self { actor, key: None, dry_run: false }
    }

    /// The cause of a new change.
    pub fn cause(&self, source: Source) -> Cause {
        Cause::new(&self.actor, source)
    }
}

impl<'a> Scope<'a> {
    pub fn category(id: &'a CategoryId) -> Self {
        Self::Categories(std::slice::from_ref(id))
    }

    pub fn product(id: &'a ProductId) -> Self {
        Self::Products(std::slice::from_ref(id))
    }

    fn categories(self) -> &'a [CategoryId] {
        match self {
            Self::Categories(ids) => ids,
            Self::Change(id, _) => std::slice::from_ref(id),
            Self::Nothing | Self::Products(_) => &[],
        }
    }
}
