//! Turns a draft into the history rows that it writes.

use std::collections::HashSet;

use super::{
    Draft, NamedMember,
    layout::{ScoreLayout, Segment},
    list::{Handle, Piece},
};
use crate::domain::{
    Action, Entry, Member, Position, ProductId, Provenance, Score, Slot, State, Version,
};

/// What the caller must load about the old order before the draft can resolve.
#[derive(Debug)]
pub enum MissingData {
    /// The members at these ranks, which are ascending.
    Ranks(Vec<usize>),
    States(Vec<ProductId>),
}

#[derive(Debug)]
pub struct ResolvedDraft {
    /// The rows of members in their new order, then those of other products.
    pub entries: Vec<Entry>,
    pub size: usize,
    /// By how much the number of absentees grows.
    pub more_away: isize,
    /// Members whose new score is close to a neighbour's.
    pub crowded: HashSet<ProductId>,
}

/// A product's state before the change, if it had one, and after.
type States = (Option<State>, State);
/// A member's rank, score and state.
type MemberPosition = (usize, Score, State);

impl Draft {
    pub fn learn_ranks(&mut self, slots: impl IntoIterator<Item = (usize, Slot)>) {
        self.slots.extend(slots);
    }

    pub fn learn_states(&mut self, members: Vec<Member>) {
        self.neighbour_states
            .extend(members.into_iter().map(|member| (member.product, member.state)));
    }

    pub fn resolve(&self) -> Result<ResolvedDraft, MissingData> {
        let layout = ScoreLayout::of(self);
        self.check_missing(&layout)?;

        let mut entries = Vec::with_capacity(layout.scores.len());
        let mut crowded = HashSet::new();
        for segment in &layout.segments {
            for (index, product, old, states) in self.candidates(&layout, segment) {
                let score_rank =
                    segment.score_rank.map(|score_rank| score_rank + index - segment.indexes.start);
                let fresh = layout.scores.get(&index).copied();
                let kept = || score_rank.map(|score_rank| (self.slots[&score_rank].1, false));
                let (score, is_crowded) =
                    fresh.or_else(kept).expect("a member is seated or scored");
                let placed = match (old, segment.piece) {
                    (None, _) => Some(Action::Add),
                    (Some((rank, ..)), _) if score_rank == Some(rank) => None,
                    (_, Piece::Named(handle)) => Some(self.named[*handle].action),
                    (_, Piece::Run(_)) => Some(Action::Move),
                };
                let old = old.map(|(rank, score, _)| (rank, score));
                entries.extend(self.entry(product, placed, [old, Some((index, score))], states));
                crowded.extend(is_crowded.then(|| product.clone()));
            }
        }
        let mut more_away = 0;
        for (handle, named) in self.named.iter().enumerate() {
            more_away +=
                isize::from(self.away.contains(handle)) - isize::from(named.old_absence.is_some());
            if !self.list.contains(handle) {
                entries.extend(self.outsider_entry(handle));
            }
        }
        for (product, state) in &self.removed_again {
            if self
                .handles
                .get(product)
                .is_none_or(|&it| self.named[it].state.or(self.named[it].old_state()).is_none())
            {
                entries.extend(self.entry(
                    product,
                    Some(Action::Remove),
                    [None; 2],
                    (Some(*state), *state),
                ));
            }
        }
        // A change that no one can see, such as a move to where a product is already, is not recorded.
        let is_unseen = |it: &Entry| it.action == Action::Respace && it.old_score == it.new_score;
        if !self.must_be_recorded() && entries.iter().all(is_unseen) {
            entries.clear();
        }
        Ok(ResolvedDraft { entries, size: self.list.len(), more_away, crowded })
    }

    /// The row for a product that is away or gone, or `None` if nothing happened to it.
    fn outsider_entry(&self, handle: Handle) -> Option<Entry> {
        let named @ NamedMember { product, old_absence, .. } = &self.named[handle];
        let (old, link) =
            (named.old.map(|(rank, score, _)| (rank, score)), self.away.predecessor(handle));
        let (old_state, state) = (named.old_state(), named.state.or(named.old_state())?);
        let placed = match old_absence.as_ref().map(|old| old.0) {
            _ if old.is_some() || link.is_none() => Some(Action::Remove),
            None => Some(Action::Add),
            old_link => (old_link != link).then_some(Action::Respace),
        };
        let entry = self.entry(product, placed, [old, None], (old_state, state))?;
        Some(Entry { away: link.map(|link| self.predecessor(link)), ..entry })
    }

