use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;

use crate::domain::{Availability, Position, ProductId, Score, SoldOut, Time, Version};

#[derive(Debug, Clone, PartialEq)]
pub struct Member {
    pub product: ProductId,
    pub score: Score,
    pub state: State,
}

/// A product and its score in one [`Lane`].
pub type Slot = (ProductId, Score);

/// Everything but the score that decides where shoppers see a member, and which changes set it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct State {
    pub availability: Availability,
    pub pin: Option<Pin>,
    pub hide: Option<Hide>,
    /// Whether it keeps its curated position through a recipe's runs.
    pub held: bool,
    pub provenance: Provenance,
}

/// The versions whose changes last did each thing to a member, or 0. Their records say who that
/// was: a person, a campaign or a source.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Provenance {
    pub added: Version,
    /// The version that last placed it by name. Sorts and copies do not count.
    pub placed: Version,
    /// The version that last pinned or unpinned it.
    pub pinned: Version,
    /// The version that last hid or unhid it.
    pub hidden: Version,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, ToSchema)]
pub struct Pin {
    pub position: Position,
    pub until: Option<DateTime<Utc>>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hide {
    pub until: Option<Time>,
}

/// An ordered set of members. Every member is in `Curated`; a served one is in one other lane too.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Lane {
    Curated,
    /// Fills the positions that pins leave free.
    Flowing,
    /// Ordered by pin position: a member's score here is minus that position.
    Pinned,
    Sunk,
}

impl Lane {
    pub const SERVED: [Self; 3] = [Self::Flowing, Self::Pinned, Self::Sunk];
}

impl State {
    pub fn new(availability: Availability) -> Self {
        Self { availability, pin: None, hide: None, held: false, provenance: Provenance::default() }
    }

    /// The lane that serves this member, if any.
    pub fn lane(&self, sold_out: SoldOut) -> Option<Lane> {
        if !self.availability.published || self.hide.is_some() {
            return None;
        }
        match (self.availability.in_stock, sold_out) {
            (false, SoldOut::Hide) => None,
            (false, SoldOut::Sink) => Some(Lane::Sunk),
            _ if self.pin.is_some() => Some(Lane::Pinned),
            _ => Some(Lane::Flowing),
        }
    }

    /// This state without the pin or hide whose time is up.
    pub fn unexpired(self, now: Time) -> Self {
        let is_live = |until: Option<Time>| until.is_none_or(|until| until > now);
        Self {
            pin: self.pin.filter(|pin| is_live(pin.until)),
            hide: self.hide.filter(|hide| is_live(hide.until)),
            ..self
        }
    }
}

impl Member {
    /// The member's score in this lane, or `None` if it is not in the lane.
    pub fn score_in(&self, lane: Lane, sold_out: SoldOut) -> Option<Score> {
        match lane {
            Lane::Curated => Some(self.score),
            _ => self.served(sold_out).filter(|(own, _)| *own == lane).map(|(_, score)| score),
        }
    }

    /// The lane that serves this member, and its score there.
    pub fn served(&self, sold_out: SoldOut) -> Option<(Lane, Score)> {
        Some(match (self.state.lane(sold_out)?, self.state.pin) {
            (Lane::Pinned, Some(pin)) => (Lane::Pinned, Score(-i64::from(pin.position.0))),
            (lane, _) => (lane, self.score),
        })
    }
}
