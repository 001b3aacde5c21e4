//! Applies what a source says about the catalog, be it a file, a feed or a shop.
//!
//! [`DeltaPlan::new`] works with no lock. It matches the source's products (`identity`) and
//! `categories` with the catalog's, finds what a complete source takes away (`removals`), and keeps
//! only what differs. [`DeltaPlan::apply`] then runs within a write: it saves `products`, and last
//! locks categories for `placing` members, so that editors wait as briefly as they can. Both steps
//! add to the `outcome`.

mod categories;
mod identity;
mod ordering;
mod outcome;
mod placing;
mod products;
mod removals;

use std::collections::HashMap;

pub use outcome::{ImportOutcome, Sample};
pub use removals::is_mass_removal;
use serde::Deserialize;
use utoipa::IntoParams;

use self::{
    categories::{CategoryNames, CategoryTarget},
    products::{ProductDiff, SourceProduct},
    removals::PlannedRemovals,
};
use crate::{
    domain::{
        CategoryId, Cause, ProductId, Source,
        catalog::delta::{Delta, ListedProduct},
    },
    engine::{Locks, Transaction},
    error::Result,
    files::{FileErrors, FileSummary},
    refusal::Refusal,
    store::{Db, categories as stored, imported, products::StoredProduct},
};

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

/// Called with the number of steps done and the total.
pub type ProgressCallback<'a> = &'a (dyn Fn(usize, usize) + Sync);

pub struct DeltaOptions<'a> {
    pub flags: ImportFlags,
    /// Set for a file, whose errors are collected by line. Any other source is refused at its first error.
    pub file: Option<FileSummary>,
    /// A preview only reports removals that need confirming, whereas a real import is refused.
    pub is_preview: bool,
    pub progress: ProgressCallback<'a>,
}

impl Default for DeltaOptions<'_> {
    fn default() -> Self {
        Self { flags: ImportFlags::default(), file: None, is_preview: false, progress: &|_, _| {} }
    }
}

/// The state that planning and applying a delta share.
#[derive(Default)]
struct DeltaWriter<'a> {
    options: DeltaOptions<'a>,
    outcome: ImportOutcome,
    problems: FileErrors,
    /// A file's nameless new ids that are SKUs of variants, each with that variant's product.
    variant_owners: HashMap<String, ProductId>,
    done: usize,
    steps: usize,
}

/// The part of a delta that differs from the catalog.
#[derive(Default)]
pub struct DeltaPlan<'a> {
    writer: DeltaWriter<'a>,
    /// All of the source's products, in its order.
    products: Vec<SourceProduct>,
    differing: ProductDiff,
    removals: PlannedRemovals,
    targets: Vec<CategoryTarget>,
    /// Every category that the source names, changed or not.
    named: Vec<CategoryId>,
    /// The categories that the source lists as collections, if it covers collections.
    collections: Vec<CategoryId>,
    /// The names by which the source finds categories for the first time.
    aliases: Vec<(String, CategoryId)>,
}

impl<'a> DeltaPlan<'a> {
    /// Must run in a snapshot.
    pub async fn new(
        db: &Db,
        source: Source,
        mut delta: Delta,
        options: DeltaOptions<'a>,
    ) -> Result<Self> {
        let members = delta.categories.iter().map(|category| category.members.len());
        let mut writer = DeltaWriter {
            outcome: ImportOutcome { complete: options.flags.complete, ..ImportOutcome::default() },
            steps: delta.products.len() + members.sum::<usize>(),
            options,
            ..DeltaWriter::default()
        };
        writer.identify(db, &mut delta).await?;
        let Delta { products, categories, covers, .. } = delta;
        let existing = stored::all(db).await?;
        let names = CategoryNames::new(&existing, &imported::category_aliases(db).await?);
        let flags = writer.options.flags;
        let targets =
            categories::resolve(categories, &existing, &names, flags, &mut writer.outcome);
        let aliases = names.new_aliases(&targets);
        let named = targets.iter().map(|target| target.id.clone()).collect();
        let removals =
            writer.removals((db, source), &products, &targets, &existing, covers).await?;
        let (products, differing) = writer.diff_products(db, products).await?;
        let collections = targets.iter().filter(|it| it.listed.is_collection && covers.collections);
        let collections = collections.map(|target| target.id.clone()).collect();
        let targets = writer.skip_unchanged(db, targets, &existing, &products).await?;
        Ok(Self { writer, products, differing, removals, targets, named, collections, aliases })
    }

    /// Builds the plan for a feed, which names its products by id and has locked them all.
    pub fn of_edits(edits: Vec<ListedProduct>) -> Self {
        let products = edits.iter().map(|edit| SourceProduct::new(&edit.id)).collect();
        Self { products, differing: ProductDiff::all(edits), ..Self::default() }
    }

    /// Gives it all its products' rows, as read under their locks, so that it need not read them again.
    pub fn with_stored(mut self, stored: HashMap<ProductId, StoredProduct>) -> Self {
        self.differing.stored = Some(stored);
        self
    }

    pub fn locks(&self) -> Locks {
        Locks::Products([&self.differing.known_ids()[..], &self.removals.products].concat())
    }

    pub async fn apply(self, tx: &mut Transaction, cause: &Cause) -> Result<ImportOutcome> {
        let Self {
            mut writer,
            mut products,
            differing,
            removals,
            targets,
            named,
            collections,
            aliases,
        } = self;
        tx.rights.check_categories(named)?;
        let PlannedRemovals { products: absent, mut places } = removals;
        writer.save(tx, cause, differing, &mut products).await?;
        products::unpublish(tx, cause, absent).await?;

        let changing = targets.iter().map(|target| &target.id).chain(places.keys());
        tx.lock_or_create(&Vec::from_iter(changing.cloned())).await?;
        imported::add_collections(tx, &collections).await?;
        imported::add_category_aliases(tx, &aliases).await?;
        for target in targets {
            let (size, leaving) = (target.listed.members.len(), places.remove(&target.id));
            writer.place(tx, cause, target, leaving.unwrap_or_default(), &products).await?;
            writer.advance(size);
        }
        for (id, leaving) in places {
            writer.remove_members(tx, cause, &id, leaving).await?;
        }
        // Categories that the source does not name may still contain products that it changed.
        tx.record_availability(cause).await?;
        writer.name_samples(tx, &products).await?;
        Ok(writer.outcome)
    }
}

impl DeltaWriter<'_> {
    fn advance(&mut self, by: usize) {
        self.done += by;
        (self.options.progress)(self.done, self.steps);
    }

    /// Records an error for a file's line, in the column of the first of `fields` that the file has.
    fn report_error(
        &mut self,
        line: u32,
        fields: [&str; 2],
        refusal: Refusal,
        cure: &str,
    ) -> Result<(), Refusal> {
        let Some(file) = &self.options.file else { return Err(refusal) };
        let column = fields.iter().find_map(|field| file.columns.get(*field));
        self.problems.add(line, column.map(String::as_str), format!("{}; {cure}", refusal.detail));
        Ok(())
    }

    fn check_errors(&mut self) -> Result<(), Refusal> {
        let Some(file) = &self.options.file else { return Ok(()) };
        Ok(std::mem::take(&mut self.problems).into_result(file)?)
    }
}
