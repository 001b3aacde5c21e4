//! Switches a test on and off. Each time is an ordinary start or end of its plan, and so is in history.
//!
//! The latest period says when the test is next due: at its end, and a few times before. A look that comes late
//! shows that no instance could work meanwhile, and then the period does not count.

use std::collections::BTreeMap;

use uuid::Uuid;

use super::{Campaigns, schedule};
use crate::{
    auth::Rights,
    domain::{
        Platform,
        experiment::Schedule,
        plan::{Plan, PlanStatus},
    },
    engine::{Transaction, WriteContext},
    error::{Error, Result},
    refusal::{Code, refuse},
    store::{
        experiments::{self, Period},
        jobs::DueQuery,
        plans, tokens,
    },
};

impl Campaigns {
    pub const TESTS_DUE: DueQuery = experiments::DUE;

    /// Moves a test on to the present period, if that is due. It commits with its change, so it happens once.
    pub async fn advance_test(&self, id: Uuid) -> Result<()> {
        let attempt = async |can_apply| {
            let write = async move |tx: &mut Transaction, plan| advance(tx, plan, can_apply).await;
            self.write_plan(&WriteContext::system("plans"), (id, &[]), write).await
        };
        let outcome = match attempt(true).await {
            Err(Error::Refused(refusal)) if refusal.code != Code::Internal => {
                tracing::warn!(plan = %id, %refusal, "a test could not apply, so its period is left out");
                attempt(false).await
            }
            outcome => outcome,
        };
        match outcome {
            Err(Error::Refused(refusal)) if refusal.code == Code::NotFound => Ok(()),
            outcome => outcome,
        }
    }
}

/// Validates what an edit does to a test. Its steps can be edited whatever its times have come to.
pub async fn check_edit(tx: &Transaction, old: &Plan, plan: &Plan) -> Result<()> {
    if old.status.has_started() && plan.test != old.test {
        refuse!(PlanStarted, "plan {:?} has started, so its `test` cannot change", old.name);
    }
    let setup = |it: &Plan| (it.test.clone(), it.starts_at, it.ends_at, it.reach.clone());
    if old.status == PlanStatus::Ended || setup(old) == setup(plan) {
        Ok(())
    } else {
        check(tx, plan).await
    }
}

/// Refuses a test that could give no verdict, or that shares a category with another at some time.
pub async fn check(tx: &Transaction, plan: &Plan) -> Result<()> {
    let Some(test) = &plan.test else { return Ok(()) };
    test.checked_schedule(plan.starts_at.unwrap_or(tx.now), plan.ends_at)?;
    for other in plans::upcoming(tx, &plan.reach.categories).await? {
        let overlaps = plan.starts_at.is_some_and(|start| other.ends_at > Some(start.max(tx.now)))
            && other.starts_at < plan.ends_at;
        let shared = other.reach.categories.iter().find(|it| plan.reach.categories.contains(it));
        if let Some(category) =
            shared.filter(|_| overlaps && other.test.is_some() && other.id != plan.id)
        {
            refuse!(PlanOverlap::TestOverlap { category, plan: other.id, plan_name: other.name, ends_at: other.ends_at } =>
                "the test {:?} has the category {category:?} in that time, and a category takes one test at a time", other.name);
        }
    }
    Ok(())
}

/// Starts a test in its present period.
pub async fn begin(tx: &mut Transaction, plan: &mut Plan) -> Result<()> {
    check(tx, plan).await?;
    (plan.status, plan.error, plan.problem) = (PlanStatus::Active, None, None);
    let rights = tx.rights.clone();
    begin_period(tx, plan, Some(rights)).await
}

/// Ends the present period of a plan, if it is a running test.
pub async fn close_period(tx: &Transaction, plan: &Plan) -> Result<()> {
    if plan.test.is_some()
        && let Some(period) = experiments::open_period(tx, plan.id).await?
    {
        look_at(tx, plan, period, false).await?;
    }
    Ok(())
}

pub(super) fn schedule_of(plan: &Plan) -> Option<Schedule> {
    Some(plan.test.as_ref()?.schedule(plan.starts_at?, plan.ends_at?))
}

async fn advance(tx: &mut Transaction, mut plan: Plan, can_apply: bool) -> Result<()> {
    let due = experiments::open_period(tx, plan.id).await?.filter(|it| it.due_at <= Some(tx.now));
    let Some(period) = due else { return Ok(()) };
    // An undo of its start ends a test, and leaves the period open.
    let is_running = plan.status == PlanStatus::Active;
    let is_over = schedule_of(&plan).is_none_or(|it| it.number_at(tx.now) > period.number);
    look_at(tx, &plan, period, is_running && !is_over).await?;
    if is_running && is_over {
        let rights = tokens::rights(tx, plan.responsible().1).await?;
        begin_period(tx, &mut plan, can_apply.then_some(rights)).await?;
        plans::save(tx, &plan).await?;
    }
    Ok(())
}

async fn look_at(tx: &Transaction, plan: &Plan, period: Period, goes_on: bool) -> Result<()> {
    let schedule = schedule_of(plan);
    let is_late = schedule.zip(period.due_at).is_none_or(|(it, due)| it.is_late(due, tx.now));
    let served_from = period.served_from.filter(|_| !is_late);
    let due_at = schedule.filter(|_| goes_on).map(|it| it.next_look(tx.now));
    Ok(experiments::update_period(tx, plan.id, Period { served_from, due_at, ..period }).await?)
}

/// The plan applies with these rights. Without any, a period in which it should be on does not count.
async fn begin_period(tx: &mut Transaction, plan: &mut Plan, rights: Option<Rights>) -> Result<()> {
    let schedule = schedule_of(plan).expect("a running test has its times");
    let (number, can_apply) = (schedule.number_at(tx.now), rights.is_some());
    let is_paired = number < schedule.periods;
    let is_on =
        is_paired && experiments::coin(tx, plan.id, number / 2).await? == number.is_multiple_of(2);
    if !is_on {
        schedule::take_back(tx, &plan.author, plan, None).await?;
        plan.change = None;
    } else if let Some(rights) = rights.filter(|_| plan.change.is_none()) {
        tx.rights = rights;
        schedule::apply(tx, plan).await?;
    }

    let is_served = is_paired
        && (can_apply || !is_on)
        && !schedule.is_late(schedule.span(number).start, tx.now);
    let served_from = Some(tx.read_clock().await?).filter(|_| is_served);
    let categories = plan.reach.categories.iter().filter_map(|id| tx.category(id).ok());
    let pushed = categories.filter(|it| {
        it.settings.push && it.collection.as_deref().is_some_and(Platform::is_shopify_id)
    });
    let pushed = BTreeMap::from_iter(pushed.map(|it| (&it.id, it.version)));
    let period = Period { number, is_on, served_from, due_at: Some(schedule.next_look(tx.now)) };
    Ok(experiments::begin_period(tx, plan.id, period, &pushed).await?)
}