    /// The row for a product, or `None` if nothing happened to it. `old` and `new` are a rank and a score.
    fn entry(
        &self,
        product: &ProductId,
        placed: Option<Action>,
        [old, new]: [Option<(usize, Score)>; 2],
        (old_state, state): States,
    ) -> Option<Entry> {
        let (from, old_score) = old.map(|(rank, score)| (Position::of_rank(rank), score)).unzip();
        let (to, new_score) = new.map(|(rank, score)| (Position::of_rank(rank), score)).unzip();
        // No row follows the stock of a product while it is away.
        let availability = old.and(old_state).unwrap_or(state).availability;
        let old_state = State { availability, ..old_state.unwrap_or(State::new(availability)) };
        // Record when a plan gains or loses control of a member, even if nothing else changes.
        let owner_changed = |of: fn(Provenance) -> Version, was_set: bool| {
            let (was, is) = (of(old_state.provenance), of(state.provenance));
            let is_running = |version| self.running.contains(&version);
            // Earlier releases did not record who pinned, hid or held, so any plan may have.
            let is_unknown = was_set && was.known().is_none() && !self.running.is_empty();
            was != is
                && (is_running(was)
                    || is_unknown
                    || is_running(is)
                    || self.reversed.binary_search(&was).is_ok())
        };
        let taken_over =
            owner_changed(|it| it.placed, false) || owner_changed(|it| it.added, false);
        let placed = placed.or((taken_over && new.is_some()).then_some(Action::Move));
        let changes_ends = old_state.put_last != state.put_last;
        let forced = [
            owner_changed(|it| it.pinned, old_state.pin.is_some()),
            owner_changed(|it| it.hidden, old_state.hide.is_some()),
            owner_changed(|it| it.held, old_state.hold.is_some())
                || placed.is_none() && changes_ends && state.hold.is_some(),
        ];
        // Who added a member decides whether a rule may take it away.
        let added = old_state.provenance.added.known();
        let needs_row = placed.is_some()
            || added.is_some_and(|added| added != state.provenance.added)
            || old_score != new_score
            || taken_over
            || changes_ends
            || old_state.owed != state.owed;
        let placed = placed.filter(|action| action.places());
        let mut actions =
            Vec::from_iter(placed.into_iter().chain(Action::between(&old_state, &state, forced)));
        if placed.is_none() && old_score != new_score || actions.is_empty() && needs_row {
            actions.push(Action::Respace);
        }
        let (&action, also) = actions.split_first()?;
        let (product, also) = (product.clone(), also.to_vec());
        Some(Entry { product, action, also, from, to, old_score, new_score, state, away: None })
    }

    fn check_missing(&self, layout: &ScoreLayout) -> Result<(), MissingData> {
        let rescored = layout.scores.keys().filter_map(|&index| match layout.segment_at(index) {
            Segment { piece: Piece::Run(ranks), indexes, .. } => {
                Some(ranks.start + index - indexes.start)
            }
            _ => None,
        });
        let (known, mut ranks): (Vec<_>, Vec<_>) =
            rescored.partition(|rank| self.slots.contains_key(rank));
        ranks.extend(&layout.unknown);
        if !ranks.is_empty() {
            ranks.sort_unstable();
            ranks.dedup();
            return Err(MissingData::Ranks(ranks));
        }
        let products = known.iter().map(|rank| &self.slots[rank].0);
        let products: Vec<_> =
            products.filter(|id| !self.neighbour_states.contains_key(id)).cloned().collect();
        if products.is_empty() { Ok(()) } else { Err(MissingData::States(products)) }
    }

    /// The members of a segment that the change may write: each one's final index, product, old
    /// position and states.
    fn candidates(
        &self,
        layout: &ScoreLayout,
        segment: &Segment,
    ) -> Vec<(usize, &ProductId, Option<MemberPosition>, States)> {
        let start = segment.indexes.start;
        match segment.piece {
            Piece::Named(handle) => {
                let named = &self.named[*handle];
                Vec::from_iter(
                    named.state.map(|state| {
                        (start, &named.product, named.old, (named.old_state(), state))
                    }),
                )
            }
            Piece::Run(ranks) => (layout.scores.range(segment.indexes.clone()))
                .map(|(&index, _)| {
                    let rank = ranks.start + index - start;
                    let (product, score) = &self.slots[&rank];
                    let state = self.neighbour_states[product];
                    (index, product, Some((rank, *score, state)), (Some(state), state))
                })
                .collect(),
        }
    }
}
