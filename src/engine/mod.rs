//! The write path. Whatever a feature writes to Postgres, it writes within [`Engine::write`].
//!
//! That function (`write`) queues, takes the [`Locks`] in their one order, checks the idempotency key,
//! runs the feature's closure, commits, and publishes to Redis. It tries again after contention, and
//! it makes a dry run of the same closure. The closure gets a [`Transaction`], and takes these steps
//! to change an order:
//!
//! 1. [`Transaction::draft`] (`drafting`) reads the named members, or [`Transaction::prepare`] (`inputs`) all that
//!    some operations need. The feature applies its operations to the draft.
//! 2. [`Transaction::record`] turns the draft into scores, checks that its cause and the caller's rights allow the change,
//!    and writes it with its history. A transaction may record any number of changes.
//!
//! `products` writes products and carries their stock into categories. `take_back` records the reverse of
//! changes, which `replaying` works out from history, once `undo` has found nothing in the way. `restoring` reads
//! what a restore goes back to. A connection from outside a write cannot be written to:
//!
//! ```compile_fail,E0308
//! async fn write_in_a_snapshot(pool: endcap::store::Pool, id: uuid::Uuid) {
//!     endcap::store::plans::delete(&pool.snapshot().await.unwrap(), id).await.unwrap();
//! }
//! ```

mod bookings;
mod conflicts;
mod drafting;
mod inputs;
mod prefetch;
mod products;
mod receipt;
mod record;
mod replaying;
mod restoring;
pub mod rules;
mod take_back;
mod transaction;
mod undo;
mod write;

pub use drafting::Scope;
pub use products::ProductWrite;
pub use receipt::{Receipt, ReceiptLine};
pub use transaction::Transaction;
pub use undo::Undone;
pub use write::{Engine, Locks, WriteContext};

pub use crate::store::idempotency::IdempotencyKey;
