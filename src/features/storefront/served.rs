use std::collections::HashMap;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use chrono::TimeDelta;
use futures_util::try_join;
use hmac::{Hmac, Mac};
use sha2::Sha256;

use super::{Storefront, top::PageKey};
use crate::{
    auth::signed,
    domain::{CategoryId, Member, Version, order::served::LaneSizes},
    error::Result,
    features::{
        listing::{self, TopPage},
        paging::invalid_cursor,
    },
    mirror::{
        order::OrderReader,
        view::{Point, View},
    },
    refusal::{Refusal, refuse},
    store::{BATCH, Db, categories, changes, members},
};

/// How long a cursor stays valid after its version has been replaced.
const CURSOR_GRACE: TimeDelta = TimeDelta::minutes(10);
const SIGNATURE_BYTES: usize = 16;
/// How far a continued page reads ahead to replace products that are no longer served.
const LOOK_AHEAD: usize = 200;

/// Where a storefront's next page starts, in the version that its first page showed.
#[derive(Clone, Copy)]
pub struct TopCursor {
    pub version: Version,
    pub offset: usize,
}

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
            Some(version) => view_for_cursor(db, now, version).await?,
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
        Ok(Some(TopPage {
            version,
            total,
            items,
            next: self.cursor(&key.category, version, next, total),
        }))
    }

    /// Returns the signed cursor of the page that starts at `next`, if there is such a page.
    pub(super) fn cursor(
        &self,
        id: &CategoryId,
        version: Version,
        next: usize,
        total: usize,
    ) -> Option<String> {
        (next < total).then(|| {
            let place = [&version.0.to_be_bytes()[..], &(next as u32).to_be_bytes()].concat();
            let signature = self.signer(id, &place).finalize().into_bytes();
            BASE64_URL_SAFE_NO_PAD.encode([&place, &signature[..SIGNATURE_BYTES]].concat())
        })
    }

    /// Verifies a cursor. Cursors are signed because they let the storefront role read a past version.
    pub fn read_cursor(&self, id: &CategoryId, cursor: &str) -> Result<TopCursor, Refusal> {
        let read = || {
            let bytes = BASE64_URL_SAFE_NO_PAD.decode(cursor).ok()?;
            let (place, signature) = bytes.split_last_chunk::<SIGNATURE_BYTES>()?;
            self.signer(id, place).verify_truncated_left(signature).ok()?;
            let (version, offset) = place.split_first_chunk()?;
            let offset = u32::from_be_bytes(offset.try_into().ok()?) as usize;
            Some(TopCursor { version: Version(i64::from_be_bytes(*version)), offset })
        };
        read().ok_or_else(invalid_cursor)
    }

    fn signer(&self, id: &CategoryId, place: &[u8]) -> Hmac<Sha256> {
        signed::signer(&self.mirror.identity.signing_key(), id.as_ref(), place)
    }
}

async fn view_for_cursor(db: &Db, now: View, version: Version) -> Result<View> {
    let (replaced, time) =
        try_join!(changes::hash_at(db, &now.category.id, version.next()), categories::now(db))?;
    if version != now.version && replaced.is_none_or(|(_, at)| at < time - CURSOR_GRACE) {
        refuse!(
            CursorExpired,
            "the order that this `cursor` pages through is gone; start from the first page"
        );
    }
    View::past(db, now.category, Point::Version(version)).await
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
