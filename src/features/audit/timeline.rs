use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use super::Audit;
use crate::{
    domain::{
        Action, ActorKind, CategoryId, Member, Position, ProductId, Time, Version,
        history::timeline::{PositionTracker, Positions, UnloadedCounts},
        order::served::InMemoryOrder,
    },
    error::Result,
    features::paging::{self, Paging},
    mirror::{
        order::{MAX_REWIND, OrderReader},
        view::{Point, View, check_range},
    },
    refusal::refuse,
    store::{changes, history::Chain, products},
};

#[derive(Debug, Serialize, ToSchema)]
pub struct Timeline {
    /// Its curated position before the first item.
    pub initial_position: Option<Position>,
    pub initial_served_position: Option<Position>,
    /// Oldest first.
    pub items: Vec<TimelineItem>,
    #[schema(required)]
    pub next: Option<String>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct TimelineItem {
    pub change: Uuid,
    pub version: Version,
    pub at: DateTime<Utc>,
    pub actor: String,
    pub actor_kind: Option<ActorKind>,
    pub actor_id: Option<Uuid>,
    pub reason: Option<String>,
    /// What the change did to this product; null if it only displaced it.
    pub action: Option<Action>,
    /// Whether the change sent it away, keeping its place.
    pub away: bool,
    /// Null while it was not a member.
    pub position: Option<Position>,
    /// Null while shoppers did not see it.
    pub served_position: Option<Position>,
}

impl Audit {
    /// Lists the changes in `from..to` that altered the product's curated or served position.
    pub async fn timeline(
        &self,
        id: &CategoryId,
        product: &ProductId,
        (from, to): (Option<Time>, Option<Time>),
        paging: &Paging,
    ) -> Result<Timeline> {
        check_range(from, to)?;
        let db = self.reads.snapshot().await?;
        let before = async |time: Time| {
            changes::version_at(&db, id, time - chrono::TimeDelta::microseconds(1)).await
        };
        let start = match (paging.decode_cursor()?, from) {
            (Some(version), _) => version,
            (None, Some(from)) => before(from).await?,
            (None, None) => Version(0),
        };
        let view = View::of(&db, id, Some(Point::Version(start))).await?;
        let end = if let Some(to) = to { before(to).await? } else { view.category.version };
        if products::names(&db, std::slice::from_ref(product)).await?.is_empty() {
            refuse!(NotFound::Missing { kind: "product", id: product } =>
                "there has never been a product {product:?}");
        }

        let order = self.mirror.order(&db, &view);
        let (loaded, mut unloaded) = UnloadedMembers::load(&order, product, end).await?;
        let mut tracker = PositionTracker::new(loaded, product.clone());
        let initial = unloaded.positions(&tracker).await?;
        let (mut items, mut last) = (Vec::new(), initial);
        let mut chain = Chain::open(&db, id, start.next()..=end).await?;
        while items.len() < paging.fetch()
            && let Some((change, _)) = chain.next().await?
        {
            tracker.apply(&change);
            let now = unloaded.positions(&tracker).await?;
            if std::mem::replace(&mut last, now) != now {
                let own = change.entries.iter().find(|entry| entry.product == *product);
                items.push(TimelineItem {
                    action: own
                        .map(|entry| entry.action)
                        .filter(|action| *action != Action::Respace),
                    away: own.is_some_and(|entry| entry.away.is_some()),
                    change: change.cause.id,
                    version: change.version,
                    at: change.at,
                    actor: change.cause.actor.name,
                    actor_kind: change.cause.actor.kind,
                    actor_id: change.cause.actor.id,
                    reason: change.cause.reason,
                    position: now.curated,
                    served_position: now.served,
                });
            }
        }
        let paging::Page { items, next } = paging.page(items, |item| item.version);
        Ok(Timeline {
            initial_position: initial.curated,
            initial_served_position: initial.served,
            items,
            next,
        })
    }
}

/// Counts the members that were not loaded, which a [`PositionTracker`] needs to work out positions.
struct UnloadedMembers<'a> {
    order: &'a OrderReader<'a>,
    /// The loaded members, as they were at the start; `None` if every member was loaded.
    read: Option<Vec<Member>>,
    rest: UnloadedCounts,
}

impl<'a> UnloadedMembers<'a> {
    /// Loads only the product and the members that change up to `end`, or every member if too many change.
    async fn load(
        order: &'a OrderReader<'a>,
        product: &ProductId,
        end: Version,
    ) -> Result<(InMemoryOrder, Self)> {
        let Some(mut changed) = order.sql.changed_between(end, MAX_REWIND).await? else {
            return Ok((
                order.load_in_memory().await?,
                Self { order, read: None, rest: UnloadedCounts::default() },
            ));
        };
        changed.push(product.clone());
        let read = order.sql.find(&changed).await?;
        let loaded = InMemoryOrder::new(read.clone(), order.sql.sold_out);
        let (whole, part) = (order.lane_sizes().await?, loaded.lane_sizes());
        let rest = UnloadedCounts {
            flowing: whole.flowing - part.flowing,
            sunk: whole.sunk - part.sunk,
            ..UnloadedCounts::default()
        };
        Ok((loaded, Self { order, read: Some(read), rest }))
    }

    async fn positions(&mut self, tracker: &PositionTracker) -> Result<Positions> {
        for place @ (lane, score) in tracker.places() {
            let Some(read) = self.read.as_ref().filter(|_| !self.rest.above.contains_key(&place))
            else {
                continue;
            };
            let is_above =
                |one: &&Member| one.score_in(lane, self.order.sql.sold_out) > Some(score);
            let all = self.order.above(lane, &[score]).await?[0];
            self.rest.above.insert(place, all - read.iter().filter(is_above).count());
        }
        Ok(tracker.positions(&self.rest))
    }
}
