//! Tokens, people and their sessions.

mod passwords;
pub mod rate_limit;
pub mod sessions;
mod set_up;
mod sign_on;
pub mod tokens;
pub mod users;

use std::sync::Arc;

use tokio::sync::Semaphore;

use crate::{
    auth::signed::Signed,
    engine::{Engine, Scope, Transaction, WriteContext},
    error::Result,
    mirror::Mirror,
    refusal::refuse,
    store::{Pool, locks},
};

pub struct Access {
    pub(crate) engine: Engine,
    pub(crate) reads: Pool,
    /// Every request of a person needs one of these, so nothing slow runs on them.
    pub(crate) sessions: Pool,
    pub(crate) mirror: Mirror,
    /// Browsers that are not known sign in one at a time, so a known one waits behind one at most.
    pub(crate) unknown_browser_permit: Arc<Semaphore>,
}

impl Access {
    /// With the key that all of the shop's instances share.
    pub fn sign(&self, value: &impl Signed) -> String {
        value.sign(&self.mirror.poller.cursor_key())
    }

    pub fn verify<T: Signed>(&self, text: &str) -> Option<T> {
        T::verify(&self.mirror.poller.cursor_key(), text)
    }

    /// Starts a write to people or tokens.
    async fn begin<'a>(&'a self, context: &'a WriteContext) -> Result<Transaction<'a>> {
        let tx = self.engine.begin(context, Scope::Nothing).await?;
        locks::credentials(&tx.db).await?;
        Ok(tx)
    }

    /// The same, where the request or its answer holds a secret.
    async fn begin_with_secret<'a>(&'a self, context: &'a WriteContext) -> Result<Transaction<'a>> {
        if context.key.is_some() {
            refuse!(
                InvalidInput,
                "making a credential takes no Idempotency-Key, as its secret would have to be kept"
            );
        }
        self.begin(context).await
    }
}
