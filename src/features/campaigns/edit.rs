use std::collections::HashSet;

use chrono::{DateTime, SubsecRound, Utc};
use serde::Deserialize;
use utoipa::ToSchema;
use uuid::Uuid;
use validator::Validate;

use super::{
    Campaigns,
    approval::{check_may_write, review_edit},
    checks, experiments,
    plans::save_edit,
};
use crate::{
    domain::{
        CategoryId, Cause, Change, Ops, RecipeId, Source, Step, Time,
        experiment::Experiment,
        order::draft::Holding,
        plan::{Plan, PlanStatus, Reach, review::Review},
        present,
    },
    engine::{Locks, Scope, Transaction, WriteContext},
    error::Result,
    refusal::{Refusal, refuse},
    store::{
        changes, edit_history,
        edit_history::{EditAction, EditFilter},
        past,
    },
};

const MAX_CATEGORIES: usize = 500;

/// A new plan needs `name`, and `ops` or a `recipe`. Later, a field left out stays as it is, and `null` clears it.
#[derive(Debug, Clone, Default, Deserialize, Validate, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PlanEdit {
    /// Up to 500. A new plan needs them, unless the path gives its category.
    #[serde(deserialize_with = "present")]
    #[schema(nullable = false, min_items = 1, max_items = 500)]
    pub categories: Option<Vec<CategoryId>>,
    #[serde(deserialize_with = "present")]
    #[validate(length(min = 1, max = 200), custom(function = "crate::refusal::not_blank"))]
    #[schema(nullable = false, min_length = 1, max_length = 200)]
    pub name: Option<String>,
    #[serde(deserialize_with = "present")]
    #[schema(nullable = false)]
    pub ops: Option<Ops>,
    /// It ranks the plan's categories, on its own schedule, while the plan runs.
    #[serde(deserialize_with = "present")]
    pub recipe: Option<Option<RecipeId>>,
    /// Runs it as a test, which needs `ends_at`.
    #[serde(deserialize_with = "present")]
    pub test: Option<Option<Experiment>>,
    /// Without it, the plan is a draft. So is a contributor's plan, and one that needed approval before this edit.
    #[serde(deserialize_with = "present")]
    pub starts_at: Option<Option<DateTime<Utc>>>,
    /// Without it, the plan applies for good.
    #[serde(deserialize_with = "present")]
    pub ends_at: Option<Option<DateTime<Utc>>>,
    /// Refuses the edit if the plan's `revision` is another by now.
    pub base_revision: Option<i64>,
}

impl Campaigns {
    pub async fn create_plan(&self, context: &WriteContext, mut edit: PlanEdit) -> Result<Plan> {
        let does_something = edit.ops.is_some() || matches!(edit.recipe, Some(Some(_)));
        let (Some(categories), Some(_), true) =
            (edit.checked_categories()?, &edit.name, does_something)
        else {
            refuse!(InvalidInput, "a new plan needs `name`, `ops` and its `categories`")
        };

        let blank = Plan {
            id: Uuid::now_v7(),
            reach: Reach::over(vec![]),
            name: String::new(),
            ops: Ops(vec![]),
            author: context.actor.clone(),
            review: Review::default(),
            revision: 0,
            starts_at: None,
            ends_at: None,
            status: PlanStatus::Draft,
            change: None,
            recipe: None,
            test: None,
            skipped: vec![],
            skipped_steps: vec![],
            error: None,
            problem: None,
        };
        let write = async move |tx: &mut Transaction| save(tx, blank, edit).await;
        self.engine.write(context, Locks::Categories(categories), write).await
    }

    pub async fn edit_plan(
        &self,
        context: &WriteContext,
        id: Uuid,
        mut edit: PlanEdit,
    ) -> Result<Plan> {
        let categories = edit.checked_categories()?.unwrap_or_default();
        self.write_plan(context, (id, &categories), async move |tx, plan| {
            save(tx, plan, edit).await
        })
        .await
    }
}

impl PlanEdit {
    /// Removes duplicate categories, and checks how many are left.
    fn checked_categories(&mut self) -> Result<Option<Vec<CategoryId>>, Refusal> {
        let Some(categories) = &mut self.categories else { return Ok(None) };
        let mut seen = HashSet::new();
        categories.retain(|category| seen.insert(category.clone()));
        match categories.len() {
            0 => refuse!(InvalidInput, "a plan needs at least one of `categories`"),
            1..=MAX_CATEGORIES => Ok(Some(categories.clone())),
            count => refuse!(LimitExceeded::TooMany { of: "categories", limit: MAX_CATEGORIES } =>
                "a plan has at most {MAX_CATEGORIES} `categories`, not {count}"),
        }
    }

