//! Taking a change back: the order becomes what it would be had that change never been made, with
//! every change that still stands done again as it was asked. `docs/rules.md` has the table.
//!
//! The draft is wound back by the positions in history's rows, so members that no change has
//! touched are never read.

use std::collections::HashMap;

use super::past::{RecentHistory, ReplayRecord};
use crate::{
    domain::{
        Action, Availability, Change, Entry, Hide, Pin, Place, Position, ProductId, Source, State,
        Step, Time,
        order::{
            draft::{Draft, SavedOrder},
            step::{Landing, Places},
        },
    },
    refusal::Refusal,
};

type Done = Result<(), Refusal>;

/// Stands in until the catalog has been asked about the products that return.
const UNKNOWN: Availability = Availability { in_stock: true, published: true };

struct Replay<'a> {
    draft: &'a mut Draft,
    now: Time,
    /// For each record, whether it will stand; and whether it stood as the current one was made.
    stands: Vec<bool>,
    stood: Vec<bool>,
    /// The records that placed each product, and under `None` those that placed all.
    placers: HashMap<Option<&'a ProductId>, Vec<usize>>,
    /// Who last pinned each position.
    pins: HashMap<Position, &'a ProductId>,
}

impl RecentHistory {
    /// `draft` names all of [`Self::products`], and `former` has their states at [`Self::start`].
    /// The availability of [`Draft::returning`] is left for the caller to set.
    pub fn replay(&self, draft: &mut Draft, former: &HashMap<ProductId, State>, now: Time) -> Done {
        let (version, stands) = (draft.version(), self.standing());
        let mut orders_given = Vec::new();
        for (record, stands) in self.records.iter().zip(&stands).rev() {
            let is_sort = *stands && record.steps.iter().any(|step| step.places().is_some());
            orders_given.push(is_sort.then(|| draft.snapshot()));
            draft.rewind(&record.change.entries);
        }
        draft.restart(former);

        let pins =
            former.iter().filter_map(|(product, state)| Some((state.pin?.position, product)));
        let (stood, placers, pins) = (vec![false; stands.len()], HashMap::new(), pins.collect());
        let mut replay = Replay { draft, now, stands, stood, placers, pins };
        for (index, record) in self.records.iter().enumerate() {
            replay.record(index, record, orders_given.pop().flatten())?;
        }

        let root = self.root();
        let mut movers = self.named();
        movers.extend(root.entries.iter().map(|entry| &entry.product));
        draft.act_as(version);
        draft.conclude(root.version, &movers, now);
        Ok(())
    }
}

impl<'a> Replay<'a> {
    fn record(
        &mut self,
        index: usize,
        record: &'a ReplayRecord,
        mut given: Option<SavedOrder>,
    ) -> Done {
        let (ReplayRecord { change, steps, .. }, stands) = (record, self.stands[index]);
        self.stood[record.root] = record.upholds;
        self.draft.act_as(change.version);
        if record.root != index {
            // Its own steps left out products that the catalog had lost, and they stay out.
            return steps.iter().try_for_each(|step| self.step(step, change));
        }
        if record.has_only_rows() {
            let placed = change.entries.iter().filter(|entry| entry.action.places());
            self.record_placer(index, placed.map(|entry| Some(&entry.product)));
            return if stands { self.rows(change) } else { Ok(()) };
        }
        let last_sort = steps.iter().rposition(|step| step.places().is_some());
        for (nth, step) in steps.iter().enumerate() {
            if let Some(given) = given.take_if(|_| Some(nth) == last_sort) {
                self.draft.impose(
                    given,
                    steps[nth..].iter().flat_map(Step::placed).collect(),
                    step,
                );
            } else if stands {
                self.step(step, change)?;
            }
            let placed = match step {
                Step::Enrol { .. } => rows_of(change, Action::Add).collect(),
                _ => step.placed(),
            };
            self.record_placer(
                index,
                placed.into_iter().map(Some).chain(step.places().map(|_| None)),
            );
        }
        Ok(())
    }

