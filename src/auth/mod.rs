//! Who may do what, and the secrets that prove it.

pub mod password;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use chrono::{DateTime, SubsecRound, Utc};
use serde::{Deserialize, Serialize};
use strum::{AsRefStr, EnumString};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::error::{Refusal, refuse};

const SECRET_PREFIX: &str = "endcap_";
/// 32 bytes in Base64.
const SECRET_CHARACTERS: usize = 43;
const MAX_NAME_CHARS: usize = 100;

/// Each role may do all that the ones before it may.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    clap::ValueEnum,
    Serialize,
    Deserialize,
    ToSchema,
    AsRefStr,
    EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    /// Reads what shoppers see, and nothing that would hurt if its token were public
    Storefront,
    /// Reads everything but credentials
    Auditor,
    /// Also writes catalog and order
    Merchandiser,
    /// Also manages credentials and maintenance
    Admin,
}

/// A token or a user.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Credential {
    pub id: Uuid,
    /// The actor in history.
    pub name: String,
    pub role: Role,
    pub created_at: DateTime<Utc>,
}

impl Credential {
    pub fn new(name: &str, role: Role) -> Result<Self, Refusal> {
        let name = name.trim();
        if !(1..=MAX_NAME_CHARS).contains(&name.chars().count()) || name.contains(char::is_control)
        {
            refuse!(InvalidInput, "a name has 1 to {MAX_NAME_CHARS} printable characters");
        }
        if let Some(prefix) =
            ["cli:", "system:"].iter().find(|p| name.to_lowercase().starts_with(**p))
        {
            refuse!(
                InvalidInput,
                "a name cannot start with {prefix:?}, which history keeps for itself"
            );
        }
        Ok(Self {
            id: Uuid::now_v7(),
            name: name.into(),
            role,
            created_at: Utc::now().trunc_subsecs(6),
        })
    }
}

/// 256 random bits: too many to guess, so one round of SHA-256 is enough to store them safely.
pub fn new_secret() -> String {
    format!("{SECRET_PREFIX}{}", BASE64_URL_SAFE_NO_PAD.encode(rand::random::<[u8; 32]>()))
}

/// Blanks any secret that a caller put in the wrong place, before the text is logged or told back.
pub fn without_secrets(text: &str) -> String {
    let is_secret = |start: &str| BASE64_URL_SAFE_NO_PAD.decode(start).is_ok();
    let blank = |part: &str| match part.split_at_checked(SECRET_CHARACTERS) {
        Some((start, rest)) if is_secret(start) => format!("…{rest}"),
        _ => part.to_owned(),
    };
    let mut parts = text.split(SECRET_PREFIX);
    let first = parts.next().map(String::from);
    first.into_iter().chain(parts.map(blank)).collect::<Vec<_>>().join(SECRET_PREFIX)
}
