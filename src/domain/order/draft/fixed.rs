//! *Fixed* members keep their positions through sorts and automatic changes. They are the held ones,
//! and those that a running plan has placed.
//!
//! A fixed member's position is simply where it is, so a person's move shifts it without writing its
//! row. Only while it cannot be there does its state say which position it is owed. Those that were put
//! last stay together at the end, and what they are owed only keeps their sequence.

use std::collections::HashSet;

use super::{Draft, list::Handle};
use crate::domain::{Position, ProductId, State, Version};

impl Draft {
    pub fn is_placed_by_plan(&self, product: &ProductId) -> bool {
        self.state(product).is_some_and(|state| self.started_running_plan(state.provenance.placed))
    }

    pub fn has_fixed(&self) -> bool {
        !self.fixed().is_empty()
    }

    pub(super) fn fixes(&self, state: &State) -> bool {
        state.hold.is_some_and(|hold| hold.until.is_none_or(|until| until > self.now))
            || self.started_running_plan(state.provenance.placed)
    }

    /// Whether `version` is an earlier change that started a plan which is still running.
    pub(super) fn started_running_plan(&self, version: Version) -> bool {
        version < self.version && self.running.contains(&version)
    }

    /// The fixed members with their indexes, from the top. All must have been named.
    pub(super) fn fixed(&self) -> Vec<(usize, Handle)> {
        let is_fixed =
            |handle: &Handle| self.named[*handle].state.as_ref().is_some_and(|it| self.fixes(it));
        self.list.locate(&Vec::from_iter((0..self.named.len()).filter(is_fixed)))
    }

    /// The indexes that the fixed members are to have after a sort.
    pub(super) fn fixed_places(&self) -> Vec<(usize, Handle)> {
        self.fit(self.fixed())
    }

    /// Prepares members to be held. One counts from the end only if nothing but these has come after it.
    pub(super) fn fix_where_they_are(&mut self, block: &[Handle]) {
        let size = self.list.len();
        for (below, (index, handle)) in self.list.locate(block).into_iter().rev().enumerate() {
            if !self.named[handle].state.is_some_and(|state| self.fixes(&state)) {
                let state = self.state_mut(handle);
                (state.owed, state.put_last) = (None, state.put_last && index + below + 1 == size);
            }
        }
    }

    /// Adds or removes members by `edit`, and puts the fixed ones back at their positions.
    pub(in crate::domain) fn around_fixed<T>(&mut self, edit: impl FnOnce(&mut Self) -> T) -> T {
        let stayers = self.note_owed_positions();
        let outcome = edit(self);
        let (present, fixed) =
            (self.fixed(), self.in_fixed_sequence(&stayers.into_iter().collect()));
        if fixed.is_empty() {
            return outcome;
        }

        let (size, owed) =
            (self.list.len(), |&handle: &Handle| (self.owed(handle).1.rank(), handle));
        let places = self.fit(fixed.iter().map(owed).collect());
        // One that passes no other member stays in the list, and so keeps the absentees behind it.
        let moving = places.iter().zip(present).filter(|(wanted, now)| *wanted != now);
        let moving = Vec::from_iter(moving.map(|(wanted, _)| *wanted));
        self.take_out(&Vec::from_iter(moving.iter().map(|(_, handle)| *handle)));
        self.list.insert(moving);
        for (index, handle) in places {
            let state = self.state_mut(handle);
            state.owed = state.owed.filter(|owed| *owed > position(state, index, size));
        }
        self.rearranged = true;
        outcome
    }

    /// Gives each fixed member that is owed no position its present one, and returns them all.
    fn note_owed_positions(&mut self) -> Vec<Handle> {
        let (fixed, size) = (self.fixed(), self.list.len());
        for &(index, handle) in &fixed {
            let state = self.state_mut(handle);
            state.owed = state.owed.or(Some(position(state, index, size)));
        }
        fixed.into_iter().map(|(_, handle)| handle).collect()
    }

    /// The fixed members in the sequence that they are to have. Of two that want one position, the one
    /// that stayed gets it: its place was decided later than that of the one that returns.
    fn in_fixed_sequence(&mut self, stayers: &HashSet<Handle>) -> Vec<Handle> {
        let (stayed, mut returned): (Vec<_>, Vec<_>) =
            self.note_owed_positions().into_iter().partition(|it| stayers.contains(it));
        let key = |handle: Handle, has_returned: bool| match self.owed(handle) {
            (false, position) => (false, position.0, has_returned),
            (true, from_end) => (true, -from_end.0, !has_returned),
        };
        returned.sort_by_key(|&handle| key(handle, true));
        let (mut sequence, mut returned) = (Vec::new(), returned.into_iter().peekable());
        for stayer in stayed {
            sequence.extend(std::iter::from_fn(|| {
                returned.next_if(|&it| key(it, true) < key(stayer, false))
            }));
            sequence.push(stayer);
        }
        sequence.extend(returned);
        sequence
    }

    /// As [`Self::squeeze`], where all from the first that was put last on go to the end.
    fn fit(&self, mut places: Vec<(usize, Handle)>) -> Vec<(usize, Handle)> {
        let is_last = |handle: Handle| self.named[handle].state.is_some_and(|state| state.put_last);
        places
            .iter_mut()
            .filter(|(_, handle)| is_last(*handle))
            .for_each(|(index, _)| *index = usize::MAX);
        self.squeeze(places)
    }

    /// Gives members the indexes that they want, in this sequence. One that finds its own taken has the next,
    /// and all must fit.
    pub(super) fn squeeze(&self, mut places: Vec<(usize, Handle)>) -> Vec<(usize, Handle)> {
        let (mut free, last_start) = (0, self.list.len() - places.len());
        for (nth, (index, _)) in places.iter_mut().enumerate() {
            *index = free.max(*index).min(last_start + nth);
            free = *index + 1;
        }
        places
    }

    /// Whether a member's position counts from the end, and that position.
    fn owed(&self, handle: Handle) -> (bool, Position) {
        let state = self.named[handle].state.expect("a fixed member has a state");
        (state.put_last, state.owed.expect("its position has been noted"))
    }
}

/// A member's position, counted from the end that it keeps to.
pub(super) fn position(state: &State, index: usize, size: usize) -> Position {
    Position::of_rank(if state.put_last { size - 1 - index } else { index })
}
