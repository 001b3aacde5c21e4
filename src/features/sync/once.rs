//! One full pull and push, for the command line. It takes the jobs' locks, so it is safe beside a server.

use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::time::sleep;

pub use super::merge::MergeResult;
use super::{
    DeliveryTarget, ShopSync,
    delivery::is_pushed,
    health::{FAILURE_JOB, Stage, SyncHealth},
    pull::{CatalogState, Depth, PullPart},
};
use crate::{
    domain::CategoryId,
    engine::{Locks, Transaction, WriteContext},
    error::Result,
    store::{
        categories::{self, Category},
        failures, outbox, pulls,
    },
};

const PUSHES_AT_ONCE: usize = 3;
const TRIES: i32 = 3;
const PAUSE: Duration = Duration::from_millis(100);

pub struct SyncReport {
    pub catalog: CatalogState,
    /// `None` if the products could not be pulled, in which case nothing else was tried.
    pub merged: Option<MergeResult>,
    pub orders: SyncHealth,
    pub orders_read: usize,
    pub pushes: Vec<Push>,
    pub warnings: Vec<String>,
}

pub struct Push {
    pub category: CategoryId,
    /// What the push did, or would do in a dry run.
    pub result: Result<Moved, String>,
}

#[derive(Default)]
pub struct Moved {
    pub moves: usize,
    /// Whether the push would switch the collection to manual sorting. Only a dry run sets this.
    pub makes_manual: bool,
    pub corrected: bool,
}

impl ShopSync {
    pub async fn sync_once(&self, dry_run: bool, confirm_removals: bool) -> Result<SyncReport> {
        let connector = self.connector()?;
        let (whole, agreed) = (Some(Depth::Whole), if confirm_removals { usize::MAX } else { 0 });
        let pull = async || self.pull_catalog(dry_run, whole, agreed).await;
        let (catalog, merged) = self.with_job_lock(PullPart::Catalog, dry_run, pull).await?;
        let warnings = catalog.warnings.clone();
        let mut report = SyncReport {
            catalog,
            merged,
            orders: SyncHealth::default(),
            orders_read: 0,
            pushes: vec![],
            warnings,
        };
        let Some(MergeResult { linked, .. }) = &report.merged else { return Ok(report) };
        let pull = async || self.pull_orders(dry_run, whole).await;
        let (orders, read) = self.with_job_lock(PullPart::Orders, dry_run, pull).await?;
        (report.orders, report.orders_read) = (orders.health.of(Stage::Orders), read);

        let Some(pusher) = connector.pusher() else { return Ok(report) };
        let context = self.context(dry_run);
        let retry =
            async |tx: &mut Transaction| Ok(outbox::retry_now(tx, DeliveryTarget::Shopify).await?);
        self.engine.write(&context, Locks::None, retry).await?;
        let wanted = categories::all(&self.reads.get().await?)
            .await?
            .into_iter()
            .filter(|one| one.settings.push && !one.settings.deleted);
        let (pushed, unlinked): (Vec<_>, Vec<_>) = wanted.partition(is_pushed);
        report.warnings.extend(unlinked.iter().map(
            |Category { id, .. }| match linked.contains(id) {
                true => format!(
                    "{id} has `push` on, so its first sync writes Endcap's order to the shop"
                ),
                false => format!("{id} has `push` on, but is no collection of the shop"),
            },
        ));
        let denied = pusher.missing_permission().await.map(|fault| fault.to_string());
        let push = async |category: Category| {
            let result = match (dry_run, &denied) {
                (false, _) => self.push_until_done(&category).await?,
                (true, Some(denied)) => Err(denied.clone()),
                (true, None) => self.would_move(&category.id).await,
            };
            Result::<_>::Ok(Push { category: category.id, result })
        };
        report.pushes =
            stream::iter(pushed).map(push).buffered(PUSHES_AT_ONCE).try_collect().await?;
        report.warnings.extend(connector.warning());
        let denied = denied.filter(|_| report.pushes.is_empty());
        report.warnings.extend(denied.map(|denied| format!("no order can be pushed: {denied}")));
        Ok(report)
    }

    /// Makes every collection an ordinary category, and forgets the shop. Returns the number of collections.
    pub async fn disconnect(&self, context: &WriteContext) -> Result<usize> {
        let write = async |tx: &mut Transaction| {
            let all = categories::all(tx).await?.into_iter();
            let ids: Vec<_> =
                all.filter(|one| one.collection.is_some()).map(|one| one.id).collect();
            tx.lock_categories(&ids).await?;
            for id in &ids {
                categories::set_collection(tx, id, None).await?;
                outbox::forget(tx, DeliveryTarget::Shopify, id).await?;
            }
            pulls::reset(tx).await?;
            failures::clear(tx, FAILURE_JOB, None).await?;
            Ok(ids.len())
        };
        let release = async || self.engine.write(context, Locks::None, write).await;
        self.with_job_lock(PullPart::Catalog, false, release).await
    }

    async fn with_job_lock<T>(
        &self,
        part: PullPart,
        dry_run: bool,
        work: impl AsyncFn() -> Result<T>,
    ) -> Result<T> {
        if dry_run {
            return work().await;
        }
        loop {
            let mut done = None;
            let attempt = async {
                done = Some(work().await);
                Ok(())
            };
            self.scheduler.attempt(Self::PULL, part.as_ref(), attempt).await?;
            match done {
                Some(result) => return result,
                None => sleep(PAUSE).await,
            }
        }
    }

    async fn would_move(&self, id: &CategoryId) -> Result<Moved, String> {
        let preview = self.preview(id).await.map_err(|error| error.to_string())?;
        Ok(Moved { moves: preview.moves, makes_manual: !preview.manual, corrected: false })
    }

    async fn push_until_done(&self, category: &Category) -> Result<Result<Moved, String>> {
        let (id, to) = (&category.id, DeliveryTarget::Shopify);
        let latest = async || {
            let found = outbox::latest(&self.reads.get().await?, to, id).await?;
            Result::<_>::Ok(found)
        };
        let before = latest().await?.map(|delivery| delivery.number);
        loop {
            self.scheduler.attempt(Self::PUSH, id.as_ref(), self.deliver(to, id)).await?;
            let db = self.reads.get().await?;
            let state = outbox::state(&db, to, id).await?;
            let is_wanted = categories::get(&db, id).await?.is_some_and(|now| is_pushed(&now));
            drop(db);
            if state.failures >= TRIES {
                return Ok(Err(latest().await?.and_then(|last| last.error).unwrap_or_default()));
            }
            if !is_wanted || !state.is_open && state.delivered >= Some(category.version) {
                let new = latest().await?.filter(|last| Some(last.number) > before);
                return Ok(Ok(new.map_or_else(Moved::default, |new| Moved {
                    moves: new.moves.unwrap_or_default() as usize,
                    makes_manual: false,
                    corrected: new.corrected,
                })));
            }
            sleep(PAUSE).await;
        }
    }
}
