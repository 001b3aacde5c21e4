//! A row of history: what a change did to one member.

use serde::{Deserialize, Serialize};
use strum::{AsRefStr, EnumString};
use utoipa::ToSchema;

use crate::domain::{Absentee, Member, Position, Predecessor, ProductId, Score, State};

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    ToSchema,
    AsRefStr,
    EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Action {
    Add,
    Move,
    Swap,
    Remove,
    Pin,
    Unpin,
    Hide,
    Show,
    Hold,
    Release,
    SellOut,
    Restock,
    Publish,
    Unpublish,
    Respace,
    Settings,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    pub product: ProductId,
    pub action: Action,
    /// Whatever else the same change did to this member.
    pub also: Vec<Action>,
    pub from: Option<Position>,
    pub to: Option<Position>,
    pub old_score: Option<Score>,
    pub new_score: Option<Score>,
    /// The state after the change; for a removed member, the one it left with.
    pub state: State,
    /// Set if the product is away after the change.
    pub away: Option<Predecessor>,
}

impl Action {
    /// The actions that merchandisers take, as opposed to stock updates and maintenance.
    pub const CURATING: [Self; 10] = [
        Self::Add,
        Self::Move,
        Self::Swap,
        Self::Remove,
        Self::Pin,
        Self::Unpin,
        Self::Hide,
        Self::Show,
        Self::Hold,
        Self::Release,
    ];

    pub fn places(self) -> bool {
        matches!(self, Self::Add | Self::Move | Self::Swap | Self::Remove)
    }

    /// The actions between two states. The three flags force one for an equal pin, hide or hold.
    pub(crate) fn between(
        old: &State,
        new: &State,
        [repinned, rehidden, reheld]: [bool; 3],
    ) -> impl Iterator<Item = Self> + use<> {
        let flip =
            |differs: bool, is_on: bool, on, off| differs.then_some(if is_on { on } else { off });
        let (was, is) = (old.availability, new.availability);
        [
            flip(repinned || old.pin != new.pin, new.pin.is_some(), Self::Pin, Self::Unpin),
            flip(rehidden || old.hide != new.hide, new.hide.is_some(), Self::Hide, Self::Show),
            flip(reheld || old.hold != new.hold, new.hold.is_some(), Self::Hold, Self::Release),
            flip(was.published != is.published, is.published, Self::Publish, Self::Unpublish),
            flip(was.in_stock != is.in_stock, is.in_stock, Self::Restock, Self::SellOut),
        ]
        .into_iter()
        .flatten()
    }
}

impl Entry {
    pub fn actions(&self) -> impl Iterator<Item = Action> {
        std::iter::once(self.action).chain(self.also.iter().copied())
    }

    pub fn also_joined(&self) -> String {
        self.also.iter().map(Action::as_ref).collect::<Vec<_>>().join(",")
    }

    pub fn absentee(&self) -> Option<Absentee> {
        Some(Absentee {
            product: self.product.clone(),
            after: self.away.clone()?,
            state: self.state,
        })
    }

    /// The member after the change, or `None` if it was removed.
    pub fn member(&self) -> Option<Member> {
        Some(Member { product: self.product.clone(), score: self.new_score?, state: self.state })
    }
}