    fn step(&mut self, step: &'a Step, change: &'a Change) -> Done {
        let rows = |action| rows_of(change, action).cloned().collect::<Vec<_>>();
        match step {
            Step::Add { products, to, landed } => self.add(products, &self.place(to, *landed)),
            Step::Enrol { to } => self.add(&rows(Action::Add), &(*to).into()),
            Step::Move { products, to, landed } => {
                let to = self.place(to, *landed);
                self.keep(products);
                self.draft.place(products, &to).map(drop)
            }
            Step::Swap { a, b, .. } if self.is_as_it_was(a) && self.is_as_it_was(b) => {
                self.draft.swap(a, b).map(drop)
            }
            Step::Swap { a, b, landed } => {
                self.land(vec![(a.clone(), landed[0]), (b.clone(), landed[1])]);
                Ok(())
            }
            Step::Arrange { products } => {
                self.draft.place(&self.members(products), &Place::Top).map(drop)
            }
            Step::Remove { products } => self.draft.remove(&self.members(products)),
            Step::Dismiss => self.draft.remove(&self.members(&rows(Action::Remove))),
            Step::Clear => self.draft.remove(&self.draft.order()),
            Step::Pin { product, position, until, at } => {
                self.keep_at(std::slice::from_ref(product), &[*at]);
                self.pin(product, Some(Pin { position: *position, until: *until }))
            }
            Step::Unpin { product } => self.pin(product, None),
            Step::Hide { products, until, at } => {
                self.keep_at(products, at);
                self.draft.set_hide(products, Some(Hide { until: *until }))
            }
            Step::Show { products } => self.draft.set_hide(&self.members(products), None),
            Step::Hold { products } => self.draft.set_held(&self.members(products), true),
            Step::Release { products } => self.draft.set_held(&self.members(products), false),
            // Only the last of these in a change counts, and that is imposed.
            Step::Sort { .. } | Step::Copy { .. } | Step::Rank { .. } | Step::Reorder => Ok(()),
        }
    }

    /// A change of hash format 1: each product goes to the position where it landed.
    fn rows(&mut self, change: &'a Change) -> Done {
        self.draft
            .remove(&self.members(&rows_of(change, Action::Remove).cloned().collect::<Vec<_>>()))?;
        let lands = |entry: &&Entry| match self.draft.state(&entry.product) {
            Some(_) => entry.action.places(),
            None if change.cause.source == Source::Import => entry.action == Action::Add,
            None => !matches!(entry.action, Action::Unpin | Action::Show),
        };
        let places = change.entries.iter().filter(lands);
        self.land(places.filter_map(|entry| Some((entry.product.clone(), entry.to?))).collect());
        for entry @ Entry { product, state, .. } in &change.entries {
            for action in entry.actions() {
                match action {
                    Action::Pin | Action::Unpin => self.pin(product, state.pin)?,
                    Action::Hide | Action::Show => self
                        .draft
                        .set_hide(&self.members(std::slice::from_ref(product)), state.hide)?,
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn place(&self, asked: &Place, landed: Landing) -> Place {
        match asked.anchor() {
            None if !matches!(asked, Place::By(_)) => asked.clone(),
            Some(_) if landed.position == Position(1) => Place::Top,
            Some(_) if landed.last => Place::Bottom,
            Some(anchor) if self.is_as_it_was(anchor) => asked.clone(),
            _ => Place::Position(landed.position.0.into()),
        }
    }

    /// Whether it is a member, and the change that had last placed it still stands.
    fn is_as_it_was(&self, product: &'a ProductId) -> bool {
        let last = |of| self.placers.get(&of)?.iter().rfind(|&&index| self.stood[index]).copied();
        let placer = last(Some(product)).max(last(None));
        self.draft.state(product).is_some() && placer.is_none_or(|index| self.stands[index])
    }

    fn record_placer(&mut self, index: usize, placed: impl Iterator<Item = Option<&'a ProductId>>) {
        placed.for_each(|product| self.placers.entry(product).or_default().push(index));
    }

    fn add(&mut self, products: &[ProductId], to: &Place) -> Done {
        for product in products {
            self.draft.admit(product, UNKNOWN);
        }
        self.draft.place(products, to).map(drop)
    }

    /// A product that someone acts on stays, though its adding is taken back.
    fn keep<'p>(&mut self, products: impl IntoIterator<Item = &'p ProductId>) {
        for product in products {
            if self.draft.state(product).is_none() {
                self.draft.admit(product, UNKNOWN);
            }
        }
    }

    /// As [`Self::keep`], at the positions that they had.
    fn keep_at(&mut self, products: &[ProductId], positions: &[Position]) {
        let places = products.iter().cloned().zip(positions.iter().copied());
        self.land(places.filter(|(product, _)| self.draft.state(product).is_none()).collect());
    }

    fn land(&mut self, places: Places) {
        self.keep(places.iter().map(|(product, _)| product));
        self.draft.land(&places);
    }

    /// Of two pins that come to share a position, the later holds it.
    fn pin(&mut self, product: &'a ProductId, pin: Option<Pin>) -> Done {
        if self.draft.state(product).is_none() {
            return Ok(());
        }
        if let Some(Pin { position, .. }) =
            pin.filter(|pin| pin.until.is_none_or(|end| end > self.now))
            && let Some(earlier) = self.pins.insert(position, product)
            && self
                .draft
                .state(earlier)
                .and_then(|state| state.pin)
                .is_some_and(|it| it.position == position)
        {
            self.draft.set_pin(earlier, None)?;
        }
        self.draft.set_pin(product, pin)
    }

    fn members(&self, products: &[ProductId]) -> Vec<ProductId> {
        products.iter().filter(|product| self.draft.state(product).is_some()).cloned().collect()
    }
}

fn rows_of(change: &Change, action: Action) -> impl Iterator<Item = &ProductId> {
    change.entries.iter().filter(move |entry| entry.action == action).map(|entry| &entry.product)
}
