//! The audit trail of changes to people and tokens.

use chrono::{DateTime, Utc};
use serde::Serialize;
use strum::{AsRefStr, EnumString};
use utoipa::ToSchema;
use uuid::Uuid;

use super::{Credential, Rights, Role, User};
use crate::domain::{ActorKind, CategoryId};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, ToSchema, AsRefStr, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum AccessAction {
    Create,
    /// It was there when the record began.
    CarryOver,
    SetRole,
    SetCategories,
    SetEmail,
    SetPassword,
    /// A first single sign-on bound the person to an account at the provider.
    Bind,
    Remove,
}

/// A person or a token, as an action left it.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Holder {
    pub kind: ActorKind,
    pub id: Uuid,
    pub name: String,
    #[serde(flatten)]
    pub rights: Rights,
    #[schema(required)]
    pub email: Option<String>,
    /// For `set_role`.
    #[schema(required)]
    pub previous_role: Option<Role>,
    /// For `set_categories`, where null means all.
    #[schema(required)]
    pub previous_categories: Option<Vec<CategoryId>>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct AccessChange {
    /// Rises with each.
    pub number: i64,
    pub at: DateTime<Utc>,
    pub actor: String,
    pub actor_kind: ActorKind,
    #[schema(required)]
    pub actor_id: Option<Uuid>,
    pub action: AccessAction,
    #[serde(flatten)]
    pub holder: Holder,
}

impl From<&Credential> for Holder {
    fn from(Credential { id, kind, name, rights, .. }: &Credential) -> Self {
        Self {
            kind: *kind,
            id: *id,
            name: name.clone(),
            rights: rights.clone(),
            email: None,
            previous_role: None,
            previous_categories: None,
        }
    }
}

impl From<&User> for Holder {
    fn from(user: &User) -> Self {
        Self { email: user.email.clone(), ..(&user.credential).into() }
    }
}
