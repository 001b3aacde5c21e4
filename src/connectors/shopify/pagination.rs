use std::marker::PhantomData;

use chrono::SecondsFormat;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{Priority, Result, ShopError, ShopifyClient, client::GraphqlQuery, error};
use crate::domain::Time;

/// Shopify may stop at 25,000 objects, so after this many the search restarts at the newest seen.
const MAX_PER_SEARCH: usize = 20_000;

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct NodePage<T> {
    pub nodes: Vec<T>,
    page_info: PageInfo,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageInfo {
    has_next_page: bool,
    end_cursor: Option<String>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct NodeId {
    pub id: String,
}

/// Pages through a query that takes `$query` and `$after`. It may yield an object twice.
pub struct Paginator<'a, T> {
    client: &'a ShopifyClient,
    query: &'static GraphqlQuery,
    pointer: &'static str,
    terms: Vec<String>,
    created_since: Option<Time>,
    after: Option<String>,
    fetched: usize,
    is_done: bool,
    nodes: PhantomData<fn() -> T>,
}

impl<T> NodePage<T> {
    pub(super) fn next_cursor(&self) -> Result<Option<String>> {
        match &self.page_info {
            PageInfo { has_next_page: false, .. } => Ok(None),
            PageInfo { end_cursor: Some(cursor), .. } => Ok(Some(cursor.clone())),
            _ => Err(ShopError::new("a listing from Shopify broke off")),
        }
    }
}

pub(super) fn since(field: &str, time: Time) -> String {
    format!("{field}:>='{}'", time.to_rfc3339_opts(SecondsFormat::Secs, true))
}

impl ShopifyClient {
    pub(super) fn paginate<T>(
        &self,
        query: &'static GraphqlQuery,
        pointer: &'static str,
        terms: impl IntoIterator<Item = String>,
    ) -> Paginator<'_, T> {
        Paginator {
            client: self,
            query,
            pointer,
            terms: terms.into_iter().collect(),
            created_since: None,
            after: None,
            fetched: 0,
            is_done: false,
            nodes: PhantomData,
        }
    }

    /// Appends the remaining pages of a list that is nested in the object `id`.
    pub(super) async fn fetch_rest<T: DeserializeOwned>(
        &self,
        page: &mut NodePage<T>,
        query: &GraphqlQuery,
        id: &str,
        pointer: &str,
    ) -> Result<()> {
        while let Some(after) = page.next_cursor()? {
            let variables = json!({"id": id, "after": after});
            let more: NodePage<T> =
                self.execute(query, variables, pointer, Priority::Background).await?;
            page.nodes.extend(more.nodes);
            page.page_info = more.page_info;
        }
        Ok(())
    }
}

impl<T: DeserializeOwned> Paginator<'_, T> {
    pub async fn next(&mut self) -> Result<Option<Vec<T>>> {
        if self.is_done {
            return Ok(None);
        }
        let window = self.created_since.map(|time| since("created_at", time));
        let terms: Vec<_> = self.terms.iter().cloned().chain(window).collect();
        let search = (!terms.is_empty()).then(|| terms.join(" AND "));
        let variables = json!({"query": search, "after": self.after});
        let page: NodePage<Value> =
            self.client.execute(self.query, variables, self.pointer, Priority::Background).await?;

        self.after = page.next_cursor()?;
        self.is_done = self.after.is_none();
        self.fetched += page.nodes.len();
        let newest = page.nodes.last().and_then(|node| node["createdAt"].as_str()?.parse().ok());
        if self.fetched >= MAX_PER_SEARCH && newest > self.created_since {
            (self.created_since, self.after, self.fetched) = (newest, None, 0);
        }
        serde_path_to_error::deserialize(Value::Array(page.nodes)).map_err(error::unreadable)
    }

    pub async fn all(mut self) -> Result<Vec<T>> {
        let mut all = Vec::new();
        while let Some(page) = self.next().await? {
            all.extend(page);
        }
        Ok(all)
    }
}
