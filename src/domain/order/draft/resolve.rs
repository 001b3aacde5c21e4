//! Turns a draft into the history rows that it writes.

use std::collections::HashSet;

use super::{
    Draft, DraftKind,
    layout::{ScoreLayout, Segment},
    list::Piece,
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
    /// The rows of members in their new order, then those of removed members.
    pub entries: Vec<Entry>,
    pub size: usize,
    /// Members whose new score is close to a neighbour's.
    pub crowded: HashSet<ProductId>,
}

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
            for (index, product, old, state) in self.candidates(&layout, segment) {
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
                entries.extend(self.entry(product, placed, old, (index, score, state)));
                crowded.extend(is_crowded.then(|| product.clone()));
            }
        }
        for named in self.named.iter().filter(|named| named.state.is_none()) {
            entries.extend(named.old.map(|old| removal(&named.product, old)));
        }
        Ok(ResolvedDraft { entries, size: self.list.len(), crowded })
    }

    /// The row for a member, or `None` if nothing happened to it.
    fn entry(
        &self,
        product: &ProductId,
        placed: Option<Action>,
        old: Option<MemberPosition>,
        new: MemberPosition,
    ) -> Option<Entry> {
        let (index, score, state) = new;
        let old_state = old.map_or(State::new(state.availability), |(.., state)| state);
        let old_score = old.map(|(_, score, _)| score);
        // Record when a campaign gains or loses control of a member, even if nothing else changes.
        let owner_changed = |of: fn(Provenance) -> Version, was_set: bool| {
            let (was, is) = (of(old_state.provenance), of(state.provenance));
            let is_running = |version| self.running.contains(&version);
            // The first release did not record who pinned or hid, so any campaign may have.
            let is_unknown = was_set && was.known().is_none() && !self.running.is_empty();
            was != is
                && (is_running(was)
                    || is_unknown
                    || is_running(is)
                    || self.kind == DraftKind::Reverses(was))
        };
        let taken_over =
            owner_changed(|it| it.placed, false) || owner_changed(|it| it.added, false);
        let placed = placed.or(taken_over.then_some(Action::Move));
        let repinned = owner_changed(|it| it.pinned, old_state.pin.is_some());
        let rehidden = owner_changed(|it| it.hidden, old_state.hide.is_some());
        let respaced = (placed.is_none() && old_score != Some(score)).then_some(Action::Respace);
        let altered = Action::between(&old_state, &state, repinned, rehidden);
        let mut actions = placed.into_iter().chain(altered).chain(respaced);
        Some(Entry {
            action: actions.next()?,
            also: actions.collect(),
            product: product.clone(),
            from: old.map(|(rank, ..)| Position::of_rank(rank)),
            to: Some(Position::of_rank(index)),
            old_score,
            new_score: Some(score),
            state,
        })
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
    /// position and new state.
    fn candidates(
        &self,
        layout: &ScoreLayout,
        segment: &Segment,
    ) -> Vec<(usize, &ProductId, Option<MemberPosition>, State)> {
        let start = segment.indexes.start;
        match segment.piece {
            Piece::Named(handle) => {
                let named = &self.named[*handle];
                Vec::from_iter(named.state.map(|state| (start, &named.product, named.old, state)))
            }
            Piece::Run(ranks) => (layout.scores.range(segment.indexes.clone()))
                .map(|(&index, _)| {
                    let rank = ranks.start + index - start;
                    let (product, score) = &self.slots[&rank];
                    let state = self.neighbour_states[product];
                    (index, product, Some((rank, *score, state)), state)
                })
                .collect(),
        }
    }
}

fn removal(product: &ProductId, (rank, score, state): MemberPosition) -> Entry {
    Entry {
        product: product.clone(),
        action: Action::Remove,
        also: vec![],
        from: Some(Position::of_rank(rank)),
        to: None,
        old_score: Some(score),
        new_score: None,
        state,
    }
}
