//! Limits password guesses without letting them lock the real user out.
//!
//! Anyone can use up the attempts for a name. So a browser that has signed in gets a signed cookie, and from
//! then on has its own allowance of attempts.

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
/// The limit across all of a user's known browsers, as a past intruder may have collected many cookies.
const ATTEMPTS_OF_ALL_BROWSERS: i32 = 20;
const WINDOW_SECONDS: i64 = 60;

/// Identifies a browser that a user has signed in from. It only selects a rate limit, and grants no access.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Browser {
    pub user: Uuid,
    id: Uuid,
}

impl Signed for Browser {
    const KIND: &str = "known browser";
}

impl Browser {
    /// Returns the user's entry in `known`, or else a new one.
    pub(super) fn of(user: Uuid, known: &[Self]) -> Self {
        Self::find(user, known).unwrap_or(Self { user, id: Uuid::new_v4() })
    }

    pub(super) fn find(user: Uuid, known: &[Self]) -> Option<Self> {
        known.iter().copied().find(|browser| browser.user == user)
    }
}

/// Whose attempts a guess counts against.
pub(super) enum RateLimitKey<'a> {
    /// Keyed by the name given, whether or not it exists, so that throttling does not reveal which names do.
    UnknownBrowser(&'a str),
    Known(Browser),
    /// A signed-in user who is asked for their password again.
    SignedIn(Uuid),
}

impl RateLimitKey<'_> {
    /// Counts an attempt, and refuses it if it is over the limit. The count is committed either way.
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

    /// The counters and limits, narrowest first, so one stolen cookie cannot use up other browsers' attempts.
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

/// Clears a user's counters after a password change, as guesses at the old password no longer matter.
pub(super) async fn reset_all(db: &Writer, user: &Credential) -> Result<()> {
    RateLimitKey::UnknownBrowser(&user.name).reset(db).await?;
    Ok(sessions::clear_all_attempts(db, &user.id.to_string()).await?)
}
