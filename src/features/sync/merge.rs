//! Turns what was read from Shopify into one catalog delta, and applies it.

use std::collections::{HashMap, HashSet};

use chrono::Utc;
use validator::Validate;

use super::{
    ShopSync,
    pull::Removals,
    remote_catalog::{LocalCatalog, RemoteCatalog},
};
use crate::{
    compute::compute,
    domain::{
        CategoryId, ProductEdit, ProductId, Source,
        catalog::{
            VariantEdit,
            delta::{Delta, ListedCategory, ListedMember, ListedProduct},
            is_sku,
        },
    },
    engine::{Locks, Transaction, WriteContext},
    error::Result,
    features::catalog::delta::{self, DeltaOptions, DeltaPlan, ImportOutcome},
    refusal::invalid_fields,
    shopify::{catalog, collections::Collection},
    store::{
        categories::{self, Category},
        members, products,
    },
};

/// Removing up to this many products never counts as a mass removal, however small the shop.
const MIN_MASS_REMOVAL: usize = 3;
/// Leaves room for Shopify's numeric id within an id's 200 bytes.
const MAX_HANDLE_BYTES: usize = 170;
const MAX_ID_BYTES: usize = 200;

#[derive(Default)]
pub struct MergeResult {
    pub outcome: ImportOutcome,
    pub removals: Removals,
    /// Whether the removals were skipped, because so many need confirmation.
    pub needs_confirmation: bool,
    /// A warning for each invalid product that was skipped.
    pub unusable: Vec<String>,
    /// The categories that this pull links to a collection for the first time.
    pub linked: Vec<CategoryId>,
}

/// A collection, paired with its existing or future category.
struct Pairing<'a> {
    id: CategoryId,
    collection: &'a Collection,
    category: Option<&'a Category>,
    members: Vec<ProductId>,
    joins: bool,
    leaving: Vec<ProductId>,
}

impl ShopSync {
    pub(super) async fn merge(
        &self,
        context: &WriteContext,
        known: &LocalCatalog,
        found: &RemoteCatalog,
        currency: &str,
        agreed_removals: usize,
    ) -> Result<MergeResult> {
        let mut merged = MergeResult::default();
        let db = self.reads.get().await?;
        let newcomers = found.products.iter().filter(|one| !known.products.contains_key(&one.id));
        let numbers: Vec<_> = newcomers.map(|one| number(&one.id)).collect();
        let imported = products::with_external_ids(&db, &numbers).await?;
        let (mut products, ids) = compute(known.products.len() + found.products.len(), || {
            listed_products(known, found, &imported, currency, &mut merged.unusable)
        });
        // A deleted product is not removed if a new one has taken over its handle, and so its id.
        let living: HashSet<_> = ids.values().collect();
        let gone = found.gone_products.iter().filter_map(|id| known.products.get(id));
        let gone: Vec<_> = gone.filter(|one| !one.deleted && !living.contains(&one.id)).collect();

        let all = categories::all(&db).await?;
        let mut pairings = pairings(known, found, &all, &ids);
        let mut concerned: HashSet<_> = gone.iter().map(|one| one.id.clone()).collect();
        for pairing in &mut pairings {
            let mut present: HashSet<_> =
                members::in_order(&db, &pairing.id).await?.into_iter().collect();
            let staying = pairing.members.iter().filter(|id| present.remove(*id)).count();
            (pairing.joins, pairing.leaving) =
                (staying < pairing.members.len(), Vec::from_iter(present));
            merged.removals.memberships += pairing.leaving.len();
            concerned.extend(pairing.leaving.iter().cloned());
        }
        let closed = found.gone_collections.iter().filter_map(|id| known.collections.get(id));
        let closed: Vec<_> =
            closed.filter(|one| pairings.iter().all(|new| new.id != one.id)).collect();
        for category in &closed {
            merged.removals.memberships += category.size;
            concerned.extend(members::in_order(&db, &category.id).await?);
        }
        drop(db);

        (merged.removals.products, merged.removals.collections) = (gone.len(), closed.len());
        let published = known.products.values().filter(|one| one.published && !one.deleted).count();
        let memberships = all.iter().map(|category| category.size).sum();
        let is_mass_removal =
            delta::is_mass_removal(gone.iter().filter(|one| one.published).count(), published)
                || delta::is_mass_removal(merged.removals.memberships, memberships);
        merged.needs_confirmation = is_mass_removal
            && concerned.len() > MIN_MASS_REMOVAL
            && merged.removals.total() > agreed_removals;
        if merged.needs_confirmation {
            pairings.iter_mut().for_each(|pairing| pairing.members.append(&mut pairing.leaving));
        } else {
            let edit = ProductEdit {
                published: Some(false),
                external_id: Some(None),
                ..ProductEdit::default()
            };
            products.extend(
                gone.iter().map(|one| ListedProduct::addressed(one.id.clone(), edit.clone())),
            );
        }
        pairings.retain(Pairing::differs);
        merged.linked =
            pairings.iter().filter(|one| one.is_new()).map(|one| one.id.clone()).collect();
        merged.outcome = self.apply(context, products, &pairings).await?;
        for category in closed.iter().filter(|_| !merged.needs_confirmation) {
            self.close(context, &category.id).await?;
        }
        Ok(merged)
    }

