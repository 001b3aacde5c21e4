//! The business rules, as types and pure functions. Nothing here does I/O.
//!
//! `catalog` has products, and `order` a category's members and the operations on them.
//! `browse` filters and counts them for a shopper. `history`
//! has the changes that those produce, `plan` schedules operations for later, `experiment` tests them, `leaders` ranks
//! by metrics, and `notice` says what needs a person. `engine` loads the inputs, calls these rules and stores the result.

pub mod browse;
pub mod catalog;
pub mod experiment;
pub mod history;
mod ids;
pub mod leaders;
pub mod notice;
mod numbers;
pub mod order;
pub mod permission;
pub mod plan;
mod platform;

pub use catalog::{Availability, Card, Product, ProductEdit, ServedCard};
pub use history::{
    chain::Hash,
    change::{Actor, ActorKind, Cause, Change, Source},
    stamp::Stamp,
};
pub use ids::{CategoryId, MarketId, MetricId, ProductId, RecipeId, SignalId};
pub use numbers::{Position, Score, Time, Version};
pub use order::{
    entry::{Action, Entry},
    member::{
        Absentee, Arrangement, Hide, Hold, Lane, Member, Pin, Predecessor, Provenance, Slot,
        Snapshot, State,
    },
    op::{Op, Ops, Place},
    rules::{Condition, Recipe},
    settings::{NewProducts, Settings, SettingsEdit, SoldOut},
    step::Step,
};
pub use platform::Platform;

pub const MAX_CATEGORY_SIZE: usize = 2_000_000;
pub const MAX_PINS: usize = 1_000;

/// Reads a field that may be left out. `null` is then a value of `T`, or an error if `T` has none.
pub fn present<'de, T, D>(deserializer: D) -> Result<Option<T>, D::Error>
where
    T: serde::Deserialize<'de>,
    D: serde::Deserializer<'de>,
{
    T::deserialize(deserializer).map(Some)
}
