//! Reads a whole listing that is paged by offset, while the shop goes on changing.

use std::collections::HashSet;

use futures_util::{Stream, stream};

use super::{Result, ShopError};

/// How often one listing may step back before it is given up.
const MAX_STEPS_BACK: usize = 20;

pub struct OffsetPage<T> {
    pub items: Vec<T>,
    pub total: usize,
}

/// Returns every item that existed throughout, once. `fetch` takes an offset, and must sort by id.
///
/// A deletion shifts later items to earlier offsets, which would skip one. So each page must begin with an item
/// that has been seen, and otherwise the listing steps back.
pub async fn read_all<T, F>(id: fn(&T) -> &str, fetch: impl Fn(usize) -> F) -> Result<Vec<T>>
where
    F: Future<Output = Result<OffsetPage<T>>>,
{
    let (mut all, mut seen) = (Vec::new(), HashSet::new());
    let (mut offset, mut steps_back) = (0, 0);
    loop {
        let OffsetPage { items, total } = fetch(offset).await?;
        let joins = offset == 0 || items.first().is_some_and(|first| seen.contains(id(first)));
        let end = offset + items.len();
        if joins {
            all.extend(items.into_iter().filter(|item| seen.insert(id(item).to_owned())));
            if end >= total {
                return Ok(all);
            }
        }
        if joins && end > offset + 1 {
            offset = end - 1;
        } else if steps_back < MAX_STEPS_BACK {
            steps_back += 1;
            offset = offset.saturating_sub(1 << steps_back);
        } else {
            return Err(ShopError::new(
                "a listing from the shop broke off, or kept changing while it was read",
            ));
        }
    }
}

/// Yields the pages of a listing from which nothing is deleted. An item may come twice.
pub fn pages<T, F>(fetch: impl Fn(usize) -> F + Copy) -> impl Stream<Item = Result<Vec<T>>>
where
    F: Future<Output = Result<OffsetPage<T>>>,
{
    stream::try_unfold(Some(0), move |offset| async move {
        let Some(offset) = offset else { return Ok(None) };
        let OffsetPage { items, total } = fetch(offset).await?;
        let end = offset + items.len();
        Ok(Some((items, (offset < end && end < total).then_some(end))))
    })
}

#[cfg(test)]
mod tests {
    use parking_lot::Mutex;
    use proptest::prelude::*;

    use super::*;

    fn run<T>(work: impl Future<Output = T>) -> T {
        futures_util::FutureExt::now_or_never(work).unwrap()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn nothing_that_stays_is_skipped(edits in prop::collection::vec(prop::collection::vec(0..80_u8, 0..5), 0..8)) {
            let first = Vec::from_iter((0..80).step_by(2));
            let shop = Mutex::new((std::collections::BTreeSet::from_iter(first.clone()), edits.iter()));
            // Each edit deletes an item, or adds it.
            let fetch = |offset| {
                let (items, edits) = &mut *shop.lock();
                let page = items.iter().skip(offset).take(7).map(u8::to_string).collect();
                let page = OffsetPage { items: page, total: items.len() };
                for id in edits.next().into_iter().flatten() {
                    let _ = items.remove(id) || items.insert(*id);
                }
                async { Ok(page) }
            };
            let read = run(read_all(String::as_str, fetch)).unwrap();
            for id in first.iter().filter(|id| !edits.concat().contains(id)) {
                prop_assert_eq!(read.iter().filter(|it| **it == id.to_string()).count(), 1);
            }
        }
    }

    #[test]
    fn a_listing_that_ends_early_is_an_error() {
        let fetch = async |offset| {
            Ok(OffsetPage {
                items: Vec::from_iter((offset..5).map(|n: usize| n.to_string())),
                total: 9,
            })
        };
        assert!(run(read_all(String::as_str, fetch)).is_err());
    }
}
