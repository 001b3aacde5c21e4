//! Applying what a source says about the catalog, be it a file, a feed or a shop.

mod categories;
mod identity;
mod outcome;
mod placing;
mod products;
mod removals;

use std::collections::BTreeSet;

use serde::Deserialize;
use utoipa::IntoParams;

pub use outcome::{Outcome, Sample};
pub use removals::is_much;

use self::removals::Removals;
use crate::{
    engine::Transaction,
    error::Result,
    files::{Problems, Reading},
    ranking::{
        Cause,
        catalog::delta::{Covers, Delta},
    },
    refusal::Refusal,
    store::{categories as stored, listed},
};

/// What an import may do beyond what is always safe.
#[derive(Debug, Clone, Copy, Default, clap::Args, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct Permissions {
    /// Order each category as the file's rows are, whatever positions they have
    #[arg(long)]
    pub arrange: bool,
    /// Bring back the products that were removed from a category, and the categories that were deleted
    #[arg(long)]
    pub restore: bool,
    /// Apply an exported sheet although its products have been moved since
    #[arg(long)]
    pub overwrite: bool,
    /// The file is the whole catalog: unpublish the products that it lacks, and take products out of
    /// the categories where an import put them and it no longer does
    #[arg(long)]
    pub complete: bool,
    /// Go ahead although that takes away more than a fifth of the published products or of all memberships
    #[arg(long)]
    pub confirm_removals: bool,
}

/// Told how many steps are done, and how many there are.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

pub struct Terms<'a> {
    pub may: Permissions,
    /// A file's faults come together, by line. Any other source is refused for its first.
    pub file: Option<&'a Reading>,
    pub progress: Progress<'a>,
}

impl Default for Terms<'_> {
    fn default() -> Self {
        Self { may: Permissions::default(), file: None, progress: &|_, _| {} }
    }
}

/// A delta on its way into the catalog.
struct Applying<'a, 't> {
    tx: &'a mut Transaction<'t>,
    cause: &'a Cause,
    terms: Terms<'a>,
    outcome: Outcome,
    problems: Problems,
    done: usize,
    steps: usize,
}

/// Locks only what differs from the source, unless the transaction has locked all its products already.
pub async fn apply(
    tx: &mut Transaction<'_>,
    cause: &Cause,
    mut delta: Delta,
    terms: Terms<'_>,
) -> Result<Outcome> {
    let members = delta.categories.iter().map(|category| category.members.len());
    let mut applying = Applying {
        outcome: Outcome { complete: terms.may.complete, ..Outcome::default() },
        problems: Problems::default(),
        done: 0,
        steps: delta.products.len() + members.sum::<usize>(),
        tx,
        cause,
        terms,
    };
    applying.identify(&mut delta).await?;
    applying.write(delta).await?;
    Ok(applying.outcome)
}

impl Applying<'_, '_> {
    async fn write(&mut self, Delta { products, categories, covers, .. }: Delta) -> Result<()> {
        let existing = match categories.is_empty() && covers == Covers::default() {
            true => vec![],
            false => stored::all(&self.tx.db).await?,
        };
        let targets = categories::resolve(categories, &existing, self.terms.may, &mut self.outcome);
        let Removals { products: absent, mut places } =
            self.removals(&products, &targets, &existing, covers).await?;
        let (mut products, differing) = self.survey(products).await?;
        let collections = targets.iter().filter(|target| target.listed.is_collection);
        let collections: Vec<_> = collections.map(|target| target.id.clone()).collect();
        let targets = self.narrow(targets, &existing, &products).await?;
        if !self.tx.has_locked_products() {
            self.tx.lock_products(&[&differing.known_ids()[..], &absent].concat()).await?;
        }
        self.save(differing, &mut products).await?;
        self.unpublish(absent).await?;

        // Categories that the source does not name may still hold products whose details it changed.
        let mut others: BTreeSet<_> = self.tx.affected_categories().into_iter().collect();
        let named = targets.iter().map(|target| &target.id).chain(places.keys());
        let all: BTreeSet<_> = named.chain(&others).cloned().collect();
        match targets.is_empty() {
            true => self.tx.lock(&Vec::from_iter(all)).await?,
            false => self.tx.lock_or_create(&Vec::from_iter(all)).await?,
        }
        if covers.collections && !self.tx.is_dry_run() {
            listed::add_collections(&self.tx.db, &Vec::from_iter(&collections)).await?;
        }
        for target in targets {
            others.remove(&target.id);
            let (size, leaving) = (target.listed.members.len(), places.remove(&target.id));
            self.place(target, leaving.unwrap_or_default(), &products).await?;
            self.advance(size);
        }
        for (id, leaving) in places {
            others.remove(&id);
            self.take_out(&id, leaving).await?;
        }
        self.tx.record_effect(self.cause, &Vec::from_iter(others)).await?;
        self.name_samples(&products).await
    }

    fn advance(&mut self, by: usize) {
        self.done += by;
        (self.terms.progress)(self.done, self.steps);
    }

    /// Notes a fault in a file's line, under the column of the first of these fields that it has.
    fn fault(&mut self, line: u32, fields: [&str; 2], refusal: Refusal) -> Result<(), Refusal> {
        let Some(file) = self.terms.file else { return Err(refusal) };
        let column = fields.iter().find_map(|field| file.columns.get(*field));
        self.problems.add(line, column.map(String::as_str), refusal.detail);
        Ok(())
    }

    fn check_faults(&mut self) -> Result<(), Refusal> {
        let Some(file) = self.terms.file else { return Ok(()) };
        Ok(std::mem::take(&mut self.problems).into_result(file)?)
    }
}
