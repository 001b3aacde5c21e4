//! What people have decided during a test. It applies anew in each period, and must not override that.

use std::collections::{BTreeSet, HashSet};

use super::{Draft, OpInputs};
use crate::{
    domain::{Op, Place, Position, ProductId, Step},
    refusal::Refusal,
};

#[derive(Default)]
pub struct HandDecisions {
    decided: HashSet<(Aspect, ProductId)>,
    /// The products that were given a place, and not released since.
    pub positioned: BTreeSet<ProductId>,
}

/// Decisions about different aspects of a product do not contradict each other.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Aspect {
    Place,
    Pin,
    Hide,
    Hold,
}

impl HandDecisions {
    /// Takes a person's next step.
    pub fn note(&mut self, step: &Step) {
        let Some((_, products)) = step.subjects() else { return };
        let aspect = match step {
            Step::Pin { .. } | Step::Unpin { .. } => Aspect::Pin,
            Step::Hide { .. } | Step::Show { .. } => Aspect::Hide,
            Step::Hold { .. } | Step::Release { .. } => Aspect::Hold,
            _ => Aspect::Place,
        };
        if let Step::Release { .. } | Step::Remove { .. } = step {
            self.positioned.retain(|it| !products.contains(&it));
        }
        self.positioned.extend(step.positioned().into_iter().cloned());
        self.decided.extend(products.into_iter().map(|it| (aspect, it.clone())));
    }

    pub(super) fn overrules(&self, op: &Op, product: &ProductId) -> bool {
        let aspect = match op {
            Op::Pin { .. } | Op::Unpin { .. } => Aspect::Pin,
            Op::Hide { .. } | Op::Show { .. } => Aspect::Hide,
            Op::Hold { .. } | Op::Release { .. } => Aspect::Hold,
            _ => Aspect::Place,
        };
        self.decided.contains(&(aspect, product.clone()))
    }
}

impl Draft {
    /// The members that people have placed, top first. They must be named.
    pub fn hand_places(&self, by_hand: &HandDecisions) -> Vec<(Position, ProductId)> {
        let members = by_hand.positioned.iter().filter(|it| self.state(it).is_some());
        let members = Vec::from_iter(members.cloned());
        let positions = self.positions(&members).expect("they are members");
        Vec::from_iter(BTreeSet::from_iter(positions.into_iter().zip(members)))
    }

    /// Moves members back to their [`Self::hand_places`].
    pub fn put_back(
        &mut self,
        places: &[(Position, ProductId)],
        inputs: &OpInputs,
    ) -> Result<(), Refusal> {
        let mut send = |products, to| {
            self.apply(&Op::Move { products: Some(products), condition: None, to }, inputs)
        };
        // Each must come from below, or it would shift those that are back already.
        if places.len() > 1 {
            send(places.iter().map(|(_, product)| product.clone()).collect(), Place::Bottom)?;
        }
        places.iter().try_for_each(|(position, product)| {
            send(vec![product.clone()], Place::Position(position.0.into()))
        })
    }
}
