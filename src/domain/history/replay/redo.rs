//! Does one step of a change again, on a category that may differ from the one that it was made on.

use std::collections::HashSet;

use super::{Replay, Replayed};
use crate::domain::{
    Action, Availability, Change, Entry, Hide, Hold, Pin, Place, Position, ProductId, Source, Step,
    order::{
        draft::Draft,
        step::{Landing, Masked, Places},
    },
};

impl Replay<'_> {
    /// `disturbed` has the step's landmarks for which the change that had placed them is taken back.
    pub(super) fn redo(
        &mut self,
        step: &Step,
        change: &Change,
        disturbed: HashSet<&ProductId>,
    ) -> Replayed {
        let is_lost = |it: &ProductId| disturbed.contains(it) || self.draft.state(it).is_none();
        let is_as_asked = !step.landmarks().into_iter().any(is_lost);
        match step {
            Step::Pin { plan: Some(plan), .. }
            | Step::Hide { plan: Some(plan), .. }
            | Step::Hold { plan: Some(plan), .. }
                if self.outline.has_ended(*plan, change.version) => {}
            Step::Add { products, to, landed } => {
                self.add(products, &target(to, *landed, is_as_asked))?
            }
            Step::Append { products, to } => self.draft.join(&newcomers(products), *to),
            Step::Join { to } => {
                let mut products = change.products_with(Action::Add);
                products.retain(|product| self.draft.state(product).is_none());
                self.draft.join(&newcomers(&products), *to)
            }
            Step::Enrol { to } => self.add(&change.products_with(Action::Add), &(*to).into())?,
            Step::Move { products, to, landed } => {
                self.ensure_members(products);
                self.draft.place(products, &target(to, *landed, is_as_asked))?;
            }
            Step::Swap { a, b, .. } if is_as_asked => self.draft.swap(a, b).map(drop)?,
            Step::Swap { a, b, landed } => {
                self.move_to(vec![(a.clone(), landed[0]), (b.clone(), landed[1])])
            }
            Step::Arrange { products } => self.draft.arrange(&self.members(products))?,
            Step::Remove { products } => self.draft.remove(&self.known(products))?,
            Step::Delete { products } => {
                let known = self.known(products);
                self.draft.around_fixed(|draft| draft.remove(&known))?
            }
            Step::Leave => {
                self.draft.leave(&self.members(&change.products_with(Action::Remove)))?
            }
            Step::Dismiss => {
                self.draft.remove(&self.known(&change.products_with(Action::Remove)))?
            }
            Step::Clear => self.draft.remove_all(),
            Step::Keep { products } => self.draft.mark_kept(&self.members(products))?,
            Step::Pin { product, position, until, at, .. } => {
                self.ensure_members_at(std::slice::from_ref(product), at.as_slice());
                self.pin(product, Some(Pin { position: *position, until: *until }))?
            }
            Step::Unpin { product } => self.pin(product, None)?,
            Step::Hide { products, until, at, .. } => {
                self.ensure_members_at(products, at);
                self.draft.set_hide(&self.known(products), Some(Hide { until: *until }))?
            }
            Step::Show { products } => self.draft.set_hide(&self.known(products), None)?,
            Step::HoldIfRedone { .. } if self.outline.is_unbroken(self.index) => {}
            Step::HoldIfRedone { products } => {
                self.draft.set_hold(&self.known(products), Some(Hold { until: None }))?
            }
            Step::Hold { products, until, at, .. } => {
                self.move_to(at.iter().filter(|(product, _)| is_lost(product)).cloned().collect());
                self.draft.set_hold(&self.known(products), Some(Hold { until: *until }))?
            }
            Step::Release { products } => self.draft.set_hold(&self.known(products), None)?,
            Step::Sort { .. } | Step::Copy { .. } | Step::Rank { .. } | Step::Reorder { .. } => {}
            Step::During { .. }
            | Step::EndEarly { .. }
            | Step::Reverse { .. }
            | Step::MassRemoval { .. } => {}
        }
        Ok(())
    }

    /// Replays a format 1 change, which has no request: each product goes where it landed.
    pub(super) fn redo_rows(&mut self, change: &Change) -> Replayed {
        self.draft.remove(&self.known(&change.products_with(Action::Remove)))?;
        let lands = |entry: &&Entry| match self.draft.state(&entry.product) {
            Some(_) => entry.action.places(),
            None if change.cause.source == Source::Import => entry.action == Action::Add,
            None => !matches!(entry.action, Action::Unpin | Action::Show),
        };
        let places = change.entries.iter().filter(lands);
        self.move_to(places.filter_map(|entry| Some((entry.product.clone(), entry.to?))).collect());
        for entry @ Entry { product, state, .. } in &change.entries {
            for action in entry.actions() {
                match action {
                    Action::Pin | Action::Unpin => self.pin(product, state.pin)?,
                    Action::Hide | Action::Show => self
                        .draft
                        .set_hide(&self.known(std::slice::from_ref(product)), state.hide)?,
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// A pin stays out if a plan that still runs has its position.
    pub(super) fn unmask(&mut self, masked: &Masked) -> Replayed {
        self.draft.unmask(masked);
        let pins = self.draft.unmasked(&masked.pins, |it| (it.pin, it.provenance.pinned));
        pins.iter().try_for_each(|(product, _)| self.pin(product, None))?;
        let taken = self.draft.pinned_positions();
        let is_free = |pin: &Pin| !taken.contains(&pin.position);
        pins.iter().try_for_each(|(product, pin)| self.pin(product, pin.filter(is_free)))
    }

    fn add(&mut self, products: &[ProductId], to: &Place) -> Replayed {
        newcomers(products).iter().for_each(|newcomer| self.draft.add_member(newcomer));
        self.draft.place(products, to).map(drop)
    }

    /// Keeps a product that a later change acts on, even if the change that added it is taken back.
    fn ensure_members<'p>(&mut self, products: impl IntoIterator<Item = &'p ProductId>) {
        for product in products {
            if self.draft.state(product).is_none() {
                self.draft.add_member(&(product.clone(), Availability::default()));
            }
        }
    }

    /// As [`Self::ensure_members`], at the positions that they had.
    fn ensure_members_at(&mut self, products: &[ProductId], positions: &[Position]) {
        let places = products.iter().cloned().zip(positions.iter().copied());
        self.move_to(places.filter(|(product, _)| self.draft.state(product).is_none()).collect());
    }

    fn move_to(&mut self, places: Places) {
        self.ensure_members(places.iter().map(|(product, _)| product));
        self.draft.move_to(&places);
    }

    /// If two pins end up at one position, the later one wins.
    fn pin(&mut self, product: &ProductId, pin: Option<Pin>) -> Replayed {
        if self.draft.decisions(product).is_none() {
            return Ok(());
        }
        let pinned_at = |draft: &Draft, product| Some(draft.decisions(product)?.pin?.position);
        if let Some(Pin { position, .. }) =
            pin.filter(|pin| pin.until.is_none_or(|end| end > self.present.1))
            && let Some(earlier) = self.pins.insert(position, product.clone())
            && pinned_at(&self.draft, &earlier) == Some(position)
        {
            self.draft.set_pin(&earlier, None)?;
        }
        self.draft.set_pin(product, pin)
    }

    fn members(&self, products: &[ProductId]) -> Vec<ProductId> {
        products.iter().filter(|product| self.draft.state(product).is_some()).cloned().collect()
    }

    /// Those of the products that are members or away.
    fn known(&self, products: &[ProductId]) -> Vec<ProductId> {
        products.iter().filter(|product| self.draft.decisions(product).is_some()).cloned().collect()
    }
}

fn target(asked: &Place, landed: Landing, is_as_asked: bool) -> Place {
    match asked.anchor() {
        None if !matches!(asked, Place::By(_)) => asked.clone(),
        Some(_) if landed.position == Position(1) => Place::Top,
        Some(_) if landed.last => Place::Bottom,
        Some(_) if is_as_asked => asked.clone(),
        _ => Place::Position(landed.position.0.into()),
    }
}

fn newcomers(products: &[ProductId]) -> Vec<(ProductId, Availability)> {
    products.iter().map(|product| (product.clone(), Availability::default())).collect()
}
