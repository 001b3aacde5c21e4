//! A long list of which only a few members are known.

use std::{collections::HashMap, ops::Range};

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
}

pub struct List {
    pub pieces: Vec<Piece>,
}

impl List {
    /// The nth of the ascending `ranks` gets handle n.
    pub fn new(size: usize, ranks: impl Iterator<Item = usize>) -> Self {
        let mut pieces = Vec::new();
        let mut next = 0;
        for (handle, rank) in ranks.enumerate() {
            pieces.extend((next < rank).then_some(Piece::Run(next..rank)));
            pieces.push(Piece::Named(handle));
            next = rank + 1;
        }
        pieces.extend((next < size).then_some(Piece::Run(next..size)));
        Self { pieces }
    }

    pub fn len(&self) -> usize {
        self.pieces.iter().map(Piece::len).sum()
    }

    pub fn handles(&self) -> impl Iterator<Item = Handle> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Named(handle) => Some(*handle),
            Piece::Run(_) => None,
        })
    }

    pub fn index_of(&self, handle: Handle) -> usize {
        self.pieces.iter().take_while(|piece| **piece != Piece::Named(handle)).map(Piece::len).sum()
    }

    /// Takes the block out, and returns the index that its topmost member had.
    pub fn lift(&mut self, block: &[Handle]) -> usize {
        let mut block = block.to_vec();
        block.sort_unstable();
        let stays =
            |piece: &Piece| !matches!(piece, Piece::Named(h) if block.binary_search(h).is_ok());
        let topmost = self.pieces.iter().take_while(|piece| stays(piece)).map(Piece::len).sum();
        self.pieces.retain(stays);
        topmost
    }

    pub fn insert(&mut self, mut index: usize, block: &[Handle]) {
        let mut at = 0;
        while let Some(piece) = self.pieces.get(at).filter(|piece| piece.len() <= index) {
            index -= piece.len();
            at += 1;
        }
        if let (1.., Some(Piece::Run(ranks))) = (index, self.pieces.get_mut(at)) {
            let rest = ranks.start + index..ranks.end;
            ranks.end = rest.start;
            at += 1;
            self.pieces.insert(at, Piece::Run(rest));
        }
        self.pieces.splice(at..at, block.iter().copied().map(Piece::Named));
    }

    /// Moves each block after its anchor, or to the top for `None`. No anchor is in a block.
    pub fn place_after(&mut self, mut blocks: HashMap<Option<Handle>, Vec<Handle>>) {
        self.lift(&blocks.values().flatten().copied().collect::<Vec<_>>());
        let mut after = |anchor| blocks.remove(&anchor).into_iter().flatten().map(Piece::Named);
        let mut pieces: Vec<_> = after(None).collect();
        for piece in self.pieces.drain(..) {
            pieces.push(piece.clone());
            if let Piece::Named(anchor) = piece {
                pieces.extend(after(Some(anchor)));
            }
        }
        self.pieces = pieces;
    }

    pub fn swap(&mut self, [a, b]: [Handle; 2]) {
        for piece in &mut self.pieces {
            match piece {
                Piece::Named(handle) if *handle == a => *handle = b,
                Piece::Named(handle) if *handle == b => *handle = a,
                _ => {}
            }
        }
    }
}
