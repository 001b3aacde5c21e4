//! The error that every feature returns: a refusal, a store's failure or an idempotent replay.

use crate::{connectors::ShopError, refusal::Refusal, store};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Store(#[from] store::Error),
    /// The request's idempotency key was used before. This carries the JSON of the first answer.
    #[error("this request was answered before")]
    Replayed(String),
}

impl Error {
    pub fn refusal(&self) -> Option<&Refusal> {
        if let Self::Refused(refusal) = self { Some(refusal) } else { None }
    }

    /// Whether too many callers were already waiting for the workload's connection pool.
    pub fn is_queue_full(&self) -> bool {
        matches!(self, Self::Store(store::Error::QueueFull))
    }

    /// Whether the write was rolled back because of a competing write, and so is worth retrying.
    pub fn is_contention(&self) -> bool {
        matches!(self, Self::Store(store::Error::Contention))
    }
}

impl From<ShopError> for Error {
    fn from(fault: ShopError) -> Self {
        Self::Refused(fault.into())
    }
}
