//! A plan: operations for later. The back office calls it a campaign.
//!
//! A [`Plan`] is applied to its categories at its start, and taken back at its end if it has one;
//! [`PlanStatus`] tracks that. `bookings` refuses a plan whose pins would collide with others, and
//! `review` says who wrote and approved it.
//! `features::campaigns` saves and runs plans.

pub mod bookings;
pub mod review;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use strum::{AsRefStr, EnumString};
use utoipa::ToSchema;
use uuid::Uuid;

use self::review::Review;
use super::{ActorKind, Op, RecipeId, experiment::Experiment};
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
    /// It ranks the plan's categories, on its own schedule, while the plan runs.
    #[schema(required)]
    pub recipe: Option<RecipeId>,
    /// Null unless it is a test.
    #[schema(required)]
    pub test: Option<Experiment>,
    #[serde(flatten, serialize_with = "as_author")]
    #[schema(value_type = Author)]
    pub author: Actor,
    #[serde(flatten)]
    pub review: Review,
    /// How often it has been saved.
    pub revision: i64,
    pub starts_at: Option<DateTime<Utc>>,
    pub ends_at: Option<DateTime<Utc>>,
    pub status: PlanStatus,
    /// The change that applied it, if it had anything to act on. A running test has one only while it is on.
    pub change: Option<Uuid>,
    /// Products that it named but could not act on in any category when it applied, and those of `skipped_steps`.
    pub skipped: Vec<ProductId>,
    /// The first 1,000 operations that could not apply in a category.
    pub skipped_steps: Vec<SkippedStep>,
    /// Why it failed.
    pub error: Option<String>,
    /// The refusal behind `error`, unless an earlier release recorded that.
    pub problem: Option<Refusal>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct SkippedStep {
    pub category: CategoryId,
    /// Its index in `ops`, from 0. Null for the run of the plan's `recipe`.
    #[schema(required)]
    pub step: Option<usize>,
    pub problem: Refusal,
}

/// A running plan that decides a category's whole order. The category's own recipe waits for its end.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct OrderingPlan {
    pub id: Uuid,
    pub name: String,
    /// Null if the plan sorted the category once.
    #[schema(required)]
    pub recipe: Option<RecipeId>,
    #[schema(required)]
    pub ends_at: Option<DateTime<Utc>>,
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
    /// Waiting for approval.
    Submitted,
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

impl Plan {
    /// Whether it is something that runs, and not a change that is simply made for good.
    pub fn is_temporary(&self) -> bool {
        self.ends_at.is_some() || self.recipe.is_some()
    }

    /// The name and id of whoever's rights it starts with: its approver, or else its author.
    pub fn responsible(&self) -> (&str, Option<Uuid>) {
        match &self.review.approved_by {
            Some(name) => (name, self.review.approver_id),
            None => (&self.author.name, self.author.id),
        }
    }

    pub fn is_running(&self) -> bool {
        matches!(self.status, PlanStatus::Active | PlanStatus::Applied) && self.is_temporary()
    }

    pub fn has_steps_of(&self, other: &Self) -> bool {
        (&self.reach, &self.ops, &self.recipe) == (&other.reach, &other.ops, &other.recipe)
    }

    /// Whether it is a running test that is off for now, and so will apply again.
    pub fn is_switched_off(&self) -> bool {
        self.test.is_some() && self.status == PlanStatus::Active && self.change.is_none()
    }

    /// What its start does. The recipe runs first, so that the operations place products in its order.
    pub fn starting_ops(&self) -> Ops {
        let run = self.recipe.clone().map(|recipe| Op::Rank { recipe: Some(recipe), rank: None });
        Ops(run.into_iter().chain(self.ops.0.iter().cloned()).collect())
    }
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

    pub fn is_draft(self) -> bool {
        matches!(self, Self::Draft | Self::Submitted)
    }
}

#[derive(Serialize, ToSchema)]
struct Author {
    /// Who last altered its operations, its recipe or its categories.
    author: String,
    author_kind: Option<ActorKind>,
    author_id: Option<Uuid>,
}

fn as_author<S: serde::Serializer>(actor: &Actor, serializer: S) -> Result<S::Ok, S::Error> {
    Author { author: actor.name.clone(), author_kind: actor.kind, author_id: actor.id }
        .serialize(serializer)
}
