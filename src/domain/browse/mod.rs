//! A shopper's category page: filtered, counted, sorted and in their market.
//!
//! A `query` is answered from an `index` of the category. That keeps products apart from their `order`, so
//! that a move touches no filter, and a write to a product touches only that product's `terms`. Each term has
//! a `posting` of the products that have it, and a `search` combines those as bit sets.

mod index;
mod order;
mod posting;
mod query;
mod search;
mod terms;

pub use index::{CategoryIndex, IndexedFields};
pub use order::{Row, Slot};
pub use query::{BrowseQuery, Field, PageSort, PublicFields};
pub use search::{FacetCounts, FacetValue, Matches};
