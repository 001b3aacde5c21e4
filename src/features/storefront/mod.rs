//! What shoppers get.

pub mod served;
pub mod top;
pub mod whole;

use std::sync::Arc;

use self::top::PageKey;
use crate::{
    mirror::{Mirror, cache::PageCache},
    store::Pool,
};

pub struct Storefront {
    pub(crate) reads: Pool,
    /// For reads that pass over a whole category.
    pub(crate) passes: Pool,
    pub(crate) mirror: Mirror,
    pub(crate) pages: Arc<PageCache<PageKey>>,
}
