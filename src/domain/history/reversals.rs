//! Which changes have been taken back, in one category or in the catalog.
//!
//! An *original* is a change that is no undo. Undoing it, redoing it and undoing that again only flip whether it stands.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::domain::{Step, Version};

/// Originals, each with whether it stands afterwards.
pub type Flips = BTreeMap<Version, bool>;

/// A change that takes others back.
#[derive(Debug, Clone)]
pub struct Undo {
    pub version: Version,
    /// The change that it names as undone.
    pub of: Version,
    /// Its [`Step::Reverse`], which it has unless it is simply the opposite of that change.
    pub listed: Option<Flips>,
}

#[derive(Default)]
pub struct Reversals {
    by_undo: HashMap<Version, Flips>,
    listing: HashSet<Version>,
    /// The versions that flipped each original, oldest first, and with what result.
    by_original: HashMap<Version, Vec<(Version, bool)>>,
}

/// Undos must come oldest first.
impl FromIterator<Undo> for Reversals {
    fn from_iter<I: IntoIterator<Item = Undo>>(undos: I) -> Self {
        let mut reversals = Self::default();
        undos.into_iter().for_each(|undo| drop(reversals.note(undo)));
        reversals
    }
}

impl Reversals {
    /// Takes the next undo, and returns what it flipped.
    pub fn note(&mut self, Undo { version, of, listed }: Undo) -> Flips {
        self.listing.extend(listed.as_ref().map(|_| version));
        let flips = listed.unwrap_or_else(|| self.opposite(of));
        for (&original, &stands) in &flips {
            self.by_original.entry(original).or_default().push((version, stands));
        }
        self.by_undo.insert(version, flips.clone());
        flips
    }

    pub fn is_undo(&self, change: Version) -> bool {
        self.by_undo.contains_key(&change)
    }

    pub fn stood(&self, original: Version, at: Version) -> bool {
        let flips = self.by_original.get(&original).into_iter().flatten();
        flips.rev().find(|(version, _)| *version <= at).is_none_or(|(_, stands)| *stands)
    }

    /// Whether an original will stand, once the `pending` flips are made.
    pub fn stands(&self, original: Version, pending: &Flips) -> bool {
        pending.get(&original).copied().unwrap_or_else(|| self.stood(original, Version(i64::MAX)))
    }

    pub fn last_flip(&self, original: Version) -> Option<Version> {
        Some(self.by_original.get(&original)?.last()?.0)
    }

    /// The reverse of all that a change did.
    pub fn opposite(&self, change: Version) -> Flips {
        match self.by_undo.get(&change) {
            Some(flips) => flips.iter().map(|(original, stands)| (*original, !stands)).collect(),
            None => Flips::from([(change, false)]),
        }
    }

    /// What undoing a change would flip after the `pending` flips. It is nothing if that is undone already.
    pub fn flips_to_undo(&self, change: Version, pending: &Flips) -> Flips {
        let mut flips = self.opposite(change);
        flips.retain(|&original, stands| self.stands(original, pending) != *stands);
        flips
    }

    /// The first version that a replay from `start` has to go through, since later undos flip earlier originals.
    pub fn reach(&self, mut start: Version) -> Version {
        let mut undos = Vec::from_iter(&self.by_undo);
        undos.sort_unstable_by_key(|(version, _)| **version);
        while let Some((_, flips)) = undos.pop_if(|(version, _)| **version >= start) {
            start = flips.keys().copied().fold(start, Version::min);
        }
        start
    }

    /// The step that an undo needs beside naming the change `of`, if any.
    pub fn step(&self, of: Version, flips: &Flips) -> Option<Step> {
        let is_implied = !self.listing.contains(&of) && *flips == self.opposite(of);
        (!is_implied).then(|| Step::Reverse { stands: flips.clone().into_iter().collect() })
    }
}

/// Changes that are being undone together, newest first.
#[derive(Default, Clone)]
pub struct Selection {
    /// What they come to. A change and its own undo cancel out.
    pub flips: Flips,
    /// For each of those originals, the change whose undoing flips it.
    pub through: BTreeMap<Version, Version>,
}

impl Selection {
    pub fn add(&mut self, change: Version, flips: &Flips) {
        for (&original, &stands) in flips {
            if self.flips.remove(&original).is_some() {
                self.through.remove(&original);
            } else {
                self.flips.insert(original, stands);
                self.through.insert(original, change);
            }
        }
    }

    /// The change that the undo names in history, unless there is nothing to record.
    pub fn first(&self) -> Option<Version> {
        self.through.values().min().copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flips(all: &[(i64, bool)]) -> Flips {
        all.iter().map(|&(original, stands)| (Version(original), stands)).collect()
    }

    fn undo(version: i64, of: i64, listed: &[(i64, bool)]) -> Undo {
        let listed = Some(flips(listed)).filter(|it| !it.is_empty());
        Undo { version: Version(version), of: Version(of), listed }
    }

    #[test]
    fn undoing_an_undo_of_many_flips_only_what_is_still_as_it_left_it() {
        let (gone, back) = ([(1, false), (2, false)], [(1, true), (2, true)]);
        let all = Reversals::from_iter([undo(3, 1, &gone), undo(4, 3, &back), undo(5, 2, &[])]);
        assert_eq!(all.flips_to_undo(Version(4), &Flips::new()), flips(&[(1, false)]));
        assert_eq!(all.flips_to_undo(Version(3), &Flips::new()), flips(&[(2, true)]));
        assert_eq!(all.flips_to_undo(Version(2), &Flips::new()), Flips::new());
        assert_eq!(all.reach(Version(5)), Version(1));
    }
}
