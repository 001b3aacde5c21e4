//! Validates a plan when it is saved, so that a mistake does not first show when the plan is due to start.

use chrono::TimeDelta;

use super::{drafting, experiments};
use crate::{
    domain::{
        Op, RecipeId, Source, Time,
        permission::Edit,
        plan::{Plan, PlanStatus, SkippedStep},
    },
    engine::{
        Transaction,
        rules::{check_cycles, find_recipe},
    },
    error::Result,
    mirror::view::no_category,
    refusal::{Code, Refusal, refuse},
    store::{categories::Category, products, products::Deleted, recipes, rules},
};

/// A start may be this far in the past, since the form takes time to fill in.
const GRACE: TimeDelta = TimeDelta::minutes(5);

pub fn not_started(plan: &Plan) -> Result<(), Refusal> {
    let name = &plan.name;
    match plan.status {
        PlanStatus::Active | PlanStatus::Applied => refuse!(
            PlanStarted,
            "plan {name:?} has been applied; only its `name` and `ends_at` can change"
        ),
        status if status.has_started() => {
            refuse!(PlanStarted, "plan {name:?} has ended; make a new one")
        }
        _ => Ok(()),
    }
}

pub async fn edit(tx: &Transaction, old: &Plan, plan: &Plan) -> Result<()> {
    plan.starting_ops().check()?;
    for op in &plan.starting_ops().0 {
        tx.check_op_rights(op).await?;
    }
    if let Some(recipe) = &plan.recipe {
        check_recipe(tx, plan, recipe).await?;
    }
    for category in plan.reach.categories.iter().filter(|it| !old.reach.categories.contains(it)) {
        tx.category(category).map_err(|_| no_category(category).with("category", category))?;
    }
    if plan.ops.0.iter().any(|op| matches!(op, Op::Add { .. } | Op::Remove { .. }))
        && plan.status != PlanStatus::Draft
    {
        plan.reach
            .categories
            .iter()
            .try_for_each(|category| tx.authorize(category, Source::PlanStart, Edit::Members))?;
    }
    if let Some(start) =
        plan.starts_at.filter(|start| plan.starts_at != old.starts_at && *start < tx.now - GRACE)
    {
        refuse!(InvalidInput::TimePassed { field: "starts_at", passed: start } =>
            "`starts_at` ({start:?}) has passed; give a later time, or publish the plan now");
    }
    times(plan, tx.now)?;
    if plan.status != PlanStatus::Draft {
        experiments::check(tx, plan).await?;
    }

    // Removing operations from a draft is always allowed, even if the rest are invalid.
    let mut former = old.ops.0.iter();
    let only_loses = plan.ops.0.iter().all(|op| former.any(|kept| kept == op));
    if plan.status == PlanStatus::Draft && only_loses && old.reach == plan.reach {
        return Ok(());
    }
    // Only the catalog is checked: membership may change before the plan starts, but a mistyped id will not.
    let named = plan.ops.named();
    let known = products::availability(tx, &named, Deleted::Included).await?;
    if let Some(product) = named.iter().find(|product| !known.contains_key(product)) {
        refuse!(UnknownProduct { product } => "product {product:?} is not in the catalog");
    }
    applies_somewhere(tx, plan).await?;
    tx.check_plan_pins(plan).await
}

/// Validates a running plan's new end, including the pins that an extension would overlap.
pub async fn new_end(tx: &Transaction, old: &Plan, plan: &Plan) -> Result<()> {
    if plan.ends_at != old.ends_at {
        times(plan, tx.now)?;
    }
    let Some(end) = old.ends_at.filter(|end| plan.ends_at.is_none_or(|new| new > *end)) else {
        return Ok(());
    };
    tx.check_plan_pins(&Plan { starts_at: Some(end), ..plan.clone() }).await
}

pub fn times(plan: &Plan, now: Time) -> Result<(), Refusal> {
    let Some((start, end)) = plan.starts_at.zip(plan.ends_at) else { return Ok(()) };
    let field = "ends_at";
    if end <= start {
        refuse!(InvalidInput::EndsBeforeStart { field, after: start } =>
            "`ends_at` ({end:?}) must be after `starts_at` ({start:?})");
    }
    if end <= now {
        refuse!(InvalidInput::TimePassed { field, passed: end } =>
            "`ends_at` ({end:?}) has passed");
    }
    Ok(())
}

/// Refuses a recipe that is unknown, or that would make the plan's categories follow each other in a circle.
async fn check_recipe(tx: &Transaction, plan: &Plan, recipe: &RecipeId) -> Result<()> {
    find_recipe(tx, recipe).await?;
    let mut all = rules::categories(tx).await?;
    all.retain(|category| !plan.reach.categories.contains(&category.id));
    for mut category in plan.reach.categories.iter().map(Category::reserved) {
        category.settings.recipe = plan.recipe.clone();
        all.push(category);
    }
    Ok(check_cycles(&all, &recipes::all(tx).await?)?)
}

/// Checks that each operation can apply in at least one of the plan's categories. Pins are left to the
/// bookings, since one that is in the way now may end before the plan starts.
async fn applies_somewhere(tx: &Transaction, plan: &Plan) -> Result<()> {
    let mut refused: Option<Vec<SkippedStep>> = None;
    for category in plan.reach.categories.iter().filter(|category| tx.category(category).is_ok()) {
        let (mut draft, inputs) = tx.prepare(category, &plan.starting_ops()).await?;
        let mut here = drafting::apply(tx, plan, category, &mut draft, &inputs).steps;
        here.retain(|it| !matches!(it.problem.code, Code::PinTaken | Code::ShopDecides));
        let everywhere = refused.get_or_insert_with(|| here.clone());
        everywhere.retain(|earlier| here.iter().any(|it| it.step == earlier.step));
        if everywhere.is_empty() {
            break;
        }
    }
    refused.into_iter().flatten().next().map_or(Ok(()), |it| Err(it.problem.into()))
}
