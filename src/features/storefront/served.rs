//! Pages of the served order from Postgres, and the cursors that link them.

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

/// How long a cursor outlives the version that it pages through.
const CURSOR_GRACE: TimeDelta = TimeDelta::minutes(10);
const SIGNATURE_BYTES: usize = 16;
/// How far a continued page looks ahead to make up for products that have gone.
const LOOK_AHEAD: usize = 200;

/// Where a storefront's next page starts, in the order that its first page saw.
#[derive(Clone, Copy)]
pub struct TopCursor {
    pub version: Version,
    pub offset: usize,
}

impl Storefront {
    /// A page of the latest version, or of the one that a cursor names. `None` if that takes a pass
    /// over the category, unless `may_pass`.
    pub(super) async fn read_page(
        &self,
        db: &Db,
        now: View,
        key: &PageKey,
        may_pass: bool,
    ) -> Result<Option<TopPage>> {
        let latest = View::current(now.category.clone());
        let view = match key.continues {
            Some(version) => replaced(db, now, version).await?,
            None => now,
        };
        let order = self.mirror.order(db, &view);
        let shape = match order.shape_in_redis().await? {
            Some(shape) => shape,
            // With no Redis, the tops of small categories are as cheap as ever.
            None if may_pass || view.category.size <= BATCH => order.sql.shape().await?,
            None => return Ok(None),
        };
        let (ranked, next) = match key.continues {
            Some(_) => still_served(&order, &shape, &latest, key).await?,
            None => (
                order.served(&shape, key.offset..key.offset + key.limit).await?,
                key.offset + key.limit,
            ),
        };
        let items = listing::served_items(db, ranked, None).await?;
        let (version, total) = (view.version, shape.total());
        Ok(Some(TopPage {
            version,
            total,
            items,
            next: self.cursor(&key.category, version, next, total),
        }))
    }

    /// To the page that starts at `next`, if there is one.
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

    /// Cursors are signed, as they are the storefront role's only way into the past.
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

async fn replaced(db: &Db, now: View, version: Version) -> Result<View> {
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

/// A page of a replaced order, less the products that shoppers no longer get, and where the next starts.
async fn still_served(
    order: &OrderReader<'_>,
    shape: &LaneSizes,
    now: &View,
    key: &PageKey,
) -> Result<(Vec<(usize, Member)>, usize)> {
    let (mut ranked, mut reached) = (Vec::new(), key.offset);
    // Seldom has any gone, so it looks further only if it has to.
    for reach in [1, LOOK_AHEAD].map(|ahead| key.offset + key.limit + ahead) {
        let slots = order.served_slots(shape, reached..reach).await?;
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
