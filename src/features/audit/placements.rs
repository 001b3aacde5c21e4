//! Reports each pin as it was booked, and for how long shoppers really saw it.

use std::{collections::BTreeMap, ops::Range};

use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use super::{
    Audit,
    replay::{ChangeRange, ReportSpan},
    verify::Head,
};
use crate::{
    auth::Rights,
    domain::{
        ActorKind, CategoryId, MarketId, Position, ProductId, Time,
        history::{
            attribute::{AttributeHistory, folded},
            placements::{Booking, Bookings, PinOutcome},
        },
    },
    error::Result,
    features::paging::{Page, Paging},
    mirror::view::no_category,
    store::{
        Db, catalog_history, categories, changes,
        effects::{self, Moves},
        reports,
    },
};

pub struct PlacementsQuery {
    pub rights: Rights,
    pub market: Option<MarketId>,
    pub span: ReportSpan,
    pub category: Option<CategoryId>,
    pub product: Option<ProductId>,
    pub brand: Option<String>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Placements {
    pub from: DateTime<Utc>,
    pub to: DateTime<Utc>,
    /// The brands that had a pin, whichever was asked for.
    pub brands: Vec<String>,
    /// The end of the chain that has products' names and brands, at this moment.
    #[schema(required)]
    pub catalog_head: Option<Head>,
    /// Oldest first.
    pub items: Vec<Placement>,
    #[schema(required)]
    pub next: Option<String>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Placement {
    pub category: CategoryId,
    pub product: ProductId,
    pub position: Position,
    /// As much of the pin as lies in the period, and has passed.
    pub from: DateTime<Utc>,
    pub to: DateTime<Utc>,
    /// The sum of the next three.
    pub booked_seconds: f64,
    /// At that position, and in stock.
    pub delivered_seconds: f64,
    pub sold_out_seconds: f64,
    /// Hidden, unpublished, away, or pinned past the end.
    pub other_seconds: f64,
    /// Whether the pin is still in place, so that its times are still growing.
    pub running: bool,
    /// The end that was booked: the pin's own, or else its plan's.
    #[schema(required)]
    pub until: Option<DateTime<Utc>>,
    /// Who ended it before that.
    #[schema(required)]
    pub ended_by: Option<String>,
    /// As they were at `from`.
    pub category_name: String,
    pub product_name: String,
    #[schema(required)]
    pub brand: Option<String>,
    /// This and the next five are of the change that made the pin.
    pub pinned_at: DateTime<Utc>,
    pub actor: String,
    pub actor_kind: Option<ActorKind>,
    pub actor_id: Option<Uuid>,
    pub reason: Option<String>,
    pub plan: Option<Uuid>,
    /// The head of the category's chain at the end of the period.
    pub head: Head,
}

/// The part of a booking that matches the query's period and brand.
struct BookingPart<'a> {
    category: &'a CategoryId,
    head: Head,
    booking: &'a Booking,
    span: Range<Time>,
    brand: Option<&'a str>,
}

impl Audit {
    pub async fn placements(&self, query: &PlacementsQuery, paging: &Paging) -> Result<Placements> {
        let db = self.reads.snapshot().await?;
        let now = categories::now(&db).await?;
        let Range { start, end } = self.times(query.span, now)?;
        let passed = start..end.min(now);
        let booked = self.bookings(&db, query, &passed).await?;

        let all = booked.iter().flat_map(|(.., bookings)| bookings);
        let mut ids: Vec<_> = all.map(|booking| booking.product.clone()).collect();
        ids.sort_unstable();
        ids.dedup();
        let values = reports::attribute(&db, &ids, "brand", &passed).await?;
        let (unknown, wanted) = (AttributeHistory::default(), query.brand.as_deref().map(folded));
        let (mut parts, mut brands) = (Vec::new(), BTreeMap::new());
        for (category, head, bookings) in &booked {
            for booking in bookings {
                let values = values.get(&booking.product).unwrap_or(&unknown);

                for (span, brand) in values.split(booking.span.clone()) {
                    if let Some(name) = brand {
                        brands.entry(folded(name)).or_insert(name);
                    }
                    if wanted.is_none() || wanted == brand.map(folded) {
                        parts.push(BookingPart { category, head: *head, booking, span, brand });
                    }
                }
            }
        }
        parts.sort_unstable_by_key(|part| (part.span.start, part.category, part.booking.position));

        let Page { items, next } = paging.slice(parts)?;
        let (version, hash) = catalog_history::head(&db).await?;
        Ok(Placements {
            from: start,
            to: end,
            brands: brands.into_values().map(String::from).collect(),
            catalog_head: version.known().map(|version| Head { version, hash }),
            items: describe(&db, &items, now).await?,
            next,
        })
    }

