use std::collections::HashMap;

use super::{Storefront, cursor::TopCursor, top::PageKey};
use crate::{
    domain::{Member, order::served::LaneSizes},
    error::Result,
    features::{listing, listing::TopPage},
    mirror::{order::OrderReader, view::View},
    store::{BATCH, Db, members},
};

/// How far a continued page reads ahead to replace products that are no longer served.
const LOOK_AHEAD: usize = 200;

impl Storefront {
    /// Reads a page of the latest version or the cursor's. Returns `None` if that needs a scan and not `may_scan`.
    pub(super) async fn read_page(
        &self,
        db: &Db,
        now: View,
        key: &PageKey,
        may_scan: bool,
    ) -> Result<Option<TopPage>> {
        let latest = View::current(now.category.clone());
        let view = match key.continues {
            Some(cursor) => cursor.view(db, now).await?,
            None => now,
        };
        let order = self.mirror.order(db, &view);
        let sizes = match order.lane_sizes_in_redis().await? {
            Some(sizes) => sizes,
            // A small category is cheap to scan, so it needs no permission.
            None if may_scan || view.category.size <= BATCH => order.sql.lane_sizes().await?,
            None => return Ok(None),
        };
        let (ranked, next) = match key.continues {
            Some(_) => still_served(&order, &sizes, &latest, key).await?,
            None => (
                order.served(&sizes, key.offset..key.offset + key.limit).await?,
                key.offset + key.limit,
            ),
        };
        let items = listing::served_items(db, ranked, None).await?;
        let (version, total) = (view.version, sizes.total());
        let next = (next < total).then(|| self.sign(key, TopCursor::new(version, next)));
        Ok(Some(TopPage { version, name: latest.name, total, items, next, facets: None }))
    }
}

/// Reads a page of a replaced version, without products that are no longer served. Also returns the next offset.
async fn still_served(
    order: &OrderReader<'_>,
    sizes: &LaneSizes,
    now: &View,
    key: &PageKey,
) -> Result<(Vec<(usize, Member)>, usize)> {
    let (mut ranked, mut reached) = (Vec::new(), key.offset);
    // Products are seldom missing, so the look-ahead is read only when it is needed.
    for reach in [1, LOOK_AHEAD].map(|ahead| key.offset + key.limit + ahead) {
        let slots = order.served_slots(sizes, reached..reach).await?;
        let ids: Vec<_> = slots.iter().map(|(_, (product, _))| product.clone()).collect();
        let served = members::find(order.sql.db, &key.category, &ids).await?.into_iter();
        let served = served.filter(|member| member.state.lane(now.sold_out).is_some());
        let mut served: HashMap<_, _> =
            served.map(|member| (member.product.clone(), member)).collect();
        ranked.extend(
            slots.into_iter().filter_map(|(rank, (id, _))| Some((rank, served.remove(&id)?))),
        );
        reached = reach;
        if ranked.len() > key.limit {
            break;
        }
    }
    let next = ranked.get(key.limit).map_or(reached, |(rank, _)| *rank);
    ranked.truncate(key.limit);
    Ok((ranked, next))
}
