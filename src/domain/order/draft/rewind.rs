//! Winding a draft back through history, and forward again. `history::replay` directs it.

use std::collections::{HashMap, HashSet};

use super::{Draft, DraftKind, list::SparseList, placing::KeepInPlace};
use crate::domain::{Action, Entry, Position, ProductId, State, Step, Time, Version};

pub struct SavedOrder(SparseList);

impl Draft {
    pub(in crate::domain) fn snapshot(&self) -> SavedOrder {
        SavedOrder(self.list.clone())
    }

    /// Goes back to the order before the change that wrote these rows.
    pub(in crate::domain) fn rewind(&mut self, entries: &[Entry]) {
        let placed = entries.iter().filter(|entry| entry.action.places());
        let placed: Vec<_> =
            placed.map(|entry| (entry.from, self.handle(&entry.product))).collect();
        self.list.detach(&placed.iter().map(|(_, handle)| *handle).collect::<Vec<_>>());
        self.list.move_to(
            placed.into_iter().filter_map(|(from, it)| Some((from?.rank(), it))).collect(),
        );
    }

    /// After a rewind, gives the members the states that they had at that time.
    pub(in crate::domain) fn reset_states(&mut self, former: &HashMap<ProductId, State>) {
        self.named.iter_mut().for_each(|named| named.state = former.get(&named.product).copied());
    }

    /// Attributes the operations that follow to this version.
    pub(in crate::domain) fn set_version(&mut self, version: Version) {
        self.version = version;
    }

    pub(in crate::domain) fn move_to(&mut self, places: &[(ProductId, Position)]) {
        let places: Vec<_> =
            places.iter().map(|(product, to)| (to.rank(), self.handle(product))).collect();
        self.mark_placed(&places.iter().map(|(_, handle)| *handle).collect::<Vec<_>>());
        self.list.move_to(places);
    }

    /// Replays a sort. Its order is the one saved after its change, with the `placed_later`
    /// products put back at the step's places. Members that it lacks go last.
    pub(in crate::domain) fn apply_saved_order(
        &mut self,
        SavedOrder(mut saved): SavedOrder,
        placed_later: Vec<&ProductId>,
        sort: &Step,
    ) {
        let around =
            if let Step::Rank { .. } = sort { KeepInPlace::Holds } else { KeepInPlace::Campaigns };
        let places = sort.places().unwrap_or_default();
        saved.detach(
            &placed_later.into_iter().map(|product| self.handle(product)).collect::<Vec<_>>(),
        );
        let places: Vec<_> =
            places.iter().map(|(product, to)| (to.rank(), self.handle(product))).collect();
        let may_stay: HashSet<_> = places.iter().map(|(_, handle)| *handle).collect();
        saved.move_to(places);

        saved.detach(
            &saved.handles().filter(|handle| !self.list.contains(*handle)).collect::<Vec<_>>(),
        );
        let lacking: Vec<_> =
            self.list.handles().filter(|handle| !saved.contains(*handle)).collect();
        saved.insert((saved.len()..).zip(lacking));
        saved.move_to(
            self.list.find(|handle| may_stay.contains(&handle) && self.must_stay(handle, around)),
        );
        self.list = saved;
    }

    /// The products that the replay makes members again.
    pub fn returning(&self) -> Vec<ProductId> {
        let returning =
            self.named.iter().filter(|named| named.old.is_none() && named.state.is_some());
        returning.map(|named| named.product.clone()).collect()
    }

    /// Ends a replay that reverses the version `reversed`. History will name `movers` as the
    /// members that moved, as far as the new order allows.
    pub(in crate::domain) fn finish_replay(
        &mut self,
        reversed: Version,
        movers: &HashSet<&ProductId>,
        now: Time,
    ) {
        (self.kind, self.rearranged) = (DraftKind::Reverses(reversed), false);
        for named in &mut self.named {
            (named.score_rank, named.action) = (named.old.map(|(rank, ..)| rank), Action::Move);
            named.moved = movers.contains(&named.product);
            if let Some(state) = &mut named.state {
                *state = state.unexpired(now);
                state.availability =
                    named.old.map_or(state.availability, |(.., old)| old.availability);
            }
        }
    }
}
