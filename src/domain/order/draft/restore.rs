//! Going back to a past time.
//!
//! Members, pins, hides and holds are restored by ordinary steps, for just those that differ. One more step sets
//! the order. It also notes the order that it would have given without the running plans, for when those end.

use std::collections::{BTreeMap, HashMap, HashSet};

use uuid::Uuid;

use super::{Draft, OpInputs, fixed::position, list::Handle};
use crate::{
    domain::{
        Arrangement, Hold, NewProducts, Op, Position, ProductId, Snapshot, State, Step, Time,
        Version,
        order::{
            increasing::heaviest,
            step::{HeldPlace, Places, Restored},
        },
    },
    refusal::Refusal,
};

/// A category at a past time, and what has a say over it now.
pub struct PastCategory {
    pub at: Time,
    pub snapshot: Snapshot,
    /// The same without the plans that have been running since before then, if there are any.
    pub without_plans: Option<Snapshot>,
    /// The plans that are running, by the versions that started them.
    pub running: BTreeMap<Version, Uuid>,
    /// The versions that started the plans which have ended since.
    pub ended: HashSet<Version>,
    /// Whether a plan that started later decides the whole order for now.
    pub is_ordered_by_plan: bool,
    pub source: MemberSource,
}

/// What decides a category's members, beside people.
pub enum MemberSource {
    Nothing,
    /// With the members that it has brought since.
    Rule(HashSet<ProductId>),
    Shop,
}

impl PastCategory {
    /// The category as it would have been without any plan that is running now.
    pub(super) fn base(&self) -> &Snapshot {
        self.without_plans.as_ref().unwrap_or(&self.snapshot)
    }
}

pub(super) type PastStates<'a> = HashMap<&'a ProductId, State>;

pub(super) fn states_of(Snapshot { arrangement, states }: &Snapshot) -> PastStates<'_> {
    let absentees = arrangement.absentees.iter().map(|(product, _)| product);
    arrangement.members.iter().chain(absentees).zip(states.iter().copied()).collect()
}

/// For each member, its index in an order and that order's length.
type Indexes = HashMap<Handle, (usize, usize)>;

impl Draft {
    /// The draft must name everything.
    pub(super) fn restore(
        &mut self,
        past: &PastCategory,
        inputs: &OpInputs,
    ) -> Result<(), Refusal> {
        let (arrangement, then) = (&past.snapshot.arrangement, states_of(&past.snapshot));
        let present = past.is_ordered_by_plan.then(|| self.snapshot().arrangement);
        let is_new_to_plan = |(_, handle): &(usize, Handle)| {
            let product = &self.named[*handle].product;
            let placed = |state: State| state.provenance.placed;
            self.is_placed_by_plan(product)
                && then.get(product).copied().map(placed) != self.state(product).map(placed)
        };
        let staying = self.fixed().into_iter().filter(is_new_to_plan);
        let staying: Indexes =
            staying.map(|(index, handle)| (handle, (index, self.size()))).collect();

        let added = self.restore_members(past, &then, inputs)?;
        self.restore_decisions(past, &then, inputs)?;
        let mut indexes = self.indexes_in(arrangement);
        let held = self.held_places(&then, &indexes);
        self.owe(&held);
        let (masked, without_plans) = (!past.running.is_empty())
            .then(|| (self.masked(past, &then, inputs), self.order_without_plans(past, inputs)))
            .unzip();
        indexes.extend(&staying);
        self.keeping_members(|draft| draft.take_order_of(present.as_ref().unwrap_or(arrangement)));
        self.put_fixed_at(&indexes);
        self.settle_owed(&held);

        let restored = Restored {
            at: past.at,
            added,
            held,
            plans: past.running.values().copied().collect(),
            without_plans: without_plans.map_or(vec![], |order| moves_to(&self.order(), order)),
            masked: masked.unwrap_or_default(),
        };
        self.named.iter_mut().for_each(|named| named.moved = true);
        (self.rearranged, self.sorted) =
            (true, Some((self.steps.len(), self.list.clone(), vec![])));
        self.steps.push(Step::Reorder { places: vec![], restored: Some(Box::new(restored)) });
        Ok(())
    }

    /// Replays the step that set the order. Once it has `outlived` a plan, that is the order without the plans.
    pub(in crate::domain) fn replay_restore(
        &mut self,
        sorted: &Arrangement,
        placed_later: Vec<&ProductId>,
        places: &[(ProductId, Position)],
        restored: &Restored,
        outlived: bool,
    ) {
        for (product, added) in &restored.added {
            self.alter(product, |state| state.provenance.added = *added).ok();
        }
        self.owe(&restored.held);
        let indexes = self.keeping_members(|draft| {
            draft.take_sorted_order(sorted, placed_later, places);
            let (mut of_plans, size) = (draft.fixed(), draft.size());
            of_plans.retain(|(_, handle)| draft.is_placed_by_plan(&draft.named[*handle].product));
            if outlived {
                let moves = draft.indexes(&restored.without_plans);
                draft.list.move_to(moves);
            }
            let all =
                draft.fixed().into_iter().map(|(index, handle)| (handle, (index, draft.size())));
            all.chain(of_plans.into_iter().map(|(index, handle)| (handle, (index, size)))).collect()
        });
        self.put_fixed_at(&indexes);
        self.settle_owed(&restored.held);
    }

