//! Products as the Shop API shows them to an anonymous shopper.

use std::collections::{BTreeSet, HashMap};

use serde::Deserialize;
use serde_json::json;

use super::{
    Vendure,
    catalog::Channel,
    client::{Api, SHOP_PAGE, options},
};
use crate::{
    connectors::{Result, offers::product_path, paging},
    domain::{
        ProductEdit,
        catalog::{VariantEdit, as_sku},
    },
};

const VARIANT: &str = "id sku priceWithTax stockLevel options { name group { name } }";

#[derive(Hash, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ShopProduct {
    id: String,
    name: String,
    slug: String,
    featured_asset: Option<Asset>,
    facet_values: BTreeSet<FacetValue>,
    variants: Vec<ShopVariant>,
}

#[derive(Hash, Deserialize)]
struct Asset {
    preview: String,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
struct FacetValue {
    name: String,
    facet: Facet,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
struct Facet {
    code: String,
}

#[derive(Hash, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ShopVariant {
    id: String,
    sku: String,
    price_with_tax: i64,
    stock_level: String,
    options: BTreeSet<VariantOption>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
struct VariantOption {
    name: String,
    group: OptionGroup,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
struct OptionGroup {
    name: String,
}

impl ShopProduct {
    pub fn brand(&self) -> Option<String> {
        self.facet_values.iter().find(|it| it.facet.code == "brand").map(|it| it.name.clone())
    }
}

impl Vendure {
    /// Returns those of these products that the channel shows.
    pub(super) async fn shop_products(
        &self,
        channel: &Channel,
        ids: &[&str],
    ) -> Result<HashMap<String, ShopProduct>> {
        let query = format!(
            "query ($ids: [String!]) {{ products(options: {{take: {SHOP_PAGE}, filter: {{id: {{in: $ids}}}}}}) {{ items {{
               id name slug featuredAsset {{ preview }} facetValues {{ name facet {{ code }} }} variants {{ {VARIANT} }} }} }} }}"
        );
        let mut found = HashMap::new();
        for ids in ids.chunks(SHOP_PAGE) {
            let mut data =
                self.query(Api::Shop(&channel.token), &query, json!({"ids": ids})).await?;
            for mut product in
                self.server.parse::<Vec<ShopProduct>>(data["products"]["items"].take())?
            {
                // `variants` stops at one page, without saying so.
                if product.variants.len() >= SHOP_PAGE {
                    product.variants = self.all_variants(channel, &product.id).await?;
                }
                product.variants.sort_by_cached_key(|it| (it.id.len(), it.id.clone()));
                found.insert(product.id.clone(), product);
            }
        }
        Ok(found)
    }

    async fn all_variants(&self, channel: &Channel, product: &str) -> Result<Vec<ShopVariant>> {
        let fetch = |offset| async move {
            let query = format!(
                "query ($id: ID!) {{ product(id: $id) {{ variantList(options: {{{}}}) {{ totalItems items {{ {VARIANT} }} }} }} }}",
                options(offset, SHOP_PAGE)
            );
            let mut data =
                self.query(Api::Shop(&channel.token), &query, json!({"id": product})).await?;
            self.page(data["product"]["variantList"].take())
        };
        paging::read_all(|it: &ShopVariant| &it.id, fetch).await
    }

    pub(super) fn edit(&self, product: &ShopProduct, channel: &Channel) -> ProductEdit {
        let variant = |it: &ShopVariant| VariantEdit {
            sku: as_sku(&it.sku),
            price: Some(Some(self.amount(it.price_with_tax))),
            compare_at_price: Some(None),
            // A shop may have Vendure give the number of units instead.
            in_stock: Some(
                it.stock_level
                    .parse()
                    .map_or(it.stock_level != "OUT_OF_STOCK", |units: i64| units > 0),
            ),
            options: Some(it.options.iter().map(|it| (&*it.group.name, &*it.name)).collect()),
        };
        ProductEdit {
            name: Some(product.name.clone()),
            url: Some(Some(product_path(&product.slug))),
            currency: Some(Some(channel.default_currency_code.clone())),
            image_url: Some(product.featured_asset.as_ref().map(|it| it.preview.clone())),
            tags: Some(Some(product.facet_values.iter().map(|it| it.name.clone()).collect())),
            ..ProductEdit::of_variants(product.variants.iter().map(variant).collect())
        }
    }
}
