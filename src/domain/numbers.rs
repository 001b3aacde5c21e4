//! Newtypes that keep versions, scores and positions from being mixed up.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub type Time = chrono::DateTime<chrono::Utc>;

macro_rules! number {
    ($(#[$meta:meta])* $name:ident($inner:ty)) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[derive(Serialize, Deserialize, ToSchema)]
        pub struct $name(pub $inner);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}

number! {
    /// How many changes a category has had.
    #[derive(Default)]
    Version(i64)
}

number! {
    /// Orders a category's members, highest first. A float64 holds it exactly.
    Score(i64)
}

number! {
    /// A place in an order, counted from 1.
    Position(i32)
}

impl Version {
    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }

    /// Returns `None` for version 0, which no change has.
    pub fn known(self) -> Option<Self> {
        (self.0 != 0).then_some(self)
    }

    pub fn previous(self) -> Self {
        Self(self.0 - 1)
    }
}

/// A *rank* is a position counted from 0, as Redis and slices count.
impl Position {
    pub fn of_rank(rank: usize) -> Self {
        Self(rank as i32 + 1)
    }

    pub fn rank(self) -> usize {
        self.0 as usize - 1
    }
}
