//! Signing in and out. Sessions are stored only in Postgres, so ending one takes effect on all instances at once.

use std::time::Duration;

use tokio::{sync::SemaphorePermit, time::timeout};

use super::{
    Access,
    rate_limit::{Browser, RateLimitKey},
};
use crate::{
    auth::{Credential, User, password},
    domain::history::chain::Hash,
    engine::Transaction,
    error::Result,
    refusal::{Code, refuse},
    secret,
    store::{
        sessions,
        users::{self, Account},
    },
    workload::Workload,
};

pub const SESSION_SECONDS: i64 = 14 * 24 * 60 * 60;
const QUEUE_TIMEOUT: Duration = Duration::from_secs(10);

const SIGN_OUT_RETRY: Duration = Duration::from_secs(2);

pub struct NewSession {
    pub user: User,
    pub secret: String,
    pub browser: Browser,
}

impl NewSession {
    pub(super) fn of(user: User, secret: String, known: &[Browser]) -> Self {
        Self { browser: Browser::of(user.credential.id, known), user, secret }
    }
}

impl Access {
    /// `known` comes from the cookies that the browser got at earlier sign-ins.
    pub async fn sign_in(
        &self,
        name: &str,
        password: String,
        known: &[Browser],
    ) -> Result<NewSession> {
        // A browser with no such cookie is surely unknown, so it queues before it takes a connection.
        let mut permit = if known.is_empty() {
            Some(self.acquire_unknown_browser_permit().await?)
        } else {
            None
        };
        let account =
            users::find(&self.reads.of(Workload::Sessions).get().await?, name.trim()).await?;
        let user = account.as_ref().map(|account| account.user.credential.clone());
        let limit_key = match user.as_ref().and_then(|user| Browser::find(user.id, known)) {
            Some(browser) => RateLimitKey::Known(browser),
            None => {
                RateLimitKey::UnknownBrowser(user.as_ref().map_or(name.trim(), |user| &user.name))
            }
        };
        if permit.is_none() && matches!(limit_key, RateLimitKey::UnknownBrowser(_)) {
            permit = Some(self.acquire_unknown_browser_permit().await?);
        }
        limit_key.count(self).await?;
        let stored = account.as_ref().and_then(|account| account.password_hash.clone());
        let verified = password::verify(password, stored).await;
        drop(permit);

        if let Some(account) = account.filter(|_| verified) {
            let secret = secret::new();
            let write = async |tx: &mut Transaction| {
                let is_open = open(tx, &account, &secret).await?;
                if is_open {
                    limit_key.reset(tx).await?;
                }
                Ok(is_open)
            };
            if self.write_session(write).await? {
                return Ok(NewSession::of(account.user, secret, known));
            }
        }
        refuse!(Unauthenticated::WrongPassword => "that name and password do not match")
    }

    pub async fn authenticate_session(&self, secret: &str) -> Result<Credential> {
        let user =
            sessions::holder(&self.reads.of(Workload::Sessions).get().await?, Hash::of(secret))
                .await?;
        Ok(user.ok_or_else(|| {
            Code::Unauthenticated.because("this session has ended; sign in again")
        })?)
    }

    /// Tries until Postgres has it.
    pub async fn sign_out(&self, secret: &str) {
        let close = async |tx: &mut Transaction| Ok(sessions::close(tx, Hash::of(secret)).await?);
        while self.write_session(close).await.is_err() {
            tokio::time::sleep(SIGN_OUT_RETRY).await;
        }
    }

    pub(super) async fn acquire_unknown_browser_permit(&self) -> Result<SemaphorePermit<'_>> {
        match timeout(QUEUE_TIMEOUT, self.unknown_browser_permit.acquire()).await {
            Ok(Ok(permit)) => Ok(permit),
            _ => refuse!(TooManyRequests, "too many are signing in at once; try again shortly"),
        }
    }
}

/// Returns false if the user was removed, or their password replaced, since the account was read.
pub(super) async fn open(tx: &Transaction, account: &Account, secret: &str) -> Result<bool> {
    let (id, password_hash) = (account.user.credential.id, account.password_hash.as_deref());
    Ok(sessions::open(tx, Hash::of(secret), id, password_hash, SESSION_SECONDS).await?)
}
