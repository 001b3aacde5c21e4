//! Why a request was refused or failed.

use crate::{refusal::Refusal, shopify, store};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Store(#[from] store::Error),
    /// The request's idempotency key was used before: this is the JSON it was answered with.
    #[error("this request was answered before")]
    Replayed(String),
}

impl Error {
    pub fn refusal(&self) -> Option<&Refusal> {
        if let Self::Refused(refusal) = self { Some(refusal) } else { None }
    }

    /// Whether its share of Postgres had no room for it.
    pub fn is_queue_full(&self) -> bool {
        matches!(self, Self::Store(store::Error::QueueFull))
    }

    /// Whether nothing was done because another write was in the way, so that it is worth trying again.
    pub fn is_contention(&self) -> bool {
        matches!(self, Self::Store(store::Error::Contention))
    }
}

impl From<shopify::ShopifyError> for Error {
    fn from(fault: shopify::ShopifyError) -> Self {
        Self::Refused(fault.into())
    }
}
