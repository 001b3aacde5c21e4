//! Roles and credentials, and the ways to prove an identity. Nothing here touches a store.
//!
//! A [`Credential`] is a token or a person, with its [`Rights`]. People sign in with a `password`
//! or through `oidc`, whose state travels in a `signed` cookie. `record` has the audit trail's
//! types, and `features::access` stores all of these. The engine checks `rights` on each write;
//! `http::guard` checks them on each request, and applies the `mask` to its answer.

mod mask;
pub mod oidc;
pub mod password;
pub mod record;
pub mod rights;
pub mod signed;

use chrono::{DateTime, SubsecRound, Utc};
pub use rights::{Permission, Rights, Role};
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;
use validator::ValidateEmail;

use crate::{
    domain::{Actor, ActorKind},
    refusal::{Refusal, refuse},
};

const MAX_NAME_CHARS: usize = 100;

/// A token or a user.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Credential {
    pub id: Uuid,
    #[serde(skip)]
    pub kind: ActorKind,
    /// The actor in history.
    pub name: String,
    #[serde(flatten)]
    pub rights: Rights,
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

impl Credential {
    pub fn actor(&self) -> Actor {
        Actor { kind: Some(self.kind), id: Some(self.id), name: self.name.clone() }
    }

    pub fn new(kind: ActorKind, name: &str, rights: Rights) -> Result<Self, Refusal> {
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
            rights,
            created_at: Utc::now().trunc_subsecs(6),
        })
    }
}
