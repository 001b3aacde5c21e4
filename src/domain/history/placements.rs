//! Pins as they were booked, and what shoppers got of each.

use std::{collections::HashMap, ops::Range};

use chrono::TimeDelta;

use crate::domain::{
    Change, Lane, Member, Position, ProductId, State, Time, Version,
    order::served::{InMemoryOrder, LaneSizes},
};

/// What shoppers got of a pin.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum PinOutcome {
    /// The product was at its position, and in stock.
    Delivered,
    SoldOut,
    /// The product was hidden, unpublished, or pinned past the end.
    Other,
}

/// One product's unbroken time at one pinned position.
#[derive(Debug, Clone)]
pub struct Booking {
    pub product: ProductId,
    pub position: Position,
    pub span: Range<Time>,
    /// The version in force at its start.
    pub version: Version,
    /// The end that its pin was last given.
    pub until: Option<Time>,
    /// Whether it goes on past the end of the period.
    pub goes_on: bool,
    /// Each outcome with its start time. It lasts until the next one.
    outcomes: Vec<(Time, PinOutcome)>,
}

impl Booking {
    /// How much of `span` had this outcome.
    pub fn time(&self, outcome: PinOutcome, span: &Range<Time>) -> TimeDelta {
        let ends = self.outcomes.iter().skip(1).map(|(since, _)| *since).chain([span.end]);
        let parts = self.outcomes.iter().zip(ends).filter(|((_, had), _)| *had == outcome);
        parts
            .map(|((start, _), end)| end.min(span.end) - span.start.max(*start))
            .filter(|time| *time > TimeDelta::zero())
            .sum()
    }

    /// Ends it at `until` if that is earlier, since the expiry job records the end late.
    fn ended(mut self, now: Time) -> Self {
        self.span.end = self.until.map_or(now, |until| until.min(now));
        self
    }
}

pub struct Bookings {
    order: InMemoryOrder,
    open: HashMap<ProductId, Booking>,
    ended: Vec<Booking>,
}

impl Bookings {
    pub fn new(order: InMemoryOrder, version: Version, start: Time) -> Self {
        let members: Vec<_> = order.members().filter(|m| m.state.pin.is_some()).cloned().collect();
        let mut bookings = Self { order, open: HashMap::new(), ended: vec![] };
        members.iter().for_each(|member| bookings.book(member, version, start));
        bookings.observe(start);
        bookings
    }

    pub fn apply(&mut self, change: &Change) {
        let now = change.at;
        let alters_a_state = change.entries.iter().any(|entry| {
            let before = self.order.member(&entry.product).map(|member| member.state);
            let shown = |state: State| (state.availability, state.pin, state.hide);
            before.map(shown) != entry.new_score.map(|_| shown(entry.state))
        });
        self.order
            .apply(&change.entries, change.settings.as_ref().map(|settings| settings.sold_out));
        // Most changes are moves, which cannot affect a pin.
        if !alters_a_state && change.settings.is_none() {
            return;
        }
        for entry in &change.entries {
            let position = entry.new_score.and(entry.state.pin).map(|pin| pin.position);
            let is_over = |open: &Booking| {
                Some(open.position) != position || open.until.is_some_and(|until| until < now)
            };
            if self.open.get(&entry.product).is_some_and(is_over) {
                self.ended.extend(self.open.remove(&entry.product).map(|open| open.ended(now)));
            }
            entry.member().iter().for_each(|member| self.book(member, change.version, now));
        }
        self.observe(now);
    }

    /// Returns every booking of non-zero length, ending the open ones at `end`.
    pub fn finish(self, end: Time) -> Vec<Booking> {
        let open = self.open.into_values().map(|open| {
            Booking { goes_on: open.until.is_none_or(|until| until > end), ..open }.ended(end)
        });
        self.ended.into_iter().chain(open).filter(|booking| !booking.span.is_empty()).collect()
    }

    fn book(&mut self, Member { product, state, .. }: &Member, version: Version, now: Time) {
        let Some(pin) = state.pin else { return };
        let booking = self.open.entry(product.clone()).or_insert_with(|| Booking {
            product: product.clone(),
            position: pin.position,
            span: now..now,
            version,
            until: None,
            goes_on: false,
            outcomes: vec![],
        });
        booking.until = pin.until;
    }

    fn observe(&mut self, now: Time) {
        let sizes = self.order.lane_sizes();
        for booking in self.open.values_mut() {
            let outcome = outcome(&self.order, &sizes, booking);
            if booking.outcomes.last().is_none_or(|(_, last)| *last != outcome) {
                booking.outcomes.push((now, outcome));
            }
        }
    }
}

fn outcome(
    order: &InMemoryOrder,
    sizes: &LaneSizes,
    Booking { product, position, .. }: &Booking,
) -> PinOutcome {
    let state = order.member(product).expect("only a member is booked").state;
    let is_in_place = |rank| sizes.rank(Lane::Pinned, rank) == position.rank();
    match state.lane(order.sold_out()) {
        _ if !state.availability.in_stock => PinOutcome::SoldOut,
        Some(Lane::Pinned) if sizes.pins.binary_search(position).is_ok_and(is_in_place) => {
            PinOutcome::Delivered
        }
        _ => PinOutcome::Other,
    }
}
