use std::collections::HashSet;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Priority, Result, ShopifyClient, ShopifyError,
    client::GraphqlQuery,
    pagination::{NodeId, NodePage},
};
use crate::domain::Time;

/// The most moves that Shopify takes in one reorder.
pub const MAX_MOVES: usize = 250;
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

#[derive(Debug)]
pub struct Collection {
    pub id: String,
    pub handle: String,
    pub title: String,
    pub is_manual: bool,
    /// Every product's id, published or not, in the order that the shop shows.
    pub members: Vec<String>,
}

pub enum MutationOutcome {
    Done,
    /// A background job. Jobs report no failures, so read the collection to see the result.
    Job(String),
    /// Another reorder is running, and nothing was done.
    Busy,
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
    pub async fn collection(&self, id: &str, priority: Priority) -> Result<Option<Collection>> {
        let mut counts = (0, 0);
        for _ in 0..MAX_READ_ATTEMPTS {
            let Some((collection, counted)) = self.read_members(id, priority).await? else {
                return Ok(None);
            };
            let distinct = collection.members.iter().collect::<HashSet<_>>().len();
            counts = (distinct, counted.max(collection.members.len()));
            if counts.0 == counts.1 {
                return Ok(Some(collection));
            }
        }
        let (listed, all) = counts;
        Err(ShopifyError::new(format!(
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

    pub async fn make_manual(&self, id: &str) -> Result<MutationOutcome> {
        let refused = "Shopify would not make the collection manual, which its Starter and Retail plans do not allow";
        self.mutate(&MAKE_MANUAL, json!({"id": id}), "/collectionUpdate", refused).await
    }

    /// Each move is a product and its index once the moves before it are made.
    pub async fn reorder(&self, id: &str, moves: &[(String, usize)]) -> Result<MutationOutcome> {
        let as_input =
            |(id, index): &(_, usize)| json!({"id": id, "newPosition": index.to_string()});
        let variables = json!({"id": id, "moves": moves.iter().map(as_input).collect::<Value>()});
        let refused = "Shopify would not reorder the collection";
        self.mutate(&REORDER, variables, "/collectionReorderProducts", refused).await
    }

    /// Whether the job has finished. One that Shopify no longer knows counts as finished.
    pub async fn is_job_done(&self, job: &str) -> Result<bool> {
        let done: Option<bool> =
            self.execute(&JOB, json!({"id": job}), "/job/done", Priority::Urgent).await?;
        Ok(done.unwrap_or(true))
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
            Some((_, message)) => Err(ShopifyError::new(format!("{refused}: {message}"))),
        }
    }
}
