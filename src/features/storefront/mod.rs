//! What shoppers get.

pub mod served;
pub mod top;
pub mod whole;

use self::top::PageKey;
use crate::{
    mirror::{Mirror, cache::Pages},
    store::Pool,
};

pub struct Storefront {
    pub(crate) reads: Pool,
    pub(crate) mirror: Mirror,
    pub(crate) pages: Pages<PageKey>,
}
