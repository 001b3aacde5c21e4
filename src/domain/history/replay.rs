//! Taking a change back: the order becomes what it would be had that change never been made, with
//! every change still in effect replayed from its request. `docs/rules.md` has the table.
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

type Replayed = Result<(), Refusal>;

/// The availability of returning products, until the caller reads it from the catalog.
const PLACEHOLDER: Availability = Availability { in_stock: true, published: true };

struct Replay<'a> {
    draft: &'a mut Draft,
    now: Time,
    /// Per record: whether it will be in effect, and whether it was at this point in history.
    is_active: Vec<bool>,
    was_active: Vec<bool>,
    /// The records that placed each product, and under `None` those that placed all.
    placed_by: HashMap<Option<&'a ProductId>, Vec<usize>>,
    /// The product that was last pinned at each position.
    pins: HashMap<Position, &'a ProductId>,
}

impl RecentHistory {
    /// `draft` names all of [`Self::products`], and `former` has their states at [`Self::start`].
    /// The availability of [`Draft::returning`] is left for the caller to set.
    pub fn replay(
        &self,
        draft: &mut Draft,
        former: &HashMap<ProductId, State>,
        now: Time,
    ) -> Replayed {
        let (version, is_active) = (draft.version(), self.active());
        let mut sorted_orders = Vec::new();
        for (record, is_active) in self.records.iter().zip(&is_active).rev() {
            let is_sort = *is_active && record.steps.iter().any(|step| step.places().is_some());
            sorted_orders.push(is_sort.then(|| draft.snapshot()));
            draft.rewind(&record.change.entries);
        }
        draft.reset_states(former);

        let pins =
            former.iter().filter_map(|(product, state)| Some((state.pin?.position, product)));
        let (was_active, placed_by, pins) =
            (vec![false; is_active.len()], HashMap::new(), pins.collect());
        let mut replay = Replay { draft, now, is_active, was_active, placed_by, pins };
        for (index, record) in self.records.iter().enumerate() {
            replay.replay_record(index, record, sorted_orders.pop().flatten())?;
        }

        let root = self.root();
        let mut movers = self.named();
        movers.extend(root.entries.iter().map(|entry| &entry.product));
        draft.set_version(version);
        draft.finish_replay(root.version, &movers, now);
        Ok(())
    }
}

impl<'a> Replay<'a> {
    fn replay_record(
        &mut self,
        index: usize,
        record: &'a ReplayRecord,
        mut sorted: Option<SavedOrder>,
    ) -> Replayed {
        let (ReplayRecord { change, steps, .. }, is_active) = (record, self.is_active[index]);
        self.was_active[record.root] = record.root_active;
        self.draft.set_version(change.version);
        if record.root != index {
            // An undo's own steps remove products that had left the catalog, and they stay out.
            return steps.iter().try_for_each(|step| self.replay_step(step, change));
        }
        if record.has_only_rows() {
            let placed = change.entries.iter().filter(|entry| entry.action.places());
            self.note_placed(index, placed.map(|entry| Some(&entry.product)));
            return if is_active { self.replay_rows(change) } else { Ok(()) };
        }
        let last_sort = steps.iter().rposition(|step| step.places().is_some());
        for (nth, step) in steps.iter().enumerate() {
            if let Some(sorted) = sorted.take_if(|_| Some(nth) == last_sort) {
                self.draft.apply_saved_order(
                    sorted,
                    steps[nth..].iter().flat_map(Step::placed).collect(),
                    step,
                );
            } else if is_active {
                self.replay_step(step, change)?;
            }
            let placed = match step {
                Step::Enrol { .. } => products_with(change, Action::Add).collect(),
                _ => step.placed(),
            };
            self.note_placed(
                index,
                placed.into_iter().map(Some).chain(step.places().map(|_| None)),
            );
        }
        Ok(())
    }

