use std::collections::{HashMap, HashSet};

use rust_decimal::Decimal;
use serde::Deserialize;

use super::{
    Medusa,
    client::{Listing, Record},
};
use crate::{
    connectors::{
        Result, ShopError, offers,
        remote::{Collection, LocalCatalog, RemoteCatalog, RemoteMarket, RemoteProduct},
    },
    domain::{
        ProductEdit, Time,
        catalog::{VariantEdit, as_sku},
    },
};

const DETAILS: &str = "id,title,thumbnail,tags.value,variants.id,variants.sku,variants.allow_backorder,\
    variants.inventory_quantity,variants.options.value,*variants.options.option,*variants.calculated_price";
/// Regions differ in nothing else.
const PRICES: &str = "id,variants.id,*variants.calculated_price";

#[derive(Deserialize)]
pub struct Store {
    pub id: String,
    pub name: String,
    default_region_id: Option<String>,
    default_sales_channel_id: Option<String>,
    supported_currencies: Vec<StoreCurrency>,
}

#[derive(Deserialize)]
struct StoreCurrency {
    currency_code: String,
    is_default: bool,
}

#[derive(Deserialize)]
pub struct Region {
    name: String,
    currency_code: String,
}

#[derive(Deserialize)]
struct PublishableKey {
    token: String,
    revoked_at: Option<Time>,
    sales_channels: Vec<Option<Record<()>>>,
}

/// A product in the Admin API, which lists drafts too.
#[derive(Deserialize)]
struct AdminProduct {
    handle: String,
    title: String,
    created_at: Time,
    collection_id: Option<String>,
}

/// A category, or a collection.
#[derive(Deserialize)]
struct Group {
    #[serde(alias = "name")]
    title: String,
    handle: String,
    #[serde(default)]
    products: Vec<Record<()>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StoreProduct {
    title: String,
    thumbnail: Option<String>,
    tags: Vec<Tag>,
    variants: Vec<Record<StoreVariant>>,
}

#[derive(Deserialize)]
struct Tag {
    value: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StoreVariant {
    sku: Option<String>,
    manage_inventory: bool,
    allow_backorder: bool,
    inventory_quantity: Option<f64>,
    options: Vec<OptionValue>,
    calculated_price: Option<Price>,
}

#[derive(Deserialize)]
struct OptionValue {
    value: String,
    option: Option<ProductOption>,
}

#[derive(Deserialize)]
struct ProductOption {
    title: String,
}

#[derive(Clone, Copy, Default, Deserialize)]
struct Price {
    calculated_amount: Option<Decimal>,
    original_amount: Option<Decimal>,
}

impl Record<Region> {
    pub fn currency(&self) -> String {
        self.fields.currency_code.to_uppercase()
    }
}

impl Medusa {
    /// Returns the store and its regions. The first gives the shop's own prices.
    pub(super) async fn store(&self) -> Result<(Store, Vec<Record<Region>>)> {
        let fields = "id,name,default_region_id,default_sales_channel_id,*supported_currencies";
        let stores = self.page::<Store>(&Listing::admin("admin/stores", fields), 0, 1).await?;
        let mut regions =
            self.list::<Region>(Listing::admin("admin/regions", "id,name,currency_code")).await?;
        let Some(store) = stores.items.into_iter().next().filter(|_| !regions.is_empty()) else {
            return Err(ShopError::setup(
                "Medusa has no region, and so no prices; create one under Settings > Regions",
            ));
        };
        let currency = store.supported_currencies.iter().find(|it| it.is_default);
        regions.sort_by_key(|it| {
            let is_in_currency =
                currency.is_some_and(|own| own.currency_code == it.fields.currency_code);
            (store.default_region_id.as_ref() != Some(&it.id), !is_in_currency)
        });
        Ok((store, regions))
    }

    /// Returns a publishable key, and the storefront's sales channel, to which it is linked.
    async fn storefront_access(&self, store: &Store) -> Result<(String, String)> {
        let listing = Listing::admin("admin/api-keys", "id,token,revoked_at,sales_channels.id");
        let keys = self
            .list::<PublishableKey>(Listing { filters: &[("type", "publishable")], ..listing })
            .await?;
        let mut links = Vec::new();
        for key in keys.into_iter().map(|it| it.fields).filter(|it| it.revoked_at.is_none()) {
            links.extend(
                key.sales_channels.into_iter().flatten().map(|it| (key.token.clone(), it.id)),
            );
        }
        links.retain(|(_, channel)| {
            self.sales_channel.as_ref().is_none_or(|wanted| wanted == channel)
        });
        let link = links
            .into_iter()
            .min_by_key(|(_, channel)| store.default_sales_channel_id.as_ref() != Some(channel));
        let channel = match self.sales_channel {
            Some(_) => "the sales channel whose id is MEDUSA_SALES_CHANNEL",
            None => "a sales channel",
        };
        link.ok_or_else(|| ShopError::setup(format!(
            "Medusa has no publishable key for {channel}, so shoppers' prices cannot be read; link one under Settings > Publishable API Keys"
        )))
    }