    /// Returns the products that are members again. Each counts as added by whatever had added it, so that
    /// a rule or a complete import may still take it away.
    fn restore_members(
        &mut self,
        past: &PastCategory,
        then: &PastStates,
        inputs: &OpInputs,
    ) -> Result<Vec<(ProductId, Version)>, Refusal> {
        let by_rule = match &past.source {
            MemberSource::Shop => return Ok(vec![]),
            MemberSource::Rule(brought) => Some(brought),
            MemberSource::Nothing => None,
        };
        let members = &past.snapshot.arrangement.members;
        let is_added_by_plan = |state: &State| self.started_running_plan(state.provenance.added);
        let (were_members, mut leaving) = (HashSet::<_>::from_iter(members), self.order());
        leaving.retain(|product| {
            !(were_members.contains(product)
                || self.state(product).as_ref().is_some_and(is_added_by_plan)
                || by_rule.is_some_and(|brought| brought.contains(product)))
        });
        let returning = members.iter().filter(|&product| {
            !(self.state(product).is_some()
                || by_rule.is_some() && self.is_away(product)
                || inputs.removed_by_plans.contains_key(product)
                || is_added_by_plan(&then[product]))
                && inputs.catalog.contains_key(product)
        });
        let returning = Vec::from_iter(returning.cloned());

        if !leaving.is_empty() {
            self.remove(&leaving)?;
            self.steps.push(Step::Remove { products: leaving });
        }
        let mut added = Vec::new();
        if !returning.is_empty() {
            let newcomers = returning.iter().map(|it| (it.clone(), inputs.catalog[it]));
            self.join(&Vec::from_iter(newcomers), NewProducts::Bottom);
            for product in &returning {
                let Some(version) = then[product].provenance.added.known() else { continue };
                self.alter(product, |state| state.provenance.added = version)?;
                added.push((product.clone(), version));
            }
            self.steps.push(Step::Append { products: returning, to: NewProducts::Bottom });
        }
        Ok(added)
    }

    /// What a running plan has decided stays, and what one that has ended decided does not come back.
    fn restore_decisions(
        &mut self,
        past: &PastCategory,
        then: &PastStates,
        inputs: &OpInputs,
    ) -> Result<(), Refusal> {
        let (mut unpinned, mut pins) = (Vec::new(), Vec::new());
        let (mut hides, mut holds) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
        for handle in self.with_absentees() {
            let (product, now) =
                (&self.named[handle].product, self.named[handle].state.expect("it has a place"));
            let was = then.get(product).copied().unwrap_or(State::new(now.availability));
            let (was, now) = (was.unexpired(self.now), now.unexpired(self.now));
            // If the decision is to be restored, this gives the plan that it ends with.
            let plan = |differs: bool, by: fn(&State) -> Version| {
                let is_settled =
                    self.started_running_plan(by(&now)) || past.ended.contains(&by(&was));
                (differs && !is_settled).then(|| past.running.get(&by(&was)).copied())
            };
            if let Some(plan) = plan(was.pin != now.pin, |it| it.provenance.pinned) {
                unpinned.extend(now.pin.map(|_| product.clone()));
                pins.extend(was.pin.map(|pin| (product.clone(), pin, plan)));
            }
            if let Some(plan) = plan(was.hide != now.hide, |it| it.provenance.hidden) {
                hides.entry(was.hide.map(|it| (it.until, plan))).or_default().push(product.clone());
            }
            if let Some(plan) = plan(was.hold != now.hold, |it| it.provenance.held) {
                holds.entry(was.hold.map(|it| (it.until, plan))).or_default().push(product.clone());
            }
        }

        for product in unpinned {
            self.apply_to(&Op::Unpin { product }, vec![], inputs)?;
        }
        let taken = self.pinned_positions();
        for (product, pin, plan) in pins.into_iter().filter(|it| !taken.contains(&it.1.position)) {
            let op = Op::Pin { product: product.clone(), position: pin.position, until: pin.until };
            self.apply_during(plan, &op, vec![product], inputs)?;
        }
        for (hide, products) in hides {
            let op = match hide {
                Some((until, _)) => Op::Hide { products: None, condition: None, until },
                None => Op::Show { products: None, condition: None },
            };
            self.apply_during(hide.and_then(|(_, plan)| plan), &op, products, inputs)?;
        }
        for (hold, products) in holds {
            self.set_hold(&products, hold.map(|(until, _)| Hold { until }))?;
            self.steps.push(match hold {
                Some((until, plan)) => Step::Hold { products, until, at: vec![], plan },
                None => Step::Release { products },
            });
        }
        Ok(())
    }

