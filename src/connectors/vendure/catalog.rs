use std::collections::{BTreeSet, HashMap};

use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Vendure,
    changes::{BUCKETS, Cursor, bucket_of, hash},
    client::SHOP_PAGE,
    collections::CollectionSummary,
    storefront::ShopProduct,
};
use crate::{
    connectors::{
        Result, offers,
        remote::{CatalogRequest, RemoteCatalog, RemoteMarket, RemoteProduct},
    },
    domain::Time,
};

const DEFAULT_CHANNEL: &str = "__default_channel__";
/// All that the Admin API can cheaply say of a variant in every channel.
const VARIANT_SURVEY: &str = "id productId updatedAt enabled priceWithTax stockLevel stockLevels { stockOnHand stockAllocated }";
const PRODUCT_SURVEY: &str = "id slug name enabled createdAt updatedAt channels { id }";
/// A variant's channels cost Vendure a query each, so they are surveyed only up to this many products.
const SMALL_SHOP: usize = 500;
/// The survey of a larger shop leaves time for only this many products to be read in turn.
const LARGE_SHOP_SAMPLE: usize = 25;

#[derive(Hash, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Channel {
    id: String,
    code: String,
    pub token: String,
    pub default_currency_code: String,
    updated_at: Time,
}

#[derive(Hash, Deserialize)]
#[serde(rename_all = "camelCase")]
struct AdminProduct {
    id: String,
    slug: String,
    name: String,
    enabled: bool,
    created_at: Time,
    updated_at: Time,
    channels: BTreeSet<ChannelId>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
struct ChannelId {
    id: String,
}

/// By product, what each channel shows of it.
type Shown = HashMap<String, Vec<Option<ShopProduct>>>;

impl Vendure {
    pub(super) async fn read_catalog(&self, request: CatalogRequest<'_>) -> Result<RemoteCatalog> {
        let mut channels: Vec<Channel> = self
            .list("ReadChannel", "channels", "id code token defaultCurrencyCode updatedAt")
            .await?;
        channels.sort_by_key(|channel| channel.code != DEFAULT_CHANNEL);
        let products: Vec<AdminProduct> =
            self.list("ReadCatalog", "products", PRODUCT_SURVEY).await?;
        let more = if products.len() <= SMALL_SHOP { "channels { id }" } else { "" };
        let variants: Vec<Value> = self
            .list("ReadCatalog", "productVariants", &format!("{VARIANT_SURVEY} {more}"))
            .await?;
        let summaries = self.collection_summaries().await?;

        let saved = Cursor::deserialize(request.cursor).ok().filter(|_| request.since.is_some());
        let mut cursor = saved.unwrap_or_default();
        let shown =
            self.read_changed(&request, &channels, &products, &variants, &mut cursor).await?;
        let mut found = RemoteCatalog {
            products: products
                .iter()
                .filter_map(|it| Some(self.remote_product(it, &channels, shown.get(&it.id)?)))
                .collect(),
            markets: channels.iter().skip(1).map(market).collect(),
            ..RemoteCatalog::default()
        };

        // Jobs fill collections some time after an edit, so they are read at the next pull too.
        let variant_edits = Vec::from_iter(variants.iter().map(|it| it["updatedAt"].as_str()));
        let edits = hash((&products, variant_edits, &summaries));
        let is_new = |it: &CollectionSummary| !request.known.collections.contains_key(&it.id);
        if cursor.edits != [edits; 2]
            || shown.len() == products.len()
            || summaries.iter().any(is_new)
        {
            found.collections = self.collections(&summaries).await?;
        }
        cursor.edits = [edits, cursor.edits[0]];
        let is_listed = |id: &String| summaries.iter().any(|it| it.id == *id);
        found.infer_removals(request.known, products.iter().map(|it| &it.id), is_listed);
        found.cursor = json!(cursor);
        Ok(found)
    }

