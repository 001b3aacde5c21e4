use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    Priority, Result, ShopifyClient,
    client::GraphqlQuery,
    pagination::{NodePage, Paginator, since},
};
use crate::domain::Time;

pub const PRODUCT_ID: &str = "gid://shopify/Product/";

macro_rules! variants {
    () => {
        "nodes { sku price compareAtPrice availableForSale selectedOptions { name value } }
         pageInfo { hasNextPage endCursor }"
    };
}

macro_rules! product {
    () => {
        concat!(
            "id handle title vendor tags status createdAt publishedAt onlineStoreUrl
             featuredMedia { preview { image { url } } } variants(first: $inner) {",
            variants!(),
            "}"
        )
    };
}

const fn read_query(text: &'static str) -> GraphqlQuery {
    GraphqlQuery { text, scope: "read_products" }
}

const SHOP: GraphqlQuery = read_query("query Shop { shop { id name currencyCode } }");
const SCOPES: GraphqlQuery =
    read_query("query Scopes { currentAppInstallation { accessScopes { handle } } }");
const PRODUCTS: GraphqlQuery = read_query(concat!(
    "query Products($first: Int!, $inner: Int!, $after: String, $query: String) {
       products(first: $first, after: $after, query: $query, sortKey: CREATED_AT) { nodes {",
    product!(),
    "} pageInfo { hasNextPage endCursor } } }"
));
const PRODUCT: GraphqlQuery = read_query(concat!(
    "query Product($id: ID!, $inner: Int!) { product(id: $id) {",
    product!(),
    "} }"
));
const VARIANTS: GraphqlQuery = read_query(concat!(
    "query Variants($id: ID!, $first: Int!, $after: String) {
       product(id: $id) { variants(first: $first, after: $after) {",
    variants!(),
    "} } }"
));
const DELETIONS: GraphqlQuery = read_query(
    "query Deletions($first: Int!, $after: String, $query: String) {
       events(first: $first, after: $after, query: $query, sortKey: CREATED_AT) {
         nodes { createdAt ... on BasicEvent { subjectId } } pageInfo { hasNextPage endCursor } } }",
);

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ShopInfo {
    pub id: String,
    pub name: String,
    pub currency_code: String,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ShopifyProduct {
    pub id: String,
    pub handle: String,
    pub title: String,
    pub vendor: String,
    pub tags: Vec<String>,
    pub status: String,
    pub created_at: Time,
    /// When it was or will be published in the online store.
    pub published_at: Option<Time>,
    pub online_store_url: Option<String>,
    featured_media: Value,
    pub variants: NodePage<ShopifyVariant>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ShopifyVariant {
    pub sku: Option<String>,
    pub price: Decimal,
    pub compare_at_price: Option<Decimal>,
    pub available_for_sale: bool,
    pub selected_options: Vec<SelectedOption>,
}

#[derive(Debug, Deserialize)]
pub struct SelectedOption {
    pub name: String,
    pub value: String,
}

impl ShopifyProduct {
    pub fn image_url(&self) -> Option<String> {
        self.featured_media["preview"]["image"]["url"].as_str().map(String::from)
    }

    pub fn is_active(&self) -> bool {
        self.status == "ACTIVE"
    }

    pub fn is_published(&self, now: Time) -> bool {
        self.is_active() && self.published_at.is_some_and(|time| time <= now)
    }
}

impl ShopifyClient {
    pub async fn shop(&self) -> Result<ShopInfo> {
        self.execute(&SHOP, json!({}), "/shop", Priority::Background).await
    }

    /// Why the app may not reorder collections, if Shopify says that it may not.
    pub async fn missing_write_scope(&self) -> Option<super::ShopifyError> {
        let pointer = "/currentAppInstallation/accessScopes";
        let scopes: Vec<Value> =
            self.execute(&SCOPES, json!({}), pointer, Priority::Urgent).await.ok()?;
        let may_write = scopes.iter().any(|scope| scope["handle"] == "write_products");
        (!may_write).then(|| super::ShopifyError::denied("write_products"))
    }

    /// Lists products with all their variants. A product may appear twice.
    pub async fn products(&self, updated_since: Option<Time>) -> Result<Vec<ShopifyProduct>> {
        let term = updated_since.map(|time| since("updated_at", time));
        self.with_all_variants(self.search_products(term).all().await?).await
    }

    /// Lists about `count` products, oldest first, and returns the next batch's start, if any.
    pub async fn products_from(
        &self,
        start: Option<Time>,
        count: usize,
    ) -> Result<(Vec<ShopifyProduct>, Option<Time>)> {
        let mut pages = self.search_products(start.map(|time| since("created_at", time)));
        let (mut products, mut next) = (Vec::new(), None);
        while next.is_none()
            && let Some(page) = pages.next().await?
        {
            products.extend(page);
            // Read on while all share the start time, or the next batch would repeat this one.
            let newest = products.last().map(|product| product.created_at);
            next = newest.filter(|_| products.len() >= count && newest > start);
        }
        Ok((self.with_all_variants(products).await?, next))
    }

    /// Returns `None` only if Shopify says that there is no such product.
    pub async fn product(&self, id: &str) -> Result<Option<ShopifyProduct>> {
        let mut found =
            self.execute(&PRODUCT, json!({"id": id}), "/product", Priority::Background).await?;
        if let Some(product) = &mut found {
            self.fetch_all_variants(product).await?;
        }
        Ok(found)
    }

    pub async fn deleted_products(&self, from: Time) -> Result<Vec<String>> {
        let terms =
            ["action:destroy".into(), "subject_type:PRODUCT".into(), since("created_at", from)];
        let events: Vec<Value> = self.paginate(&DELETIONS, "/events", terms).all().await?;
        Ok(events
            .iter()
            .filter_map(|event| event["subjectId"].as_str().map(String::from))
            .collect())
    }

    fn search_products(&self, term: Option<String>) -> Paginator<'_, ShopifyProduct> {
        // Without a status, only active products are listed.
        let statuses = "status:active,archived,draft,unlisted".to_owned();
        self.paginate(&PRODUCTS, "/products", [statuses].into_iter().chain(term))
    }

    async fn with_all_variants(
        &self,
        mut products: Vec<ShopifyProduct>,
    ) -> Result<Vec<ShopifyProduct>> {
        for product in &mut products {
            self.fetch_all_variants(product).await?;
        }
        Ok(products)
    }

    async fn fetch_all_variants(&self, product: &mut ShopifyProduct) -> Result<()> {
        self.fetch_rest(&mut product.variants, &VARIANTS, &product.id, "/product/variants").await
    }
}
