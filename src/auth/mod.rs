//! Roles and credentials, and the ways to prove an identity. Nothing here touches a store.
//!
//! A [`Credential`] is a token or a person, with one [`Role`]. People sign in with a `password`
//! or through `oidc`, whose state travels in a `signed` cookie. `record` has the audit trail's
//! types. `features::access` stores all of these, and `http::guard` checks them on each request.

pub mod oidc;
pub mod password;
pub mod record;
pub mod signed;

use chrono::{DateTime, SubsecRound, Utc};
use serde::{Deserialize, Serialize};
use strum::{AsRefStr, EnumString};
use utoipa::ToSchema;
use uuid::Uuid;
use validator::ValidateEmail;

use crate::{
    domain::{Actor, ActorKind},
    refusal::{Refusal, refuse},
};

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
    #[serde(skip)]
    pub kind: ActorKind,
    /// The actor in history.
    pub name: String,
    pub role: Role,
    pub created_at: DateTime<Utc>,
}

/// A person who signs in to the back office.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct User {
    #[serde(flatten)]
    pub credential: Credential,
    /// Lets them in by single sign-on.
    #[schema(required)]
    pub email: Option<String>,
    pub has_password: bool,
    /// Whether a single sign-on has bound them to an account at the provider.
    pub bound: bool,
}

/// Normalizes an address. Only ASCII is lowercased, or the Kelvin sign would pass for a `k`.
pub fn email(text: &str) -> Result<String, Refusal> {
    let email = text.trim().to_ascii_lowercase();
    if !email.validate_email() {
        refuse!(InvalidInput::InvalidEmail { text } => "{text:?} is not an email address");
    }
    Ok(email)
}

impl Role {
    pub fn for_a_person(self) -> Result<Self, Refusal> {
        if self == Self::Storefront {
            refuse!(
                InvalidInput,
                "the role storefront is for tokens; a person is an auditor, a merchandiser or an admin"
            );
        }
        Ok(self)
    }
}

impl Credential {
    pub fn actor(&self) -> Actor {
        Actor { kind: Some(self.kind), id: Some(self.id), name: self.name.clone() }
    }

    pub fn new(kind: ActorKind, name: &str, role: Role) -> Result<Self, Refusal> {
        let name = name.trim();
        if !(1..=MAX_NAME_CHARS).contains(&name.chars().count()) || name.contains(char::is_control)
        {
            refuse!(InvalidInput::WrongLength { field: "name", min: 1, max: MAX_NAME_CHARS } =>
                "a name has 1 to {MAX_NAME_CHARS} printable characters");
        }
        if let Some(prefix) =
            ["cli:", "system:"].iter().find(|p| name.to_lowercase().starts_with(**p))
        {
            refuse!(InvalidInput::ReservedName { prefix } =>
                "a name cannot start with {prefix:?}, which history keeps for itself");
        }
        Ok(Self {
            id: Uuid::now_v7(),
            kind,
            name: name.into(),
            role,
            created_at: Utc::now().trunc_subsecs(6),
        })
    }
}
