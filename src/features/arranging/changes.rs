use serde::Deserialize;
use utoipa::ToSchema;
use uuid::Uuid;
use validator::Validate;

use super::Arranging;
use crate::{
    compute::compute,
    domain::{
        CategoryId, Cause, Op, Ops, Source, Version,
        order::draft::{Draft, OpInputs},
        plan::OrderingPlan,
    },
    engine::{Locks, Receipt, Transaction, WriteContext},
    error::Result,
    refusal::refuse,
    store::rankings,
};

#[derive(Debug, Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ChangeRequest {
    pub ops: Ops,
    #[validate(length(max = 2000))]
    #[schema(max_length = 2000)]
    pub reason: Option<String>,
    /// Refuses the change if someone has placed, removed, pinned or hidden one of its products
    /// after this version.
    pub base_version: Option<Version>,
    /// Up to 1,000 later versions that are no conflict, such as those of the caller's own changes.
    #[serde(default)]
    #[validate(length(max = 1000, message = "takes at most 1,000"))]
    pub seen_versions: Vec<Version>,
}

impl Arranging {
    pub async fn change(
        &self,
        context: &WriteContext,
        id: &CategoryId,
        request: ChangeRequest,
    ) -> Result<Receipt> {
        let ChangeRequest { ops, reason, base_version, seen_versions } = &request;
        ops.check()?;
        let write = async |tx: &mut Transaction| {
            let (draft, inputs) = tx.prepare(id, ops).await?;
            if let Some(base) = *base_version {
                let acted_on = ops.acted_on(inputs.matches.iter().flat_map(|(_, matches)| matches));
                let advice = "read the order again and retry";
                tx.check_conflicts(id, (base, seen_versions), acted_on.as_deref(), advice).await?;
            }

            let source = if ops.is_recipe_run() { Source::Recipe } else { Source::Edit };
            let cause = Cause {
                reason: reason.clone(),
                plan: plan_of_run(tx, id, ops).await?,
                ..tx.cause(source)
            };
            apply_ops(tx, &cause, id, ops, (draft, inputs)).await?;
            Ok(tx.receipt())
        };
        self.engine.write(context, Locks::change(id, ops), write).await
    }
}

/// The plan whose recipe these operations run, if that is all they do. Refuses a run that has to wait for a plan.
async fn plan_of_run(tx: &Transaction, id: &CategoryId, ops: &Ops) -> Result<Option<Uuid>> {
    if !ops.0.contains(&Op::Rank { recipe: None, rank: None }) {
        return Ok(None);
    }
    match tx.ordering_plan(id).await? {
        Some(OrderingPlan { id: plan, name, recipe: None, ends_at }) => {
            refuse!(Conflict::OrderedByPlan { plan, plan_name: name, ends_at } =>
                "plan {name:?} has sorted this category, so its recipe waits until that ends")
        }
        plan => Ok(plan.filter(|_| ops.0.len() == 1).map(|plan| plan.id)),
    }
}

/// Applies prepared operations as one change. If one of them ranks, also stores the values that it ranked by.
pub async fn apply_ops(
    tx: &mut Transaction,
    cause: &Cause,
    id: &CategoryId,
    ops: &Ops,
    (mut draft, inputs): (Draft, OpInputs),
) -> Result<()> {
    compute(draft.named(), || ops.0.iter().try_for_each(|op| draft.apply(op, &inputs)))?;
    tx.check_pins(id, &draft.new_pins()).await?;
    let change = tx.record(cause, id, draft, None).await?;
    if let Some(run) = inputs.runs.last() {
        rankings::save(tx, tx.category(id)?, tx.now, change.map(|_| cause.id), run).await?;
    }
    Ok(())
}
