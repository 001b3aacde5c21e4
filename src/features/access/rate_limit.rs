//! Keeping guesses slow, without letting them keep the real person out.
//!
//! Anyone can use up the attempts on a name. So a browser that has signed in gets a signed mark,
//! and from then on attempts of its own.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::Access;
use crate::{
    auth::{Credential, signed::Signed},
    engine::Transaction,
    error::Result,
    refusal::refuse,
    store::{Writer, sessions},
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
    /// Counts an attempt. That is committed even if it is one too many.
    pub async fn count(&self, access: &Access) -> Result<()> {
        let count = async |tx: &mut Transaction| {
            for (key, most) in self.limits() {
                if sessions::count_attempt(tx, &key, WINDOW_SECONDS).await? > most {
                    return Ok(false);
                }
            }
            Ok(true)
        };
        if !access.write_session(count).await? {
            refuse!(TooManyRequests, "too many attempts at the password; wait a minute");
        }
        Ok(())
    }

    pub async fn reset(&self, db: &Writer) -> Result<()> {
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
pub(super) async fn reset_all(db: &Writer, user: &Credential) -> Result<()> {
    RateLimitKey::UnknownBrowser(&user.name).reset(db).await?;
    Ok(sessions::clear_all_attempts(db, &user.id.to_string()).await?)
}
