//! Applies a plan's operations to a draft of one of its categories. What cannot apply there is skipped.

use std::collections::BTreeSet;

use crate::{
    compute::compute,
    domain::{
        CategoryId, Op, ProductId, Source,
        order::draft::{Draft, OpInputs},
        permission::Edit,
        plan::{Plan, SkippedStep},
    },
    engine::Transaction,
    error::Error,
};

/// What a plan could not do in a category.
#[derive(Default)]
pub struct Skipped {
    /// The products that it names and that are no members.
    pub products: BTreeSet<ProductId>,
    pub steps: Vec<SkippedStep>,
    /// Whether it did anything there.
    pub applied_any: bool,
}

/// `inputs` must be those of the plan's starting operations.
pub fn apply(
    tx: &Transaction,
    plan: &Plan,
    category: &CategoryId,
    draft: &mut Draft,
    inputs: &OpInputs,
) -> Skipped {
    if plan.is_temporary() {
        draft.make_temporary();
    }
    let may_alter_members = match tx.authorize(category, Source::PlanStart, Edit::Members) {
        Err(Error::Refused(refusal)) => Err(refusal),
        _ => Ok(()),
    };
    let (mut skipped, steps_before) = (Skipped::default(), draft.steps());
    compute(draft.named(), || {
        for (index, op) in plan.starting_ops().0.iter().enumerate() {
            let allowed = if matches!(op, Op::Add { .. } | Op::Remove { .. }) {
                may_alter_members.clone()
            } else {
                Ok(())
            };
            match allowed.and_then(|()| draft.apply_planned(op, inputs)) {
                Ok(products) => skipped.products.extend(products),
                Err(problem) => {
                    let step = index.checked_sub(usize::from(plan.recipe.is_some()));
                    skipped.steps.push(SkippedStep { category: category.clone(), step, problem });
                }
            }
        }
    });
    Skipped { applied_any: draft.steps() > steps_before, ..skipped }
}
