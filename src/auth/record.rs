//! The audit trail of changes to people and tokens.

use chrono::{DateTime, Utc};
use serde::Serialize;
use strum::{AsRefStr, EnumString};
use utoipa::ToSchema;
use uuid::Uuid;

use super::{Credential, Role, User};
use crate::domain::ActorKind;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, ToSchema, AsRefStr, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum AccessAction {
    Create,
    /// It was there when the record began.
    CarryOver,
    SetRole,
    SetEmail,
    SetPassword,
    /// A first single sign-on bound the person to an account at the provider.
    Bind,
    Remove,
}

/// A person or a token, as an action left it.
#[derive(Debug, Serialize, ToSchema)]
pub struct Holder {
    pub kind: ActorKind,
    pub id: Uuid,
    pub name: String,
    pub role: Role,
    #[schema(required)]
    pub email: Option<String>,
    /// For `set_role`.
    #[schema(required)]
    pub previous_role: Option<Role>,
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
    fn from(Credential { id, kind, name, role, .. }: &Credential) -> Self {
        Self {
            kind: *kind,
            id: *id,
            name: name.clone(),
            role: *role,
            email: None,
            previous_role: None,
        }
    }
}

impl From<&User> for Holder {
    fn from(user: &User) -> Self {
        Self { email: user.email.clone(), ..(&user.credential).into() }
    }
}
