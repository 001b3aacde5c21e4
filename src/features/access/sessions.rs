//! Signing in and out. Sessions live in Postgres alone, so one that ends, ends everywhere at once.

use std::time::Duration;

use tokio::{sync::SemaphorePermit, time::timeout};

use super::{
    Access,
    guessing::{Browser, Guesser},
};
use crate::{
    auth::{Credential, User, password},
    error::Result,
    ranking::history::chain::Hash,
    refusal::{Code, refuse},
    secret,
    store::{
        Db, sessions,
        users::{self, Account},
    },
};

pub const SESSION_SECONDS: i64 = 14 * 24 * 60 * 60;
const LONGEST_QUEUE: Duration = Duration::from_secs(10);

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
        let mut turn = if known.is_empty() { Some(self.turn_of_a_stranger().await?) } else { None };
        let account = users::find(&self.sessions.get().await?, name.trim()).await?;
        let user = account.as_ref().map(|account| account.user.credential.clone());
        let guesser = match user.as_ref().and_then(|user| Browser::find(user.id, known)) {
            Some(browser) => Guesser::Known(browser),
            None => Guesser::Stranger(user.as_ref().map_or(name.trim(), |user| &user.name)),
        };
        if turn.is_none() && matches!(guesser, Guesser::Stranger(_)) {
            turn = Some(self.turn_of_a_stranger().await?);
        }
        guesser.count(&self.sessions.get().await?).await?;
        let stored = account.as_ref().and_then(|account| account.password_hash.clone());
        let verified = password::verify(password, stored).await;
        drop(turn);

        if let Some(account) = account.filter(|_| verified) {
            let db = self.sessions.get().await?;
            if let Some(session) = open(&db, account, known).await? {
                guesser.forgive(&db).await?;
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

    pub(super) async fn turn_of_a_stranger(&self) -> Result<SemaphorePermit<'_>> {
        match timeout(LONGEST_QUEUE, self.strangers_turn.acquire()).await {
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
