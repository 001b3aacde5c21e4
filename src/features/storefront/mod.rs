//! The read path for shoppers, which serves a category's order.
//!
//! `top` answers from the cache of encoded pages, then Redis, then Postgres, and checks each against the
//! mirror's known state. `served` builds pages from Postgres, and `browse` builds those with filters, a sort or a
//! market from the category's index. A `cursor` keeps a shopper on one version while the order changes. `whole`
//! lists the entire order as ids, for a shop's own search engine.

mod browse;
pub mod cursor;
mod served;
pub mod top;
pub mod whole;

use std::sync::Arc;

use self::top::PageKey;
use crate::{
    mirror::{Mirror, cache::PageCache, indexes::Indexes},
    workload::ReadPools,
};

pub struct Storefront {
    pub(crate) reads: ReadPools,
    pub(crate) mirror: Mirror,
    pub(crate) indexes: Arc<Indexes>,
    pub(crate) pages: PageCache<PageKey>,
}
