//! Pins as they were booked, and what shoppers got of each.

use std::{collections::HashMap, ops::Range};

use chrono::TimeDelta;

use super::effect::Effect;
use crate::domain::{
    Actor, Change, Lane, Member, Pin, Position, ProductId, Source, Step, Time, Version,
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
    /// The changes still to come that may begin or end a pin.
    pinning: HashMap<Version, Change>,
    open: HashMap<ProductId, Booking>,
    ended: Vec<Booking>,
}

impl Bookings {
    pub fn new(pinning: HashMap<Version, Change>) -> Self {
        Self { order: InMemoryOrder::default(), pinning, open: HashMap::new(), ended: vec![] }
    }

    pub fn apply(&mut self, effect: &Effect) {
        effect.apply_to(&mut self.order);
        let has_rows = !effect.rows.is_empty();
        let (now, change) =
            (effect.at, has_rows.then(|| self.pinning.remove(&effect.version)).flatten());
        for row in &effect.rows {
            let pin = row.state.pin.filter(|_| row.score.is_some() || row.is_away);
            let is_over = |open: &Booking| {
                pin.is_none_or(|pin| pin.position != open.position)
                    || open.until.is_some_and(|until| until < now)
            };
            if self.open.get(&row.product).is_some_and(is_over) {
                self.ended.extend(self.open.remove(&row.product).map(|open| match &change {
                    Some(change) => open.ended_in(change),
                    None => open.ended(now),
                }));
            }
            if let Some(pin) = pin {
                let by = change.as_ref().map(|change| &change.cause.actor);
                self.book(&row.product, pin, (effect.version, now), by);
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
