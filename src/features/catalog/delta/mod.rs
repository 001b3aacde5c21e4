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

use self::removals::PlannedRemovals;
use crate::{
    domain::{
        Cause,
        catalog::delta::{Covers, Delta},
    },
    engine::Transaction,
    error::Result,
    files::{FileErrors, FileSummary},
    refusal::Refusal,
    store::{categories as stored, imported},
};

pub use outcome::{ImportOutcome, Sample};
pub use removals::is_mass_removal;

/// What an import may do beyond what is always safe.
#[derive(Debug, Clone, Copy, Default, clap::Args, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct ImportFlags {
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
pub type ProgressCallback<'a> = &'a (dyn Fn(usize, usize) + Sync);

pub struct DeltaOptions<'a> {
    pub may: ImportFlags,
    /// A file's faults come together, by line. Any other source is refused for its first.
    pub file: Option<&'a FileSummary>,
    pub progress: ProgressCallback<'a>,
}

impl Default for DeltaOptions<'_> {
    fn default() -> Self {
        Self { may: ImportFlags::default(), file: None, progress: &|_, _| {} }
    }
}

/// A delta on its way into the catalog.
struct DeltaWriter<'a, 't> {
    tx: &'a mut Transaction<'t>,
    cause: &'a Cause,
    options: DeltaOptions<'a>,
    outcome: ImportOutcome,
    problems: FileErrors,
    done: usize,
    steps: usize,
}

/// Locks only what differs from the source, unless the transaction has locked all its products already.
pub async fn apply(
    tx: &mut Transaction<'_>,
    cause: &Cause,
    mut delta: Delta,
    options: DeltaOptions<'_>,
) -> Result<ImportOutcome> {
    let members = delta.categories.iter().map(|category| category.members.len());
    let mut writer = DeltaWriter {
        outcome: ImportOutcome { complete: options.may.complete, ..ImportOutcome::default() },
        problems: FileErrors::default(),
        done: 0,
        steps: delta.products.len() + members.sum::<usize>(),
        tx,
        cause,
        options,
    };
    writer.identify(&mut delta).await?;
    writer.write(delta).await?;
    Ok(writer.outcome)
}

impl DeltaWriter<'_, '_> {
    async fn write(&mut self, Delta { products, categories, covers, .. }: Delta) -> Result<()> {
        let existing = match categories.is_empty() && covers == Covers::default() {
            true => vec![],
            false => stored::all(&self.tx.db).await?,
        };
        let targets =
            categories::resolve(categories, &existing, self.options.may, &mut self.outcome);
        let PlannedRemovals { products: absent, mut places } =
            self.removals(&products, &targets, &existing, covers).await?;
        let (mut products, differing) = self.diff_products(products).await?;
        let collections = targets.iter().filter(|target| target.listed.is_collection);
        let collections: Vec<_> = collections.map(|target| target.id.clone()).collect();
        let targets = self.skip_unchanged(targets, &existing, &products).await?;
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
            imported::add_collections(&self.tx.db, &Vec::from_iter(&collections)).await?;
        }
        for target in targets {
            others.remove(&target.id);
            let (size, leaving) = (target.listed.members.len(), places.remove(&target.id));
            self.place(target, leaving.unwrap_or_default(), &products).await?;
            self.advance(size);
        }
        for (id, leaving) in places {
            others.remove(&id);
            self.remove_members(&id, leaving).await?;
        }
        self.tx.record_availability(self.cause, &Vec::from_iter(others)).await?;
        self.name_samples(&products).await
    }

    fn advance(&mut self, by: usize) {
        self.done += by;
        (self.options.progress)(self.done, self.steps);
    }

    /// Notes a fault in a file's line, under the column of the first of these fields that it has.
    fn report_error(
        &mut self,
        line: u32,
        fields: [&str; 2],
        refusal: Refusal,
    ) -> Result<(), Refusal> {
        let Some(file) = self.options.file else { return Err(refusal) };
        let column = fields.iter().find_map(|field| file.columns.get(*field));
        self.problems.add(line, column.map(String::as_str), refusal.detail);
        Ok(())
    }

    fn check_errors(&mut self) -> Result<(), Refusal> {
        let Some(file) = self.options.file else { return Ok(()) };
        Ok(std::mem::take(&mut self.problems).into_result(file)?)
    }
}
