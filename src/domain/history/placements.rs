//! Pins as they were booked, and what shoppers got of each.

use std::{collections::HashMap, ops::Range};

use chrono::TimeDelta;

use crate::domain::{
    Absentee, Actor, Change, Lane, Member, Pin, Position, ProductId, Source, State, Step, Time,
    Version,
    order::served::{InMemoryOrder, LaneSizes},
};

/// What shoppers got of a pin.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum PinOutcome {
    /// The product was at its position, and in stock.
    Delivered,
    SoldOut,
    /// The product was hidden, unpublished, away, or pinned past the end.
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
    until: Option<Time>,
    /// The latest end that it was given, or that of the plan which someone ended early.
    pub booked_until: Option<Time>,
    /// Who ended it, or gave it an earlier end, before that.
    pub ended_by: Option<String>,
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

    /// Ends it by a change, and notes who did if that was ahead of time.
    fn ended_in(mut self, change: &Change) -> Self {
        let is_cut_short = match change.cause.source {
            Source::PlanEnd => {
                let steps = change.steps().unwrap_or_default().into_iter();
                let early = steps
                    .filter_map(|step| {
                        if let Step::EndEarly { until } = step { Some(until) } else { None }
                    })
                    .next();
                self.booked_until = self.booked_until.into_iter().chain(early.flatten()).min();
                early.is_some()
            }
            Source::Expiry | Source::Rule => false,
            source if source.is_shop() => false,
            _ => true,
        };
        if is_cut_short && self.until.is_none_or(|until| until > change.at) {
            self.ended_by = Some(change.cause.actor.name.clone());
        }
        self.ended(change.at)
    }
}

pub struct Bookings {
    order: InMemoryOrder,
    open: HashMap<ProductId, Booking>,
    ended: Vec<Booking>,
}

impl Bookings {
    pub fn new(order: InMemoryOrder, away: Vec<Absentee>, version: Version, start: Time) -> Self {
        let members = order.members().map(|it| (&it.product, it.state));
        let all = members.chain(away.iter().map(|it| (&it.product, it.state)));
        let pins =
            Vec::from_iter(all.filter_map(|(product, state)| Some((product.clone(), state.pin?))));
        let mut bookings = Self { order, open: HashMap::new(), ended: vec![] };
        for (product, pin) in pins {
            bookings.book(&product, pin, (version, start), None);
        }
        bookings.observe(start);
        bookings
    }

    pub fn apply(&mut self, change: &Change) {
        let now = change.at;
        let alters_a_state = change.entries.iter().any(|entry| {
            let before = self.order.member(&entry.product).map(|member| member.state);
            let shown = |state: State| (state.availability, state.pin, state.hide);
            before.is_none() || before.map(shown) != entry.new_score.map(|_| shown(entry.state))
        });
        self.order
            .apply(&change.entries, change.settings.as_ref().map(|settings| settings.sold_out));
        // Most changes are moves, which cannot affect a pin.
        if !alters_a_state && change.settings.is_none() {
            return;
        }
        for entry in &change.entries {
            let pin = entry.state.pin.filter(|_| entry.new_score.is_some() || entry.away.is_some());
            let is_over = |open: &Booking| {
                pin.is_none_or(|pin| pin.position != open.position)
                    || open.until.is_some_and(|until| until < now)
            };
            if self.open.get(&entry.product).is_some_and(is_over) {
                self.ended
                    .extend(self.open.remove(&entry.product).map(|open| open.ended_in(change)));
            }
            if let Some(pin) = pin {
                self.book(&entry.product, pin, (change.version, now), Some(&change.cause.actor));
            }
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

    fn book(
        &mut self,
        product: &ProductId,
        pin: Pin,
        (version, now): (Version, Time),
        by: Option<&Actor>,
    ) {
        let booking = self.open.entry(product.clone()).or_insert_with(|| Booking {
            product: product.clone(),
            position: pin.position,
            span: now..now,
            version,
            until: pin.until,
            booked_until: pin.until,
            ended_by: None,
            goes_on: false,
            outcomes: vec![],
        });
        if booking.until != pin.until {
            let is_cut_short = pin.until.is_some() && pin.until < booking.booked_until;
            booking.ended_by = by.filter(|_| is_cut_short).map(|actor| actor.name.clone());
            booking.booked_until = if is_cut_short { booking.booked_until } else { pin.until };
            booking.until = pin.until;
        }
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
    let Some(Member { state, .. }) = order.member(product) else { return PinOutcome::Other };
    let is_in_place = |rank| sizes.rank(Lane::Pinned, rank) == position.rank();
    match state.lane(order.sold_out()) {
        _ if !state.availability.in_stock => PinOutcome::SoldOut,
        Some(Lane::Pinned) if sizes.pins.binary_search(position).is_ok_and(is_in_place) => {
            PinOutcome::Delivered
        }
        _ => PinOutcome::Other,
    }
}