    async fn apply(
        &self,
        context: &WriteContext,
        mut products: Vec<ListedProduct>,
        pairings: &[Pairing<'_>],
    ) -> Result<ImportOutcome> {
        if products.is_empty() && pairings.is_empty() {
            return Ok(ImportOutcome::default());
        }
        let mut indexes: HashMap<_, _> =
            products.iter().map(|one| one.id.clone()).zip(0..).collect();
        let mut index_of = |id: &ProductId| {
            *indexes.entry(id.clone()).or_insert_with(|| {
                products.push(ListedProduct::addressed(id.clone(), ProductEdit::default()));
                products.len() - 1
            })
        };
        let categories = pairings.iter().map(|pairing| pairing.listed(&mut index_of)).collect();
        let delta = Delta { products, categories, ..Delta::default() };

        let prepare = async move || {
            let db = self.reads.snapshot().await?;
            let plan = DeltaPlan::new(&db, Source::Shopify, delta, DeltaOptions::default()).await?;
            Ok((plan.locks(), plan))
        };
        let write = async |tx: &mut Transaction, plan: DeltaPlan| {
            let outcome = plan.apply(tx, &tx.cause(Source::Shopify)).await?;
            for pairing in pairings {
                if pairing.is_new() {
                    categories::set_collection(tx, &pairing.id, Some(&pairing.collection.id))
                        .await?;
                }
            }
            Ok(outcome)
        };
        self.engine.write_prepared(context, prepare, write).await
    }

    /// Deletes the category of a collection that is gone. Its history stays.
    async fn close(&self, context: &WriteContext, id: &CategoryId) -> Result<()> {
        let write = async |tx: &mut Transaction| {
            tx.delete_category(&tx.cause(Source::Shopify), id).await?;
            Ok(categories::set_collection(tx, id, None).await?)
        };
        self.engine.write(context, Locks::category(id), write).await
    }
}

impl Pairing<'_> {
    fn is_new(&self) -> bool {
        self.category
            .is_none_or(|category| category.collection.as_ref() != Some(&self.collection.id))
    }

    fn differs(&self) -> bool {
        let is_renamed = self.category.is_none_or(|one| one.settings.name != self.collection.title);
        self.is_new() || is_renamed || self.joins || !self.leaving.is_empty()
    }

    /// Takes Shopify's order only when the collection is first linked, and only if Endcap's is not to be pushed.
    fn listed(&self, index_of: &mut impl FnMut(&ProductId) -> usize) -> ListedCategory {
        let is_pushed = self.category.is_some_and(|one| one.settings.push && !one.settings.deleted);
        let takes_order = self.is_new() && !is_pushed;
        let member = |(id, line): (_, u32)| ListedMember {
            product: index_of(id),
            line,
            position: takes_order.then_some(line.into()),
        };
        ListedCategory {
            name: self.collection.title.clone(),
            id: Some(self.id.clone()),
            is_whole: true,
            members: self.members.iter().zip(1..).map(member).collect(),
            ..ListedCategory::default()
        }
    }
}

