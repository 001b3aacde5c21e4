//! Long calculations among async tasks.

use crate::store::BATCH;

/// Runs work on `rows` rows. Much of it is kept from holding up other tasks on this thread.
pub fn compute<T>(rows: usize, work: impl FnOnce() -> T) -> T {
    if rows > BATCH { tokio::task::block_in_place(work) } else { work() }
}
