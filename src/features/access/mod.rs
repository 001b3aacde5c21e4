//! Who may use Endcap: `tokens` for programs, and `users` with their `passwords` and `sessions`.
//!
//! A person signs in with a password, which `rate_limit` guards, or by single `sign_on`. `set_up`
//! makes the first admin, and `rights` edits what anyone may do. Each write to people or tokens is recorded in `access_history`.

mod passwords;
pub mod rate_limit;
pub mod rights;
pub mod sessions;
mod set_up;
mod sign_on;
pub mod tokens;
pub mod users;

use std::sync::Arc;

use serde::Serialize;
use tokio::sync::Semaphore;

use crate::{
    auth::signed::Signed,
    engine::{Engine, Locks, Transaction, WriteContext},
    error::Result,
    mirror::Mirror,
    refusal::refuse,
    workload::{ReadPools, Workload},
};

pub struct Access {
    pub(crate) engine: Engine,
    pub(crate) reads: ReadPools,
    pub(crate) mirror: Mirror,
    pub(crate) tokens: Arc<tokens::TokenCache>,
    /// Unknown browsers sign in one at a time, so a known browser waits behind at most one password check.
    pub(crate) unknown_browser_permit: Semaphore,
}

impl Access {
    /// Signs with the key that all of the shop's instances share.
    pub fn sign(&self, value: &impl Signed) -> String {
        value.sign(&self.mirror.identity.signing_key())
    }

    pub fn verify<T: Signed>(&self, text: &str) -> Option<T> {
        T::verify(&self.mirror.identity.signing_key(), text)
    }

    /// Writes sessions or sign-in attempts, on the connection that is reserved for them.
    async fn write_session<T: Serialize>(
        &self,
        body: impl AsyncFnOnce(&mut Transaction) -> Result<T> + Clone,
    ) -> Result<T> {
        let context = WriteContext::system("sign-in");
        Workload::Sessions.scope(self.engine.write(&context, Locks::None, body)).await
    }
}

/// Refuses an idempotency key on a write that involves a secret, as the secret would have to be stored.
fn refuse_idempotency_key(context: &WriteContext) -> Result<()> {
    if context.key.is_some() {
        refuse!(
            InvalidInput,
            "making a credential takes no Idempotency-Key, as its secret would have to be kept"
        );
    }
    Ok(())
}
