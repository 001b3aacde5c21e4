use std::collections::BTreeSet;

use serde::Serialize;
use uuid::Uuid;

use super::{
    Campaigns,
    approval::{check_may_write, take_responsibility},
    checks, drafting, experiments,
    plans::save_edit,
};
use crate::{
    auth::{Permission, Rights},
    domain::{
        Actor, CategoryId, Cause, Source, Step,
        plan::{Plan, PlanStatus, SkippedStep},
    },
    engine::{Transaction, WriteContext},
    error::{Error, Result},
    features::arranging::expiry,
    mirror::view::no_category,
    refusal::{Code, Refusal, refusal, refuse},
    store::{
        changes,
        edit_history::{EditAction, EditedKind},
        jobs::DueQuery,
        plans, tokens,
    },
};

const MAX_SKIPPED_STEPS: usize = 1_000;

/// The result of trying a plan's next step, which is its start or its end.
#[derive(Serialize)]
enum Attempt {
    Taken(PlanStatus),
    /// This other plan has an earlier step due in one of the same categories.
    Behind(Uuid),
    NotDue,
}

impl Campaigns {
    pub const DUE: DueQuery = plans::DUE;

    /// Starts or ends a plan if that is due, after any earlier steps in its categories. The plan's status
    /// commits with its change, so each step happens once, however many instances try.
    pub async fn take_due_step(&self, id: Uuid) -> Result<()> {
        let mut waiting = vec![id];
        while let Some(id) = waiting.pop() {
            match self.attempt_step(id).await {
                Ok(Attempt::Taken(status)) => {
                    let status = status.as_ref().to_owned();
                    metrics::counter!("endcap_plan_steps_total", "status" => status).increment(1)
                }
                Ok(Attempt::Behind(first)) => waiting.extend([id, first]),
                Ok(Attempt::NotDue) | Err(Error::Refused(Refusal { code: Code::NotFound, .. })) => {
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// A start that is refused is rolled back in every category, and then the plan is marked as failed.
    async fn attempt_step(&self, id: Uuid) -> Result<Attempt> {
        let (context, tried) = (&WriteContext::system("plans"), self.plan(&Rights::ALL, id).await?);
        let refusal = match self.write_plan(context, (id, &[]), take_step).await {
            Err(Error::Refused(refusal)) if tried.status == PlanStatus::Scheduled => refusal,
            other => return other,
        };
        let fail = async |tx: &mut Transaction, plan: Plan| {
            if (plan.revision, plan.status) != (tried.revision, tried.status) {
                return Ok(Attempt::NotDue);
            }
            tracing::warn!(plan = %id, %refusal, "a plan could not apply");
            let (status, error) = (PlanStatus::Failed, Some(refusal.detail.clone()));
            plans::save(tx, &Plan { status, error, problem: Some(refusal), ..plan }).await?;
            Ok(Attempt::Taken(status))
        };
        self.write_plan(context, (id, &[]), fail).await
    }

    /// Applies a plan now. It keeps its end, if it has one.
    pub async fn publish_plan(&self, context: &WriteContext, id: Uuid) -> Result<Plan> {
        let write = async |tx: &mut Transaction, old: Plan| {
            checks::not_started(&old)?;
            if old.review.needs_approval {
                refuse!(Conflict::NeedsApproval => "plan {:?} needs approval; submit it for someone who did not write it, or edit it to take it over", old.name);
            }
            let mut plan = Plan { starts_at: Some(tx.now), ..old.clone() };
            checks::times(&plan, tx.now)?;
            tx.check_plan_pins(&plan).await?;
            take_responsibility(tx, &mut plan).await?;
            start(tx, &mut plan).await?;
            save_edit(tx, EditAction::Publish, &old, plan).await
        };
        self.write_plan(context, (id, &[]), write).await
    }

    /// Ends a running plan now. It stays listed.
    pub async fn end_plan(&self, context: &WriteContext, id: Uuid) -> Result<Plan> {
        let write = async |tx: &mut Transaction, mut plan: Plan| match plan.status {
            PlanStatus::Active | PlanStatus::Applied => {
                let old = plan.clone();
                let early = Step::EndEarly { until: plan.ends_at.replace(tx.now) };
                end(tx, &context.actor, &mut plan, Some(early)).await?;
                save_edit(tx, EditAction::End, &old, plan).await
            }
            PlanStatus::Ended => Ok(plan),
            status => refuse!(Conflict::NotRunning { plan_status: status } =>
                    "plan {:?} is not running, but {}", plan.name, status.as_ref()),
        };
        self.write_plan(context, (id, &[]), write).await
    }

    /// Deletes a plan, and first ends it if it is running. Its changes stay in history.
    pub async fn delete_plan(&self, context: &WriteContext, id: Uuid) -> Result<Plan> {
        let write = async |tx: &mut Transaction, mut plan: Plan| {
            check_may_write(tx, &plan)?;
            if !tx.rights.may(Permission::Curate) && !plan.review.is_writer(&tx.actor) {
                refuse!(
                    Forbidden,
                    "a contributor deletes only the drafts that they have worked on"
                );
            }
            tx.record_edit((EditedKind::Plan, id), EditAction::Delete, [Some(&plan), None]).await?;
            match plan.status {
                _ if plan.is_running() => {
                    let early = Step::EndEarly { until: plan.ends_at };
                    end(tx, &context.actor, &mut plan, Some(early)).await?
                }
                PlanStatus::Draft | PlanStatus::Submitted | PlanStatus::Scheduled => {
                    plan.status = PlanStatus::Cancelled
                }
                _ => {}
            }
            plans::delete(tx, id).await?;
            Ok(plan)
        };
        self.write_plan(context, (id, &[]), write).await
    }
}

async fn take_step(tx: &mut Transaction, mut plan: Plan) -> Result<Attempt> {
    match plans::first_due(tx, &plan.reach.categories, tx.now).await? {
        Some(first) if first == plan.id => {}
        Some(first) => return Ok(Attempt::Behind(first)),
        None => return Ok(Attempt::NotDue),
    }

    if plan.status == PlanStatus::Active {
        end(tx, &plan.author.clone(), &mut plan, None).await?;
    } else if plan.ends_at.is_some_and(|end| end <= tx.now) {
        plan.status = PlanStatus::Missed;
    } else {
        tx.rights = tokens::rights(tx, plan.responsible().1).await?;
        start(tx, &mut plan).await?;
    }
    plans::save(tx, &plan).await?;
    Ok(Attempt::Taken(plan.status))
}

pub(super) async fn start(tx: &mut Transaction, plan: &mut Plan) -> Result<()> {
    if plan.test.is_some() { experiments::begin(tx, plan).await } else { apply(tx, plan).await }
}

/// Applies the plan in each category that is not deleted, and that the transaction's rights reach. After an error,
/// the caller must roll back.
pub(super) async fn apply(tx: &mut Transaction, plan: &mut Plan) -> Result<()> {
    let mut categories = plan.reach.categories.clone();
    categories.retain(|category| tx.category(category).is_ok());
    if categories.is_empty() {
        return Err(no_category(&plan.reach.categories[0]).into());
    }
    let lost =
        Vec::from_iter(categories.extract_if(.., |category| !tx.rights.may_curate([&*category])));
    expiry::expire(tx, &categories).await?;

    let cause = cause(&plan.author, plan, Source::PlanStart, "started");
    let (mut change, mut applied_any) = (None, false);
    let mut skipped_everywhere = None::<BTreeSet<_>>;
    let mut skipped_steps = Vec::from_iter(
        lost.iter().flat_map(|category| without_rights(plan, category)).take(MAX_SKIPPED_STEPS),
    );
    for category in &categories {
        let (mut draft, inputs) = drafting::prepare(tx, plan, category).await?;
        let skipped = drafting::apply(tx, plan, category, &mut draft, &inputs);
        change = tx.record(&cause, category, draft, None).await?.map(|_| cause.id).or(change);
        let everywhere = skipped_everywhere.get_or_insert_with(|| skipped.products.clone());
        everywhere.retain(|product| skipped.products.contains(product));
        skipped_steps
            .extend(skipped.steps.into_iter().take(MAX_SKIPPED_STEPS - skipped_steps.len()));
        applied_any |= skipped.applied_any;
    }
    if let Some(first) = skipped_steps.first().filter(|_| !applied_any) {
        return Err(with_category(first, plan).into());
    }

    plan.status = if plan.ends_at.is_some() { PlanStatus::Active } else { PlanStatus::Applied };
    (plan.change, plan.error, plan.problem) = (change, None, None);
    let refused =
        skipped_steps.iter().filter_map(|it| it.step).flat_map(|step| plan.ops.0[step].subjects());
    let skipped = skipped_everywhere.into_iter().flatten().chain(refused.cloned());
    plan.skipped = Vec::from_iter(skipped.collect::<BTreeSet<_>>());
    plan.skipped_steps = skipped_steps;
    Ok(())
}

/// Adds the category to a step's refusal, if the plan has several.
fn with_category(SkippedStep { category, problem, .. }: &SkippedStep, plan: &Plan) -> Refusal {
    if plan.reach.categories.len() == 1 {
        return problem.clone();
    }
    let detail = format!("in {category:?}, {}", problem.detail);
    Refusal { detail, ..problem.clone() }.with("category", category)
}

/// Skips each of the plan's steps in a category that its author or approver has lost.
fn without_rights(plan: &Plan, category: &CategoryId) -> impl Iterator<Item = SkippedStep> {
    let (actor, _) = plan.responsible();
    let problem = refusal!(Forbidden::LostRights { actor, category } =>
        "{actor} no longer has the right to change the category; someone who has must schedule it again");
    let steps = plan.recipe.iter().map(|_| None).chain((0..plan.ops.0.len()).map(Some));
    steps.map(move |step| SkippedStep {
        category: category.clone(),
        step,
        problem: problem.clone(),
    })
}

async fn end(
    tx: &mut Transaction,
    actor: &Actor,
    plan: &mut Plan,
    early: Option<Step>,
) -> Result<()> {
    take_back(tx, actor, plan, early).await?;
    plan.status = PlanStatus::Ended;
    experiments::close_period(tx, plan).await
}

pub(super) async fn take_back(
    tx: &mut Transaction,
    actor: &Actor,
    plan: &Plan,
    early: Option<Step>,
) -> Result<()> {
    let cause = Cause { undoes: plan.change, ..cause(actor, plan, Source::PlanEnd, "ended") };
    if let Some(start) = plan.change {
        for record in changes::with_id(tx, start).await? {
            tx.end_plan(&cause, &record, early.clone()).await?;
            tx.set_running(&record, false);
        }
    }
    Ok(())
}

fn cause(actor: &Actor, plan: &Plan, source: Source, step: &str) -> Cause {
    let what = if plan.test.is_some() { "A period of the test" } else { "Plan" };
    let reason = Some(format!("{what} “{}” by {} {step}", plan.name, plan.author.name));
    Cause {
        reason,
        plan: Some(plan.id),
        approved_by: plan.review.approved_by.clone(),
        ..Cause::new(actor, source)
    }
}
