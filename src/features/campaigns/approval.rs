//! A second person's approval, and whose rights a plan starts with.
//!
//! Every write to a plan holds its categories' locks, and every edit takes it out of `submitted`. So an edit
//! either comes before an approval and spoils it, or after it and is judged as any later edit.

use serde::Deserialize;
use utoipa::ToSchema;
use uuid::Uuid;
use validator::Validate;

use super::{Campaigns, checks, plans::save_edit, schedule::start};
use crate::{
    auth::Permission,
    domain::plan::{
        Plan, PlanStatus,
        review::{Rejection, Signature},
    },
    engine::{Transaction, WriteContext},
    error::Result,
    refusal::{Refusal, refuse},
    store::{edit_history::EditAction, tokens},
};

#[derive(Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ApproveRequest {
    /// The plan's `revision` as the approver saw it.
    pub revision: i64,
}

#[derive(Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RejectRequest {
    #[validate(length(min = 1, max = 2000), custom(function = "crate::refusal::not_blank"))]
    #[schema(min_length = 1, max_length = 2000)]
    pub reason: String,
}

impl Campaigns {
    pub async fn submit_plan(&self, context: &WriteContext, id: Uuid) -> Result<Plan> {
        let write = async |tx: &mut Transaction, old: Plan| {
            check_may_write(tx, &old)?;
            checks::not_started(&old)?;
            if old.status == PlanStatus::Submitted {
                return Ok(old);
            }
            let mut plan =
                Plan { status: PlanStatus::Submitted, error: None, problem: None, ..old.clone() };
            checks::edit(tx, &old, &plan).await?;
            plan.review.needs_approval = true;
            (plan.review.submission, plan.review.rejection) =
                (Some(Signature::new(&tx.actor, tx.now)), None);
            plan.review.set_approver(None);
            save_edit(tx, EditAction::Submit, &old, plan).await
        };
        self.write_plan(context, (id, &[]), write).await
    }

    /// Schedules the plan, or applies it if it has no start or that has passed.
    pub async fn approve_plan(
        &self,
        context: &WriteContext,
        id: Uuid,
        revision: i64,
    ) -> Result<Plan> {
        let write = async |tx: &mut Transaction, old: Plan| {
            let name = &old.name;
            if revision != old.revision {
                refuse!(Conflict { actor: old.author.name, revision: old.revision } =>
                    "plan {name:?} is at revision {}, not {revision}; read it again", old.revision);
            }
            check_submitted(&old)?;
            if old.review.is_writer(&tx.actor) {
                refuse!(Forbidden::OwnWork => "you wrote some of plan {name:?}, so someone else must approve it");
            }
            let starts_at = old.starts_at.into_iter().chain([tx.now]).max();
            let mut plan = Plan { status: PlanStatus::Scheduled, starts_at, ..old.clone() };
            checks::edit(tx, &old, &plan).await?;
            plan.review.needs_approval = false;
            plan.review.set_approver(Some(&tx.actor));
            if starts_at == Some(tx.now) {
                start(tx, &mut plan).await?;
            }
            save_edit(tx, EditAction::Approve, &old, plan).await
        };
        self.write_plan(context, (id, &[]), write).await
    }

    pub async fn reject_plan(
        &self,
        context: &WriteContext,
        id: Uuid,
        reason: String,
    ) -> Result<Plan> {
        let write = async move |tx: &mut Transaction, old: Plan| {
            check_submitted(&old)?;
            let mut plan = Plan { status: PlanStatus::Draft, ..old.clone() };
            let rejection = Rejection { signature: Signature::new(&tx.actor, tx.now), reason };
            (plan.review.submission, plan.review.rejection) = (None, Some(rejection));
            save_edit(tx, EditAction::Reject, &old, plan).await
        };
        self.write_plan(context, (id, &[]), write).await
    }
}

/// Refuses a contributor any plan but a draft.
pub(super) fn check_may_write(tx: &Transaction, plan: &Plan) -> Result<(), Refusal> {
    if !tx.rights.may(Permission::Curate) && !plan.status.is_draft() {
        refuse!(Forbidden::NotADraft => "a contributor writes only drafts, and plan {:?} is {}", plan.name, plan.status.as_ref());
    }
    Ok(())
}

/// Decides whether an edited plan that has not started is scheduled, and whether an approval still covers it.
/// `sets_start` is whether the edit gave `starts_at`.
pub(super) async fn review_edit(
    tx: &Transaction,
    old: &Plan,
    plan: &mut Plan,
    sets_start: bool,
) -> Result<()> {
    let keeps_steps = plan.has_steps_of(old);
    let only_renames = keeps_steps
        && (plan.starts_at, plan.ends_at, &plan.test) == (old.starts_at, old.ends_at, &old.test);
    let may_curate = tx.rights.may(Permission::Curate);
    let may_go_live = match old.status {
        PlanStatus::Scheduled => {
            only_renames
                || old.review.approved_by.is_none()
                || old.review.approver_id == tx.actor.id
        }
        _ => may_curate && sets_start && !old.review.needs_approval,
    };
    let is_scheduled = may_go_live && plan.starts_at.is_some();
    plan.status = if is_scheduled { PlanStatus::Scheduled } else { PlanStatus::Draft };
    // A rename is no work on a plan, so it neither takes the plan over nor holds it up.
    if !only_renames || sets_start || old.revision == 0 {
        plan.review.needs_approval = !may_curate;
        plan.review.add_writer(&tx.actor);
    }
    if !(is_scheduled && keeps_steps && old.status == PlanStatus::Scheduled) {
        plan.review.submission = None;
        plan.review.set_approver(None);
    }
    if is_scheduled && sets_start {
        take_responsibility(tx, plan).await?;
    }
    Ok(())
}

/// Whoever schedules or publishes a plan counts as its approver, if it could not start with its author's rights.
pub(super) async fn take_responsibility(tx: &Transaction, plan: &mut Plan) -> Result<()> {
    plan.review.rejection = None;
    if !tokens::rights(tx, plan.responsible().1).await?.may_curate(&plan.reach.categories) {
        plan.review.set_approver(Some(&tx.actor));
    }
    Ok(())
}

fn check_submitted(plan: &Plan) -> Result<(), Refusal> {
    if plan.status != PlanStatus::Submitted {
        refuse!(Conflict::NotSubmitted { plan_status: plan.status } =>
            "plan {:?} is not waiting for approval; its status is {}", plan.name, plan.status.as_ref());
    }
    Ok(())
}
