//! A long list of which only a few members are known.
//!
//! Its pieces lie in chunks, so that a move stays cheap however many members are named.

use std::{collections::HashSet, ops::Range};

/// The number of pieces in a chunk. A chunk is split once it has doubled.
const CHUNK_SIZE: usize = 128;

/// A named product's index in its draft.
pub type Handle = usize;

#[derive(Debug, Clone, PartialEq)]
pub enum Piece {
    Named(Handle),
    /// Members that nobody named, by their ranks before the change.
    Run(Range<usize>),
}

impl Piece {
    pub fn len(&self) -> usize {
        match self {
            Self::Named(_) => 1,
            Self::Run(ranks) => ranks.len(),
        }
    }

    fn handle(&self) -> Option<Handle> {
        if let Self::Named(handle) = self { Some(*handle) } else { None }
    }
}

#[derive(Clone)]
pub struct SparseList {
    chunks: Vec<Chunk>,
    /// Indexes into `chunks`, from the top. There is at least one.
    sequence: Vec<usize>,
    /// The chunk that each handle is in.
    chunk_ids: Vec<Option<u32>>,
}

#[derive(Clone, Default)]
struct Chunk {
    pieces: Vec<Piece>,
    len: usize,
}

impl SparseList {
    /// Creates a list in which the member at the nth of the ascending `ranks` has handle n.
    pub fn new(size: usize, ranks: impl Iterator<Item = usize>) -> Self {
        let mut pieces = Vec::new();
        let mut next = 0;
        for (handle, rank) in ranks.enumerate() {
            pieces.extend((next < rank).then_some(Piece::Run(next..rank)));
            pieces.push(Piece::Named(handle));
            next = rank + 1;
        }
        pieces.extend((next < size).then_some(Piece::Run(next..size)));
        let mut list =
            Self { chunks: vec![Chunk::default()], sequence: vec![0], chunk_ids: vec![] };
        list.store(0, pieces);
        list
    }

    pub fn of(handles: impl IntoIterator<Item = Handle>) -> Self {
        let mut list = Self::new(0, std::iter::empty());
        list.store(0, handles.into_iter().map(Piece::Named).collect());
        list
    }

