//! A plan: operations for later. The back office calls it a campaign.
//!
//! A [`Plan`] is applied to its categories at its start, and taken back at its end if it has one;
//! [`PlanStatus`] tracks that. `bookings` refuses a plan whose pins would collide with others.
//! `features::campaigns` saves and runs plans.

pub mod bookings;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use strum::{AsRefStr, EnumString};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::{
    domain::{Actor, CategoryId, Ops, ProductId},
    refusal::Refusal,
};

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Plan {
    pub id: Uuid,
    #[serde(flatten)]
    pub reach: Reach,
    pub name: String,
    pub ops: Ops,
    /// Who last saved it.
    #[serde(serialize_with = "name_of")]
    #[schema(value_type = String)]
    pub author: Actor,
    /// How often it has been saved.
    pub revision: i64,
    pub starts_at: Option<DateTime<Utc>>,
    pub ends_at: Option<DateTime<Utc>>,
    pub status: PlanStatus,
    /// The change that applied it, if it had anything to act on.
    pub change: Option<Uuid>,
    /// Products that it named but could not act on in any category when it applied.
    pub skipped: Vec<ProductId>,
    /// Why it failed.
    pub error: Option<String>,
    /// The refusal behind `error`, unless an earlier release recorded that.
    pub problem: Option<Refusal>,
}

/// Where a plan applies.
#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct Reach {
    /// Null where there are several.
    #[schema(required)]
    category: Option<CategoryId>,
    pub categories: Vec<CategoryId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema, AsRefStr, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum PlanStatus {
    Draft,
    Scheduled,
    /// Applied, and to be taken back at `ends_at`.
    Active,
    /// Applied for good.
    Applied,
    /// Applied and taken back.
    Ended,
    /// Its whole window passed while no instance ran.
    Missed,
    Failed,
    /// Deleted before it applied.
    Cancelled,
}

impl Reach {
    pub fn over(categories: Vec<CategoryId>) -> Self {
        Self { category: categories.first().filter(|_| categories.len() == 1).cloned(), categories }
    }
}

impl PlanStatus {
    pub fn has_started(self) -> bool {
        matches!(self, Self::Active | Self::Applied | Self::Ended)
    }
}

fn name_of<S: serde::Serializer>(actor: &Actor, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&actor.name)
}
