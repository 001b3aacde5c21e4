//! Builds pages with filters, facets, a sort or a market, from the category's index.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
    time::Instant,
};

use futures_util::try_join;

use super::{
    Storefront, cursor,
    cursor::TopCursor,
    top::{PageKey, PageParts},
    whole::WholeOrder,
};
use crate::{
    compute::compute,
    domain::{
        CategoryId, MAX_CATEGORY_SIZE,
        browse::{BrowseQuery, FacetCounts, Matches, PublicFields, Row, Slot},
    },
    error::Result,
    features::{paging, paging::Window},
    mirror::{
        cache::{CachedPage, Fill},
        indexes::{IndexKey, Indexed, SharedIndex},
        view::{Point, View},
    },
    store::{catalog_history, categories, categories::Category, products, products::Deleted},
    workload::Workload,
};

impl Storefront {
    pub fn public_fields(&self) -> &PublicFields {
        &self.indexes.public
    }

    /// Returns a [`TopPage`](crate::features::listing::TopPage) as JSON. Its `next` is not signed, so it is not for a storefront.
    pub async fn past_page(
        &self,
        id: &CategoryId,
        point: Point,
        query: &BrowseQuery,
        window: &Window,
    ) -> Result<Vec<u8>> {
        self.mirror.check_market(query.market.as_ref()).await?;
        let (first, db) = (window.offset()?, self.reads.of(Workload::Reports).snapshot().await?);
        let view = View::of(&db, id, Some(point)).await?;
        let index = self.indexes.of_past(&db, &view, query.market.clone()).await?;
        let (matches, end) = (Matches::new(&index, query), first + window.paging.limit);
        let slots = matches.in_order(index.order(query.sort), 0).take(end).skip(first);
        let (cards, total) = (slots.map(|(_, slot)| index.card(slot)).collect(), matches.total());
        let (next, facets) = ((end < total).then(|| paging::cursor(end)), facets(&matches, query));
        Ok(PageParts { version: view.version, name: &view.name, total, first, cards, next, facets }
            .splice())
    }

    pub(super) async fn fill_from_index(
        &self,
        key: &PageKey,
        query: &BrowseQuery,
        category: &Category,
        started: Instant,
    ) -> Fill {
        let is_for_staff = query.private_field(self.public_fields()).is_some();
        let index_key =
            IndexKey { category: key.category.clone(), market: query.market.clone(), is_for_staff };
        let (shared, mut failure) = match self.indexes.current(&index_key, category).await {
            Ok(shared) => (shared, None),
            Err((error, Some(old))) => (old, Some(error)),
            Err((error, None)) => return Fill::Failed(error, None),
        };
        let mut past = None;
        if let Some(cursor) = key.continues {
            match Box::pin(self.order_of(&shared, &key.category, query, cursor)).await {
                Ok(order) => past = Some(order),
                Err(error) => return Fill::Failed(failure.take().unwrap_or(error), None),
            }
        }
        let indexed = shared.read();
        // A page takes about as long as other work does for a tenth of the rows.
        let json = compute(indexed.index.slots() / 10, || {
            self.page_json(key, query, &indexed, past.as_deref())
        });
        let version = key.continues.map_or(indexed.stamp.version, |cursor| cursor.version);
        let page = CachedPage::of_json(json, version, category.digest, started);
        match failure {
            Some(error) => Fill::Failed(error, Some(page)),
            None => Fill::Current(page),
        }
    }

    fn page_json(
        &self,
        key: &PageKey,
        query: &BrowseQuery,
        indexed: &Indexed,
        past: Option<&[Slot]>,
    ) -> Vec<u8> {
        let (index, matches) = (&indexed.index, Matches::new(&indexed.index, query));
        let order = past.unwrap_or_else(|| index.order(query.sort));
        if key.is_whole() {
            let ids = matches.in_order(order, 0).map(|(_, slot)| index.id(slot).clone()).collect();
            return serde_json::to_vec(&WholeOrder { version: indexed.stamp.version, ids })
                .expect("an order is JSON");
        }
        let start = key.continues.unwrap_or_else(|| TopCursor {
            revision: if follows_details(query) { indexed.revision } else { 0 },
            shown: key.offset,
            total: matches.total(),
            ..TopCursor::new(indexed.stamp.version, 0)
        });
        let mut slots = matches.in_order(order, start.offset).skip(if key.continues.is_some() {
            0
        } else {
            key.offset
        });
        let cards = slots.by_ref().take(key.limit).map(|(_, slot)| index.card(slot)).collect();
        let next = slots.next().map(|(offset, _)| {
            self.sign(key, TopCursor { offset, shown: start.shown + key.limit, ..start })
        });
        let TopCursor { version, total, shown: first, .. } = start;
        PageParts {
            version,
            name: &indexed.name,
            total,
            first,
            cards,
            next,
            facets: facets(&matches, query),
        }
        .splice()
    }

    /// The order that a cursor pages through.
    async fn order_of(
        &self,
        shared: &SharedIndex,
        id: &CategoryId,
        query: &BrowseQuery,
        cursor: TopCursor,
    ) -> Result<Arc<[Slot]>> {
        let key = (cursor.version, cursor.revision, query.sort);
        // The rows are taken before Postgres is asked, so that what it says was written since covers all that they have.
        let present = {
            let indexed = shared.read();
            let has_same_details = !follows_details(query) || indexed.revision == cursor.revision;
            match indexed.past_order(key) {
                Some(order) => return Ok(order),
                None if indexed.stamp.version == cursor.version && has_same_details => {
                    return Ok(indexed.keep_past_order(key, indexed.index.order(query.sort).into()));
                }
                None => indexed.index.rows(),
            }
        };
        let db = self.reads.of(Workload::ShopperScans).snapshot().await?;
        let view = cursor.view(&db, View::of(&db, id, None).await?).await?;
        let then = view.in_postgres(&db);
        let mut written = then.written_since(MAX_CATEGORY_SIZE).await?.unwrap_or_default();
        if follows_details(query) {
            let (edited, now) = try_join!(
                catalog_history::members_written_after(&db, id, cursor.revision),
                categories::now(&db)
            )?;
            if edited
                .iter()
                .any(|(_, revision)| *revision < (now - cursor::GRACE).timestamp_micros())
            {
                return Err(cursor::expired().into());
            }
            written.extend(edited.into_iter().map(|(product, _)| product));
            written.sort_unstable();
            written.dedup();
        }
        let members = then.find(&written).await?;
        let mut details = match follows_details(query) {
            true => catalog_history::at_revision(&db, &written, cursor.revision).await?,
            false => products::find(&db, &written, Deleted::Included).await?,
        };
        let mut rows = HashMap::<_, _>::from_iter(members.into_iter().filter_map(|member| {
            let product =
                details.remove(&member.product)?.with_availability(member.state.availability);
            Some((
                member.product.clone(),
                Row::new(&member, &product.in_market(query.market.as_ref())),
            ))
        }));
        let rows =
            written.into_iter().map(|product| (product.clone(), rows.remove(&product))).collect();
        let indexed = shared.read();
        let order = compute(indexed.index.slots(), || {
            indexed.index.past_order(present, rows, view.sold_out, query.sort)
        });
        Ok(indexed.keep_past_order(key, order.into()))
    }
}

/// Whether writes to products can alter the page's order without a new version.
fn follows_details(query: &BrowseQuery) -> bool {
    query.market.is_some() || query.sort.is_some()
}

fn facets(matches: &Matches, query: &BrowseQuery) -> Option<BTreeMap<String, FacetCounts>> {
    (!query.facets.is_empty()).then(|| matches.facets())
}
