//! Importing a file, all or nothing, as one change.

mod categories;
mod placing;
mod products;
mod report;

use bytes::Bytes;
use serde::Deserialize;
use utoipa::IntoParams;

use super::Catalog;
use crate::{
    engine::{Intent, Scope},
    error::Result,
    files::{self, ReadOptions},
    ranking::{Cause, Source},
    refusal::{Refusal, refuse},
    store::categories as stored,
};

pub use report::{ImportReport, Sample};

/// Each holds its whole catalog in memory.
pub const MAX_AT_ONCE: usize = 2;
const MAX_NAME_CHARACTERS: usize = 255;

/// What an import may do beyond what is always safe.
#[derive(Debug, Clone, Copy, Default, clap::Args, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct Permissions {
    /// Order each category as the file's rows are, though the file has no positions
    #[arg(long)]
    pub arrange: bool,
    /// Bring back the products that were removed from a category, and the categories that were deleted
    #[arg(long)]
    pub restore: bool,
    /// Apply an exported sheet although its products have been moved since
    #[arg(long)]
    pub overwrite: bool,
}

pub struct ImportRequest {
    pub bytes: Bytes,
    /// For history.
    pub file_name: Option<String>,
    pub read: ReadOptions,
    pub may: Permissions,
}

/// Told how many steps are done, and how many there are.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

impl Catalog {
    pub async fn import(
        &self,
        intent: &Intent,
        request: ImportRequest,
        progress: Progress<'_>,
    ) -> Result<ImportReport> {
        let ImportRequest { bytes, file_name, read, may } = request;
        if file_name.as_ref().is_some_and(|name| name.chars().count() > MAX_NAME_CHARACTERS) {
            refuse!(InvalidInput, "a `file_name` has at most {MAX_NAME_CHARACTERS} characters");
        }
        let _permit = self.imports.acquire().await;
        let files::Catalog { products, categories, source } =
            tokio::task::block_in_place(|| files::read(&bytes, &read)).map_err(Refusal::from)?;
        drop(bytes);

        let steps = products.len()
            + categories.iter().map(|category| category.members.len()).sum::<usize>();
        let mut done = 0;
        let mut advance = |by| {
            done += by;
            progress(done, steps);
        };
        let mut tx = self.engine.begin(intent, Scope::Catalog).await?;
        let reason = file_name.map(|name| format!("Import of {name}"));
        let cause = Cause { reason, ..intent.cause(Source::Import) };
        let mut report = ImportReport::new(source, intent.dry_run);
        let mut effect = tx.open_catalog().await?;
        let products =
            products::import_products(&mut tx, products, &mut effect, &mut report, &mut advance)
                .await?;

        let targets = categories::resolve(
            categories,
            stored::all(&tx.db).await?,
            read.category,
            may,
            &mut report,
        );
        // Categories that the file does not name may still hold products whose details it changed.
        let mut others: std::collections::BTreeSet<_> = effect.categories().into_iter().collect();
        let named = targets.iter().map(|target| target.id.clone());
        tx.lock_or_create(&named.chain(others.iter().cloned()).collect::<Vec<_>>()).await?;
        for target in targets {
            others.remove(&target.id);
            let size = target.listed.members.len();
            placing::import_category(&mut tx, &cause, target, &products, &effect, may, &mut report)
                .await?;
            advance(size);
        }
        for id in &others {
            let draft = tx.draft_after(&effect, id, Some(vec![])).await?;
            tx.record(&cause, id, draft, None).await?;
        }
        products::name_samples(&tx, products, &mut report).await?;
        report.id = tx.receipt().id;
        tx.commit(report).await
    }
}
