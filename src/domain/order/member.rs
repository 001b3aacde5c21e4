use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::{Availability, Position, ProductId, Score, SoldOut, Time, Version};

#[derive(Debug, Clone, PartialEq)]
pub struct Member {
    pub product: ProductId,
    pub score: Score,
    pub state: State,
}

/// A product that a rule, a pull or a complete import took out. It keeps its state and its place.
#[derive(Debug, Clone, PartialEq)]
pub struct Absentee {
    pub product: ProductId,
    pub after: Predecessor,
    pub state: State,
}

/// The member or absentee that an absentee comes directly after, or `None` at the top.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Predecessor(pub Option<ProductId>);

/// Where each product of a category is, without scores.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Arrangement {
    /// In curated order.
    pub members: Vec<ProductId>,
    pub absentees: Vec<(ProductId, Predecessor)>,
}

/// A whole category at one version.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Snapshot {
    pub arrangement: Arrangement,
    /// Those of the members, and then those of the absentees.
    pub states: Vec<State>,
}

/// A product and its score in one [`Lane`].
pub type Slot = (ProductId, Score);

/// Everything but the score that decides where shoppers see a member, and which changes set it.

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct State {
    /// A saved state leaves this out, since the catalog has the say.
    #[serde(skip)]
    pub availability: Availability,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pin: Option<Pin>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hide: Option<Hide>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hold: Option<Hold>,
    /// Whether it was last placed at the very end. If it is fixed, it stays there.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub put_last: bool,
    /// The position that a fixed product is to have again, after it or others have been away. With `put_last`,
    /// it counts from the end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owed: Option<Position>,
    pub provenance: Provenance,
}

/// The versions whose changes last did each thing to a member, or 0. Their records say who that
/// was: a person, a campaign or a source.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    pub added: Version,
    /// The version that last placed it by name. Sorts and copies do not count.
    pub placed: Version,
    /// The version that last pinned or unpinned it.
    pub pinned: Version,
    /// The version that last hid or unhid it.
    pub hidden: Version,
    /// The version that last held or released it.
    pub held: Version,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Pin {
    pub position: Position,
    pub until: Option<DateTime<Utc>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Hide {
    pub until: Option<Time>,
}

/// Keeps a member at its curated position through sorts and automatic changes.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Hold {
    pub until: Option<Time>,
}

impl Hold {
    /// The end as it is stored and hashed. A number reads the same in every time zone.
    pub fn until_micros(self) -> Option<i64> {
        self.until.map(|until| until.timestamp_micros())
    }
}

/// As it is stored and hashed: no product has the empty id.
impl AsRef<str> for Predecessor {
    fn as_ref(&self) -> &str {
        self.0.as_ref().map_or("", ProductId::as_ref)
    }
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
        let provenance = Provenance::default();
        Self {
            availability,
            pin: None,
            hide: None,
            hold: None,
            put_last: false,
            owed: None,
            provenance,
        }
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

    /// This state without the pin, hide or hold whose time is up.
    pub fn unexpired(self, now: Time) -> Self {
        let is_live = |until: Option<Time>| until.is_none_or(|until| until > now);
        Self {
            pin: self.pin.filter(|pin| is_live(pin.until)),
            hide: self.hide.filter(|hide| is_live(hide.until)),
            hold: self.hold.filter(|hold| is_live(hold.until)),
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
