//! Cursor-based pagination.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use serde::{Serialize, de::DeserializeOwned};
use utoipa::ToSchema;

use crate::refusal::{Code, Refusal};

#[derive(Debug, Serialize, ToSchema)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// The `cursor` of the next page.
    #[schema(required)]
    pub next: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Paging {
    pub limit: usize,
    pub cursor: Option<String>,
}

impl Paging {
    /// Asks for everything as one page, for a list that is in memory anyway.
    pub const ALL: Self = Self { limit: u32::MAX as usize, cursor: None };

    /// Decodes the cursor, which says where the previous page ended.
    pub fn decode_cursor<M: DeserializeOwned>(&self) -> Result<Option<M>, Refusal> {
        let decode =
            |cursor| serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(cursor).ok()?).ok();
        self.cursor.as_ref().map(|cursor| decode(cursor).ok_or_else(invalid_cursor)).transpose()
    }

    /// How many items to fetch. One more than the limit shows whether there is a next page.
    pub fn fetch(&self) -> usize {
        self.limit + 1
    }

    pub fn page<T, M: Serialize>(&self, mut items: Vec<T>, key: impl Fn(&T) -> M) -> Page<T> {
        let next = (items.len() > self.limit).then(|| cursor(key(&items[self.limit - 1])));
        items.truncate(self.limit);
        Page { items, next }
    }

    /// Returns one page of a list that is in memory.
    pub fn slice<T>(&self, all: Vec<T>) -> Result<Page<T>, Refusal> {
        let offset = self.decode_cursor::<u32>()?.unwrap_or(0) as usize;
        let items = all.into_iter().skip(offset).take(self.fetch()).collect();
        Ok(self.page(items, |_| offset + self.limit))
    }
}

impl<T> Page<T> {
    pub fn map<U>(self, convert: impl FnMut(T) -> U) -> Page<U> {
        Page { items: self.items.into_iter().map(convert).collect(), next: self.next }
    }
}

pub fn cursor(key: impl Serialize) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(serde_json::to_vec(&key).expect("a mark is JSON"))
}

pub fn invalid_cursor() -> Refusal {
    Code::InvalidCursor
        .because("`cursor` is not one that this list gave; pass its `next` unchanged")
}

/// A page of an ordered list, which starts at the cursor if there is one, and else at `offset`.
pub struct Window {
    pub offset: usize,
    pub paging: Paging,
}

impl Window {
    pub fn offset(&self) -> Result<usize, Refusal> {
        Ok(self.paging.decode_cursor::<u32>()?.map_or(self.offset, |offset| offset as usize))
    }
}
