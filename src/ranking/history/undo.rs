//! Taking a change back while keeping later ones.
//!
//! Products go back by neighbours, not by scores, which a respace may have replaced since.

use std::collections::{HashMap, HashSet};

use uuid::Uuid;

use crate::{
    ranking::{
        Action, Availability, Entry, Member, Place, ProductId, Source, Time, Version,
        order::draft::Draft,
    },
    refusal::Refusal,
};

/// Something that a later change did to a product.
#[derive(Debug, Clone)]
pub struct Touch {
    pub change: Uuid,
    pub version: Version,
    pub source: Source,
    pub actor: String,
    pub at: Time,
    pub product: ProductId,
    pub actions: Vec<Action>,
}

/// A later change that undid another.
pub struct Undoing {
    pub change: Uuid,
    pub undone: Uuid,
    pub undone_version: Version,
}

/// The changes from `version` on that count for nothing now: each undone one, and its undo.
/// `undoings` are newest first, so that an undone undo leaves its own target standing.
pub fn cancelled(version: Version, undoings: &[Undoing]) -> HashSet<Uuid> {
    let mut cancelled = HashSet::new();
    for undoing in undoings {
        if !cancelled.contains(&undoing.change) && undoing.undone_version >= version {
            cancelled.extend([undoing.change, undoing.undone]);
        }
    }
    cancelled
}

pub struct Reversal<'a> {
    /// The rows of the change to take back.
    pub entries: &'a [Entry],
    /// The stretch of the order before that change which holds its products, from the nearest
    /// member above them that nothing has touched since.
    pub former: &'a [Member],
    /// What later changes, not themselves undone, did to those members.
    pub later: &'a [Touch],
    /// The products to bring back, as far as the catalog has them.
    pub catalog: &'a HashMap<ProductId, Availability>,
    pub now: Time,
}

impl Reversal<'_> {
    /// A later change that acted on one of the same products.
    pub fn conflict(&self) -> Option<&Touch> {
        let curated = self.entries.iter().filter(|entry| entry.actions().any(Action::curates));
        let products: HashSet<_> = curated.map(|entry| &entry.product).collect();
        self.touches(Action::curates).find(|touch| products.contains(&touch.product))
    }

    /// Takes back all that nobody has redone by hand since. Returns the refusals of pins whose
    /// positions others hold by now.
    pub fn apply(&self, draft: &mut Draft) -> Result<Vec<Refusal>, Refusal> {
        let placed = self.due(Action::places);
        let mut returning = Vec::new();
        let mut leaving = Vec::new();
        for entry in self.entries.iter().filter(|entry| placed.contains(&entry.product)) {
            let product = entry.product.clone();
            match (entry.old_score, draft.state(&product), self.catalog.get(&product)) {
                (None, Some(_), _) => leaving.push(product),
                (Some(_), None, Some(&availability)) => returning.push((product, availability)),
                _ => {}
            }
        }
        let returned: HashSet<_> = returning.iter().map(|(product, _)| product.clone()).collect();
        draft.remove(&leaving)?;
        draft.add(returning, &Place::Top)?;
        draft.place_all(&self.blocks(draft, &placed))?;

        let (pinned, hidden) = (self.due(Action::pins), self.due(Action::hides));
        let mut pins = Vec::new();
        for Member { product, state, .. } in self.former {
            let (former, returned) = (state.unexpired(self.now), returned.contains(product));
            if draft.state(product).is_some() && (returned || hidden.contains(product)) {
                draft.alter(product, |state| state.hide = former.hide)?;
            }
            if draft.state(product).is_some() && (returned || pinned.contains(product)) {
                draft.alter(product, |state| state.pin = None)?;
                pins.extend(former.pin.map(|pin| (product, pin)));
            }
        }
        // A product that the change added, and that stays, had no pin or hide before.
        for entry in self.entries.iter().filter(|entry| entry.old_score.is_none()) {
            let product = &entry.product;
            if draft.state(product).is_some() {
                draft.alter(product, |state| {
                    state.pin.take_if(|_| pinned.contains(product));
                    state.hide.take_if(|_| hidden.contains(product));
                })?;
            }
        }
        Ok(pins.into_iter().filter_map(|(product, pin)| draft.pin(product, pin).err()).collect())
    }

    /// Groups the products going back under their nearest former predecessor that has not moved.
    fn blocks(
        &self,
        draft: &Draft,
        placed: &HashSet<&ProductId>,
    ) -> Vec<(Option<ProductId>, Vec<ProductId>)> {
        let moved: HashSet<_> = self.touches(Action::places).map(|touch| &touch.product).collect();
        let mut blocks = vec![(None, vec![])];
        for Member { product, .. } in
            self.former.iter().filter(|m| draft.state(&m.product).is_some())
        {
            match blocks.last_mut() {
                Some((_, block)) if placed.contains(product) => block.push(product.clone()),
                _ if moved.contains(product) => {}
                _ => blocks.push((Some(product.clone()), vec![])),
            }
        }
        blocks
    }

    /// The products to which the change did something of this kind, and nobody has since.
    fn due(&self, kind: fn(Action) -> bool) -> HashSet<&ProductId> {
        let redone: HashSet<_> = self.touches(kind).map(|touch| &touch.product).collect();
        let entries = self.entries.iter().filter(|entry| entry.actions().any(kind));
        entries.map(|entry| &entry.product).filter(|product| !redone.contains(product)).collect()
    }

    fn touches(&self, kind: fn(Action) -> bool) -> impl Iterator<Item = &Touch> {
        let by_someone = self.later.iter().filter(|touch| touch.source != Source::Expiry);
        by_someone.filter(move |touch| touch.actions.iter().copied().any(kind))
    }
}
