//! Starting and ending plans, on time or when asked.

use std::collections::BTreeSet;

use uuid::Uuid;

use super::{Campaigns, checks};
use crate::{
    compute::compute,
    domain::{
        Actor, CategoryId, Cause, Op, ProductId, Source,
        order::draft::Draft,
        plan::{Plan, PlanStatus},
    },
    engine::{TakeBack, Transaction, WriteContext},
    error::{Error, Result},
    features::arranging::expiry,
    mirror::view::no_category,
    refusal::{Code, Refusal},
    store::{changes, jobs::DueQuery, plans},
};

/// What a plan's pin does about another in its position.
#[derive(Clone, Copy, PartialEq)]
pub enum Pins {
    Refuse,
    /// For a look ahead, since the other may have ended by then.
    Displace,
}

/// A plan in one of its categories.
pub struct Drafted {
    pub draft: Draft,
    pub skipped: BTreeSet<ProductId>,
    /// Why a sort was left out: no member here has its attribute.
    pub unsorted: Option<Refusal>,
}

impl Campaigns {
    pub const DUE: DueQuery = plans::DUE;

    /// Takes a plan's step if it is due, after those that come before it in its categories. Its
    /// status commits with its change, so each step is taken once however many instances try.
    pub async fn take_due_step(&self, id: Uuid) -> Result<()> {
        let (context, mut waiting) = (WriteContext::by(Actor::system("plans")), vec![id]);
        while let Some(id) = waiting.pop() {
            let (mut tx, mut plan) = match self.lock_plan(&context, id, &[]).await {
                Err(Error::Refused(Refusal { code: Code::NotFound, .. })) => continue,
                locked => locked?,
            };
            match plans::first_due(&tx.db, &plan.reach.categories, tx.now).await? {
                Some(first) if first == id => {}
                Some(first) => {
                    waiting.extend([id, first]);
                    continue;
                }
                None => continue,
            }
            let author = plan.author.clone();
            if plan.status == PlanStatus::Active {
                end(&mut tx, &author, &mut plan).await?;
            } else if plan.ends_at.is_some_and(|end| end <= tx.now) {
                plan.status = PlanStatus::Missed;
            } else if let Err(error) = start(&mut tx, &author, &mut plan).await {
                let Error::Refused(refusal) = error else { return Err(error) };
                // None of its categories may keep a part of it.
                drop(tx);
                let tried = plan;
                (tx, plan) = self.lock_plan(&context, id, &[]).await?;
                if (plan.revision, plan.status) != (tried.revision, tried.status) {
                    continue;
                }
                tracing::warn!(plan = %id, %refusal, "a plan could not apply");
                (plan.status, plan.error) = (PlanStatus::Failed, Some(refusal.detail));
            }
            plans::save(&tx.db, &plan).await?;
            tx.commit(()).await?;
            metrics::counter!("endcap_plan_steps_total", "status" => plan.status.as_ref().to_owned()).increment(1);
        }
        Ok(())
    }

    /// Applies a plan now. It keeps its end, if it has one.
    pub async fn publish_plan(&self, context: &WriteContext, id: Uuid) -> Result<Plan> {
        let (mut tx, mut plan) = self.lock_plan(context, id, &[]).await?;
        checks::not_started(&plan)?;
        plan.starts_at = Some(tx.now);
        checks::times(&plan, tx.now)?;
        checks::bookings(&tx, &plan).await?;
        start(&mut tx, &context.actor, &mut plan).await?;
        plans::save(&tx.db, &plan).await?;
        tx.commit(plan).await
    }

    /// Ends a running plan now. It stays listed.
    pub async fn end_plan(&self, context: &WriteContext, id: Uuid) -> Result<Plan> {
        let (mut tx, mut plan) = self.lock_plan(context, id, &[]).await?;
        match plan.status {
            PlanStatus::Active | PlanStatus::Applied => {
                plan.ends_at = Some(tx.now);
                end(&mut tx, &context.actor, &mut plan).await?;
                plans::save(&tx.db, &plan).await?;
            }
            PlanStatus::Ended => {}
            status => {
                let detail =
                    format!("plan {:?} is not running, but {}", plan.name, status.as_ref());
                return Err(Code::Conflict.because(detail).with("plan_status", status).into());
            }
        }
        tx.commit(plan).await
    }

