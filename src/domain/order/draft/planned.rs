//! How a plan's operations differ from a person's. They were written earlier, so some of their products
//! may be gone or away by now, and others may have decided about them since.

use super::{Draft, OpInputs};
use crate::{
    domain::{Op, ProductId, Time, Version},
    refusal::Refusal,
};

impl Draft {
    /// Applies the part of a planned operation that is still possible, and returns the products
    /// that it had to skip.
    pub fn apply_planned(&mut self, op: &Op, inputs: &OpInputs) -> Result<Vec<ProductId>, Refusal> {
        let (needs_all, is_free) =
            (op.clone().block_mut().is_none(), |it: &ProductId| !inputs.by_hand.overrules(op, it));
        let (free, overruled): (Vec<_>, Vec<_>) =
            op.subjects().into_iter().cloned().partition(is_free);
        if !overruled.is_empty() && (needs_all || free.is_empty()) {
            return Ok(vec![]);
        }
        let lost_anchor = op.anchor().filter(|anchor| self.state(anchor).is_none());
        let is_void = lost_anchor.is_some() || op.until().is_some_and(|until| until <= inputs.now);
        let (usable, mut skipped): (Vec<_>, Vec<_>) =
            free.into_iter().partition(|it| !is_void && self.can_take(op, it, inputs));
        if is_void || !skipped.is_empty() && (needs_all || usable.is_empty()) {
            skipped.extend(lost_anchor.cloned());
            return Ok(skipped);
        }

        let selected = self.matches(op, inputs)?;
        let mut products = selected.clone().unwrap_or(usable);
        let named = products.len();
        products.retain(|product| is_free(product) && !self.would_cut_short(op, product));
        if !products.is_empty() || named == 0 && selected.is_none() {
            self.apply_to(op, products, inputs)?;
        }
        Ok(skipped)
    }

    fn can_take(&self, op: &Op, product: &ProductId, inputs: &OpInputs) -> bool {
        let is_known = self.decisions(product).is_some();
        match op {
            Op::Add { .. } => inputs.catalog.contains_key(product) && self.can_add(product),
            Op::Remove { .. } => is_known || inputs.removed_by_plans.contains_key(product),
            // A product that is away for a moment must not come back without the plan's pin or hide.
            Op::Pin { .. }
            | Op::Hide { .. }
            | Op::Unpin { .. }
            | Op::Show { .. }
            | Op::Release { .. } => is_known,
            _ => self.state(product).is_some(),
        }
    }

    /// Whether the operation's `until` would end a pin, a hide or a hold that someone made for longer.
    fn would_cut_short(&self, op: &Op, product: &ProductId) -> bool {
        let Some((until, state)) = op.until().zip(self.decisions(product)) else { return false };
        let existing: Option<(Option<Time>, Version)> = match op {
            Op::Pin { position, .. } => state
                .pin
                .filter(|pin| pin.position == *position)
                .map(|pin| (pin.until, state.provenance.pinned)),
            Op::Hide { .. } => state.hide.map(|hide| (hide.until, state.provenance.hidden)),
            _ => state.hold.map(|hold| (hold.until, state.provenance.held)),
        };
        existing.is_some_and(|(end, by)| {
            end.is_none_or(|end| end > until) && by != self.version && !self.running.contains(&by)
        })
    }
}
