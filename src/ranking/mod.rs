//! The rules of ordering. Nothing here does I/O.

pub mod chain;
pub mod diff;
pub mod draft;
mod entry;
pub mod exposure;
mod ids;
mod increasing;
pub mod leaders;
mod member;
mod numbers;
mod op;
pub mod period;
mod product;
pub mod scores;
pub mod served;
mod settings;
pub mod signal;
pub mod sort;
pub mod timeline;
pub mod undo;

pub use entry::{Action, Entry};
pub use ids::{CategoryId, MetricId, ProductId, SignalId};
pub use member::{Availability, Hide, Lane, Member, Pin, Slot, State};
pub use numbers::{Position, Score, Time, Version};
pub use op::{Op, Ops, Place};
pub use product::{Card, Product, ProductEdit};
pub use settings::{NewProducts, Settings, SettingsEdit, SoldOut};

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
