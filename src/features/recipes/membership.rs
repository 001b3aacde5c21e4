//! Adds and removes members according to their category's membership rule.
//!
//! Products are first tested without a lock. Only those that would join or leave are retested under the lock.

use serde::Serialize;
use utoipa::ToSchema;

use super::{Recipes, current_run, versions};
use crate::{
    compute::compute,
    domain::{
        Availability, CategoryId, Condition, Product, ProductId, Source, Step, Time,
        order::rules::{Dependencies, Every, RuleInputs},
    },
    engine::{Locks, Transaction, WriteContext, rules::check_dependencies},
    error::Result,
    mirror::view::View,
    store::{
        BATCH, Db, categories,
        categories::Category,
        jobs::DueQuery,
        products, rule_inputs, rules,
        rules::{MembershipOrigin, RuleKind, RuleRun},
    },
};

#[derive(Default)]
struct MembershipChanges {
    joining: Vec<(ProductId, Availability)>,
    leaving: Vec<ProductId>,
}

/// How many products a rule would bring and take away.
#[derive(Debug, Serialize, ToSchema)]
pub struct MembershipPreview {
    pub joining: usize,
    pub leaving: usize,
    /// How many members the category would have.
    pub size: usize,
}

impl Recipes {
    pub const MEMBERS_DUE: DueQuery = rules::MEMBERS_DUE;
    pub const PRODUCTS_DUE: DueQuery = rules::PRODUCTS_DUE;

    /// Tests the whole catalog if the category's rule is new or its hourly run is due. Otherwise tests only
    /// the products that have joined or left a category that the rule depends on.
    pub async fn match_members(&self, id: &CategoryId) -> Result<()> {
        let db = self.reads.get().await?;
        let category = categories::get(&db, id).await?;
        let Some(rule) = category.as_ref().and_then(rule_of) else { return Ok(()) };
        let (needs, now) = (rule.dependencies(), self.clock.read(categories::now(&db).await?));
        check_dependencies(&db, &needs).await?;
        let versions = versions(&db, id, needs.categories).await?;
        let last =
            current_run(rules::last_run(&db, id, RuleKind::Members).await?, rule.as_ref(), now);

        let mut products = if last.is_none() { products::all_ids(&db).await? } else { vec![] };
        for (source, version) in last.iter().flat_map(|last| &last.versions) {
            products.extend(rules::joined_or_left(&db, source, *version).await?);
        }
        products.sort_unstable();
        products.dedup();
        let found = membership_changes(&db, &[(id, rule)], &products, now).await?;
        drop(db);
        self.apply(id, found.into_iter().flat_map(MembershipChanges::products).collect()).await?;

        let hourly = needs.time.then(|| Every::Hour.next(now, self.timezone));
        let run = RuleRun {
            rule: rule.as_ref().into(),
            versions,
            next_at: last.map_or(hourly, |it| it.next_at),
        };
        self.write(Locks::None, async |tx| {
            Ok(rules::save_run(tx, id, RuleKind::Members, &run).await?)
        })
        .await
    }

    pub async fn preview_members(
        &self,
        id: &CategoryId,
        rule: &Condition,
    ) -> Result<MembershipPreview> {
        let db = self.reads.snapshot().await?;
        let (size, now) = (
            View::of(&db, id, None).await?.category.size,
            self.clock.read(categories::now(&db).await?),
        );
        check_dependencies(&db, &rule.dependencies()).await?;
        let found = membership_changes(&db, &[(id, rule)], &products::all_ids(&db).await?, now)
            .await?
            .remove(0);
        let (joining, leaving) = (found.joining.len(), found.leaving.len());
        Ok(MembershipPreview { joining, leaving, size: size + joining - leaving })
    }

