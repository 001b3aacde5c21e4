//! Who wrote a plan, and how its approval stands.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::domain::{Actor, ActorKind};

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct Review {
    /// It cannot be published or scheduled, because a contributor saved it last or it was submitted.
    pub needs_approval: bool,
    /// The ids of the people and tokens that have saved it. None of them may approve it.
    pub writers: Vec<Uuid>,
    /// Its last submission, unless it has been edited or sent back since.
    pub submission: Option<Signature>,
    /// Why it was last sent back, until it is submitted again.
    pub rejection: Option<Rejection>,
    pub approved_by: Option<String>,
    pub approver_kind: Option<ActorKind>,
    pub approver_id: Option<Uuid>,
}

/// Who did something, and when.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Signature {
    pub actor: String,
    pub actor_kind: Option<ActorKind>,
    pub at: DateTime<Utc>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Rejection {
    #[serde(flatten)]
    pub signature: Signature,
    pub reason: String,
}

impl Review {
    pub fn is_writer(&self, actor: &Actor) -> bool {
        actor.id.is_some_and(|id| self.writers.contains(&id))
    }

    pub fn add_writer(&mut self, actor: &Actor) {
        self.writers.extend(actor.id.filter(|_| !self.is_writer(actor)));
    }

    pub fn set_approver(&mut self, approver: Option<&Actor>) {
        self.approved_by = approver.map(|it| it.name.clone());
        self.approver_kind = approver.and_then(|it| it.kind);
        self.approver_id = approver.and_then(|it| it.id);
    }
}

impl Signature {
    pub fn new(actor: &Actor, at: DateTime<Utc>) -> Self {
        Self { actor: actor.name.clone(), actor_kind: actor.kind, at }
    }
}
