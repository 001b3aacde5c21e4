use serde::Serialize;
use strum::{AsRefStr, EnumString};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::{
    domain::{Action, CategoryId, Entry, ProductId, Settings, Step, Time, Version},
    refusal::{Refusal, refusal},
};

/// How a change came about.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, ToSchema, AsRefStr, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Source {
    Edit,
    Catalog,
    ProductDeletion,
    Import,
    Undo,
    PlanStart,
    PlanEnd,
    Expiry,
    Renormalization,
    Shopify,
    Medusa,
    Vendure,
    Recipe,
    /// A category's `members` condition.
    Rule,
}

impl Source {
    /// Whether it is a pull from a shop.
    pub fn is_shop(self) -> bool {
        matches!(self, Self::Shopify | Self::Medusa | Self::Vendure)
    }
}

#[derive(
    Debug, Clone, Copy, PartialEq, Serialize, serde::Deserialize, ToSchema, AsRefStr, EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ActorKind {
    Person,
    Token,
    Command,
    System,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Actor {
    /// `None` where hash format 1 recorded only the name.
    pub kind: Option<ActorKind>,
    /// Only people and tokens have an id.
    pub id: Option<Uuid>,
    pub name: String,
}

/// Who made a change and why: the same in every category that it touched.
#[derive(Debug, Clone, PartialEq)]
pub struct Cause {
    pub id: Uuid,
    pub actor: Actor,
    pub reason: Option<String>,
    pub source: Source,
    pub undoes: Option<Uuid>,
    pub plan: Option<Uuid>,
    /// For a plan's start and end, the name of whoever approved it.
    pub approved_by: Option<String>,
}

/// A change's record in one category.
#[derive(Debug, Clone, PartialEq)]
pub struct Change {
    pub category: CategoryId,
    pub version: Version,
    pub at: Time,
    /// The hash format. `None` is format 1, which had no column for it.
    pub format: Option<i32>,
    pub cause: Cause,
    /// Its [`Step`](crate::domain::Step)s as JSON, byte for byte as they were hashed.
    pub request: Option<String>,
    /// The category's new settings, if they changed.
    pub settings: Option<Settings>,
    pub entries: Vec<Entry>,
}

impl Actor {
    /// Whoever runs `endcap` as this system user.
    pub fn command(user: &str) -> Self {
        Self { kind: Some(ActorKind::Command), id: None, name: format!("cli:{user}") }
    }

    pub fn system(job: &str) -> Self {
        Self { kind: Some(ActorKind::System), id: None, name: format!("system:{job}") }
    }
}

impl Cause {
    pub fn new(actor: &Actor, source: Source) -> Self {
        let (id, actor) = (Uuid::now_v7(), actor.clone());
        Self { id, actor, reason: None, source, undoes: None, plan: None, approved_by: None }
    }
}

/// Something that a later change did to a product.
#[derive(Debug, Clone)]
pub struct LaterEdit {
    pub change: Uuid,
    pub version: Version,
    pub actor: String,
    pub plan: Option<Uuid>,
    pub at: Time,
    pub product: ProductId,
    pub actions: Vec<Action>,
}

impl Change {
    pub fn steps(&self) -> Result<Vec<Step>, Refusal> {
        self.request.as_deref().map_or(Ok(vec![]), serde_json::from_str).map_err(|_| {
            refusal!(CannotUndo::NewerRelease =>
                "version {} was made by a newer Endcap; upgrade this one", self.version)
        })
    }

    /// The products of the rows that begin with this action.
    pub fn products_with(&self, action: Action) -> Vec<ProductId> {
        let entries = self.entries.iter().filter(|entry| entry.action == action);
        entries.map(|entry| entry.product.clone()).collect()
    }
    /// The distinct actions in the change.
    pub fn actions(&self) -> Vec<Action> {
        let actions = self.entries.iter().flat_map(Entry::actions);
        let actions = actions.chain(self.settings.as_ref().map(|_| Action::Settings));
        actions.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }
}
