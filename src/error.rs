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

impl From<shopify::Fault> for Error {
    fn from(fault: shopify::Fault) -> Self {
        Self::Refused(fault.into())
    }
}
