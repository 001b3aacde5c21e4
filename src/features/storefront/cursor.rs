//! Cursors of the served order. They are signed, because they let the storefront role read a past version.

use base64::prelude::*;
use bytes::Buf;
use chrono::TimeDelta;
use futures_util::try_join;
use hmac::{Hmac, Mac};
use sha2::Sha256;

use super::{Storefront, top::PageKey};
use crate::{
    auth::signed,
    domain::Version,
    error::Result,
    features::paging::invalid_cursor,
    mirror::view::{Point, View},
    refusal::{Refusal, refusal},
    store::{Db, categories, changes},
};

/// How long a cursor stays valid after what it pages through has been replaced.
pub(super) const GRACE: TimeDelta = TimeDelta::minutes(10);
const SIGNATURE_BYTES: usize = 16;

/// Where a storefront's next page starts, in the order that its first page showed.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct TopCursor {
    pub version: Version,
    /// The rank in that order, among all products.
    pub offset: usize,
    /// The rest is for a page from an index. Prices, and a market's stock, are in that order as of this revision.
    pub(super) revision: i64,
    /// How many matches the pages so far have had, and how many the first counted.
    pub(super) shown: usize,
    pub(super) total: usize,
}

impl TopCursor {
    pub(super) fn new(version: Version, offset: usize) -> Self {
        Self { version, offset, ..Self::default() }
    }

    /// The category at the cursor's version.
    pub(super) async fn view(self, db: &Db, now: View) -> Result<View> {
        let (replaced, time) = try_join!(
            changes::hash_at(db, &now.category.id, self.version.next()),
            categories::now(db)
        )?;
        if self.version != now.version && replaced.is_none_or(|(_, at)| at < time - GRACE) {
            return Err(expired().into());
        }
        View::past(db, now.category, Point::Version(self.version)).await
    }
}

pub(super) fn expired() -> Refusal {
    refusal!(
        CursorExpired,
        "the order that this `cursor` pages through is gone; start from the first page"
    )
}

impl Storefront {
    pub(super) fn sign(&self, key: &PageKey, cursor: TopCursor) -> String {
        let TopCursor { version, offset, revision, shown, total } = cursor;
        let [offset, shown, total] =
            [offset, shown, total].map(|count| (count as u32).to_be_bytes());
        let mut bytes = [&version.0.to_be_bytes()[..], &offset].concat();
        if key.browse.is_some() {
            bytes.extend(revision.to_be_bytes().into_iter().chain(shown).chain(total));
        }
        let signature = self.signer(key, &bytes).finalize().into_bytes();
        BASE64_URL_SAFE_NO_PAD.encode([&bytes, &signature[..SIGNATURE_BYTES]].concat())
    }

    /// Refuses a cursor of another category, market or sort.
    pub fn read_cursor(&self, key: &PageKey, cursor: &str) -> Result<TopCursor, Refusal> {
        let read = || {
            let bytes = BASE64_URL_SAFE_NO_PAD.decode(cursor).ok()?;
            let (mut place, signature) = bytes.split_last_chunk::<SIGNATURE_BYTES>()?;
            self.signer(key, place).verify_truncated_left(signature).ok()?;
            let mut cursor = TopCursor::new(
                Version(place.try_get_i64().ok()?),
                place.try_get_u32().ok()? as usize,
            );
            if key.browse.is_some() {
                cursor.revision = place.try_get_i64().ok()?;
                (cursor.shown, cursor.total) =
                    (place.try_get_u32().ok()? as usize, place.try_get_u32().ok()? as usize);
            }
            Some(cursor)
        };
        read().ok_or_else(invalid_cursor)
    }

    fn signer(&self, key: &PageKey, place: &[u8]) -> Hmac<Sha256> {
        let scope = match &key.browse {
            Some(query) => format!("{} {:?} {:?}", key.category, query.market, query.sort),
            None => key.category.to_string(),
        };
        signed::signer(&self.mirror.identity.signing_key(), &scope, place)
    }
}
