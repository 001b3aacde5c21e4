//! Pages of the served order from Postgres, and the cursors that link them.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use chrono::TimeDelta;
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use super::Storefront;
use crate::{
    error::Result,
    features::{
        listing::{self, ServedItem, TopPage},
        paging::invalid_cursor,
    },
    mirror::view::{Point, View},
    ranking::{CategoryId, Version},
    refusal::{Refusal, refuse},
    store::{Db, categories, changes, members},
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
    pub(super) async fn top_page(
        &self,
        db: &Db,
        view: &View,
        offset: usize,
        limit: usize,
    ) -> Result<TopPage> {
        let TopPage { version, total, items, .. } =
            listing::served_page(db, &self.mirror.order(db, view), None, offset, limit).await?;
        Ok(self.page_of(&view.category.id, version, total, items, offset + limit))
    }

    /// A page of a version since replaced, less the products that shoppers no longer get.
    pub async fn continued_page(
        &self,
        db: &Db,
        now: View,
        cursor: TopCursor,
        limit: usize,
    ) -> Result<TopPage> {
        let (id, TopCursor { version, offset }) = (now.category.id.clone(), cursor);
        let replaced = changes::link(db, &id, version.next()).await?;
        let earliest = categories::now(db).await? - CURSOR_GRACE;
        if version != now.version && replaced.is_none_or(|(_, at)| at < earliest) {
            refuse!(
                CursorExpired,
                "the order that this `cursor` pages through is gone; start from the first page"
            );
        }
        let then = View::past(db, now.category, Point::Version(version)).await?;
        let order = self.mirror.order(db, &then);
        let shape = order.shape().await?;
        let reach = offset + limit + LOOK_AHEAD;
        let ranked = order.served(&shape, offset..reach).await?;

        let ids: Vec<_> = ranked.iter().map(|(_, member)| member.product.clone()).collect();
        let mut served = members::find(db, &id, &ids).await?;
        served.retain(|member| member.state.lane(now.sold_out).is_some());
        let mut served: std::collections::HashMap<_, _> =
            served.into_iter().map(|m| (m.product.clone(), m)).collect();
        let still = ranked
            .into_iter()
            .filter_map(|(rank, then)| Some((rank, served.remove(&then.product)?)));
        let mut ranked: Vec<_> = still.collect();
        let next = ranked.get(limit).map_or(reach, |(rank, _)| *rank);
        ranked.truncate(limit);
        Ok(self.page_of(
            &id,
            version,
            shape.total(),
            listing::served_items(db, ranked, None).await?,
            next,
        ))
    }

    pub fn page_of(
        &self,
        id: &CategoryId,
        version: Version,
        total: usize,
        items: Vec<ServedItem>,
        next: usize,
    ) -> TopPage {
        let next = (next < total).then(|| {
            let place = [&version.0.to_be_bytes()[..], &(next as u32).to_be_bytes()].concat();
            let signature = self.signer(id, &place).finalize().into_bytes();
            BASE64_URL_SAFE_NO_PAD.encode([&place, &signature[..SIGNATURE_BYTES]].concat())
        });
        TopPage { version, total, items, next }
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
        let signer = Hmac::new_from_slice(&self.mirror.watch.cursor_key())
            .expect("HMAC takes a key of any length");
        signer.chain_update(id.as_ref()).chain_update([0]).chain_update(place)
    }
}