    /// Returns each category's bookings, with the head of its hash chain at the end of the span.
    async fn bookings(
        &self,
        db: &Db,
        query: &PlacementsQuery,
        span: &Range<Time>,
    ) -> Result<Vec<(CategoryId, Head, Vec<Booking>)>> {
        let ids = match &query.category {
            Some(id) => vec![id.clone()],
            None => reports::with_pins_since(db, span.start, query.product.as_ref()).await?,
        };
        let mut booked = Vec::new();
        for id in ids.into_iter().filter(|id| query.rights.has(id)) {
            let category = categories::get(db, &id).await?.ok_or_else(|| no_category(&id))?;
            if span.is_empty() {
                continue;
            }
            let changes = ChangeRange::of(db, category, span).await?;
            let pinning = effects::pinning_changes(db, &id, (changes.start.version, span.end));
            let mut bookings = Bookings::new(pinning.await?);
            let last = changes
                .replay(query.market.as_ref(), Moves::Skipped, |it| bookings.apply(it))
                .await?;
            let mut bookings = bookings.finish(span.end);
            bookings.retain(|booking| query.product.as_ref().is_none_or(|p| *p == booking.product));
            let head = Head { version: last, hash: changes::head_at(db, &id, last).await? };
            booked.push((id, head, bookings));
        }
        Ok(booked)
    }
}

async fn describe(db: &Db, parts: &[BookingPart<'_>], now: Time) -> Result<Vec<Placement>> {
    let pins = parts.iter().map(|part| reports::PinnedMember {
        category: part.category,
        product: &part.booking.product,
        version: part.booking.version,
        time: part.span.start,
    });
    let origins = reports::origins(db, &pins.collect::<Vec<_>>()).await?;
    let placement = |(part, origin): (&BookingPart, reports::PinOrigin)| {
        let (BookingPart { booking, span, .. }, cause) = (part, origin.change.cause);
        let seconds = |outcome| booking.time(outcome, span).as_seconds_f64();
        Placement {
            category: part.category.clone(),
            product: booking.product.clone(),
            position: booking.position,
            from: span.start,
            to: span.end,
            booked_seconds: (span.end - span.start).as_seconds_f64(),
            delivered_seconds: seconds(PinOutcome::Delivered),
            sold_out_seconds: seconds(PinOutcome::SoldOut),
            other_seconds: seconds(PinOutcome::Other),
            running: booking.goes_on && span.end == now,
            until: booking.booked_until.into_iter().chain(origin.plan_end).min(),
            ended_by: booking.ended_by.clone().filter(|_| !booking.goes_on),
            category_name: origin.category_name,
            product_name: origin.product_name,
            brand: part.brand.map(String::from),
            pinned_at: origin.change.at,
            actor: cause.actor.name,
            actor_kind: cause.actor.kind,
            actor_id: cause.actor.id,
            reason: cause.reason,
            plan: cause.plan,
            head: part.head,
        }
    };
    Ok(parts.iter().zip(origins).map(placement).collect())
}