    pub fn len(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.len).sum()
    }

    pub fn pieces(&self) -> impl Iterator<Item = &Piece> {
        self.sequence.iter().flat_map(|&chunk| &self.chunks[chunk].pieces)
    }

    pub fn handles(&self) -> impl Iterator<Item = Handle> {
        self.pieces().filter_map(Piece::handle)
    }

    pub fn contains(&self, handle: Handle) -> bool {
        self.chunk_of(handle).is_some()
    }

    pub fn index_of(&self, handle: Handle) -> Option<usize> {
        let own_chunk = self.chunk_of(handle)?;
        let above = self.sequence.iter().take_while(|chunk| **chunk != own_chunk);
        let within =
            self.chunks[own_chunk].pieces.iter().take_while(|it| it.handle() != Some(handle));
        Some(above.map(|&chunk| self.chunks[chunk].len).chain(within.map(Piece::len)).sum())
    }

    /// The index of each of these handles that is in the list, from the top.
    pub fn locate(&self, block: &[Handle]) -> Vec<(usize, Handle)> {
        self.locate_with_previous(block).into_iter().map(|(index, it, _)| (index, it)).collect()
    }

    /// Like [`Self::locate`], and adds the handle just before each, if that member is named.
    pub fn locate_with_previous(&self, block: &[Handle]) -> Vec<(usize, Handle, Option<Handle>)> {
        let wanted: HashSet<_> = block.iter().copied().collect();
        let homes: HashSet<_> = block.iter().filter_map(|&handle| self.chunk_of(handle)).collect();
        let (mut found, mut start, mut previous) = (Vec::new(), 0, None);
        for &id in &self.sequence {
            let Chunk { pieces, len } = &self.chunks[id];
            let mut index = start;
            for piece in pieces.iter().take(if homes.contains(&id) { usize::MAX } else { 0 }) {
                let handle = piece.handle();
                found.extend(
                    handle.filter(|it| wanted.contains(it)).map(|it| (index, it, previous)),
                );
                (index, previous) = (index + piece.len(), handle);
            }
            (start, previous) = (start + len, pieces.last().map_or(previous, Piece::handle));
        }
        found
    }

    /// Removes these handles, ignoring any that are not in the list.
    pub fn detach(&mut self, block: &[Handle]) {
        let chunk_ids = block.iter().filter_map(|&handle| self.chunk_ids.get_mut(handle)?.take());
        let mut chunk_ids: Vec<_> = chunk_ids.collect();
        chunk_ids.sort_unstable();
        for same in chunk_ids.chunk_by(u32::eq) {
            let chunk = &mut self.chunks[same[0] as usize];
            chunk
                .pieces
                .retain(|piece| piece.handle().is_none_or(|it| self.chunk_ids[it].is_some()));
            chunk.len -= same.len();
        }
    }

    /// Inserts new handles at these ascending indexes. An index past the end appends.
    pub fn insert(&mut self, places: impl IntoIterator<Item = (usize, Handle)>) {
        let mut places = places.into_iter().peekable();
        let (mut nth, mut at) = (0, 0);
        while let Some(&(index, _)) = places.peek() {
            let is_last = nth + 1 == self.sequence.len();
            let chunk = &mut self.chunks[self.sequence[nth]];
            if index >= at + chunk.len && !is_last {
                (nth, at) = (nth + 1, at + chunk.len);
                continue;
            }
            let mut merged = Vec::with_capacity(chunk.pieces.len() + 2);
            for mut piece in std::mem::take(&mut chunk.pieces) {
                while let Some((index, handle)) = places.next_if(|it| it.0 < at + piece.len()) {
                    if let (Piece::Run(ranks), above @ 1..) = (&mut piece, index.saturating_sub(at))
                    {
                        merged.push(Piece::Run(ranks.start..ranks.start + above));
                        ranks.start += above;
                    }
                    merged.push(Piece::Named(handle));
                    at = at.max(index) + 1;
                }
                at += piece.len();
                merged.push(piece);
            }
            if is_last {
                merged.extend(places.by_ref().map(|(_, handle)| Piece::Named(handle)));
            }
            nth += self.store(nth, merged);
        }
    }

    /// Moves handles to these indexes, whether or not they are in the list.
    pub fn move_to(&mut self, mut places: Vec<(usize, Handle)>) {
        self.detach(&places.iter().map(|(_, handle)| *handle).collect::<Vec<_>>());
        places.sort_unstable();
        self.insert(places);
    }

    /// Makes these the nth chunk's pieces, and returns how many chunks they take.
    fn store(&mut self, nth: usize, pieces: Vec<Piece>) -> usize {
        let parts = match pieces.len() > 2 * CHUNK_SIZE {
            true => pieces.chunks(CHUNK_SIZE).map(<[Piece]>::to_vec).collect(),
            false => vec![pieces],
        };
        let new = self.chunks.len()..self.chunks.len() + parts.len() - 1;
        self.chunks.resize_with(new.end, Chunk::default);
        self.sequence.splice(nth + 1..nth + 1, new.clone());
        for (&chunk, pieces) in self.sequence[nth..].iter().zip(parts) {
            for handle in pieces.iter().filter_map(Piece::handle) {
                self.chunk_ids.resize(self.chunk_ids.len().max(handle + 1), None);
                self.chunk_ids[handle] = Some(chunk as u32);
            }
            self.chunks[chunk] = Chunk { len: pieces.iter().map(Piece::len).sum(), pieces };
        }
        new.len() + 1
    }

    fn chunk_of(&self, handle: Handle) -> Option<usize> {
        self.chunk_ids.get(handle)?.map(|chunk| chunk as usize)
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng, seq::index::sample};

    use super::*;

    #[test]
    fn landing_across_chunks_agrees_with_a_plain_list() {
        let random = &mut StdRng::seed_from_u64(1);
        let mut list = SparseList::new(3_000, (0..1_000).map(|handle| handle * 3));
        let mut plain: Vec<usize> = (0..3_000).collect();
        for _ in 0..200 {
            let count = [1, 2, 400][random.random_range(0..3)];
            let mut indexes = sample(random, 3_010, count).into_vec();
            indexes.sort_unstable();
            let places: Vec<_> = indexes.into_iter().zip(sample(random, 1_000, count)).collect();
            plain.retain(|rank| places.iter().all(|(_, handle)| handle * 3 != *rank));
            places.iter().for_each(|&(index, it)| plain.insert(index.min(plain.len()), it * 3));
            list.move_to(places.clone());

            let ranks = list.pieces().flat_map(|piece| match piece {
                Piece::Named(handle) => handle * 3..handle * 3 + 1,
                Piece::Run(ranks) => ranks.clone(),
            });
            assert!(ranks.eq(plain.iter().copied()));
            assert_eq!(plain[list.index_of(places[0].1).unwrap()], places[0].1 * 3);
        }
    }
}