    fn applied_to(self, old: &Plan, now: Time) -> Plan {
        let micros = |time: Option<Time>| time.map(|time| time.trunc_subsecs(6));
        let mut starts_at = self.starts_at.map_or(old.starts_at, micros);
        let mut ends_at = self.ends_at.map_or(old.ends_at, micros);
        // A failed or missed plan with no new start becomes a draft, so it cannot go live on its old times.
        if matches!(old.status, PlanStatus::Failed | PlanStatus::Missed)
            && starts_at == old.starts_at
        {
            (starts_at, ends_at) = (None, ends_at.filter(|end| *end > now));
        }
        let status = match (old.status.has_started(), ends_at) {
            (true, Some(_)) => PlanStatus::Active,
            (true, None) => PlanStatus::Applied,
            (false, _) => old.status,
        };
        Plan {
            reach: self.categories.map_or_else(|| old.reach.clone(), Reach::over),
            name: self.name.unwrap_or_else(|| old.name.clone()),
            ops: self.ops.unwrap_or_else(|| old.ops.clone()),
            recipe: self.recipe.unwrap_or_else(|| old.recipe.clone()),
            test: self.test.unwrap_or_else(|| old.test.clone()),
            revision: old.revision + 1,
            starts_at,
            ends_at,
            status,
            error: None,
            problem: None,
            ..old.clone()
        }
    }
}

async fn save(tx: &mut Transaction, old: Plan, edit: PlanEdit) -> Result<Plan> {
    check_may_write(tx, &old)?;
    if let Some(base) = edit.base_revision.filter(|base| old.revision > 0 && *base != old.revision)
    {
        let filter = EditFilter { plan: Some(old.id), ..EditFilter::default() };
        let last = edit_history::page(tx, None, &filter, None, 1).await?.pop();
        let (name, actor, revision) =
            (&old.name, last.map_or(old.author.name, |it| it.actor), old.revision);
        refuse!(Conflict { actor, revision } =>
            "`base_revision` is {base}, but {actor} has saved plan {name:?} as revision {revision}; read it again and retry");
    }
    let sets_start = edit.starts_at.is_some();
    let mut plan = edit.applied_to(&old, tx.now);
    let keeps_its_steps = plan.has_steps_of(&old);
    if !keeps_its_steps {
        plan.author = tx.actor.clone();
    }
    experiments::check_edit(tx, &old, &plan).await?;
    let keeps_its_start = keeps_its_steps && plan.starts_at == old.starts_at;
    if matches!(old.status, PlanStatus::Active | PlanStatus::Applied) && keeps_its_start {
        checks::new_end(tx, &old, &plan).await?;
        if let Some(change) = plan.change.filter(|_| plan.is_running() != old.is_running()) {
            for start in changes::with_id(tx, change).await? {
                if !plan.is_running() {
                    hold_placed(tx, &plan, &start).await?;
                }
                tx.set_running(&start, plan.is_running());
            }
        }
    } else {
        checks::not_started(&old)?;
        review_edit(tx, &old, &mut plan, sets_start).await?;
        checks::edit(tx, &old, &plan).await?;
    }
    let action = if old.revision > 0 { EditAction::Edit } else { EditAction::Create };
    save_edit(tx, action, &old, plan).await
}

/// In a category with a recipe, holds the products that a plan placed, as it would have if it had had no end.
async fn hold_placed(tx: &mut Transaction, plan: &Plan, start: &Change) -> Result<()> {
    let id = &start.category;
    let during = match tx.holding(id).await? {
        Holding::No => return Ok(()),
        Holding::Yes => None,
        Holding::During(plan) => Some(plan),
    };
    let steps = past::changes(tx, id, &[start.version], &[]).await?.remove(0).steps()?;
    let mut products = Vec::from_iter(steps.iter().flat_map(Step::positioned).cloned());
    products.sort_unstable();
    products.dedup();
    let mut draft = tx.draft(id, Scope::Named, products.clone()).await?;
    // Someone may have moved or released one since.
    products.retain(|product| {
        let provenance = draft.decisions(product).map(|state| state.provenance);
        provenance.is_some_and(|it| it.placed == start.version && it.held <= start.version)
    });
    draft.hold_placed(products, during)?;
    let reason = Some(format!("Plan “{}” applies for good", plan.name));
    tx.record(&Cause { reason, plan: Some(plan.id), ..tx.cause(Source::Edit) }, id, draft, None)
        .await
        .map(drop)
}
