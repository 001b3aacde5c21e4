//! What a draft needs of both stores, asked of them side by side.

use std::collections::HashMap;

use futures_util::future::{OptionFuture, join};

use crate::{
    domain::{CategoryId, Member, ProductId, Slot, Stamp},
    mirror::Mirror,
    redis::category::Neighbours,
    store::{self, Db, members},
};

/// For more products or places than this, one round trip saved is nothing.
pub(super) const MAX_PREFETCH: usize = 10;

/// Of one version of a locked category.
#[derive(Default)]
pub(super) struct Prefetched {
    /// `None` for a product that is known to be no member.
    products: HashMap<ProductId, Option<Member>>,
    neighbours: Option<Neighbours>,
}

impl Prefetched {
    /// Reads these products, their neighbours, and the members around these ranks. Redis need not
    /// wait for the lock, as its stamp says afterwards whether it had the locked version.
    pub async fn read(
        (db, mirror): (&Db, &Mirror),
        id: &CategoryId,
        named: &[ProductId],
        ranks: &[usize],
    ) -> store::Result<Self> {
        let neighbours =
            (1..=MAX_PREFETCH).contains(&named.len().max(ranks.len())).then_some(async {
                mirror.redis.category(id).neighbours(named, ranks).await.ok().flatten()
            });
        let (neighbours, members) =
            join(OptionFuture::from(neighbours), members::find(db, id, named)).await;
        let products = named.iter().map(|product| (product.clone(), None)).collect();
        let mut prefetched = Self { products, neighbours: neighbours.flatten() };
        members?.into_iter().for_each(|member| prefetched.add(member));
        Ok(prefetched)
    }

    pub fn add(&mut self, member: Member) {
        self.products.insert(member.product.clone(), Some(member));
    }

    pub fn knows(&self, named: &[ProductId]) -> bool {
        named.iter().all(|product| self.products.contains_key(product))
    }

    /// Those of the products that are members.
    pub fn members(&self, named: &[ProductId]) -> Vec<Member> {
        named.iter().filter_map(|product| self.products[product].clone()).collect()
    }

    /// By rank, the members that Redis showed at this stamp.
    pub fn slots(&self, stamp: Stamp) -> &[(usize, Slot)] {
        self.neighbours.as_ref().filter(|it| it.stamp == stamp).map_or(&[], |it| &it.slots)
    }
}
