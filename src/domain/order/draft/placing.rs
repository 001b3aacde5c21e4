//! Adding, moving, removing and sorting members.

use std::collections::HashMap;

use super::{Draft, list::Handle};
use crate::{
    domain::{
        Action, Availability, MAX_CATEGORY_SIZE, NewProducts, Place, Position, ProductId, State,
        Step, order::step::Landing,
    },
    refusal::{Refusal, refuse},
};

pub type Newcomer = (ProductId, Availability);

impl Draft {
    /// A product that a running plan added may be added again, and then stays when that ends.
    pub(super) fn can_add(&self, product: &ProductId) -> bool {
        self.state(product).is_none_or(|state| self.started_running_plan(state.provenance.added))
    }

    pub(super) fn check_newcomers(&self, newcomers: &[Newcomer]) -> Result<(), Refusal> {
        if self.list.len() + newcomers.len() > MAX_CATEGORY_SIZE {
            refuse!(LimitExceeded::TooMany { of: "members", limit: MAX_CATEGORY_SIZE } =>
                "a category holds at most {MAX_CATEGORY_SIZE} products");
        }
        if let Some((product, _)) = newcomers.iter().find(|(product, _)| !self.can_add(product)) {
            refuse!(AlreadyMember { product } => "product {product:?} is in this category already; move it");
        }
        Ok(())
    }

    /// Makes a product a member. The caller must then place it.
    pub(in crate::domain) fn add_member(&mut self, (product, availability): &Newcomer) {
        let handle = self.mark_added(product, *availability);
        self.away.remove(handle);
    }

    /// Counts members as added by this change, so that no rule takes them away.
    pub fn mark_kept(&mut self, products: &[ProductId]) -> Result<(), Refusal> {
        let version = self.version;
        products.iter().try_for_each(|it| self.alter(it, |state| state.provenance.added = version))
    }

    /// Adds products at one end, around the fixed members. Absentees return to their places.
    pub(in crate::domain) fn join(&mut self, newcomers: &[Newcomer], end: NewProducts) {
        self.around_fixed(|draft| {
            let added = newcomers.iter().map(|(product, now)| draft.mark_added(product, *now));
            let (returning, new): (Vec<_>, Vec<_>) =
                Vec::from_iter(added).into_iter().partition(|it| draft.away.contains(*it));
            for &handle in &returning {
                if !draft.named[handle].state.is_some_and(|state| draft.fixes(&state)) {
                    draft.state_mut(handle).owed = None;
                }
            }
            draft.bring_back(&returning);
            draft.take_out(&new);
            draft.put(
                &new,
                if end == NewProducts::Top { 0 } else { draft.list.len() },
                &end.into(),
            );
            draft.mark_placed(&new, false);
        })
    }

    /// Takes members away, around the fixed ones.
    pub(in crate::domain) fn leave(&mut self, products: &[ProductId]) -> Result<(), Refusal> {
        let block = self.members(products)?;
        self.around_fixed(|draft| draft.send_away(&block));
        Ok(())
    }

    pub(in crate::domain) fn place(
        &mut self,
        products: &[ProductId],
        to: &Place,
    ) -> Result<Landing, Refusal> {
        let block = self.members(products)?;
        let anchor = to.anchor().map(|anchor| self.member(anchor)).transpose()?;
        let topmost =
            matches!(to, Place::By(_)).then(|| self.list.locate(&block).first().map(|it| it.0));
        self.take_out(&block);
        let at_anchor = || anchor.map_or(0, |anchor| self.index_of(anchor)) as i64;
        let index = match to {
            Place::Top => 0,
            Place::Bottom => i64::MAX,
            Place::Position(position) => position.saturating_sub(1),
            Place::By(distance) => {
                (topmost.flatten().unwrap_or(0) as i64).saturating_add(*distance)
            }
            Place::Before(_) => at_anchor(),
            Place::After(_) => at_anchor() + 1,
        };
        let others = self.list.len();
        let index = index.clamp(0, others as i64) as usize;
        self.put(&block, index, to);
        self.mark_placed(&block, index == others && (index > 0 || *to == Place::Bottom));
        Ok(Landing { position: Position::of_rank(index), last: index == others })
    }

    /// Puts these members first by name, each with the absentees behind it.
    pub(in crate::domain) fn arrange(&mut self, products: &[ProductId]) -> Result<(), Refusal> {
        let block = self.rearrange(products)?;
        self.mark_placed(&block, false);
        Ok(())
    }

    pub(in crate::domain) fn swap(
        &mut self,
        a: &ProductId,
        b: &ProductId,
    ) -> Result<[Position; 2], Refusal> {
        let handles = [self.member(a)?, self.member(b)?];
        let [first, second] = handles.map(|handle| self.index_of(handle));
        if let Ok([a, b]) = self.named.get_disjoint_mut(handles) {
            std::mem::swap(&mut a.score_rank, &mut b.score_rank);
            std::mem::swap(&mut a.moved, &mut b.moved);
            (a.action, b.action) = (Action::Swap, Action::Swap);
            self.list.move_to(vec![(second, handles[0]), (first, handles[1])]);
            self.away.swap(handles[0], handles[1]);
        }
        self.mark_landed(&[(second, handles[0]), (first, handles[1])]);
        Ok([second, first].map(Position::of_rank))
    }

