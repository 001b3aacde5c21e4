//! Signing in and out. Sessions live in Postgres alone, so one that ends, ends everywhere at once.

use std::time::Duration;

use tokio::{sync::SemaphorePermit, time::timeout};

use super::{
    Access,
    rate_limit::{Browser, RateLimitKey},
};
use crate::{
    auth::{Credential, User, password},
    domain::history::chain::Hash,
    error::Result,
    refusal::{Code, refuse},
    secret,
    store::{
        Db, sessions,
        users::{self, Account},
    },
};

pub const SESSION_SECONDS: i64 = 14 * 24 * 60 * 60;
const QUEUE_TIMEOUT: Duration = Duration::from_secs(10);

pub struct NewSession {
    pub user: User,
    pub secret: String,
    pub browser: Browser,
}

impl Access {
    /// `known` are the marks that the browser has from earlier sign-ins.
    pub async fn sign_in(
        &self,
        name: &str,
        password: String,
        known: &[Browser],
    ) -> Result<NewSession> {
        // One with no mark at all waits before it takes a connection.
        let mut turn = if known.is_empty() {
            Some(self.acquire_unknown_browser_permit().await?)
        } else {
            None
        };
        let account = users::find(&self.sessions.get().await?, name.trim()).await?;
        let user = account.as_ref().map(|account| account.user.credential.clone());
        let limit_key = match user.as_ref().and_then(|user| Browser::find(user.id, known)) {
            Some(browser) => RateLimitKey::Known(browser),
            None => {
                RateLimitKey::UnknownBrowser(user.as_ref().map_or(name.trim(), |user| &user.name))
            }
        };
        if turn.is_none() && matches!(limit_key, RateLimitKey::UnknownBrowser(_)) {
            turn = Some(self.acquire_unknown_browser_permit().await?);
        }
        limit_key.count(&self.sessions.get().await?).await?;
        let stored = account.as_ref().and_then(|account| account.password_hash.clone());
        let verified = password::verify(password, stored).await;
        drop(turn);

        if let Some(account) = account.filter(|_| verified) {
            let db = self.sessions.get().await?;
            if let Some(session) = open(&db, account, known).await? {
                limit_key.reset(&db).await?;
                return Ok(session);
            }
        }
        refuse!(Unauthenticated, "that name and password do not match")
    }

    pub async fn authenticate_session(&self, secret: &str) -> Result<Credential> {
        let user = sessions::holder(&self.sessions.get().await?, Hash::of(secret)).await?;
        Ok(user.ok_or_else(|| {
            Code::Unauthenticated.because("this session has ended; sign in again")
        })?)
    }

    pub async fn sign_out(&self, secret: &str) -> Result<()> {
        Ok(sessions::close(&self.sessions.get().await?, Hash::of(secret)).await?)
    }

    pub(super) async fn acquire_unknown_browser_permit(&self) -> Result<SemaphorePermit<'_>> {
        match timeout(QUEUE_TIMEOUT, self.unknown_browser_permit.acquire()).await {
            Ok(Ok(turn)) => Ok(turn),
            _ => refuse!(TooManyRequests, "too many are signing in at once; try again shortly"),
        }
    }
}

/// `None` if the user was removed, or their password replaced, since the account was read.
pub(super) async fn open(
    db: &Db,
    Account { user, password_hash, .. }: Account,
    known: &[Browser],
) -> Result<Option<NewSession>> {
    let (id, secret, password_hash) = (user.credential.id, secret::new(), password_hash.as_deref());
    let opened = sessions::open(db, Hash::of(&secret), id, password_hash, SESSION_SECONDS).await?;
    Ok(opened.then(|| NewSession { user, secret, browser: Browser::of(id, known) }))
}
