use bytes::Bytes;
use serde::Serialize;
use tokio::task::block_in_place;
use utoipa::ToSchema;
use uuid::Uuid;

use super::{
    Catalog,
    delta::{DeltaOptions, DeltaPlan, ImportFlags, ImportOutcome, ProgressCallback},
};
use crate::{
    auth::Permission,
    domain::{Cause, MarketId, Source},
    engine::{Locks, Receipt, Transaction, WriteContext},
    error::Result,
    features::leaders::orders::{MatchedOrders, SalesReport},
    files,
    files::{FileSummary, ImportError, ReadOptions},
    refusal::{Refusal, refuse},
    store::imported,
};

/// Limits concurrent imports, as each keeps its whole catalog in memory.
pub const MAX_AT_ONCE: usize = 2;
const MAX_NAME_CHARACTERS: usize = 255;
const NOT_NEW: &str =
    "This is the shop's first import, so its products without a launch date do not count as new.";

pub struct ImportRequest {
    pub bytes: Bytes,
    /// Appears in history as part of the change's reason.
    pub file_name: Option<String>,
    pub read: ReadOptions,
    pub flags: ImportFlags,
    /// The market whose fields the file sets, in place of the shop's own.
    pub market: Option<MarketId>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ImportReport {
    /// The change, for undo; null in a dry run, or if nothing changed.
    #[schema(required)]
    pub id: Option<Uuid>,
    pub dry_run: bool,
    pub file: FileSummary,
    #[serde(flatten)]
    pub outcome: ImportOutcome,
    /// Only for a file of orders, which changes no product.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub sales: Option<SalesReport>,
}

enum Prepared<'a> {
    /// With whether this is the shop's first import, and some of its products have no launch date.
    Products(Box<DeltaPlan<'a>>, bool),
    Orders(MatchedOrders),
}

impl Catalog {
    pub async fn import(
        &self,
        context: &WriteContext,
        request: ImportRequest,
        progress: ProgressCallback<'_>,
    ) -> Result<ImportReport> {
        let ImportRequest { bytes, file_name, read, flags, market } = request;
        if flags.complete {
            context.rights.require(Permission::ManageShop)?;
        }
        let market = self.named_market(market.as_ref()).await?;
        if market.is_some() && (flags.complete || flags.arrange || flags.restore || flags.overwrite)
        {
            refuse!(InvalidInput { field: "market" } =>
                "an import into a `market` makes no product and moves none, so it takes no `complete`, `arrange`, `restore` or `overwrite`");
        }
        if file_name.as_ref().is_some_and(|name| name.chars().count() > MAX_NAME_CHARACTERS) {
            refuse!(InvalidInput, "a `file_name` has at most {MAX_NAME_CHARACTERS} characters");
        }
        let _permit = self.imports.acquire().await;
        // The closure owns the bytes, so that they are freed once parsed, unless a retry may need them.
        let (read, is_preview) = (&read, context.dry_run);
        let prepare = async move || {
            let now = self.clock.local(self.clock.read(chrono::Utc::now()));
            let (delta, file) = match block_in_place(|| files::read(&bytes, read, now)) {
                Err(ImportError::Orders) => {
                    context.rights.require(Permission::WriteProducts)?;
                    if market.is_some() || flags.complete {
                        refuse!(InvalidFile::OrdersFile =>
                            "the file lists orders, which count for the whole shop and change no product; import it without `market` and `complete`");
                    }
                    let (orders, file) = block_in_place(|| files::read_orders(&bytes, read, now))
                        .map_err(Refusal::from)?;
                    drop(bytes);
                    let matched = MatchedOrders::new(&self.reads.get().await?, orders).await?;
                    return Ok((Locks::None, (Prepared::Orders(matched), file)));
                }
                products => products.map_err(Refusal::from)?,
            };
            drop(bytes);
            let delta = match market {
                Some(market) => delta.for_market(market)?,
                None => delta,
            };
            let options = DeltaOptions { flags, file: Some(file.clone()), is_preview, progress };
            let db = self.reads.snapshot().await?;
            let lacks_dates = delta.products.iter().any(|it| it.edit.launched_at.is_none());
            let has_undated = lacks_dates && imported::first_import(&db).await?.is_none();
            let plan = DeltaPlan::new(&db, Source::Import, delta, options).await?;
            Ok((plan.locks(), (Prepared::Products(plan.into(), has_undated), file)))
        };
        let reason = file_name.map(|name| format!("Import of {name}"));
        let write = async move |tx: &mut Transaction, (prepared, file): (Prepared, FileSummary)| {
            let (outcome, sales, notes) = match prepared {
                Prepared::Products(plan, has_undated) => {
                    let outcome =
                        plan.apply(tx, &Cause { reason, ..tx.cause(Source::Import) }).await?;
                    let is_not_new = has_undated && outcome.added.count > 0;
                    (outcome, None, Vec::from_iter(is_not_new.then(|| NOT_NEW.to_owned())))
                }
                Prepared::Orders(orders) => {
                    let (sales, notes) =
                        self.leaders.count_orders(tx, &orders, is_preview, progress).await?;
                    (ImportOutcome::default(), Some(sales), notes)
                }
            };
            tx.use_catalog_change_id();
            let Receipt { id, dry_run, .. } = tx.receipt();
            Ok(ImportReport { id, dry_run, file: file.with_notes(notes), outcome, sales })
        };
        let report = self.engine.write_prepared(context, prepare, write).await?;
        if report.sales.is_some() && !report.dry_run {
            self.leaders.publish_sales().await;
        }
        Ok(report)
    }
}
