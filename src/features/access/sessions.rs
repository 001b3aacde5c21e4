//! Signing in and out. Sessions live in Postgres alone, so one that ends, ends everywhere at once.

use super::Access;
use crate::{
    auth::{Credential, password},
    error::Result,
    ranking::history::chain::Hash,
    refusal::{Code, refuse},
    secret,
    store::users,
};

pub const SESSION_SECONDS: i64 = 14 * 24 * 60 * 60;
const ATTEMPTS: i32 = 5;
const ATTEMPT_WINDOW_SECONDS: i64 = 60;

impl Access {
    /// Returns the user and the session's secret.
    pub async fn sign_in(&self, name: &str, password: String) -> Result<(Credential, String)> {
        let db = self.reads.get().await?;
        let (user, stored) = users::find(&db, name.trim()).await?.unzip();
        // Counted for unknown names too, so that throttling does not tell which exist.
        let name = user.as_ref().map_or(name.trim(), |user| &user.name).to_owned();
        if users::count_attempt(&db, &name, ATTEMPT_WINDOW_SECONDS).await? > ATTEMPTS {
            refuse!(TooManyRequests, "too many attempts to sign in; wait a minute");
        }
        drop(db);
        let verified = password::verify(password, stored.clone()).await;

        let (db, secret) = (self.reads.get().await?, secret::new());
        match user.zip(stored).filter(|_| verified) {
            Some((user, stored))
                if users::open_session(
                    &db,
                    Hash::of(&secret),
                    user.id,
                    &stored,
                    SESSION_SECONDS,
                )
                .await? =>
            {
                users::clear_attempts(&db, &name).await?;
                Ok((user, secret))
            }
            _ => refuse!(Unauthenticated, "that name and password do not match"),
        }
    }

    pub async fn authenticate_session(&self, secret: &str) -> Result<Credential> {
        let user = users::of_session(&self.reads.get().await?, Hash::of(secret)).await?;
        Ok(user.ok_or_else(|| {
            Code::Unauthenticated.because("this session has ended; sign in again")
        })?)
    }

    pub async fn sign_out(&self, secret: &str) -> Result<()> {
        Ok(users::close_session(&self.reads.get().await?, Hash::of(secret)).await?)
    }
}
