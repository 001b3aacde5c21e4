use std::collections::{HashMap, HashSet};

use super::{Draft, list::Handle};
use crate::{
    domain::{
        Action, Availability, MAX_CATEGORY_SIZE, Place, Position, ProductId, State, Step, Version,
        order::step::Landing,
    },
    refusal::{Refusal, refuse},
};

/// Which members a sort leaves in their positions.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum KeepInPlace {
    /// Members that a running campaign has placed stay.
    Campaigns,
    /// Held members stay as well.
    Holds,
}

impl Draft {
    /// A product that a running campaign added may be added again, and then stays when that ends.
    pub(super) fn add(
        &mut self,
        products: Vec<(ProductId, Availability)>,
        to: &Place,
    ) -> Result<Landing, Refusal> {
        if self.list.len() + products.len() > MAX_CATEGORY_SIZE {
            refuse!(LimitExceeded::TooMany { of: "members", limit: MAX_CATEGORY_SIZE } =>
                "a category holds at most {MAX_CATEGORY_SIZE} products");
        }
        let mut block = Vec::with_capacity(products.len());
        for (product, availability) in products {
            if !self.can_add(&product) {
                refuse!(AlreadyMember { product } =>
                    "product {product:?} is in this category already; move it");
            }
            block.push(self.add_member(&product, availability));
        }
        self.mark_placed(&block);
        self.place_block(&block, to)
    }

    pub(super) fn can_add(&self, product: &ProductId) -> bool {
        self.state(product).is_none_or(|state| self.started_running_plan(state.provenance.added))
    }

    /// Makes a product a member. The caller must then place it.
    pub(in crate::domain) fn add_member(
        &mut self,
        product: &ProductId,
        availability: Availability,
    ) -> Handle {
        let handle = self.handle(product);
        self.named[handle].state.get_or_insert(State::new(availability)).provenance.added =
            self.version;
        handle
    }

    pub(in crate::domain) fn place(
        &mut self,
        products: &[ProductId],
        to: &Place,
    ) -> Result<Landing, Refusal> {
        let block = self.members(products)?;
        self.mark_placed(&block);
        self.place_block(&block, to)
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
        }
        self.mark_placed(&handles);
        Ok([second, first].map(Position::of_rank))
    }

    pub(in crate::domain) fn remove(&mut self, products: &[ProductId]) -> Result<(), Refusal> {
        let block = self.members(products)?;
        self.list.detach(&block);
        block.into_iter().for_each(|handle| self.named[handle].state = None);
        Ok(())
    }

    /// Puts these members first, and writes as few scores as can be.
    pub(super) fn rearrange(&mut self, products: &[ProductId]) -> Result<(), Refusal> {
        self.rearranged = true;
        self.place_block(&self.members(products)?, &Place::Top).map(drop)
    }

    /// Like [`Self::rearrange`], but leaves the members that must stay. They must have been named,
    /// and the caller must push the sort's step next.
    pub(super) fn sort_into(
        &mut self,
        products: &[ProductId],
        around: KeepInPlace,
    ) -> Result<(), Refusal> {
        let staying = self.list.find(|handle| self.must_stay(handle, around));
        self.rearrange(products)?;
        let left_alone = staying.iter().map(|(_, handle)| *handle).collect();
        self.sorted = Some((self.steps.len(), self.list.clone(), left_alone));
        // Prefer to keep their scores, so that history names the members that passed them.
        staying.iter().for_each(|(_, handle)| self.named[*handle].moved = false);
        self.list.move_to(staying);
        Ok(())
    }

    pub(super) fn must_stay(&self, handle: Handle, around: KeepInPlace) -> bool {
        self.named[handle].state.is_some_and(|state| {
            self.started_running_plan(state.provenance.placed)
                || state.held && around == KeepInPlace::Holds
        })
    }

    /// Records where the last sort put members that end up elsewhere, so a replay can rebuild it.
    pub(super) fn store_sorted_places(&mut self) {
        let Some((step, saved, left_alone)) = self.sorted.take() else { return };
        let later = self.steps[step..].iter().flat_map(Step::placed);
        let elsewhere: HashSet<_> =
            later.map(|product| self.handles[product]).chain(left_alone).collect();
        let found = saved.find(|handle| elsewhere.contains(&handle)).into_iter();
        let found =
            found.map(|(rank, it)| (self.named[it].product.clone(), Position::of_rank(rank)));
        if let Step::Sort { places, .. } | Step::Copy { places, .. } | Step::Rank { places, .. } =
            &mut self.steps[step]
        {
            *places = found.collect();
        }
    }

    pub(super) fn positions(&self, products: &[ProductId]) -> Result<Vec<Position>, Refusal> {
        let block = self.members(products)?;
        let wanted: HashSet<_> = block.iter().collect();
        let found = self.list.find(|handle| wanted.contains(&handle)).into_iter();
        let ranks: HashMap<_, _> = found.map(|(rank, handle)| (handle, rank)).collect();
        Ok(block.iter().map(|handle| Position::of_rank(ranks[handle])).collect())
    }

    pub(super) fn mark_placed(&mut self, block: &[Handle]) {
        for &handle in block {
            if let Some(state) = &mut self.named[handle].state {
                state.provenance.placed = self.version;
            }
        }
    }

    /// Whether `version` is an earlier change that started a campaign which is still running.
    fn started_running_plan(&self, version: Version) -> bool {
        version < self.version && self.running.contains(&version)
    }

    fn index_of(&self, member: Handle) -> usize {
        self.list.index_of(member).expect("a member is in the list")
    }

    fn place_block(&mut self, block: &[Handle], to: &Place) -> Result<Landing, Refusal> {
        let topmost = matches!(to, Place::By(_)).then(|| {
            let block: HashSet<_> = block.iter().collect();
            self.list.find(|handle| block.contains(&handle)).first().map(|(index, _)| *index as i64)
        });
        self.list.detach(block);
        let index = match to {
            Place::Top => 0,
            Place::Bottom => i64::MAX,
            Place::Position(position) => position.saturating_sub(1),
            Place::By(distance) => topmost.flatten().unwrap_or(0).saturating_add(*distance),
            Place::Before(anchor) => self.index_of(self.member(anchor)?) as i64,
            Place::After(anchor) => self.index_of(self.member(anchor)?) as i64 + 1,
        };
        let others = self.list.len();
        let index = index.clamp(0, others as i64) as usize;
        self.list.insert((index..).zip(block.iter().copied()));
        for &handle in block {
            (self.named[handle].moved, self.named[handle].action) = (true, Action::Move);
        }
        Ok(Landing { position: Position::of_rank(index), last: index == others })
    }
}