    fn apply_during(
        &mut self,
        during: Option<Uuid>,
        op: &Op,
        products: Vec<ProductId>,
        inputs: &OpInputs,
    ) -> Result<(), Refusal> {
        self.apply_to(op, products, inputs)?;
        if let Some(Step::Pin { plan, .. } | Step::Hide { plan, .. }) = self.steps.last_mut() {
            *plan = during;
        }
        Ok(())
    }

    /// Where the held products were. A place that a running plan gave does not count, as it ends with that.
    fn held_places(&self, then: &PastStates, indexes: &Indexes) -> Vec<HeldPlace> {
        let place = |handle: Handle| {
            let (product, state) = (&self.named[handle].product, self.named[handle].state?);
            state.unexpired(self.now).hold?;
            let was =
                then.get(product).filter(|was| !self.started_running_plan(was.provenance.placed));
            let had = was
                .zip(indexes.get(&handle))
                .map(|(was, &(index, size))| position(was, index, size));
            Some((
                product.clone(),
                was.is_some_and(|was| was.put_last),
                was.and_then(|was| was.owed).or(had),
            ))
        };
        self.with_absentees().into_iter().filter_map(place).collect()
    }

    /// A held product that is away is always owed a position, so it keeps its own if it had none then.
    fn owe(&mut self, held: &[HeldPlace]) {
        for (product, put_last, owed) in held {
            let is_free = |it: State| !self.started_running_plan(it.provenance.placed);
            if self.decisions(product).is_some_and(is_free)
                && (owed.is_some() || !self.is_away(product))
            {
                let state = self.state_mut(self.handles[product]);
                (state.put_last, state.owed) = (*put_last, *owed);
            }
        }
    }

    /// Forgets the positions that are owed to the members which have them.
    fn settle_owed(&mut self, held: &[HeldPlace]) {
        let handles = Vec::from_iter(
            held.iter().filter_map(|(product, ..)| self.handles.get(product).copied()),
        );
        for (index, handle) in self.list.locate(&handles) {
            let (size, state) = (self.size(), self.state_mut(handle));
            state.owed = state.owed.filter(|owed| *owed > position(state, index, size));
        }
    }

    /// The order that the restore would give if no plan ran, with the products that those have removed.
    fn order_without_plans(&mut self, past: &PastCategory, inputs: &OpInputs) -> Vec<ProductId> {
        let base = &past.base().arrangement;
        let (running, present) = (std::mem::take(&mut self.running), self.snapshot().arrangement);
        let indexes = self.indexes_in(base);
        self.keeping_members(|draft| draft.take_order_of(base));
        self.put_fixed_at(&indexes);
        let is_removed =
            |it| self.decisions(it).is_none() && inputs.removed_by_plans.contains_key(it);
        let removed = base.members.iter().enumerate().filter(|(_, product)| is_removed(product));
        let removed =
            Vec::from_iter(removed.map(|(index, product)| (index, self.handles[product])));
        self.list.move_to(removed);
        let order = self.order();
        self.running = running;
        self.take_order_of(&present);
        order
    }

    fn indexes_in(&mut self, Arrangement { members, .. }: &Arrangement) -> Indexes {
        members
            .iter()
            .enumerate()
            .map(|(index, it)| (self.handle(it), (index, members.len())))
            .collect()
    }

    /// Moves the fixed members to these indexes, as far as they fit. One that was put last keeps its distance
    /// from the end. Of two that want one index, a plan's gets it.
    fn put_fixed_at(&mut self, indexes: &Indexes) {
        let mut places = self.fixed();
        for (index, handle) in &mut places {
            let is_last = self.named[*handle].state.is_some_and(|state| state.put_last);
            *index = match indexes.get(handle) {
                Some((then, size)) if is_last => (self.size() + then).saturating_sub(*size),
                Some((then, _)) => *then,
                None => *index,
            };
        }
        places
            .sort_by_key(|&(index, it)| (index, !self.is_placed_by_plan(&self.named[it].product)));
        self.list.move_to(self.squeeze(places));
    }
}

/// The fewest products to move from one order to get another, which may have more, with their new positions.
fn moves_to(from: &[ProductId], to: Vec<ProductId>) -> Places {
    let indexes: HashMap<_, _> = from.iter().zip(0..).collect();
    let stays = heaviest(&Vec::from_iter(to.iter().map(|it| Some((*indexes.get(it)?, 1)))));
    let moved = to.into_iter().enumerate().filter(|(index, _)| !stays[*index]);
    moved.map(|(index, product)| (product, Position::of_rank(index))).collect()
}
