//! Membership by rule.
//!
//! Products are tested with no lock held. Only those that would join or leave are tested again
//! under the category's lock.

use super::{Recipes, still_good, versions};
use crate::{
    compute::compute,
    engine::{Intent, Scope, rules::check_needs},
    error::Result,
    ranking::{
        Actor, Availability, CategoryId, Condition, Product, ProductId, Source, Time,
        order::rules::{Every, Evidence, Needs},
    },
    store::{
        BATCH, Db,
        categories::{self, Category},
        evidence,
        jobs::Due,
        products,
        rules::{self, RuleKind, RuleRun, Tie},
    },
};

/// Who would join a category, and who leave.
#[derive(Default)]
struct Turnover {
    joining: Vec<(ProductId, Availability)>,
    leaving: Vec<ProductId>,
}

impl Recipes {
    pub const MEMBERS_DUE: Due = rules::MEMBERS_DUE;
    pub const PRODUCTS_DUE: Due = rules::PRODUCTS_DUE;

    /// Tests the whole catalog if a category's rule is new or depends on the time; else just the
    /// products that have joined or left a category that it depends on.
    pub async fn match_members(&self, id: &CategoryId) -> Result<()> {
        let db = self.reads.get().await?;
        let category = categories::get(&db, id).await?;
        let Some(rule) = category.as_ref().and_then(rule_of) else { return Ok(()) };
        let (needs, now) = (rule.needs(), self.clock.read(categories::now(&db).await?));
        check_needs(&db, &needs).await?;
        let versions = versions(&db, id, needs.categories).await?;
        let last =
            still_good(rules::last_run(&db, id, RuleKind::Members).await?, rule.as_ref(), now);

        let mut products = if last.is_none() { products::all_ids(&db).await? } else { vec![] };
        for (source, version) in last.iter().flat_map(|last| &last.versions) {
            products.extend(rules::came_or_went(&db, source, *version).await?);
        }
        products.sort_unstable();
        products.dedup();
        let turnovers = turnovers(&db, &[(id, rule)], &products, now).await?;
        drop(db);
        self.apply(id, turnovers.into_iter().flat_map(Turnover::products).collect()).await?;

        let hourly = needs.time.then(|| Every::Hour.next(now, self.timezone));
        let run = RuleRun {
            rule: rule.as_ref().into(),
            versions,
            next_at: last.map_or(hourly, |it| it.next_at),
        };
        Ok(rules::note_run(&self.reads.get().await?, id, RuleKind::Members, &run).await?)
    }

    /// Tests the products that have been written since it last did, on every rule.
    pub async fn match_written_products(&self) -> Result<()> {
        let db = self.reads.get().await?;
        let ((seen, latest), now) =
            (rules::catalog_versions(&db).await?, self.clock.read(categories::now(&db).await?));
        let (products, categories) =
            (products::written_after(&db, seen).await?, rules::categories(&db).await?);
        let all: Vec<_> = categories.iter().filter_map(|it| Some((&it.id, rule_of(it)?))).collect();
        let turnovers = turnovers(&db, &all, &products, now).await?;
        drop(db);
        // One category that fails must not hold up the rest.
        let mut gave_way = Ok(());
        for ((id, _), turnover) in all.into_iter().zip(turnovers) {
            match self.apply(id, turnover.products()).await {
                Ok(()) => {}
                Err(error) if error.gave_way() => gave_way = Err(error),
                // Its own job takes over, and reports it.
                Err(_) => {
                    rules::forget_run(&self.reads.get().await?, id, RuleKind::Members).await?
                }
            }
        }
        gave_way?;
        Ok(rules::note_matched(&self.reads.get().await?, latest).await?)
    }

    async fn apply(&self, id: &CategoryId, products: Vec<ProductId>) -> Result<()> {
        if products.is_empty() {
            return Ok(());
        }
        let intent = Intent::by(Actor::system("rule"));
        let mut tx = self.engine.begin(&intent, Scope::category(id)).await?;
        let category = tx.category_or_deleted(id)?.clone();
        let Some(rule) = rule_of(&category) else { return Ok(()) };
        check_needs(&tx.db, &rule.needs()).await?;
        tx.joining(&products).await?;
        let Turnover { joining, leaving } =
            turnovers(&tx.db, &[(id, rule)], &products, tx.now).await?.remove(0);
        let mut draft = tx.draft(id, Some(leaving.clone())).await?;
        compute(products.len(), || {
            draft.dismiss(&leaving)?;
            draft.enrol(joining, category.settings.new_products)
        })?;
        tx.record(&intent.cause(Source::Rule), id, draft, None).await?;
        tx.commit(()).await
    }
}

impl Turnover {
    fn products(self) -> Vec<ProductId> {
        self.joining.into_iter().map(|(product, _)| product).chain(self.leaving).collect()
    }
}

/// A collection's members are the shop's to decide.
fn rule_of(category: &Category) -> Option<&Condition> {
    category
        .settings
        .members
        .as_ref()
        .filter(|_| !category.settings.deleted && category.collection.is_none())
}

/// For each of these categories and its rule, among these products.
async fn turnovers(
    db: &Db,
    all: &[(&CategoryId, &Condition)],
    products: &[ProductId],
    now: Time,
) -> Result<Vec<Turnover>> {
    let (mut needs, categories) =
        (Needs::default(), Vec::from_iter(all.iter().map(|(id, _)| (*id).clone())));
    all.iter().for_each(|(_, rule)| rule.note_needs(&mut needs));
    let mut turnovers: Vec<_> = all.iter().map(|_| Turnover::default()).collect();
    for products in products.chunks(BATCH) {
        let ties = rules::ties(db, &categories, products).await?;
        let test = |product: &Product, evidence: &Evidence| {
            let id = &product.card.id;
            for ((category, rule), turnover) in all.iter().zip(&mut turnovers) {
                match (
                    ties.get(&((*category).clone(), id.clone())),
                    rule.matches(product, evidence),
                ) {
                    (None, true) => turnover.joining.push((id.clone(), product.availability())),
                    (Some(Tie::Brought), false) => turnover.leaving.push(id.clone()),
                    _ => {}
                }
            }
        };
        evidence::examine(db, products, &needs, now, test).await?;
    }
    Ok(turnovers)
}
