//! Decides which products to read from the Shop API.
//!
//! Products are spread over buckets, and the cursor keeps two hashes of each: of its survey, and of what the Shop API
//! last showed. A bucket is read when its survey differs, and a few more in turn. If one of those shows something new
//! although its survey is the same, as after a change of tax, the survey cannot be trusted and all is read.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};

pub const BUCKETS: usize = 1_024;

/// Hashes may differ between builds, which costs one whole read.
#[derive(Default, Serialize, Deserialize)]
pub struct Cursor {
    pub surveyed: Vec<u32>,
    pub shown: Vec<u32>,
    /// The next bucket to read in turn.
    pub turn: usize,
    /// The hashes of all that decides collections' members, at the last two pulls.
    pub edits: [u32; 2],
}

pub fn hash(value: impl Hash) -> u32 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish() as u32
}

pub fn bucket_of(product: &str) -> usize {
    hash(product) as usize % BUCKETS
}

impl Cursor {
    /// Takes the next buckets in turn, as many as hold at most `limit` products, and at least one that holds any.
    pub fn take_turn(&mut self, size_of: impl Fn(usize) -> usize, limit: usize) -> Vec<usize> {
        let (mut taken, mut products) = (Vec::new(), 0);
        while taken.len() < BUCKETS {
            self.turn %= BUCKETS;
            if products > 0 && products + size_of(self.turn) > limit {
                break;
            }
            products += size_of(self.turn);
            taken.push(self.turn);
            self.turn += 1;
        }
        taken
    }
}
