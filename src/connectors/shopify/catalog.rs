use chrono::Utc;
use rust_decimal::Decimal;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Priority, Result, ShopifyClient,
    client::GraphqlQuery,
    pagination::{NodePage, Paginator, since},
};
use crate::{
    connectors::remote::{RemoteProduct, ShopInfo},
    domain::{
        ProductEdit, Time,
        catalog::{VariantEdit, as_sku},
    },
};

macro_rules! variants {
    () => {
        "nodes { sku price compareAtPrice availableForSale selectedOptions { name value }
                 publishedOnPublication(publicationId: $publication) @include(if: $hasPublication) }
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
const PUBLICATIONS: GraphqlQuery = GraphqlQuery {
    text:
        "query Publications { publications(first: 100, catalogType: APP) {
             nodes { id catalog { ... on AppCatalog { apps(first: 1) { nodes { handle } } } } } } }",
    scope: "read_publications",
};
const PRODUCTS: GraphqlQuery = read_query(concat!(
    "query Products($first: Int!, $inner: Int!, $after: String, $query: String, $publication: ID!, $hasPublication: Boolean!) {
       products(first: $first, after: $after, query: $query, sortKey: CREATED_AT) { nodes {",
    product!(),
    "} pageInfo { hasNextPage endCursor } } }"
));
const PRODUCT: GraphqlQuery = read_query(concat!(
    "query Product($id: ID!, $inner: Int!, $publication: ID!, $hasPublication: Boolean!) { product(id: $id) {",
    product!(),
    "} }"
));
const VARIANTS: GraphqlQuery = read_query(concat!(
    "query Variants($id: ID!, $first: Int!, $after: String, $publication: ID!, $hasPublication: Boolean!) {
       product(id: $id) { variants(first: $first, after: $after) {",
    variants!(),
    "} } }"
));
const DELETIONS: GraphqlQuery = read_query(
    "query Deletions($first: Int!, $after: String, $query: String) {
       events(first: $first, after: $after, query: $query, sortKey: CREATED_AT) {
         nodes { createdAt ... on BasicEvent { subjectId } } pageInfo { hasNextPage endCursor } } }",
);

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
    /// `None` if the Online Store's publication is unknown.
    pub published_on_publication: Option<bool>,
}

#[derive(Debug, Deserialize)]
pub struct SelectedOption {
    pub name: String,
    pub value: String,
}

impl ShopifyProduct {
    pub fn is_active(&self) -> bool {
        self.status == "ACTIVE"
    }

    pub fn into_remote(self, currency: &str) -> RemoteProduct {
        let published =
            self.is_active() && self.published_at.is_some_and(|time| time <= Utc::now());
        // No variant of an unpublished product is published, and its prices are still worth having.
        let is_shown =
            |it: &&ShopifyVariant| !published || it.published_on_publication != Some(false);
        let variants =
            Vec::from_iter(self.variants.nodes.iter().filter(is_shown).map(ShopifyVariant::edit));
        let edit = ProductEdit {
            name: Some(self.title),
            currency: Some(Some(currency.into())),
            image_url: Some(
                self.featured_media["preview"]["image"]["url"].as_str().map(String::from),
            ),
            url: Some(self.online_store_url),
            published: Some(published),
            tags: Some(Some(self.tags)),
            launched_at: Some(Some(self.published_at.unwrap_or(self.created_at))),
            ..ProductEdit::of_variants(variants)
        };
        let brand = Some(self.vendor).filter(|vendor| !vendor.trim().is_empty());
        let attributes = vec![("brand".into(), brand.into())];
        RemoteProduct { id: self.id, handle: self.handle, edit, attributes, markets: vec![] }
    }
}

impl ShopifyVariant {
    fn edit(&self) -> VariantEdit {
        let options =
            self.selected_options.iter().map(|one| (one.name.as_str(), one.value.as_str()));
        VariantEdit {
            sku: self.sku.as_deref().and_then(as_sku),
            price: Some(Some(self.price)),
            compare_at_price: Some(self.compare_at_price),
            in_stock: Some(self.available_for_sale),
            // Shopify gives this placeholder option to a product that has no options.
            options: Some(options.filter(|option| *option != ("Title", "Default Title")).collect()),
        }
    }
}

impl ShopifyClient {
    pub async fn identity(&self) -> Result<ShopInfo> {
        self.execute(&SHOP, json!({}), "/shop", Priority::Urgent).await
    }

    pub async fn has_scope(&self, scope: &str) -> Result<bool> {
        let pointer = "/currentAppInstallation/accessScopes";
        let scopes: Vec<Value> =
            self.execute(&SCOPES, json!({}), pointer, Priority::Urgent).await?;
        Ok(scopes.iter().any(|granted| granted["handle"] == scope))
    }

    /// Has later queries ask which variants are in the Online Store. Returns a warning if they cannot.
    pub async fn find_online_store(&self) -> Result<Option<String>> {
        let may_ask = self.has_scope(PUBLICATIONS.scope).await?;
        let all: Vec<Value> = match may_ask {
            true => {
                self.execute(&PUBLICATIONS, json!({}), "/publications/nodes", Priority::Background)
                    .await?
            }
            false => vec![],
        };
        let found =
            all.iter().find(|it| it["catalog"]["apps"]["nodes"][0]["handle"] == "online_store");
        *self.online_store.lock() = found.and_then(|it| it["id"].as_str()).map(String::from);
        Ok((!may_ask).then(|| {
            "variants that are not published to the Online Store still count towards prices and stock; give the app the scope read_publications".into()
        }))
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
