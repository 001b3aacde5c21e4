//! Winding a draft back through history, and forward again. `history::replay` directs it.

use std::collections::{HashMap, HashSet};

use super::{
    Draft, DraftKind,
    list::{Handle, SparseList},
};
use crate::domain::{
    Action, Arrangement, Entry, Position, ProductId, Snapshot, State, Time, Version,
};

impl Draft {
    /// Goes back to the order before the change that wrote these rows.
    pub fn rewind(&mut self, entries: &[Entry]) {
        let placed = entries.iter().filter(|entry| entry.action.places());
        let placed: Vec<_> =
            placed.map(|entry| (entry.from, self.handle(&entry.product))).collect();
        self.list.detach(&placed.iter().map(|(_, handle)| *handle).collect::<Vec<_>>());
        self.list.move_to(
            placed.into_iter().filter_map(|(from, it)| Some((from?.rank(), it))).collect(),
        );
    }

    /// After a rewind, gives the members the states that they had at that time.
    pub fn reset_states(&mut self, former: &HashMap<ProductId, State>) {
        self.named.iter_mut().for_each(|named| named.state = former.get(&named.product).copied());
    }

    /// Goes back to a snapshot. The draft must name everything.
    pub fn reset(&mut self, Snapshot { arrangement, states }: Snapshot) {
        self.take_order_of(&arrangement);
        self.named.iter_mut().for_each(|named| named.state = None);
        let absentees = arrangement.absentees.iter().map(|(product, _)| product);
        for (product, state) in arrangement.members.iter().chain(absentees).zip(states) {
            self.named[self.handles[product]].state = Some(state);
        }
    }

    /// The draft must name everything.
    pub fn snapshot(&self) -> Snapshot {
        let all = self.with_absentees().into_iter();
        let away = Vec::from_iter(all.filter_map(|it| Some((it, self.away.predecessor(it)?))));
        let place = |&(handle, link): &(Handle, _)| {
            (self.named[handle].product.clone(), self.predecessor(link))
        };
        let handles = self.list.handles().chain(away.iter().map(|(handle, _)| *handle));
        Snapshot {
            arrangement: Arrangement {
                members: self.order(),
                absentees: away.iter().map(place).collect(),
            },
            states: handles.map(|it| self.named[it].state.expect("it has a place")).collect(),
        }
    }

    /// The version, the time and the running plans that the draft's operations go by.
    pub fn moment(&self) -> (Version, Time, Vec<Version>) {
        (self.version, self.now, self.running.clone())
    }

    pub fn travel(&mut self, moment: (Version, Time, Vec<Version>)) {
        (self.version, self.now, self.running) = moment;
    }

    /// Goes on with a further change at a later moment, as a preview does.
    pub fn start_anew(&mut self, moment: (Version, Time, Vec<Version>)) {
        (self.kind, self.reversed, self.sorted) = (DraftKind::Plain, vec![], None);
        self.travel(moment);
        self.expire();
    }

    /// Ends every pin, hide and hold whose time is up.
    fn expire(&mut self) {
        let states = self.named.iter_mut().filter_map(|named| named.state.as_mut());
        states.for_each(|state| *state = state.unexpired(self.now));
    }

    pub(in crate::domain) fn move_to(&mut self, places: &[(ProductId, Position)]) {
        let places = self.indexes(places);
        self.take_out(&Vec::from_iter(places.iter().map(|(_, handle)| *handle)));
        self.list.move_to(places.clone());
        self.mark_landed(&places);
    }

    /// Replays a sort. Products that it lacks go last.
    pub(in crate::domain) fn replay_sort(
        &mut self,
        sorted: &Arrangement,
        placed_later: Vec<&ProductId>,
        places: &[(ProductId, Position)],
    ) {
        let staying = self.fixed_places();
        self.keeping_members(|draft| draft.take_sorted_order(sorted, placed_later, places));
        self.list.move_to(staying);
    }

    /// A sort's order is the one after its change, with the `placed_later` products put back at its `places`.
    pub(super) fn take_sorted_order(
        &mut self,
        sorted: &Arrangement,
        placed_later: Vec<&ProductId>,
        places: &[(ProductId, Position)],
    ) {
        self.take_order_of(sorted);
        let placed_later = Vec::from_iter(placed_later.into_iter().map(|it| self.handle(it)));
        self.take_out(&placed_later);
        let places = self.indexes(places);
        self.list.move_to(places);
    }

    /// Lets `reorder` put in an order from another time. Then the members and absentees are the same as before,
    /// and those that it lacks go last.
    pub(super) fn keeping_members<T>(&mut self, reorder: impl FnOnce(&mut Self) -> T) -> T {
        let own = Vec::from_iter(
            self.with_absentees().into_iter().map(|it| (it, self.away.contains(it))),
        );
        let outcome = reorder(self);
        let mut strangers = self.with_absentees();
        strangers.retain(|&handle| self.named[handle].state.is_none());
        self.take_out(&strangers);
        let (mut leaving, mut returning, mut lacking) = (Vec::new(), Vec::new(), Vec::new());
        for (handle, is_away) in own {
            match (is_away, self.away.contains(handle), self.list.contains(handle)) {
                (_, false, false) => {
                    lacking.push(handle);
                    leaving.extend(is_away.then_some(handle));
                }
                (true, false, true) => leaving.push(handle),
                (false, true, _) => returning.push(handle),
                _ => {}
            }
        }
        self.list.insert((self.list.len()..).zip(lacking));
        self.bring_back(&returning);
        self.send_away(&leaving);
        outcome
    }

    /// The products that the replay makes members or absentees, and that were not members before it.
    pub fn returning(&self) -> Vec<ProductId> {
        let is_new = |(handle, named): &(Handle, &super::NamedMember)| {
            let stays_away = named.old_absence.is_some() && self.away.contains(*handle);
            named.old.is_none() && named.state.is_some() && !stays_away
        };
        self.named.iter().enumerate().filter(is_new).map(|(_, it)| it.product.clone()).collect()
    }

    /// Ends a replay that reverses the versions `reversed`. History will name `movers` as the
    /// members that moved, as far as the new order allows.
    pub(in crate::domain) fn finish_replay(
        &mut self,
        reversed: Vec<Version>,
        movers: &HashSet<ProductId>,
    ) {
        (self.kind, self.reversed, self.rearranged) = (DraftKind::Reversal, reversed, false);
        self.expire();
        for named in &mut self.named {
            (named.score_rank, named.action) = (named.old.map(|(rank, ..)| rank), Action::Move);
            named.moved = movers.contains(&named.product);
            if let Some((old, state)) = named.old_state().zip(named.state.as_mut()) {
                state.availability = old.availability;
            }
        }
    }

    pub(super) fn take_order_of(&mut self, Arrangement { members, absentees }: &Arrangement) {
        self.list = SparseList::of(members.iter().map(|product| self.handle(product)));
        self.away = Default::default();
        for (product, after) in absentees {
            self.link_absentee(product, after);
        }
    }

    pub(super) fn indexes(&mut self, places: &[(ProductId, Position)]) -> Vec<(usize, Handle)> {
        places.iter().map(|(product, to)| (to.rank(), self.handle(product))).collect()
    }
}
