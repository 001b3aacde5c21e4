//! Finds the later changes that an undo would override.

use std::collections::HashMap;

use super::{
    outline::{Heading, Outline},
    replay::named_products,
    reversals::Selection,
};
use crate::{
    domain::{Action, Change, ProductId, Version},
    refusal::Refusal,
};

/// A later change that stands, and acts on the same product or, without one, on the settings too.
pub struct Obstacle {
    pub version: Version,
    pub product: Option<ProductId>,
    pub action: Action,
    /// Whether it stands only because its undo is among the changes to undo.
    pub is_redone: bool,
}

/// What the changes of an outline name, as far as it matters to some that are to be undone.
pub struct Obstacles<'a> {
    outline: &'a Outline,
    /// The changes to undo, newest first.
    changes: &'a [Version],
    /// The products that each of their originals names.
    named: HashMap<Version, Vec<ProductId>>,
    /// The changes that name each of those products, oldest first.
    mentions: HashMap<ProductId, Vec<(Version, Action)>>,
}

impl<'a> Obstacles<'a> {
    pub fn new(outline: &'a Outline, changes: &'a [Version]) -> Self {
        let originals = changes.iter().flat_map(|it| outline.reversals.opposite(*it).into_keys());
        let named = originals.map(|original| (original, vec![])).collect();
        Self { outline, changes, named, mentions: HashMap::new() }
    }

    /// The changes that [`Self::read`] needs. There are none where nothing could be in the way.
    pub fn to_read(&self) -> Vec<&'a Heading> {
        let oldest = self.changes.last().copied().unwrap_or_default();
        let is_later = |it: &Heading| it.version > oldest && it.undo.is_none() && !it.is_run;
        let headings = self.outline.headings.iter();
        match headings.clone().any(is_later) {
            true => {
                headings.filter(|it| is_later(it) || self.named.contains_key(&it.version)).collect()
            }
            false => vec![],
        }
    }

    /// Takes the next change, oldest first.
    pub fn read(&mut self, change: &Change) -> Result<(), Refusal> {
        for (product, action) in named_products(change, &change.steps()?) {
            if let Some(named) = self.named.get_mut(&change.version) {
                named.push(product.clone());
                self.mentions.entry(product.clone()).or_default();
            }
            if let Some(mentions) = self.mentions.get_mut(product) {
                mentions.push((change.version, action));
            }
        }
        Ok(())
    }

    /// Undoes each change in turn. One that has an obstacle stays, and so may be an earlier one's obstacle.
    /// Those that are undone already are left out of the list.
    pub fn select(mut self) -> (Selection, Vec<(Version, Option<Obstacle>)>) {
        let (mut selection, mut outcomes) = (Selection::default(), Vec::new());
        let has_settings = |it: &&Heading| it.actions.contains(&Action::Settings);
        let settings = Vec::from_iter(self.outline.headings.iter().filter(has_settings));
        for &change in self.changes {
            let flips = self.outline.reversals.flips_to_undo(change, &selection.flips);
            let Some(&first) = flips.keys().next() else { continue };
            let before = selection.through.get(&first).copied();
            selection.add(change, &flips);
            let stands = |it: &Heading| self.outline.would_stand(it, &selection.flips);
            let found = |version, product, action| Obstacle {
                version,
                product,
                action,
                is_redone: selection.flips.contains_key(&version),
            };
            let mut obstacle = None::<Obstacle>;
            for product in flips.keys().flat_map(|original| &self.named[original]) {
                let mentions = self.mentions.get_mut(product).expect("its original names it");
                let is_void = |version| !self.outline.heading(version).is_some_and(stands);
                while mentions.pop_if(|(later, _)| *later > change && is_void(*later)).is_some() {}
                let latest = obstacle.as_ref().map_or(change, |it| it.version);
                if let Some(&(version, action)) = mentions.last().filter(|(it, _)| *it > latest) {
                    obstacle = Some(found(version, Some(product.clone()), action));
                }
            }

            let is_own = |it: &&&Heading| flips.contains_key(&it.version);
            let from_own = settings.iter().skip_while(|it| !is_own(it) || !it.has_own_settings());
            if let Some(later) = from_own.filter(|it| !is_own(it) && stands(it)).last() {
                obstacle.get_or_insert(found(later.version, None, Action::Settings));
            }
            if obstacle.is_some() {
                let back = flips.iter().map(|(original, stands)| (*original, !stands)).collect();
                selection.add(before.unwrap_or(change), &back);
            }
            outcomes.push((change, obstacle));
        }
        (selection, outcomes)
    }
}
