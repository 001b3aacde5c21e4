//! The places of products that are away.
//!
//! An absentee has no score. It names the member or absentee that it comes after, so each member has
//! a chain of absentees behind it, and so has the top. Scores can then be rewritten, and a sort carries
//! each chain along, without a row for any absentee. A member that is moved or removed by name leaves
//! its chain behind, for the member before it.

use std::collections::{HashMap, HashSet};

use super::{Draft, list::Handle};
use crate::domain::{Absentee, Predecessor, ProductId};

/// What an absentee comes after. `None` is the top.
pub type Link = Option<Handle>;

#[derive(Default)]
pub struct AwayLinks {
    after: HashMap<Handle, Link>,
    next: HashMap<Link, Handle>,
}

impl AwayLinks {
    pub fn contains(&self, handle: Handle) -> bool {
        self.after.contains_key(&handle)
    }

    pub fn predecessor(&self, handle: Handle) -> Option<Link> {
        self.after.get(&handle).copied()
    }

    pub fn link(&mut self, absentee: Handle, after: Link) {
        self.after.insert(absentee, after);
        self.next.insert(after, absentee);
    }

    /// Puts an absentee, with the chain behind it, at the end of another chain.
    pub fn append(&mut self, absentee: Handle, owner: Link) {
        self.link(absentee, self.chain(owner).last().or(owner));
    }

    /// Moves the chain behind `from` to the end of the chain behind `to`.
    pub fn hand_over(&mut self, from: Link, to: Link) {
        if let Some(first) = self.next.remove(&from) {
            self.append(first, to);
        }
    }

    /// Takes an absentee out of its chain, which closes up.
    pub fn remove(&mut self, handle: Handle) {
        if let Some(after) = self.cut(handle) {
            self.hand_over(Some(handle), after);
        }
    }

    pub fn swap(&mut self, a: Handle, b: Handle) {
        let firsts = [a, b].map(|it| self.next.remove(&Some(it)));
        for (first, owner) in firsts.into_iter().zip([b, a]) {
            first.into_iter().for_each(|first| self.link(first, Some(owner)));
        }
    }

    pub fn chain(&self, owner: Link) -> impl Iterator<Item = Handle> {
        std::iter::successors(self.next.get(&owner), |it| self.next.get(&Some(**it))).copied()
    }

    /// Takes an absentee out of its chain, together with the rest of that chain.
    fn cut(&mut self, handle: Handle) -> Option<Link> {
        self.after.remove(&handle).inspect(|after| {
            self.next.remove(after);
        })
    }
}

impl Draft {
    /// Names absentees. To move a member, a draft needs the chains behind it and behind the member
    /// before it, and the first absentee at the top. To bring one back, it needs its chain and that
    /// chain's member.
    pub fn learn_absentees(&mut self, absentees: Vec<Absentee>) {
        for Absentee { product, after, state } in absentees {
            let handle = self.link_absentee(&product, &after);
            self.named[handle].state = Some(state);
            self.named[handle].old_absence =
                self.away.predecessor(handle).map(|after| Box::new((after, state)));
        }
    }

    pub fn names_absentees(&self) -> bool {
        !self.away.after.is_empty()
    }

    pub fn is_away(&self, product: &ProductId) -> bool {
        self.handles.get(product).is_some_and(|&handle| self.away.contains(handle))
    }

    pub(super) fn link_absentee(&mut self, product: &ProductId, after: &Predecessor) -> Handle {
        let (handle, after) = (self.handle(product), after.0.as_ref().map(|it| self.handle(it)));
        self.away.link(handle, after);
        handle
    }

    pub(super) fn predecessor(&self, link: Link) -> Predecessor {
        Predecessor(link.map(|handle| self.named[handle].product.clone()))
    }

    /// The named members and absentees, in order.
    pub(super) fn with_absentees(&self) -> Vec<Handle> {
        let owners = [None].into_iter().chain(self.list.handles().map(Some));
        owners.flat_map(|owner| owner.into_iter().chain(self.away.chain(owner))).collect()
    }

    /// Takes members and absentees out of their places. The absentees behind them stay.
    pub(super) fn take_out(&mut self, block: &[Handle]) {
        block.iter().for_each(|&handle| self.away.remove(handle));
        if block.iter().any(|&handle| self.away.next.contains_key(&Some(handle))) {
            // From the bottom up, so that no chain is walked twice.
            for (index, handle, previous) in self.list.locate_with_previous(block).into_iter().rev()
            {
                if self.away.next.contains_key(&Some(handle)) {
                    self.away.hand_over(Some(handle), link_at(index, previous));
                }
            }
        }
        self.list.detach(block);
    }

    /// Turns members into absentees, in place.
    pub(super) fn send_away(&mut self, block: &[Handle]) {
        for (index, handle, previous) in self.list.locate_with_previous(block).into_iter().rev() {
            self.away.append(handle, link_at(index, previous));
        }
        self.list.detach(block);
    }

    /// Turns absentees into members, in place.
    pub(super) fn bring_back(&mut self, block: &[Handle]) {
        let (mut seen, mut owners) = (HashSet::new(), Vec::new());
        for &handle in block {
            let mut link = Some(handle);
            while seen.insert(link) {
                match link.and_then(|it| self.away.predecessor(it)) {
                    Some(after) => link = after,
                    None => owners.push(link),
                }
            }
        }
        let members = self.list.locate(&Vec::from_iter(owners.iter().flatten().copied()));
        let starts = members.into_iter().map(|(index, handle)| (index + 1, Some(handle)));
        let (returning, mut places) = (HashSet::<_>::from_iter(block), Vec::new());
        for (start, owner) in
            [(0, None)].into_iter().filter(|_| owners.contains(&None)).chain(starts)
        {
            for handle in self.away.chain(owner).filter(|it| returning.contains(it)) {
                places.push((start + places.len(), handle));
            }
        }
        for &(_, handle) in &places {
            self.away.cut(handle);
        }
        self.list.insert(places);
    }
}

fn link_at(index: usize, previous: Option<Handle>) -> Link {
    (index > 0).then(|| previous.expect("the member before one that leaves its place is named"))
}
