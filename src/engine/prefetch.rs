//! Prefetches what a small draft needs from both stores at once, so that it takes one round trip.

use std::collections::HashMap;

use futures_util::future::{OptionFuture, join};

use super::Transaction;
use crate::{
    domain::{CategoryId, Member, Ops, ProductId, Slot, Stamp},
    redis::category::Neighbours,
    store::{self, members},
};

/// With more products or ranks in one category than this, one saved round trip makes no difference.
const MAX_PREFETCH: usize = 100;

/// The products that a draft will name, and the ranks that it will move them to.
#[derive(Clone, Default)]
pub struct Wanted {
    pub(super) products: Vec<ProductId>,
    pub(super) ranks: Vec<usize>,
}

impl Wanted {
    pub(super) fn by(ops: &Ops) -> Self {
        Self { products: ops.named(), ranks: ops.destinations() }
    }

    pub(super) fn is_small(&self) -> bool {
        (1..=MAX_PREFETCH).contains(&self.products.len().max(self.ranks.len()))
    }
}

/// Some members of one version of a locked category.
#[derive(Default)]
pub(super) struct Prefetched {
    /// The value is `None` for a product that is known not to be a member.
    products: HashMap<ProductId, Option<Member>>,
    neighbours: Option<Neighbours>,
}

impl Prefetched {
    /// Reads the products, their neighbours, and the members around the ranks. The Redis read need not wait
    /// for the lock, as its stamp shows afterwards whether it saw the locked version.
    pub async fn read(tx: &Transaction, id: &CategoryId, wanted: &Wanted) -> store::Result<Self> {
        let Wanted { products, ranks } = wanted;
        let neighbours = wanted.is_small().then_some(async {
            tx.mirror.redis.category(id).neighbours(products, ranks).await.ok().flatten()
        });
        let (neighbours, members) =
            join(OptionFuture::from(neighbours), members::find(tx, id, products)).await;
        let mut products: HashMap<_, _> = products.iter().map(|id| (id.clone(), None)).collect();
        products.extend(members?.into_iter().map(|member| (member.product.clone(), Some(member))));
        Ok(Self { products, neighbours: neighbours.flatten() })
    }

    pub fn knows(&self, named: &[ProductId]) -> bool {
        named.iter().all(|product| self.products.contains_key(product))
    }

    pub fn members(&self, named: &[ProductId]) -> Vec<Member> {
        named.iter().filter_map(|product| self.products[product].clone()).collect()
    }

    /// The prefetched neighbours with their ranks, or none if Redis was not at this stamp.
    pub fn slots(&self, stamp: Stamp) -> &[(usize, Slot)] {
        self.neighbours.as_ref().filter(|it| it.stamp == stamp).map_or(&[], |it| &it.slots)
    }
}
