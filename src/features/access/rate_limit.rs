//! Keeping guesses slow, without letting them keep the real person out.
//!
//! Anyone can use up the attempts on a name. So a browser that has signed in gets a signed mark,
//! and from then on attempts of its own.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::{
    auth::{Credential, signed::Signed},
    error::Result,
    refusal::refuse,
    store::{Db, sessions},
};

const ATTEMPTS: i32 = 5;
/// Whoever once had a password may have collected any number of marks.
const ATTEMPTS_OF_ALL_BROWSERS: i32 = 20;
const WINDOW_SECONDS: i64 = 60;

/// A browser that a person has signed in from. It lets nobody in.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Browser {
    pub user: Uuid,
    id: Uuid,
}

impl Signed for Browser {
    const KIND: &str = "known browser";
}

impl Browser {
    /// The one among these that is the user's, or else a new one.
    pub(super) fn of(user: Uuid, known: &[Self]) -> Self {
        Self::find(user, known).unwrap_or(Self { user, id: Uuid::new_v4() })
    }

    pub(super) fn find(user: Uuid, known: &[Self]) -> Option<Self> {
        known.iter().copied().find(|browser| browser.user == user)
    }
}

/// Whose attempts a guess counts against.
pub(super) enum RateLimitKey<'a> {
    /// Anyone who gives this name, whether or not it exists, so that throttling does not tell.
    UnknownBrowser(&'a str),
    Known(Browser),
    /// Someone signed in as this person, who is asked for the password again.
    SignedIn(Uuid),
}

impl RateLimitKey<'_> {
    pub async fn count(&self, db: &Db) -> Result<()> {
        for (key, most) in self.limits() {
            if sessions::count_attempt(db, &key, WINDOW_SECONDS).await? > most {
                refuse!(TooManyRequests, "too many attempts at the password; wait a minute");
            }
        }
        Ok(())
    }

    pub async fn reset(&self, db: &Db) -> Result<()> {
        for (key, _) in self.limits() {
            sessions::clear_attempts(db, &key).await?;
        }
        Ok(())
    }

    /// Narrowest first, so that one stolen mark cannot use up the others' attempts.
    fn limits(&self) -> Vec<(String, i32)> {
        match self {
            Self::UnknownBrowser(name) => vec![(format!("name {name}"), ATTEMPTS)],
            Self::Known(Browser { user, id }) => vec![
                (format!("{user} browser {id}"), ATTEMPTS),
                (format!("{user} browsers"), ATTEMPTS_OF_ALL_BROWSERS),
            ],
            Self::SignedIn(user) => vec![(format!("{user} signed in"), ATTEMPTS)],
        }
    }
}

/// Guesses at an old password say nothing of a new one.
pub(super) async fn reset_all(db: &Db, user: &Credential) -> Result<()> {
    RateLimitKey::UnknownBrowser(&user.name).reset(db).await?;
    Ok(sessions::clear_all_attempts(db, &user.id.to_string()).await?)
}
