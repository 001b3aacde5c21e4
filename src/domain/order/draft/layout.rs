//! A draft's final order, and the scores that realise it.

use std::{collections::BTreeMap, ops::Range};

use super::{Draft, list::Piece};
use crate::domain::{
    Score,
    order::{
        increasing,
        scores::{Gap, Room},
    },
};

/// A piece at its final place.
pub struct Stretch<'a> {
    pub piece: &'a Piece,
    pub indexes: Range<usize>,
    /// The former rank whose score its first member keeps; `None` if it needs new scores.
    pub seat: Option<usize>,
}

pub struct ScoreLayout<'a> {
    draft: &'a Draft,
    pub stretches: Vec<Stretch<'a>>,
    len: usize,
    /// New scores by final index, each with whether it is close to a neighbour.
    pub scores: BTreeMap<usize, (Score, bool)>,
    /// Former ranks that must be looked up before `scores` is complete.
    pub unknown: Vec<usize>,
}

impl<'a> ScoreLayout<'a> {
    pub fn of(draft: &'a Draft) -> Self {
        let mut len = 0;
        let stretches = draft.list.pieces().zip(seats(draft)).map(|(piece, seat)| {
            len += piece.len();
            Stretch { piece, indexes: len - piece.len()..len, seat }
        });
        let stretches = stretches.collect();
        let mut layout = Self { draft, stretches, len, scores: BTreeMap::new(), unknown: vec![] };

        let groups = layout.stretches.chunk_by(|a, b| a.seat.is_none() && b.seat.is_none());
        let unseated = groups.filter(|group| group[0].seat.is_none());
        let unseated =
            unseated.map(|group| group[0].indexes.start..group[group.len() - 1].indexes.end);
        for indexes in unseated.collect::<Vec<_>>() {
            if !layout.scores.contains_key(&indexes.start) {
                layout.fit(indexes, Room::URGENT);
            }
        }
        if let Some((handles, room)) = &draft.respace {
            let handles: std::collections::HashSet<_> = handles.iter().collect();
            let chosen = layout.stretches.iter().filter(
                |stretch| matches!(stretch.piece, Piece::Named(handle) if handles.contains(handle)),
            );
            for index in chosen.map(|stretch| stretch.indexes.start).collect::<Vec<_>>() {
                layout.fit(index..index, *room);
                layout.fit(index + 1..index + 1, *room);
            }
        }
        layout
    }

    pub fn stretch_at(&self, index: usize) -> &Stretch<'a> {
        &self.stretches[self.stretches.partition_point(|stretch| stretch.indexes.end <= index)]
    }

    /// Scores the members at `core`. If they do not fit, the window around them doubles until it
    /// has room, and all of it is respaced.
    fn fit(&mut self, core: Range<usize>, room: Room) -> Option<()> {
        let (mut window, mut wanted, mut radius) = (core.clone(), room.too_tight, 1);
        loop {
            let gap = self.around(&window)?;
            let spacing = gap.spacing(window.len());
            if spacing >= wanted || window.len() == self.len {
                let crowded = spacing < Room::ROUTINE.too_tight;
                let scores = gap.spread(window.len()).map(|score| (score, crowded));
                self.scores.extend(window.zip(scores));
                return Some(());
            }
            window = core.start.saturating_sub(radius)..(core.end + radius).min(self.len);
            // A window's edge rests on a member that has a score.
            while window.start > 0 && !self.is_scored(window.start - 1) {
                window.start -= 1;
            }
            while window.end < self.len && !self.is_scored(window.end) {
                window.end += 1;
            }
            (wanted, radius) = (room.spacing(window.len()), radius * 2);
        }
    }

    fn around(&mut self, window: &Range<usize>) -> Option<Gap> {
        let above = window.start.checked_sub(1).map(|index| self.score_at(index));
        let below = (window.end < self.len).then(|| self.score_at(window.end));
        match (above, below) {
            (Some(None), _) | (_, Some(None)) => None,
            _ => Some(Gap { above: above.flatten(), below: below.flatten() }),
        }
    }

    fn is_scored(&self, index: usize) -> bool {
        self.stretch_at(index).seat.is_some() || self.scores.contains_key(&index)
    }

    fn score_at(&mut self, index: usize) -> Option<Score> {
        if let Some((score, _)) = self.scores.get(&index) {
            return Some(*score);
        }
        let stretch = self.stretch_at(index);
        let rank = stretch.seat? + index - stretch.indexes.start;
        let score = self.draft.slots.get(&rank).map(|(_, score)| *score);
        self.unknown.extend(score.is_none().then_some(rank));
        score
    }
}

/// For each piece, the former rank whose score it keeps: as many keep theirs as can.
fn seats(draft: &Draft) -> Vec<Option<usize>> {
    let pieces = || draft.list.pieces();
    let former_ranks: Vec<_> = pieces()
        .map(|piece| match piece {
            Piece::Named(handle) => draft.named[*handle].old.map(|(rank, ..)| rank),
            Piece::Run(ranks) => Some(ranks.start),
        })
        .collect();
    if former_ranks.iter().flatten().is_sorted() {
        return former_ranks;
    }

    // After a move, history must name the products that were moved, so no other gives way. After
    // an arrange, the fewest do, and the named ones only lose ties.
    const DECISIVE: u64 = 1 << 32;
    let (fixed, loose) = if draft.rearranged { (DECISIVE + 1, DECISIVE) } else { (DECISIVE, 1) };
    let claims: Vec<_> = pieces()
        .map(|piece| match piece {
            Piece::Named(handle) => {
                let named = &draft.named[*handle];
                Some((named.seat?, if named.loose { loose } else { fixed }))
            }
            Piece::Run(ranks) => Some((ranks.start, fixed * ranks.len() as u64)),
        })
        .collect();
    let kept = increasing::heaviest(&claims);
    claims
        .iter()
        .zip(kept)
        .map(|(claim, kept)| claim.filter(|_| kept).map(|(seat, _)| seat))
        .collect()
}
