//! Pins, hides and holds. They stay with a product while it is away.

use std::collections::HashSet;

use uuid::Uuid;

use super::Draft;
use crate::{
    domain::{Hide, Hold, MAX_PINS, Pin, Position, ProductId, Step},
    refusal::{Refusal, refuse},
};

impl Draft {
    /// The pins of the named members and absentees.
    pub fn pins(&self) -> impl Iterator<Item = (&ProductId, Position)> {
        self.named.iter().filter_map(|named| Some((&named.product, named.state?.pin?.position)))
    }

    /// The positions of those pins that have not run out.
    pub(in crate::domain) fn pinned_positions(&self) -> HashSet<Position> {
        self.named
            .iter()
            .filter_map(|it| Some(it.state?.unexpired(self.now).pin?.position))
            .collect()
    }

    /// The pins that its steps make.
    pub fn new_pins(&self) -> Vec<(ProductId, Pin)> {
        let pin = |step: &Step| match step {
            &Step::Pin { ref product, position, until, .. } => {
                Some((product.clone(), Pin { position, until }))
            }
            _ => None,
        };
        self.steps.iter().filter_map(pin).collect()
    }
    /// Pins a product, and ends the pin of an absentee at that position. All pinned products must be named.
    pub(super) fn pin(&mut self, product: &ProductId, pin: Pin) -> Result<(), Refusal> {
        let (position, _) = (pin.position, self.member_or_absentee(product)?);
        let others = Vec::from_iter(self.pins().filter(|(other, _)| *other != product));
        match others.iter().find(|(_, taken)| *taken == position).map(|(it, _)| (*it).clone()) {
            Some(owner) if self.state(&owner).is_some() => {
                refuse!(PinTaken { product: owner, position } =>
                    "position {position} is pinned for {owner:?}; unpin that first")
            }
            Some(absentee) => {
                self.set_pin(&absentee, None)?;
                self.steps.push(Step::Unpin { product: absentee });
            }
            None if others.len() >= MAX_PINS => {
                refuse!(LimitExceeded::TooMany { of: "pins", limit: MAX_PINS } =>
                    "a category holds at most {MAX_PINS} pins")
            }
            None => {}
        }
        self.set_pin(product, Some(pin))
    }

    pub(in crate::domain) fn set_pin(
        &mut self,
        product: &ProductId,
        pin: Option<Pin>,
    ) -> Result<(), Refusal> {
        let version = self.version;
        self.alter(product, |state| (state.pin, state.provenance.pinned) = (pin, version))
    }

    pub(in crate::domain) fn set_hide(
        &mut self,
        products: &[ProductId],
        hide: Option<Hide>,
    ) -> Result<(), Refusal> {
        let version = self.version;
        products.iter().try_for_each(|product| {
            self.alter(product, |state| (state.hide, state.provenance.hidden) = (hide, version))
        })
    }

    pub(in crate::domain) fn set_hold(
        &mut self,
        products: &[ProductId],
        hold: Option<Hold>,
    ) -> Result<(), Refusal> {
        if hold.is_some() {
            let block = products.iter().map(|product| self.member_or_absentee(product));
            self.fix_where_they_are(&block.collect::<Result<Vec<_>, _>>()?);
        }
        let version = self.version;
        products.iter().try_for_each(|product| {
            self.alter(product, |state| (state.hold, state.provenance.held) = (hold, version))
        })
    }

    /// Holds members that were placed by hand. One that is held already keeps the end of its hold.
    pub fn hold_placed(
        &mut self,
        products: Vec<ProductId>,
        plan: Option<Uuid>,
    ) -> Result<(), Refusal> {
        let mut by_end = std::collections::BTreeMap::<_, Vec<_>>::new();
        for product in products {
            let hold = self.decisions(&product).and_then(|state| state.unexpired(self.now).hold);
            by_end.entry(hold.and_then(|hold| hold.until)).or_default().push(product);
        }
        for (until, products) in by_end {
            self.set_hold(&products, Some(Hold { until }))?;
            self.steps.push(Step::Hold { products, until, at: vec![], plan });
        }
        Ok(())
    }
}
