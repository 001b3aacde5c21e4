use std::collections::HashSet;

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Priority, Result, ShopError, ShopifyClient,
    client::GraphqlQuery,
    error,
    pagination::{NodeId, NodePage},
};
use crate::{
    connectors::{MutationOutcome, Pusher, remote::Collection},
    domain::Time,
};

const MAX_MOVES: usize = 250;
/// A collection that changes between two of its pages is read again.
const MAX_READ_ATTEMPTS: usize = 3;

const COLLECTIONS: GraphqlQuery = GraphqlQuery {
    text: "query Collections($first: Int!, $after: String, $query: String) {
             collections(first: $first, after: $after, query: $query) {
               nodes { id title updatedAt productsCount { count } } pageInfo { hasNextPage endCursor } } }",
    scope: "read_products",
};
const MEMBERS: GraphqlQuery = GraphqlQuery {
    text: "query Members($id: ID!, $first: Int!, $after: String) {
             collection(id: $id) {
               handle title sortOrder productsCount { count }
               products(first: $first, after: $after, sortKey: COLLECTION_DEFAULT) {
                 nodes { id } pageInfo { hasNextPage endCursor } } } }",
    scope: "read_products",
};
const MAKE_MANUAL: GraphqlQuery = GraphqlQuery {
    text: "mutation MakeManual($id: ID!) {
             collectionUpdate(collection: {id: $id, sortOrder: MANUAL}) { job { id } userErrors { message } } }",
    scope: "write_products",
};
const REORDER: GraphqlQuery = GraphqlQuery {
    text: "mutation Reorder($id: ID!, $moves: [MoveInput!]!) {
             collectionReorderProducts(id: $id, moves: $moves) { job { id } userErrors { code message } } }",
    scope: "write_products",
};
const JOB: GraphqlQuery =
    GraphqlQuery { text: "query Job($id: ID!) { job(id: $id) { done } }", scope: "write_products" };

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CollectionSummary {
    pub id: String,
    pub title: String,
    pub updated_at: Time,
    pub products_count: Option<Count>,
}

#[derive(Debug, Clone, Copy, Deserialize)]
pub struct Count {
    pub count: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct MembersPage {
    handle: String,
    title: String,
    sort_order: String,
    products_count: Option<Count>,
    products: NodePage<NodeId>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct MutationPayload {
    job: Option<NodeId>,
    user_errors: Vec<UserError>,
}

#[derive(Deserialize)]
struct UserError {
    code: Option<String>,
    message: String,
}

impl ShopifyClient {
    pub async fn collections(&self) -> Result<Vec<CollectionSummary>> {
        self.paginate(&COLLECTIONS, "/collections", []).all().await
    }

    /// Returns the collection with all its members, or `None` if Shopify has no such collection.
    pub async fn whole_collection(
        &self,
        id: &str,
        priority: Priority,
    ) -> Result<Option<Collection>> {
        let (mut counts, mut before) = ((0, 0), None);
        for _ in 0..MAX_READ_ATTEMPTS {
            let Some((collection, counted)) = self.read_members(id, priority).await? else {
                return Ok(None);
            };
            let listed = collection.members.iter().collect::<HashSet<_>>().len();
            counts = (listed, counted.max(collection.members.len()));
            // Shopify's count can lag, so two equal listings outweigh it, unless they lack half of it.
            let is_confirmed = before.as_ref() == Some(&collection.members)
                && (listed * 2 > counted || listed + 1 == counted);
            if listed == collection.members.len() && (listed >= counted || is_confirmed) {
                return Ok(Some(collection));
            }
            before = Some(collection.members);
        }
        let (listed, all) = counts;
        Err(ShopError::new(format!(
            "Shopify listed only {listed} of the collection's {all} products"
        )))
    }

    async fn read_members(
        &self,
        id: &str,
        priority: Priority,
    ) -> Result<Option<(Collection, usize)>> {
        let (mut members, mut after) = (Vec::new(), None);
        loop {
            let variables = json!({"id": id, "after": after});
            let page: Option<MembersPage> =
                self.execute(&MEMBERS, variables, "/collection", priority).await?;
            let Some(MembersPage { handle, title, sort_order, products_count, products }) = page
            else {
                return Ok(None);
            };
            after = products.next_cursor()?;
            members.extend(products.nodes.into_iter().map(|product| product.id));
            if after.is_none() {
                let (id, is_manual) = (id.to_owned(), sort_order == "MANUAL");
                let counted = products_count.map_or(0, |counted| counted.count);
                return Ok(Some((Collection { id, handle, title, is_manual, members }, counted)));
            }
        }
    }

    async fn mutate(
        &self,
        mutation: &GraphqlQuery,
        variables: Value,
        pointer: &str,
        refused: &str,
    ) -> Result<MutationOutcome> {
        let MutationPayload { job, user_errors } =
            self.execute(mutation, variables, pointer, Priority::Urgent).await?;
        match user_errors.first().map(|error| (error.code.as_deref(), &error.message)) {
            None => Ok(job.map_or(MutationOutcome::Done, |job| MutationOutcome::Job(job.id))),
            Some((Some("TOO_MANY_ATTEMPTS_TO_REORDER_PRODUCTS"), _)) => Ok(MutationOutcome::Busy),
            Some((_, message)) => Err(ShopError::new(format!("{refused}: {message}"))),
        }
    }
}

#[async_trait]
impl Pusher for ShopifyClient {
    fn max_moves(&self) -> usize {
        MAX_MOVES
    }

    async fn missing_permission(&self) -> Option<ShopError> {
        (!self.has_scope(REORDER.scope).await.ok()?).then(|| error::denied(REORDER.scope))
    }

    async fn collection(&self, id: &str) -> Result<Option<Collection>> {
        self.whole_collection(id, Priority::Urgent).await
    }

    async fn make_manual(&self, id: &str) -> Result<MutationOutcome> {
        let refused = "Shopify would not make the collection manual, which its Starter and Retail plans do not allow";
        self.mutate(&MAKE_MANUAL, json!({"id": id}), "/collectionUpdate", refused).await
    }

    async fn reorder(&self, id: &str, moves: &[(String, usize)]) -> Result<MutationOutcome> {
        let as_input =
            |(id, index): &(_, usize)| json!({"id": id, "newPosition": index.to_string()});
        let variables = json!({"id": id, "moves": moves.iter().map(as_input).collect::<Value>()});
        let refused = "Shopify would not reorder the collection";
        self.mutate(&REORDER, variables, "/collectionReorderProducts", refused).await
    }

    /// Whether the job has finished. One that Shopify no longer knows counts as finished.
    async fn is_job_done(&self, job: &str) -> Result<bool> {
        let done: Option<bool> =
            self.execute(&JOB, json!({"id": job}), "/job/done", Priority::Urgent).await?;
        Ok(done.unwrap_or(true))
    }
}