    fn replay_step(&mut self, step: &'a Step, change: &'a Change) -> Replayed {
        let rows = |action| products_with(change, action).cloned().collect::<Vec<_>>();
        match step {
            Step::Add { products, to, landed } => self.add(products, &self.target(to, *landed)),
            Step::Enrol { to } => self.add(&rows(Action::Add), &(*to).into()),
            Step::Move { products, to, landed } => {
                let to = self.target(to, *landed);
                self.ensure_member(products);
                self.draft.place(products, &to).map(drop)
            }
            Step::Swap { a, b, .. } if self.is_undisturbed(a) && self.is_undisturbed(b) => {
                self.draft.swap(a, b).map(drop)
            }
            Step::Swap { a, b, landed } => {
                self.move_to(vec![(a.clone(), landed[0]), (b.clone(), landed[1])]);
                Ok(())
            }
            Step::Arrange { products } => {
                self.draft.place(&self.members(products), &Place::Top).map(drop)
            }
            Step::Remove { products } => self.draft.remove(&self.members(products)),
            Step::Dismiss => self.draft.remove(&self.members(&rows(Action::Remove))),
            Step::Clear => self.draft.remove(&self.draft.order()),
            Step::Pin { product, position, until, at } => {
                self.ensure_member_at(std::slice::from_ref(product), &[*at]);
                self.pin(product, Some(Pin { position: *position, until: *until }))
            }
            Step::Unpin { product } => self.pin(product, None),
            Step::Hide { products, until, at } => {
                self.ensure_member_at(products, at);
                self.draft.set_hide(products, Some(Hide { until: *until }))
            }
            Step::Show { products } => self.draft.set_hide(&self.members(products), None),
            Step::Hold { products } => self.draft.set_held(&self.members(products), true),
            Step::Release { products } => self.draft.set_held(&self.members(products), false),
            // Only a change's last sort counts, and `replay_record` applies its saved order.
            Step::Sort { .. } | Step::Copy { .. } | Step::Rank { .. } | Step::Reorder => Ok(()),
        }
    }

    /// Replays a format 1 change, which has no request: each product goes where it landed.
    fn replay_rows(&mut self, change: &'a Change) -> Replayed {
        self.draft.remove(
            &self.members(&products_with(change, Action::Remove).cloned().collect::<Vec<_>>()),
        )?;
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
                        .set_hide(&self.members(std::slice::from_ref(product)), state.hide)?,
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn target(&self, asked: &Place, landed: Landing) -> Place {
        match asked.anchor() {
            None if !matches!(asked, Place::By(_)) => asked.clone(),
            Some(_) if landed.position == Position(1) => Place::Top,
            Some(_) if landed.last => Place::Bottom,
            Some(anchor) if self.is_undisturbed(anchor) => asked.clone(),
            _ => Place::Position(landed.position.0.into()),
        }
    }

    /// Whether the product is a member, and the change that last placed it stays in effect.
    fn is_undisturbed(&self, product: &'a ProductId) -> bool {
        let last =
            |of| self.placed_by.get(&of)?.iter().rfind(|&&index| self.was_active[index]).copied();
        let placer = last(Some(product)).max(last(None));
        self.draft.state(product).is_some() && placer.is_none_or(|index| self.is_active[index])
    }

    fn note_placed(&mut self, index: usize, placed: impl Iterator<Item = Option<&'a ProductId>>) {
        placed.for_each(|product| self.placed_by.entry(product).or_default().push(index));
    }

    fn add(&mut self, products: &[ProductId], to: &Place) -> Replayed {
        for product in products {
            self.draft.add_member(product, PLACEHOLDER);
        }
        self.draft.place(products, to).map(drop)
    }

    /// Keeps a product that a later change acts on, even if the change that added it is undone.
    fn ensure_member<'p>(&mut self, products: impl IntoIterator<Item = &'p ProductId>) {
        for product in products {
            if self.draft.state(product).is_none() {
                self.draft.add_member(product, PLACEHOLDER);
            }
        }
    }

    /// As [`Self::ensure_member`], at the positions that they had.
    fn ensure_member_at(&mut self, products: &[ProductId], positions: &[Position]) {
        let places = products.iter().cloned().zip(positions.iter().copied());
        self.move_to(places.filter(|(product, _)| self.draft.state(product).is_none()).collect());
    }

    fn move_to(&mut self, places: Places) {
        self.ensure_member(places.iter().map(|(product, _)| product));
        self.draft.move_to(&places);
    }

    /// If two pins end up at one position, the later one wins.
    fn pin(&mut self, product: &'a ProductId, pin: Option<Pin>) -> Replayed {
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

fn products_with(change: &Change, action: Action) -> impl Iterator<Item = &ProductId> {
    change.entries.iter().filter(move |entry| entry.action == action).map(|entry| &entry.product)
}