    /// Removes members or absentees for good, with their pins, hides and holds.
    pub(in crate::domain) fn remove(&mut self, products: &[ProductId]) -> Result<(), Refusal> {
        let block = products.iter().map(|product| self.member_or_absentee(product));
        self.discard(&block.collect::<Result<Vec<_>, _>>()?);
        Ok(())
    }

    /// Removes every named member and absentee.
    pub(in crate::domain) fn remove_all(&mut self) {
        self.away = Default::default();
        self.discard(&Vec::from_iter(0..self.named.len()));
    }

    /// Puts these members first, around the fixed ones. The caller must push the sort's step next.
    pub(super) fn sort_into(&mut self, products: &[ProductId]) -> Result<(), Refusal> {
        let staying = self.fixed_places();
        self.rearrange(products)?;
        let left_alone = staying.iter().map(|(_, handle)| *handle).collect();
        self.sorted = Some((self.steps.len(), self.list.clone(), left_alone));
        // Prefer to keep their scores, so that history names the members that passed them.
        staying.iter().for_each(|(_, handle)| self.named[*handle].moved = false);
        self.list.move_to(staying);
        Ok(())
    }

    /// Like [`Self::sort_into`], for an order that comes as groups of tied members.
    pub(super) fn rank_into(&mut self, groups: Vec<Vec<ProductId>>) -> Result<(), Refusal> {
        // The ends of a smaller tie shift too often to be worth keeping room at.
        const LARGE: usize = 8;
        let large = groups.iter().enumerate().filter(|(_, tied)| tied.len() >= LARGE);
        let ties = large.flat_map(|(nth, tied)| tied.iter().map(move |product| (product, nth)));
        let ties = ties.map(|(product, nth)| (self.handles[product], nth)).collect();
        self.sort_into(&Vec::from_iter(groups.into_iter().flatten()))?;
        self.ties = Some(ties);
        Ok(())
    }

    /// Records where the last sort put members that end up elsewhere, so a replay can rebuild it.
    pub(super) fn store_sorted_places(&mut self) {
        let Some((step, saved, left_alone)) = self.sorted.take() else { return };
        let later = self.steps[step..].iter().flat_map(Step::placed);
        let elsewhere: Vec<_> =
            later.map(|product| self.handles[product]).chain(left_alone).collect();
        let found = saved.locate(&elsewhere).into_iter();
        let found =
            found.map(|(rank, it)| (self.named[it].product.clone(), Position::of_rank(rank)));
        if let Step::Sort { places, .. }
        | Step::Copy { places, .. }
        | Step::Rank { places, .. }
        | Step::Reorder { places, .. } = &mut self.steps[step]
        {
            *places = found.collect();
        }
    }

    pub(super) fn positions(&self, products: &[ProductId]) -> Result<Vec<Position>, Refusal> {
        let block = self.members(products)?;
        let found = self.list.locate(&block).into_iter();
        let ranks: HashMap<_, _> = found.map(|(rank, handle)| (handle, rank)).collect();
        Ok(block.iter().map(|handle| Position::of_rank(ranks[handle])).collect())
    }

    /// Marks members as placed at these indexes.
    pub(super) fn mark_landed(&mut self, places: &[(usize, Handle)]) {
        for &(index, handle) in places {
            self.mark_placed(&[handle], index > 0 && index + 1 >= self.list.len());
        }
    }

    fn mark_placed(&mut self, block: &[Handle], put_last: bool) {
        let version = self.version;
        for &handle in block {
            let state = self.state_mut(handle);
            (state.provenance.placed, state.put_last, state.owed) = (version, put_last, None);
        }
    }

    fn mark_added(&mut self, product: &ProductId, availability: Availability) -> Handle {
        let handle = self.handle(product);
        let state = self.named[handle].state.get_or_insert(State::new(availability));
        (state.availability, state.provenance.added) = (availability, self.version);
        handle
    }

    fn discard(&mut self, block: &[Handle]) {
        self.take_out(block);
        block.iter().for_each(|&handle| self.named[handle].state = None);
    }

    /// Puts these members first, and writes as few scores as can be.
    fn rearrange(&mut self, products: &[ProductId]) -> Result<Vec<Handle>, Refusal> {
        let block = self.members(products)?;
        self.rearranged = true;
        self.list.detach(&block);
        self.insert(&block, 0);
        Ok(block)
    }

    /// Inserts members that are out of the list. They go after the absentees there, except at the top.
    fn put(&mut self, block: &[Handle], index: usize, to: &Place) {
        if index == 0 && *to != Place::Bottom && !block.is_empty() {
            self.away.hand_over(None, block.last().copied());
        }
        self.insert(block, index);
    }

    fn insert(&mut self, block: &[Handle], index: usize) {
        self.list.insert((index..).zip(block.iter().copied()));
        for &handle in block {
            (self.named[handle].moved, self.named[handle].action) = (true, Action::Move);
        }
    }

    fn index_of(&self, member: Handle) -> usize {
        self.list.index_of(member).expect("a member is in the list")
    }
}
