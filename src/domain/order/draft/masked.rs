//! The part of a restore that running plans keep from showing. It takes effect when one of them has ended.

use super::{
    Draft, OpInputs,
    list::Handle,
    restore::{MemberSource, PastCategory, PastStates, states_of},
};
use crate::domain::{
    Availability, NewProducts, ProductId, State, Version,
    order::step::{Masked, MaskedDecisions},
};

impl Draft {
    /// Compares the restored draft with the past category as it would have been without the running plans.
    pub(super) fn masked(
        &self,
        past: &PastCategory,
        then: &PastStates,
        inputs: &OpInputs,
    ) -> Masked {
        let (base, members) = (states_of(past.base()), &past.base().arrangement.members);
        let is_plans = |it: &&ProductId| {
            self.state(it).is_some_and(|now| self.started_running_plan(now.provenance.added))
        };
        let mut gone = Vec::from_iter(inputs.removed_by_plans.keys().cloned());
        gone.retain(|it| {
            matches!(past.source, MemberSource::Nothing)
                && !base.contains_key(it)
                && self.decisions(it).is_none()
        });
        gone.sort_unstable();
        let sides = Sides { draft: self, past, then, base: &base };
        Masked {
            members: members
                .iter()
                .filter(is_plans)
                .map(|it| (it.clone(), base[it].provenance.added))
                .collect(),
            gone,
            pins: sides.masked(|it| (it.pin, it.provenance.pinned)),
            hides: sides.masked(|it| (it.hide, it.provenance.hidden)),
            holds: sides.masked(|it| (it.hold, it.provenance.held)),
        }
    }

    /// Restores all but the pins, which may have to end others.
    pub(in crate::domain) fn unmask(&mut self, masked: &Masked) {
        let is_plans = |it: &State| self.started_running_plan(it.provenance.added);
        let gone =
            masked.gone.iter().filter(|it| self.state(it).is_some_and(|now| !is_plans(&now)));
        self.remove(&Vec::from_iter(gone.cloned())).ok();
        for (product, added) in &masked.members {
            if self.decisions(product).is_none() {
                self.join(&[(product.clone(), Availability::default())], NewProducts::Bottom);
                self.alter(product, |state| state.provenance.added = *added).ok();
            }
        }
        for (product, hide) in self.unmasked(&masked.hides, |it| (it.hide, it.provenance.hidden)) {
            self.set_hide(&[product], hide).ok();
        }
        for (product, hold) in self.unmasked(&masked.holds, |it| (it.hold, it.provenance.held)) {
            self.set_hold(&[product], hold).ok();
        }
    }

    /// Leaves out what the restore has decided after all, and what a plan that still runs has.
    pub(in crate::domain) fn unmasked<T: Copy + PartialEq>(
        &self,
        decisions: &MaskedDecisions<T>,
        of: Decision<T>,
    ) -> MaskedDecisions<T> {
        let is_open = |(product, wanted): &&(ProductId, Option<T>)| {
            self.decisions(product).map(|it| of(it.unexpired(self.now))).is_some_and(|(has, by)| {
                has != *wanted
                    && !self.started_running_plan(by)
                    && !(has.is_some() && by == self.version)
            })
        };
        decisions.iter().filter(is_open).cloned().collect()
    }
}

/// Reads one kind of decision, with the change that made or ended it.
type Decision<T> = fn(State) -> (Option<T>, Version);

/// A category now, at a past time, and at that time without the running plans.
struct Sides<'a> {
    draft: &'a Draft,
    past: &'a PastCategory,
    then: &'a PastStates<'a>,
    base: &'a PastStates<'a>,
}

impl Sides<'_> {
    fn masked<T: Copy + PartialEq>(&self, of: Decision<T>) -> MaskedDecisions<T> {
        let Self { draft, past, then, base } = self;
        let masked = |handle: Handle| {
            let product = &draft.named[handle].product;
            let now = draft.decisions(product)?;
            let read = |state: Option<&State>| {
                of(state.unwrap_or(&State::new(now.availability)).unexpired(draft.now))
            };
            let [(has, by), (_, was_by), (wanted, wanted_by)] =
                [Some(&now), then.get(product), base.get(product)].map(read);
            let is_masked = has != wanted
                || draft.started_running_plan(by)
                || draft.started_running_plan(was_by);
            (is_masked && !past.ended.contains(&wanted_by)).then(|| (product.clone(), wanted))
        };
        draft.with_absentees().into_iter().filter_map(masked).collect()
    }
}
