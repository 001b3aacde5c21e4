//! Applies a plan's operations to a draft of one of its categories. What cannot apply there is skipped.

use std::collections::BTreeSet;

use crate::{
    compute::compute,
    domain::{
        CategoryId, Op, Place, ProductId, Source,
        order::draft::{Draft, HandDecisions, OpInputs},
        permission::Edit,
        plan::{Plan, SkippedStep},
    },
    engine::Transaction,
    error::{Error, Result},
    store::origins,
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

/// What people have decided in a category since a test began. Any other plan starts only once, and finds none.
pub async fn hand_decisions(
    tx: &Transaction,
    plan: &Plan,
    category: &CategoryId,
) -> Result<HandDecisions> {
    let mut decisions = HandDecisions::default();
    if let Some(start) = plan.starts_at.filter(|_| plan.test.is_some()) {
        for change in origins::by_hand_since(tx, category, start).await? {
            change.steps()?.iter().for_each(|step| decisions.note(step));
        }
    }
    Ok(decisions)
}

/// Reads the draft and the inputs for a plan's start now.
pub async fn prepare(
    tx: &Transaction,
    plan: &Plan,
    category: &CategoryId,
) -> Result<(Draft, OpInputs)> {
    let (by_hand, mut ops) = (hand_decisions(tx, plan, category).await?, plan.starting_ops());
    if !by_hand.positioned.is_empty() {
        let products = Some(Vec::from_iter(by_hand.positioned.iter().cloned()));
        ops.0.push(Op::Move { products, condition: None, to: Place::Bottom });
    }
    let (draft, inputs) = tx.prepare(category, &ops).await?;
    Ok((draft, OpInputs { by_hand, ..inputs }))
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
        let places = draft.hand_places(&inputs.by_hand);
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
        // A recipe's later runs go around only what the plan has placed.
        if (plan.recipe.is_some() || places != draft.hand_places(&inputs.by_hand))
            && let Err(problem) = draft.put_back(&places, inputs)
        {
            skipped.steps.push(SkippedStep { category: category.clone(), step: None, problem });
        }
    });
    Skipped { applied_any: draft.steps() > steps_before, ..skipped }
}
