//! What shoppers get.

pub mod served;
pub mod top;
pub mod whole;

use self::top::PageKey;
use crate::{
    mirror::{Mirror, cache::PageCache},
    workload::ReadPools,
};

pub struct Storefront {
    pub(crate) reads: ReadPools,
    pub(crate) mirror: Mirror,
    pub(crate) pages: PageCache<PageKey>,
}
