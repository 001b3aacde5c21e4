//! Turns what was read from a shop into one catalog delta, and applies it.

use std::collections::{HashMap, HashSet};

use super::{
    ShopSync,
    closing::ClosedCollections,
    identity::{free_id, listed_products, number},
    pull::Removals,
};
use crate::{
    compute::compute,
    connectors::remote::{Collection, LocalCatalog, RemoteCatalog},
    domain::{
        CategoryId, MarketId, ProductEdit, ProductId,
        catalog::delta::{Delta, ListedCategory, ListedMember, ListedProduct},
    },
    engine::{Transaction, WriteContext},
    error::Result,
    features::catalog::delta::{self, DeltaOptions, DeltaPlan, ImportOutcome},
    store::{
        categories::{self, Category},
        members, products,
    },
};

/// Removing up to this many products never counts as a mass removal, however small the shop.
const MIN_MASS_REMOVAL: usize = 3;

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
    /// The categories that it brings back, as their collections have returned.
    pub reopened: Vec<CategoryId>,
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
        markets: &[Option<MarketId>],
        agreed_removals: usize,
        missing: &mut ClosedCollections,
    ) -> Result<MergeResult> {
        let reopened = self.reopen_returned(context, found, missing).await?;
        let mut merged = MergeResult { reopened, ..MergeResult::default() };
        let db = self.reads.get().await?;
        let newcomers = found.products.iter().filter(|one| !known.products.contains_key(&one.id));
        let numbers: Vec<_> = newcomers.map(|one| number(&one.id)).collect();
        let imported = products::with_external_ids(&db, &numbers).await?;
        let (mut products, ids) = compute(known.products.len() + found.products.len(), || {
            listed_products(known, found, &imported, markets, &mut merged.unusable)
        });
        // A deleted product is not removed if a new one has taken over its handle, and so its id.
        let living: HashSet<_> = ids.values().collect();
        let gone = found.gone_products.iter().filter_map(|id| known.products.get(id));
        let gone: Vec<_> = gone.filter(|one| !one.deleted && !living.contains(&one.id)).collect();

        let all = categories::all(&db).await?;
        let linked = by_collection(&all);
        let mut pairings = pairings(&linked, found, &all, &ids);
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
        let closed = found.gone_collections.iter().filter_map(|id| linked.get(id));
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
        // A dry run has reopened nothing, and must not report those categories as new.
        let is_pending = |one: &Pairing| one.is_new() && merged.reopened.contains(&one.id);
        pairings.retain(|one| one.differs() && !is_pending(one));
        merged.linked =
            pairings.iter().filter(|one| one.is_new()).map(|one| one.id.clone()).collect();
        merged.outcome = self.apply(context, products, &pairings).await?;
        for category in closed.iter().filter(|_| !merged.needs_confirmation) {
            self.close(context, &category.id).await?;
            missing.extend(category.collection.clone().map(|it| (it, category.id.clone())));
        }
        Ok(merged)
    }

    /// Brings back the categories of collections that have returned, so that the pull applies only what differs.
    async fn reopen_returned(
        &self,
        context: &WriteContext,
        found: &RemoteCatalog,
        missing: &mut ClosedCollections,
    ) -> Result<Vec<CategoryId>> {
        let all = categories::all(&self.reads.get().await?).await?;
        let deleted = all.iter().filter(|one| one.settings.deleted);
        let deleted: HashMap<_, _> = deleted.map(|one| (&one.id, one)).collect();
        missing.retain(|_, id| deleted.contains_key(id));
        let (mut linked, mut reopened) = (by_collection(&all), Vec::new());
        for Collection { id, .. } in &found.collections {
            if let Some(category) = missing.get(id) {
                linked.entry(id).or_insert(deleted[category]);
            }
        }
        for Pairing { id, collection, .. } in pairings(&linked, found, &all, &HashMap::new()) {
            if deleted.contains_key(&id) && self.reopen(context, &id, &collection.id).await? {
                reopened.push(id);
            }
        }
        Ok(reopened)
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
        let categories = pairings
            .iter()
            .map(|pairing| pairing.listed(self.pusher().is_ok(), &mut index_of))
            .collect();
        let delta = Delta { products, categories, ..Delta::default() };

        let prepare = async move || {
            let db = self.reads.snapshot().await?;
            let plan = DeltaPlan::new(&db, self.source(), delta, DeltaOptions::default()).await?;
            Ok((plan.locks(), plan))
        };
        let write = async |tx: &mut Transaction, plan: DeltaPlan| {
            let outcome = plan.apply(tx, &tx.cause(self.source())).await?;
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

    /// Takes the shop's order only when the collection is first linked, and only if Endcap's is not to be pushed.
    fn listed(
        &self,
        shop_has_order: bool,
        index_of: &mut impl FnMut(&ProductId) -> usize,
    ) -> ListedCategory {
        let is_pushed = self.category.is_some_and(|one| one.settings.push && !one.settings.deleted);
        let takes_order = shop_has_order && self.is_new() && !is_pushed;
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

fn by_collection(all: &[Category]) -> HashMap<&String, &Category> {
    all.iter().filter_map(|one| Some((one.collection.as_ref()?, one))).collect()
}

fn pairings<'a>(
    linked: &HashMap<&String, &Category>,
    found: &'a RemoteCatalog,
    all: &'a [Category],
    ids: &HashMap<String, ProductId>,
) -> Vec<Pairing<'a>> {
    let living = linked.iter().filter(|(id, _)| !found.gone_collections.contains(**id));
    let mut taken = living.map(|(_, category)| category.id.clone()).collect();
    let by_id: HashMap<_, _> = all.iter().map(|category| (&category.id, category)).collect();
    let pair = |collection: &'a Collection| {
        let id = match linked.get(&collection.id) {
            Some(category) => category.id.clone(),
            None => free_id(&collection.handle, &collection.id, CategoryId::allows, &mut taken),
        };
        let members = collection.members.iter().filter_map(|id| ids.get(id).cloned()).collect();
        let category = by_id.get(&id).copied();
        Pairing { id, collection, category, members, joins: false, leaving: vec![] }
    };
    found.collections.iter().map(pair).collect()
}