    pub(super) async fn read_catalog(&self, known: &LocalCatalog) -> Result<RemoteCatalog> {
        let (store, regions) = self.store().await?;
        let (key, channel) = self.storefront_access(&store).await?;
        let all = self
            .list::<AdminProduct>(Listing::admin(
                "admin/products",
                "id,handle,title,created_at,collection_id",
            ))
            .await?;
        let mut shown = Vec::new();
        for region in &regions {
            let listing = Listing {
                path: "store/products",
                fields: if shown.is_empty() { DETAILS } else { PRICES },
                filters: &[("region_id", &region.id), ("sales_channel_id", &channel)],
                publishable_key: Some(&key),
            };
            let products = self.list::<StoreProduct>(listing).await?;
            shown.push(HashMap::from_iter(products.into_iter().map(|it| (it.id, it.fields))));
        }
        let mut found = RemoteCatalog {
            products: all.iter().map(|product| remote_product(product, &regions, &shown)).collect(),
            collections: self.groups(&all).await?,
            markets: regions.iter().map(market).collect(),
            ..RemoteCatalog::default()
        };
        if shown[0].is_empty() && !all.is_empty() {
            found.warnings.push(format!(
                "no product is published in the sales channel {channel}, so Endcap serves none; if the storefront uses another, set MEDUSA_SALES_CHANNEL to its id"
            ));
        }
        let listed = HashSet::<String>::from_iter(found.collections.iter().map(|it| it.id.clone()));
        found.infer_removals(known, all.iter().map(|it| &it.id), |id| listed.contains(id));
        Ok(found)
    }

    /// The categories that shoppers can see, then the collections.
    async fn groups(&self, products: &[Record<AdminProduct>]) -> Result<Vec<Collection>> {
        let listing = Listing::admin("admin/product-categories", "id,name,handle,products.id");
        let filters = &[("is_active", "true"), ("is_internal", "false")];
        let mut groups = self.list::<Group>(Listing { filters, ..listing }).await?;
        groups.extend(self.list(Listing::admin("admin/collections", "id,title,handle")).await?);
        let mut collected = HashMap::<_, Vec<_>>::new();
        for Record { id, fields } in products {
            collected.entry(fields.collection_id.as_ref()).or_default().push(id.clone());
        }
        let collection = |Record { id, fields: Group { title, handle, products } }| {
            let mut members = collected.get(&Some(&id)).cloned().unwrap_or_default();
            members.extend(products.into_iter().map(|it| it.id));
            members.sort();
            Collection { id, handle, title, is_manual: false, members }
        };
        Ok(groups.into_iter().map(collection).collect())
    }
}

fn market(region: &Record<Region>) -> RemoteMarket {
    let name = region.fields.name.clone();
    let lower = name.to_lowercase();
    let words =
        lower.split(|c| !crate::domain::CategoryId::allows(c)).filter(|word| !word.is_empty());
    RemoteMarket {
        id: region.id.clone(),
        handle: Vec::from_iter(words).join("-"),
        name,
        currency: region.currency(),
    }
}

/// `shown` has each region's products, with all their details in the first.
fn remote_product(
    Record { id, fields: product }: &Record<AdminProduct>,
    regions: &[Record<Region>],
    shown: &[HashMap<String, StoreProduct>],
) -> RemoteProduct {
    let mut remote =
        RemoteProduct::unpublished(id, &product.handle, &product.title, product.created_at);
    let Some(details) = shown[0].get(id) else { return remote };
    // Medusa lists variants in no fixed order, which would look like a change.
    let mut variants = Vec::from_iter(&details.variants);
    variants.sort_by_key(|it| &it.id);
    let in_region = |(region, products): (&Record<Region>, &HashMap<String, StoreProduct>)| {
        let priced = products.get(id).into_iter().flat_map(|it| &it.variants);
        let prices: HashMap<_, _> =
            priced.filter_map(|it| Some((&it.id, it.fields.calculated_price?))).collect();
        let edits = variants
            .iter()
            .map(|it| it.fields.edit(prices.get(&it.id).copied().unwrap_or_default()));
        ProductEdit {
            currency: Some(Some(region.currency())),
            ..ProductEdit::of_variants(edits.collect())
        }
    };
    let edits = Vec::from_iter(regions.iter().zip(shown).map(in_region));
    remote.markets = edits.iter().map(|there| offers::market_fields(&edits[0], there)).collect();
    let mut tags = Vec::from_iter(details.tags.iter().map(|tag| tag.value.clone()));
    tags.sort();
    remote.publish(ProductEdit {
        name: Some(details.title.clone()),
        image_url: Some(details.thumbnail.clone()),
        tags: Some(Some(tags)),
        ..edits.into_iter().next().unwrap_or_default()
    });
    remote
}

impl StoreVariant {
    fn edit(&self, Price { calculated_amount: price, original_amount }: Price) -> VariantEdit {
        let options =
            self.options.iter().filter_map(|it| Some((&*it.option.as_ref()?.title, &*it.value)));
        let has_stock = self.inventory_quantity.is_some_and(|units| units > 0.0);
        VariantEdit {
            sku: self.sku.as_deref().and_then(as_sku),
            price: Some(price),
            compare_at_price: Some(
                original_amount.filter(|_| price.is_some() && original_amount > price),
            ),
            in_stock: Some(!self.manage_inventory || self.allow_backorder || has_stock),
            // Medusa's dashboard gives this placeholder option to a product that has no options.
            options: Some(
                options.filter(|it| *it != ("Default option", "Default option value")).collect(),
            ),
        }
    }
}