    /// A running plan is taken back first. What a plan did stays in history.
    pub async fn delete_plan(&self, context: &WriteContext, id: Uuid) -> Result<Plan> {
        let (mut tx, mut plan) = self.lock_plan(context, id, &[]).await?;
        match plan.status {
            PlanStatus::Active => end(&mut tx, &context.actor, &mut plan).await?,
            PlanStatus::Draft | PlanStatus::Scheduled => plan.status = PlanStatus::Cancelled,
            _ => {}
        }
        plans::delete(&tx.db, id).await?;
        tx.commit(plan).await
    }
}

/// The plan as it would apply now.
pub async fn draft(
    tx: &Transaction<'_>,
    plan: &Plan,
    category: &CategoryId,
    pins: Pins,
) -> Result<Drafted> {
    let (mut draft, inputs) = tx.prepare(category, &plan.ops).await?;
    if plan.ends_at.is_some() {
        draft.make_temporary();
    }
    compute(draft.named(), || {
        let (mut skipped, mut unsorted) = (BTreeSet::new(), None);
        for op in &plan.ops.0 {
            if let (Op::Pin { product, position, .. }, Pins::Displace) = (op, pins)
                && let Some(holder) =
                    draft.pin_holder(*position).filter(|_| draft.state(product).is_some())
            {
                draft.apply(&Op::Unpin { product: holder.clone() }, &inputs)?;
            }
            match draft.apply_remainder(op, &inputs) {
                Err(refusal) if refusal.code == Code::UnknownSortField => unsorted = Some(refusal),
                applied => skipped.extend(applied?),
            }
        }
        Ok(Drafted { draft, skipped, unsorted })
    })
}

/// Passes over the categories that have been deleted. A refusal may leave some recorded.
async fn start(tx: &mut Transaction<'_>, actor: &Actor, plan: &mut Plan) -> Result<()> {
    let mut categories = plan.reach.categories.clone();
    categories.retain(|category| tx.category(category).is_ok());
    if categories.is_empty() {
        return Err(no_category(&plan.reach.categories[0]).into());
    }
    expiry::expire(tx, &categories).await?;

    let cause = cause(actor, plan, Source::PlanStart, "started");
    let (mut change, mut skipped_everywhere, mut unsorted_in) = (None, None::<BTreeSet<_>>, vec![]);
    for category in &categories {
        let Drafted { draft, skipped, unsorted } = draft(tx, plan, category, Pins::Refuse)
            .await
            .map_err(|error| naming(error, plan, category))?;
        change = tx.record(&cause, category, draft, None).await?.map(|_| cause.id).or(change);
        skipped_everywhere.get_or_insert_with(|| skipped.clone()).retain(|it| skipped.contains(it));
        unsorted_in.extend(unsorted);
    }
    if unsorted_in.len() == categories.len() {
        return Err(unsorted_in.remove(0).into());
    }
    plan.status = if plan.ends_at.is_some() { PlanStatus::Active } else { PlanStatus::Applied };
    (plan.change, plan.error) = (change, None);
    plan.skipped = skipped_everywhere.into_iter().flatten().collect();
    Ok(())
}

async fn end(tx: &mut Transaction<'_>, actor: &Actor, plan: &mut Plan) -> Result<()> {
    let cause = Cause { undoes: plan.change, ..cause(actor, plan, Source::PlanEnd, "ended") };
    if let Some(start) = plan.change {
        for (record, _) in changes::with_id(&tx.db, start).await? {
            tx.take_back(&cause, &record, TakeBack::PlanEnd).await?;
            tx.stop_running(&record);
        }
    }
    plan.status = PlanStatus::Ended;
    Ok(())
}

/// Says in which of several categories a plan was refused.
fn naming(error: Error, plan: &Plan, category: &CategoryId) -> Error {
    match error {
        Error::Refused(refusal) if plan.reach.categories.len() > 1 => {
            let detail = format!("in {category:?}, {}", refusal.detail);
            Refusal { detail, ..refusal }.with("category", category).into()
        }
        other => other,
    }
}

fn cause(actor: &Actor, plan: &Plan, source: Source, step: &str) -> Cause {
    let reason = Some(format!("Plan “{}” by {} {step}", plan.name, plan.author.name));
    Cause { reason, plan: Some(plan.id), ..Cause::new(actor, source) }
}
