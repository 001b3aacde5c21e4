//! Applying plans and taking them back.

use super::Campaigns;
use crate::{
    compute::compute,
    engine::{Intent, Later, Scope, Transaction},
    error::{Error, Result},
    features::arranging::expiry,
    ranking::{
        Actor, CategoryId, Cause, ProductId, Source,
        order::draft::Draft,
        plan::{Plan, PlanStatus},
    },
    store::{changes, history, jobs::Due, plans},
};

impl Campaigns {
    pub const DUE: Due = plans::DUE;

    /// A plan's status commits with its change, under the category's lock, so each step is taken
    /// exactly once however many instances try.
    pub async fn run_due_plans(&self, id: &CategoryId) -> Result<()> {
        let intent = Intent::by(Actor::system("plans"));
        loop {
            let mut tx = self.engine.begin(&intent, Scope::members_of(id)).await?;
            let Some(mut plan) = plans::next_due(&tx.db, id, tx.now).await? else {
                return Ok(());
            };
            let author = plan.author.clone();
            if plan.status == PlanStatus::Active {
                end_plan(&mut tx, &author, &mut plan).await?;
            } else if plan.ends_at.is_some_and(|end| end <= tx.now) {
                plan.status = PlanStatus::Missed;
            } else {
                match start_plan(&mut tx, &author, &mut plan).await {
                    Err(Error::Refused(refusal)) => {
                        tracing::warn!(plan = %plan.id, %refusal, "a plan could not apply");
                        (plan.status, plan.error) = (PlanStatus::Failed, Some(refusal.detail));
                    }
                    other => other?,
                }
            }
            plans::save(&tx.db, &plan).await?;
            tx.commit(()).await?;
            metrics::counter!("endcap_plan_steps_total", "status" => plan.status.as_ref().to_owned()).increment(1);
        }
    }
}

/// The plan as it would apply now, and the products that it would skip.
pub(super) async fn draft_plan(
    tx: &Transaction<'_>,
    plan: &Plan,
) -> Result<(Draft, Vec<ProductId>)> {
    let (mut draft, facts) = tx.prepare(&plan.category, &plan.ops).await?;
    let skipped = compute(draft.named(), || {
        plan.ops.0.iter().map(|op| draft.apply_remainder(op, &facts)).collect::<Result<Vec<_>, _>>()
    });
    let mut skipped = skipped?.concat();
    skipped.sort_unstable();
    skipped.dedup();
    Ok((draft, skipped))
}

pub(super) async fn start_plan(
    tx: &mut Transaction<'_>,
    actor: &Actor,
    plan: &mut Plan,
) -> Result<()> {
    expiry::expire(tx, &plan.category).await?;
    let (draft, skipped) = draft_plan(tx, plan).await?;
    let cause = cause(actor, plan, Source::PlanStart, "started");
    plan.change =
        tx.record(&cause, &plan.category, draft, None).await?.map(|change| change.cause.id);
    plan.status = if plan.ends_at.is_some() { PlanStatus::Active } else { PlanStatus::Applied };
    (plan.skipped, plan.error) = (skipped, None);
    Ok(())
}

pub(super) async fn end_plan(
    tx: &mut Transaction<'_>,
    actor: &Actor,
    plan: &mut Plan,
) -> Result<()> {
    let cause = Cause { undoes: plan.change, ..cause(actor, plan, Source::PlanEnd, "ended") };
    if let Some(change) = plan.change
        && let Some(mut start) = changes::with_id(&tx.db, change).await?.pop()
    {
        start.entries = history::entries(&tx.db, &start.category, start.version).await?;
        tx.reverse(&cause, start, Later::Leave).await?;
    }
    plan.status = PlanStatus::Ended;
    Ok(())
}

fn cause(actor: &Actor, plan: &Plan, source: Source, step: &str) -> Cause {
    let reason = Some(format!("Plan “{}” by {} {step}", plan.name, plan.author.name));
    Cause { reason, plan: Some(plan.id), ..Cause::new(actor, source) }
}
