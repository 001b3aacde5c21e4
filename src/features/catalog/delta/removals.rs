//! Finds the products and members that the source no longer lists. A complete source removes them.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{
    DeltaWriter,
    categories::CategoryTarget,
    outcome::{AbsentProduct, OutdatedPlace, SAMPLE_SIZE},
};
use crate::{
    domain::{
        CategoryId, ProductId, Source,
        catalog::delta::{Coverage, ListedProduct},
    },
    error::Result,
    refusal::Code,
    store::{BATCH, Db, categories::Category, imported, members},
};

/// Whether a removal needs confirming, because it takes more than a fifth.
pub fn is_mass_removal(taken: usize, of: usize) -> bool {
    taken * 5 > of
}

#[derive(Default)]
pub struct PlannedRemovals {
    /// The products to unpublish.
    pub products: Vec<ProductId>,
    /// The members that leave each category.
    pub places: BTreeMap<CategoryId, Vec<ProductId>>,
}

type Membership = (CategoryId, ProductId);

impl DeltaWriter<'_> {
    /// Reports the removals in the outcome, but returns them for applying only if the source is complete.
    pub(super) async fn removals(
        &mut self,
        (db, source): (&Db, Source),
        products: &[ListedProduct],
        targets: &[CategoryTarget],
        existing: &[Category],
        covers: Coverage,
    ) -> Result<PlannedRemovals> {
        let complete = self.options.flags.complete;
        let mut absent = Vec::new();
        if covers.products {
            let ids: Vec<_> = products.iter().map(|product| &product.id).collect();
            let limit = (!complete).then_some(SAMPLE_SIZE);
            let (count, found) = imported::absent(db, source, &ids, limit).await?;
            for (id, name) in found {
                absent.push(id.clone());
                self.outcome.absent.add(|| AbsentProduct { id, name });
            }
            self.outcome.absent.count = count;
        }
        let mut places = self.unlisted_places(db, products, targets, existing, covers).await?;
        for ids in absent.chunks(BATCH).filter(|_| complete) {
            let memberships = members::memberships(db, ids).await?;
            places
                .extend(memberships.into_iter().map(|(category, product, _)| (category, product)));
        }
        places.sort_unstable();
        places.dedup();

        let names: HashMap<_, _> =
            existing.iter().map(|one| (&one.id, &one.settings.name)).collect();
        let mut removals = PlannedRemovals { products: absent, places: BTreeMap::new() };
        for (category, product) in imported::added_by(db, source, &places).await? {
            self.outcome.outdated.add(|| OutdatedPlace {
                category_name: names
                    .get(&category)
                    .map(|name| name.to_string())
                    .unwrap_or_default(),
                category: category.clone(),
                product: product.clone(),
                name: String::new(),
            });
            removals.places.entry(category).or_default().push(product);
        }
        if !complete {
            return Ok(PlannedRemovals::default());
        }
        self.check_removal_limit(db, &removals, existing).await?;
        Ok(removals)
    }

    /// Finds the memberships that the source covers but does not list, whoever added them.
    async fn unlisted_places(
        &self,
        db: &Db,
        products: &[ListedProduct],
        targets: &[CategoryTarget],
        existing: &[Category],
        covers: Coverage,
    ) -> Result<Vec<Membership>> {
        let mut places = Vec::new();
        if !(covers.categories || covers.collections) || existing.iter().all(|one| one.size == 0) {
            return Ok(places);
        }
        let collections = imported::collections(db).await?;
        let members_of = |target: &CategoryTarget| -> HashSet<_> {
            target.listed.members.iter().map(|member| &products[member.product].id).collect()
        };
        let listed: HashMap<_, _> = targets.iter().map(|one| (&one.id, members_of(one))).collect();
        let is_listed = |category: &CategoryId, product: &ProductId| {
            listed.get(category).is_some_and(|members| members.contains(product))
        };
        for batch in products.chunks(BATCH).filter(|_| covers.categories) {
            let ids: Vec<_> = batch.iter().map(|product| product.id.clone()).collect();
            for (category, product, _) in members::memberships(db, &ids).await? {
                if !collections.contains(&category) && !is_listed(&category, &product) {
                    places.push((category, product));
                }
            }
        }
        for category in collections.iter().filter(|_| covers.collections) {
            let members = members::all(db, category).await?.into_iter().map(|one| one.product);
            let unlisted = members.filter(|product| !is_listed(category, product));
            places.extend(unlisted.map(|product| (category.clone(), product)));
        }
        Ok(places)
    }

    /// Refuses a mass removal, as a truncated or filtered file must not empty the shop. A preview only flags it.
    async fn check_removal_limit(
        &mut self,
        db: &Db,
        removals: &PlannedRemovals,
        existing: &[Category],
    ) -> Result<()> {
        let absent: Vec<_> = removals.products.iter().collect();
        let (published, unpublished) = imported::published(db, &absent).await?;
        let memberships: usize = existing.iter().map(|category| category.size).sum();
        let removed = self.outcome.outdated.count;
        let is_mass_removal =
            is_mass_removal(unpublished, published) || is_mass_removal(removed, memberships);
        self.outcome.needs_confirmation = is_mass_removal && !self.options.flags.confirm_removals;
        if self.outcome.needs_confirmation && !self.options.is_preview {
            let refusal = Code::UnconfirmedRemovals.because(format!(
                "this would unpublish {unpublished} of {published} products and take away {removed} of \
                 {memberships} places in categories, which is more than a fifth; if the file is the \
                 whole catalog, import it with --confirm-removals (`confirm_removals`)"
            ));
            return Err(refusal.with("unpublished", unpublished).with("removed", removed).into());
        }
        Ok(())
    }
}