    /// Reads the products that [`super::changes`] picks, and brings the cursor up to date.
    async fn read_changed(
        &self,
        request: &CatalogRequest<'_>,
        channels: &[Channel],
        products: &[AdminProduct],
        variants: &[Value],
        cursor: &mut Cursor,
    ) -> Result<Shown> {
        let (mut buckets, mut surveyed) =
            (vec![Vec::new(); BUCKETS], vec![hash(channels); BUCKETS]);
        let mut wanted = BTreeSet::new();
        for product in products {
            let bucket = bucket_of(&product.id);
            buckets[bucket].push(product.id.as_str());
            surveyed[bucket] = hash((surveyed[bucket], product));
            if request.known.products.get(&product.id).is_none_or(|it| it.deleted) {
                wanted.insert(bucket);
            }
        }
        for variant in variants {
            let bucket = bucket_of(variant["productId"].as_str().unwrap_or_default());
            surveyed[bucket] = hash((surveyed[bucket], without_order(variant)));
        }
        let before = std::mem::replace(&mut cursor.surveyed, surveyed);
        cursor.shown.resize(BUCKETS, 0);
        wanted.extend((0..BUCKETS).filter(|&n| before.get(n) != Some(&cursor.surveyed[n])));
        let sample = if products.len() <= SMALL_SHOP { SHOP_PAGE } else { LARGE_SHOP_SAMPLE };
        let mut in_turn = cursor.take_turn(|n| buckets[n].len(), sample);
        in_turn.retain(|&n| wanted.insert(n));

        let ids = |is_wanted: bool| {
            let picked =
                buckets.iter().enumerate().filter(|(n, _)| wanted.contains(n) == is_wanted);
            Vec::from_iter(picked.flat_map(|(_, ids)| ids).copied())
        };
        let hash_of =
            |shown: &Shown, n: usize| hash(Vec::from_iter(buckets[n].iter().map(|id| &shown[*id])));
        let mut shown = self.shown(channels, &ids(true)).await?;
        if in_turn.iter().any(|&n| hash_of(&shown, n) != cursor.shown[n]) {
            shown.extend(self.shown(channels, &ids(false)).await?);
            wanted.extend(0..BUCKETS);
        }
        wanted.into_iter().for_each(|n| cursor.shown[n] = hash_of(&shown, n));
        Ok(shown)
    }

    async fn shown(&self, channels: &[Channel], ids: &[&str]) -> Result<Shown> {
        let mut shown: Shown = ids.iter().map(|id| ((*id).into(), vec![])).collect();
        for channel in channels {
            let mut products = self.shop_products(channel, ids).await?;
            shown.iter_mut().for_each(|(id, each)| each.push(products.remove(id)));
        }
        Ok(shown)
    }

    fn remote_product(
        &self,
        product: &AdminProduct,
        channels: &[Channel],
        shown: &[Option<ShopProduct>],
    ) -> RemoteProduct {
        let mut remote = RemoteProduct::unpublished(
            &product.id,
            &product.slug,
            &product.name,
            product.created_at,
        );
        let Some(Some(own)) = shown.first() else { return remote };
        let edit = self.edit(own, &channels[0]);
        let in_market = |(channel, there): (_, &Option<ShopProduct>)| match there {
            Some(there) => offers::market_fields(&edit, &self.edit(there, channel)),
            None => offers::unpublished(),
        };
        remote.markets = channels.iter().zip(shown).skip(1).map(in_market).collect();
        remote.attributes = vec![("brand".into(), own.brand().into())];
        remote.publish(edit);
        remote
    }
}

fn market(channel: &Channel) -> RemoteMarket {
    let Channel { id, code, default_currency_code: currency, .. } = channel;
    RemoteMarket {
        id: id.clone(),
        handle: code.clone(),
        name: code.clone(),
        currency: currency.clone(),
    }
}

/// A hash that ignores the order of lists, which Vendure does not keep.
fn without_order(value: &Value) -> u32 {
    match value {
        Value::Array(items) => items.iter().map(without_order).fold(0, u32::wrapping_add),
        Value::Object(fields) => hash(Vec::from_iter(fields.values().map(without_order))),
        plain => hash(plain),
    }
}
