//! A draft's final order, and the scores that realise it.

use std::{collections::BTreeMap, iter::once, ops::Range};

use super::{Draft, list::Piece};
use crate::domain::{
    Score,
    order::{
        increasing,
        scores::{GAP, Gap, RespacePolicy, TIE_STEP},
    },
};

/// A piece at its final place.
pub struct Segment<'a> {
    pub piece: &'a Piece,
    pub indexes: Range<usize>,
    /// The old rank whose score its first member keeps, or `None` if it needs new scores.
    pub score_rank: Option<usize>,
}

pub struct ScoreLayout<'a> {
    draft: &'a Draft,
    pub segments: Vec<Segment<'a>>,
    len: usize,
    /// New scores by final index, each with whether it is close to a neighbour.
    pub scores: BTreeMap<usize, (Score, bool)>,
    /// Former ranks that must be looked up before `scores` is complete.
    pub unknown: Vec<usize>,
}

impl<'a> ScoreLayout<'a> {
    pub fn of(draft: &'a Draft) -> Self {
        let mut len = 0;
        let segments = draft.list.pieces().zip(score_ranks(draft)).map(|(piece, score_rank)| {
            len += piece.len();
            Segment { piece, indexes: len - piece.len()..len, score_rank }
        });
        let segments = segments.collect();
        let mut layout = Self { draft, segments, len, scores: BTreeMap::new(), unknown: vec![] };

        let groups =
            layout.segments.chunk_by(|a, b| a.score_rank.is_none() && b.score_rank.is_none());
        let unscored = groups.filter(|group| group[0].score_rank.is_none());
        let unscored =
            unscored.map(|group| group[0].indexes.start..group[group.len() - 1].indexes.end);
        let room = if draft.ties.is_some() { RespacePolicy::RUN } else { RespacePolicy::URGENT };
        for indexes in unscored.collect::<Vec<_>>() {
            if !layout.scores.contains_key(&indexes.start) {
                layout.assign_scores(indexes, room);
            }
        }
        if let Some((handles, room)) = &draft.respace {
            let handles: std::collections::HashSet<_> = handles.iter().collect();
            let chosen = layout.segments.iter().filter(
                |segment| matches!(segment.piece, Piece::Named(handle) if handles.contains(handle)),
            );
            for index in chosen.map(|segment| segment.indexes.start).collect::<Vec<_>>() {
                layout.assign_scores(index..index, *room);
                layout.assign_scores(index + 1..index + 1, *room);
            }
        }
        layout
    }

    pub fn segment_at(&self, index: usize) -> &Segment<'a> {
        &self.segments[self.segments.partition_point(|segment| segment.indexes.end <= index)]
    }

    /// Scores the members at `core`. If they do not fit, the window around them doubles until it has room, and all
    /// of it is respaced. Each side is tried alone first, since room is often close by on just one.
    fn assign_scores(&mut self, core: Range<usize>, room: RespacePolicy) -> Option<()> {
        let radii =
            (0..).map(|doublings| 1 << doublings).flat_map(|it| [(it, 0), (0, it), (it, it)]);
        for (up, down) in once((0, 0)).chain(radii) {
            let mut window = core.start.saturating_sub(up)..(core.end + down).min(self.len);
            // Widen the window until the members just outside it have scores.
            while window.start > 0 && !self.is_scored(window.start - 1) {
                window.start -= 1;
            }
            while window.end < self.len && !self.is_scored(window.end) {
                window.end += 1;
            }
            let (gap, tied) = (self.gap_around(&window)?, self.tied_spaces(&window));
            let wanted = match window == core {
                // The end of a tie needs the room that it has left behind when a member changed sides in place.
                true if tied.contains(&true) => TIE_STEP,
                true => room.too_tight,
                false => room.spacing(window.len()),
            };
            let spacing = gap.spacing(&tied);
            if spacing >= wanted || window.len() == self.len {
                let crowded = spacing < RespacePolicy::ROUTINE.too_tight;
                let scores = gap.spread(&tied, wanted.max(GAP)).map(|score| (score, crowded));
                self.scores.extend(window.zip(scores));
                break;
            }
        }
        Some(())
    }

    /// For each space before, within and after a window, whether it is within a tie that ends there.
    fn tied_spaces(&self, window: &Range<usize>) -> Vec<bool> {
        let tie = |index: usize| {
            let ties = self.draft.ties.as_ref().filter(|_| index < self.len)?;
            let Piece::Named(handle) = self.segment_at(index).piece else { return None };
            ties.get(handle)
        };
        let is_tied =
            |index| index > 0 && tie(index).is_some_and(|own| tie(index - 1) == Some(own));
        let tied = Vec::from_iter((window.start..=window.end).map(is_tied));
        if tied.contains(&false) { tied } else { vec![false; tied.len()] }
    }

    fn gap_around(&mut self, window: &Range<usize>) -> Option<Gap> {
        let above = window.start.checked_sub(1).map(|index| self.score_at(index));
        let below = (window.end < self.len).then(|| self.score_at(window.end));
        match (above, below) {
            (Some(None), _) | (_, Some(None)) => None,
            _ => Some(Gap { above: above.flatten(), below: below.flatten() }),
        }
    }

    fn is_scored(&self, index: usize) -> bool {
        self.segment_at(index).score_rank.is_some() || self.scores.contains_key(&index)
    }

    fn score_at(&mut self, index: usize) -> Option<Score> {
        if let Some((score, _)) = self.scores.get(&index) {
            return Some(*score);
        }
        let segment = self.segment_at(index);
        let rank = segment.score_rank? + index - segment.indexes.start;
        let score = self.draft.slots.get(&rank).map(|(_, score)| *score);
        self.unknown.extend(score.is_none().then_some(rank));
        score
    }
}

/// For each piece, the old rank whose score it keeps. As many as possible keep their scores.
fn score_ranks(draft: &Draft) -> Vec<Option<usize>> {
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

    // After a move, only the moved products may get new scores, so that history names them. After
    // an arrange, as few as possible do, and the moved ones only lose ties.
    const HEAVY: u64 = 1 << 32;
    let (fixed, moved) = if draft.rearranged { (HEAVY + 1, HEAVY) } else { (HEAVY, 1) };
    let weights: Vec<_> = pieces()
        .map(|piece| match piece {
            Piece::Named(handle) => {
                let named = &draft.named[*handle];
                // A held member wins a tie, since its position does not change.
                let is_held = named.state.is_some_and(|state| state.hold.is_some());
                Some((
                    named.score_rank?,
                    if named.moved { moved } else { fixed + u64::from(is_held) },
                ))
            }
            Piece::Run(ranks) => Some((ranks.start, fixed * ranks.len() as u64)),
        })
        .collect();
    let kept = increasing::heaviest(&weights);
    weights
        .iter()
        .zip(kept)
        .map(|(weight, kept)| weight.filter(|_| kept).map(|(score_rank, _)| score_rank))
        .collect()
}