    /// Tests the products written since the last run against every membership rule.
    pub async fn match_written_products(&self) -> Result<()> {
        let db = self.reads.get().await?;
        let ((seen, latest), now) =
            (rules::catalog_versions(&db).await?, self.clock.read(categories::now(&db).await?));
        let (products, categories) =
            (products::written_after(&db, seen).await?, rules::categories(&db).await?);
        let all: Vec<_> = categories.iter().filter_map(|it| Some((&it.id, rule_of(it)?))).collect();
        let found = membership_changes(&db, &all, &products, now).await?;
        drop(db);
        // One failing category must not block the rest.
        let mut contention = Ok(());
        for ((id, _), changes) in all.into_iter().zip(found) {
            match self.apply(id, changes.products()).await {
                Ok(()) => {}
                Err(error) if error.is_contention() => contention = Err(error),
                // Forgetting the last run hands the category to the `members` job, which reports the error.
                Err(_) => {
                    let reset = async |tx: &mut Transaction| {
                        Ok(rules::delete_run(tx, id, RuleKind::Members).await?)
                    };
                    self.write(Locks::None, reset).await?
                }
            }
        }
        contention?;
        self.write(Locks::None, async |tx| Ok(rules::save_matched_version(tx, latest).await?)).await
    }

    async fn write(
        &self,
        locks: Locks,
        body: impl AsyncFnOnce(&mut Transaction) -> Result<()> + Clone,
    ) -> Result<()> {
        self.engine.write(&WriteContext::system("rule"), locks, body).await
    }

    async fn apply(&self, id: &CategoryId, products: Vec<ProductId>) -> Result<()> {
        if products.is_empty() {
            return Ok(());
        }
        let write = async |tx: &mut Transaction| {
            let category = tx.category_or_deleted(id)?.clone();
            let Some(rule) = rule_of(&category) else { return Ok(()) };
            check_dependencies(tx, &rule.dependencies()).await?;
            tx.lock_availability(&products).await?;
            let MembershipChanges { joining, leaving } =
                membership_changes(tx, &[(id, rule)], &products, tx.now).await?.remove(0);
            let (scope, named) = tx.scope_of_source(id, &leaving, &joining);
            let mut draft = tx.draft(id, scope, named).await?;
            compute(products.len(), || {
                draft.remove_from_source(&leaving)?;
                if leaving.len() > 1 && leaving.len() * 2 > category.size {
                    draft.note(Step::MassRemoval { taken: leaving.len(), of: category.size });
                }
                draft.add_from_source(joining, category.settings.new_products)
            })?;
            tx.record(&tx.cause(Source::Rule), id, draft, None).await.map(drop)
        };
        self.write(Locks::category(id), write).await
    }
}

impl MembershipChanges {
    fn products(self) -> Vec<ProductId> {
        self.joining.into_iter().map(|(product, _)| product).chain(self.leaving).collect()
    }
}

/// Returns the rule in force. A Shopify collection has none, as the shop decides its members.
fn rule_of(category: &Category) -> Option<&Condition> {
    category
        .settings
        .members
        .as_ref()
        .filter(|_| !category.settings.deleted && category.collection.is_none())
}

/// Finds which of `products` would join or leave each of these categories.
async fn membership_changes(
    db: &Db,
    all: &[(&CategoryId, &Condition)],
    products: &[ProductId],
    now: Time,
) -> Result<Vec<MembershipChanges>> {
    let (mut needs, categories) =
        (Dependencies::default(), Vec::from_iter(all.iter().map(|(id, _)| (*id).clone())));
    all.iter().for_each(|(_, rule)| rule.add_dependencies(&mut needs));
    let mut found: Vec<_> = all.iter().map(|_| MembershipChanges::default()).collect();
    for products in products.chunks(BATCH) {
        let membership_origins = rules::membership_origins(db, &categories, products).await?;
        let test = |product: &Product, inputs: &RuleInputs| {
            let id = &product.card.id;
            for ((category, rule), changes) in all.iter().zip(&mut found) {
                match (
                    membership_origins.get(&((*category).clone(), id.clone())),
                    rule.matches(product, inputs),
                ) {
                    (None, true) => changes.joining.push((id.clone(), product.availability())),
                    (Some(MembershipOrigin::AddedByRule), false) => {
                        changes.leaving.push(id.clone())
                    }
                    _ => {}
                }
            }
        };
        rule_inputs::for_each_product(db, products, &needs, now, test).await?;
    }
    Ok(found)
}