/// Converts the products that were read, and maps the Shopify id of every product in the shop to Endcap's.
/// `imported` has the products that a file import gave Shopify's numeric id as their external id.
fn listed_products(
    known: &LocalCatalog,
    found: &RemoteCatalog,
    imported: &HashMap<String, Vec<ProductId>>,
    currency: &str,
    unusable: &mut Vec<String>,
) -> (Vec<ListedProduct>, HashMap<String, ProductId>) {
    let living = known.products.iter().filter(|(id, _)| !found.gone_products.contains(*id));
    let mut taken: HashSet<_> = living.clone().map(|(_, one)| one.id.clone()).collect();
    let mut ids: HashMap<_, _> = living
        .filter(|(_, one)| !one.deleted)
        .map(|(id, one)| (id.clone(), one.id.clone()))
        .collect();
    let imported: HashMap<_, _> =
        imported.iter().map(|(number, ids)| (number.as_str(), &ids[0])).collect();
    taken.extend(imported.values().map(|id| (*id).clone()));
    let mut listed = Vec::with_capacity(found.products.len());
    for product in &found.products {
        let edit = edit(product, currency);
        if let Err(errors) = edit.validate() {
            unusable.push(format!("“{}” was left out: {}", product.title, invalid_fields(errors)));
            continue;
        }
        let linked = known.products.get(&product.id).map(|linked| &linked.id);
        let id = match linked.or(imported.get(number(&product.id)).copied()) {
            Some(id) => id.clone(),
            None => free_id(&product.handle, &product.id, |c| !c.is_control(), &mut taken),
        };
        ids.insert(product.id.clone(), id.clone());
        let brand = Some(product.vendor.clone()).filter(|vendor| !vendor.trim().is_empty());
        let attributes = [("brand".into(), brand.into())].into_iter().collect();
        listed.push(ListedProduct { attributes, ..ListedProduct::addressed(id, edit) });
    }
    (listed, ids)
}

fn pairings<'a>(
    known: &LocalCatalog,
    found: &'a RemoteCatalog,
    all: &'a [Category],
    ids: &HashMap<String, ProductId>,
) -> Vec<Pairing<'a>> {
    let living = known.collections.iter().filter(|(id, _)| !found.gone_collections.contains(*id));
    let mut taken = living.map(|(_, category)| category.id.clone()).collect();
    let by_id: HashMap<_, _> = all.iter().map(|category| (&category.id, category)).collect();
    let pair = |collection: &'a Collection| {
        let id = match known.collections.get(&collection.id) {
            Some(category) => category.id.clone(),
            None => free_id(&collection.handle, &collection.id, CategoryId::allows, &mut taken),
        };
        let members = collection.members.iter().filter_map(|id| ids.get(id).cloned()).collect();
        let category = by_id.get(&id).copied();
        Pairing { id, collection, category, members, joins: false, leaving: vec![] }
    };
    found.collections.iter().map(pair).collect()
}

/// Makes an id from the handle. If that is taken, appends the number from Shopify's id.
fn free_id<I>(handle: &str, shopify_id: &str, allows: fn(char) -> bool, taken: &mut HashSet<I>) -> I
where
    I: std::str::FromStr + std::hash::Hash + Eq + Clone,
{
    let clean = |text: &str, bytes| {
        let text = text.replace(|c| !allows(c), "-");
        text[..text.floor_char_boundary(bytes)].to_owned()
    };
    let numbered = format!("{}-{}", clean(handle, MAX_HANDLE_BYTES), number(shopify_id));
    let plain = clean(handle, MAX_ID_BYTES).parse().ok().filter(|id| !taken.contains(id));
    let id: I = plain
        .or_else(|| clean(&numbered, MAX_ID_BYTES).parse().ok())
        .expect("it has a hyphen, and only an id's characters");
    taken.insert(id.clone());
    id
}

fn number(shopify_id: &str) -> &str {
    shopify_id.rsplit('/').next().unwrap_or_default()
}

fn edit(product: &catalog::ShopifyProduct, currency: &str) -> ProductEdit {
    let variants = &product.variants.nodes;
    ProductEdit {
        name: Some(product.title.clone()),
        currency: Some(Some(currency.into())),
        image_url: Some(product.image_url()),
        url: Some(product.online_store_url.clone()),
        in_stock: Some(variants.iter().any(|variant| variant.available_for_sale)),
        published: Some(product.is_published(Utc::now())),
        tags: Some(Some(product.tags.clone())),
        variants: Some(Some(variants.iter().map(variant).collect())),
        launched_at: Some(Some(product.published_at.unwrap_or(product.created_at))),
        external_id: Some(Some(product.id.clone())),
        ..ProductEdit::default()
    }
}

fn variant(variant: &catalog::ShopifyVariant) -> VariantEdit {
    let options =
        variant.selected_options.iter().map(|one| (one.name.as_str(), one.value.as_str()));
    VariantEdit {
        sku: variant.sku.as_deref().map(str::trim).filter(|sku| is_sku(sku)).map(String::from),
        price: Some(Some(variant.price)),
        compare_at_price: Some(variant.compare_at_price),
        in_stock: Some(variant.available_for_sale),
        // Shopify gives this placeholder option to a product that has no options.
        options: Some(options.filter(|option| *option != ("Title", "Default Title")).collect()),
    }
}
