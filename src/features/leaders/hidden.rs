//! The products that are hidden in all their categories, which public rankings of the whole shop leave out.
//!
//! A hide is a category's change, and no part of a metric's stamp. So Redis ranks these products too, and they
//! are taken out as a page is read.

use std::{
    collections::BTreeSet,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    sync::Arc,
};

use super::Leaders;
use crate::{
    domain::{
        ProductId,
        leaders::{Ranked, RankingSlice},
    },
    error::Result,
    store::leaders,
};

/// The most that is read from Redis in order to take hidden products out. Postgres ranks any more.
const MAX_READ: usize = 1_000;

#[derive(Default)]
pub struct HiddenProducts {
    products: BTreeSet<ProductId>,
    pub digest: u64,
    /// How many changes of categories the instance knew of when these were read.
    changes: u64,
}

impl Leaders {
    /// Reads them again if any category has changed. While Postgres is unreachable, the last known ones serve.
    pub(super) async fn hidden_products(&self, is_fresh: bool) -> Result<Arc<HiddenProducts>> {
        let changes = self.mirror.known.changes();
        let mut last = self.hidden.lock().await;
        if let Some(last) = last.as_ref().filter(|last| last.changes >= changes || !is_fresh) {
            return Ok(last.clone());
        }
        let changes = self.mirror.known.changes();
        match async { leaders::hidden_everywhere(&self.reads.get().await?).await }.await {
            Ok(products) => {
                let digest = BuildHasherDefault::<DefaultHasher>::new().hash_one(&products);
                Ok(last.insert(Arc::new(HiddenProducts { products, digest, changes })).clone())
            }
            Err(error) => Ok(last.clone().ok_or(error)?),
        }
    }
}

impl HiddenProducts {
    /// What to read from Redis for a slice, or `None` if Postgres must rank it.
    pub(super) fn widen(&self, slice: &RankingSlice) -> Option<RankingSlice> {
        match slice {
            _ if self.products.is_empty() => Some(slice.clone()),
            RankingSlice::Page { offset, limit } => {
                let limit = offset + limit + self.products.len();
                (limit <= MAX_READ).then_some(RankingSlice::Page { offset: 0, limit })
            }
            RankingSlice::Around { .. } => None,
        }
    }

    /// Turns what was read for [`Self::widen`] into the slice, ranked as if the hidden products were not there.
    pub(super) fn narrow(&self, slice: &RankingSlice, mut read: Vec<Ranked>) -> Vec<Ranked> {
        let (RankingSlice::Page { offset, limit }, false) = (slice, self.products.is_empty())
        else {
            return read;
        };
        let gone = Vec::from_iter(
            read.extract_if(.., |it| self.products.contains(&it.card.id)).map(|it| it.rank),
        );
        let rerank = |it: Ranked| Ranked {
            rank: it.rank - gone.partition_point(|rank| *rank < it.rank),
            ..it
        };
        read.into_iter().skip(*offset).take(*limit).map(rerank).collect()
    }
}
