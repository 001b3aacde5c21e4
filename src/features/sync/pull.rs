use std::time::Instant;

use chrono::{TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    DeliveryTarget, ShopSync,
    closing::ClosedCollections,
    delivery::is_pushed,
    health::{FAILURE_JOB, PullHealth, Stage},
    markets::LinkedMarkets,
    merge::MergeResult,
};
pub use crate::store::pulls::PullPart;
use crate::{
    connectors::{
        Pacing, ShopError,
        remote::{
            CatalogRequest, LinkedCollection, LocalCatalog, RemoteCatalog, ShopInfo,
            UnreadCollection,
        },
    },
    domain::Time,
    engine::{Locks, Transaction, WriteContext},
    error::Result,
    refusal::Code,
    scheduler::DueQuery,
    store::{
        categories, failures, outbox,
        pulls::{self, Pull},
    },
};

/// Each pull reaches this far back before the last, as a shop's search index may lag and its clock differ.
const OVERLAP: TimeDelta = TimeDelta::minutes(5);
/// A full pull that takes longer than this delays incremental ones, so it runs only once a day.
const SLOW_FULL_PULL: TimeDelta = TimeDelta::seconds(30);
const WARNINGS_KEPT: usize = 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    /// Reads what the connector finds changed.
    Changes,
    Whole,
}

/// What the shop no longer has.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, ToSchema)]
pub struct Removals {
    pub products: usize,
    pub collections: usize,
    /// Places of products in collections.
    pub memberships: usize,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct PullCursor {
    /// When the last successful pull began.
    began: Option<Time>,
    sweep_at: Option<Time>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CatalogState {
    pub shop: Option<ShopInfo>,
    pub health: PullHealth,
    pub unread: Vec<UnreadCollection>,
    pub held: Option<Removals>,
    pub held_since: Option<Time>,
    pub warnings: Vec<String>,
    cursor: PullCursor,
    /// The connector's own cursor.
    turn: serde_json::Value,
    markets: LinkedMarkets,
    closed: ClosedCollections,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct OrdersState {
    pub health: PullHealth,
    pub(super) cursor: PullCursor,
}

impl Removals {
    pub fn total(&self) -> usize {
        self.products + self.collections + self.memberships
    }
}

impl PullCursor {
    fn depth(&self, is_requested: bool) -> Depth {
        let is_rested = self.sweep_at.is_none_or(|time| time <= Utc::now());
        if is_requested || is_rested { Depth::Whole } else { Depth::Changes }
    }

    /// The time from which to read changes; `None` before the first pull.
    pub(super) fn since(&self) -> Option<Time> {
        self.began.map(|began| began - OVERLAP)
    }

    pub(super) fn advance(&mut self, began: Time, depth: Depth, pacing: Pacing) {
        self.began = Some(began);
        if depth == Depth::Whole {
            let took = Utc::now() - began;
            let rest = if took > SLOW_FULL_PULL {
                TimeDelta::days(1)
            } else {
                took * pacing.whole_pull_factor()
            };
            self.sweep_at = Some(Utc::now() + rest);
        }
    }
}

impl ShopSync {
    pub const PULL: &str = "shopify_pull";
    pub const PULLS: DueQuery = pulls::DUE;

    /// Schedules a full pull now, and a retry of failed pushes.
    pub async fn request_pull(&self, agreed_removals: u32) -> Result<()> {
        self.write_state(async |tx| {
            pulls::ask(tx, agreed_removals).await?;
            outbox::retry_now(tx, DeliveryTarget::Shopify).await
        })
        .await
    }

    /// The shop's failures are recorded in the pull's health, not returned.
    pub async fn pull_if_due(&self, part: &str) -> Result<()> {
        let part = part.parse().map_err(|_| Code::Internal.because("no such part"))?;
        let due: pulls::Pull<serde::de::IgnoredAny> =
            pulls::get(&self.reads.get().await?, part).await?;
        match part {
            _ if !due.is_due => Ok(()),
            PullPart::Catalog => self.pull_catalog(false, None, 0).await.map(drop),
            PullPart::Orders => self.pull_orders(false, None).await.map(drop),
        }
    }

    /// Without a `depth`, this is a full pull if one is due or requested, and otherwise an incremental one.
    pub async fn pull_catalog(
        &self,
        dry_run: bool,
        depth: Option<Depth>,
        agreed_removals: usize,
    ) -> Result<(CatalogState, Option<MergeResult>)> {
        let context = &self.context(dry_run);
        let ((mut pull, _), started) = (self.load_pulls().await?, Instant::now());
        let state = &mut pull.state;
        // Unconfirmed removals force a full pull, or else they would slip under the limit a few at a time.
        let is_forced = pull.is_requested || state.held.is_some();
        let depth = depth.unwrap_or(match self.pacing() {
            Pacing::SelfHosted if !is_forced => Depth::Changes,
            _ => state.cursor.depth(is_forced),
        });
        let connected = self.connect(state.shop.as_ref()).await;
        let mut merged = None;
        if let Some(shop) = state.health.record(Stage::Connection, connected) {
            let agreed = agreed_removals.max(pull.agreed_removals);
            let result = self.read_and_merge(context, &shop, depth, agreed, state).await;
            merged = state.health.record(Stage::Products, result);
            state.shop = merged.as_ref().map(|_| shop).or(state.shop.take());
        }
        let pause = self.pacing().pause(started.elapsed());
        let save = async |tx: &mut Transaction| {
            if merged.is_some() {
                pulls::start_orders(tx).await?;
            }
            pull.state.health.save_failures(tx).await?;
            Ok(pulls::save(tx, PullPart::Catalog, &pull, pause).await?)
        };
        self.engine.write(context, Locks::None, save).await?;
        Ok((pull.state, merged))
    }

    /// Also returns how many orders it read.
    pub async fn pull_orders(
        &self,
        dry_run: bool,
        depth: Option<Depth>,
    ) -> Result<(OrdersState, usize)> {
        let context = &self.context(dry_run);
        let ((catalog, mut pull), started) = (self.load_pulls().await?, Instant::now());
        let (began, state) = (Utc::now(), &mut pull.state);
        let depth = depth.unwrap_or(state.cursor.depth(pull.is_requested));
        let counted = async {
            let shop = self.connect(catalog.state.shop.as_ref()).await?;
            self.count_sales(&shop, state.cursor.since(), depth, dry_run).await
        };
        let counted = counted.await;
        let read = state
            .health
            .record(Stage::Orders, counted)
            .inspect(|_| state.cursor.advance(began, depth, self.pacing()));
        let save = async |tx: &mut Transaction| {
            pull.state.health.save_failures(tx).await?;
            Ok(pulls::save(
                tx,
                PullPart::Orders,
                &pull,
                self.pacing().pause_for_orders(started.elapsed()),
            )
            .await?)
        };
        self.engine.write(context, Locks::None, save).await?;
        Ok((pull.state, read.unwrap_or_default()))
    }

    fn pacing(&self) -> Pacing {
        self.connector().map(|it| it.pacing()).unwrap_or_default()
    }

    pub(super) async fn load_pulls(&self) -> Result<(Pull<CatalogState>, Pull<OrdersState>)> {
        let db = self.reads.get().await?;
        let mut catalog: Pull<CatalogState> = pulls::get(&db, PullPart::Catalog).await?;
        let mut orders: Pull<OrdersState> = pulls::get(&db, PullPart::Orders).await?;
        let errors = failures::errors(&db, FAILURE_JOB).await?;
        (catalog.state.health.errors, orders.state.health.errors) = (errors.clone(), errors);
        let platform = self.platform().unwrap_or_default();
        (catalog.state.health.platform, orders.state.health.platform) = (platform, platform);
        Ok((catalog, orders))
    }

    /// Reads the shop's identity, and refuses a different shop, whose catalog would replace this one.
    async fn connect(&self, before: Option<&ShopInfo>) -> Result<ShopInfo> {
        let shop = self.connector()?.shop().await?;
        match before {
            Some(before) if before.id != shop.id => Err(ShopError::setup(format!(
                "this Endcap follows the shop “{}” on {}, but its settings name “{}” on {}; correct them, or run `endcap sync --disconnect` to change shops", before.name, before.platform, shop.name, shop.platform
            ))
            .into()),
            _ => Ok(shop),
        }
    }

    async fn read_and_merge(
        &self,
        context: &WriteContext,
        shop: &ShopInfo,
        depth: Depth,
        agreed_removals: usize,
        state: &mut CatalogState,
    ) -> Result<MergeResult> {
        let (client, began, known) = (self.connector()?, Utc::now(), self.known().await?);
        let since = state.cursor.since().filter(|_| depth == Depth::Changes);
        let request = CatalogRequest {
            shop,
            known: &known,
            since,
            cursor: &state.turn,
            unread: &state.unread,
        };
        let mut found = client.catalog(request).await?;
        if state.shop.is_none() && client.product_prefix().is_empty() {
            self.refuse_foreign_ids(&known, &found).await?;
        }
        let markets = self.follow_markets(context, &mut found, &mut state.markets).await?;
        let merged = self
            .merge(context, &known, &found, &markets, agreed_removals, &mut state.closed)
            .await?;
        self.reopen_reordered(context, &found).await?;

        if merged.needs_confirmation && state.held.is_none() {
            tracing::warn!(removals = ?merged.removals, "the shop lacks much of the catalog; nothing is removed until someone agrees");
        }
        state.held = merged.needs_confirmation.then_some(merged.removals);
        state.held_since = state.held.map(|_| state.held_since.unwrap_or(began));
        if depth == Depth::Whole || self.pacing() == Pacing::SelfHosted {
            let unusable = merged.unusable.iter().take(WARNINGS_KEPT).cloned();
            state.warnings = unusable.chain(found.warnings).collect();
        }
        let unread = found.unread.first().map(|UnreadCollection { name, error, .. }| {
            let others = match found.unread.len() - 1 {
                0 => String::new(),
                others => format!(" and {others} more"),
            };
            ShopError::new(format!("“{name}”{others} could not be read: {error}"))
        });
        let fault = found.unlisted.clone().or(unread);
        state.health.record(Stage::Collections, fault.map_or(Ok(()), |fault| Err(fault.into())));
        if found.unlisted.is_none() {
            state.cursor.advance(began, depth, self.pacing());
        }
        (state.turn, state.unread) = (found.cursor, found.unread);
        Ok(merged)
    }

    async fn known(&self) -> Result<LocalCatalog> {
        let db = self.reads.get().await?;
        let all = categories::all(&db).await?.into_iter();
        let linked = |one: categories::Category| {
            Some((one.collection?, LinkedCollection { name: one.settings.name, size: one.size }))
        };
        let products = pulls::linked(&db, self.connector()?.product_prefix(), None).await?;
        Ok(LocalCatalog { products, collections: all.filter_map(linked).collect() })
    }

    /// Reopens the delivery of each collection that someone has reordered or deleted in the shop, so that a push
    /// corrects it or reports it.
    async fn reopen_reordered(&self, context: &WriteContext, found: &RemoteCatalog) -> Result<()> {
        if self.pusher().is_err() {
            return Ok(());
        }
        let all = categories::all(&self.reads.get().await?).await?;
        for category in all.iter().filter(|category| is_pushed(category)) {
            let read =
                found.collections.iter().find(|one| Some(&one.id) == category.collection.as_ref());
            let is_stale = match read {
                Some(it) => {
                    !it.is_manual
                        || self.compare(&category.id, category.version, it).await?.is_shuffled()
                }
                None => category
                    .collection
                    .as_ref()
                    .is_some_and(|id| found.gone_collections.contains(id)),
            };
            if is_stale {
                let reopen = async |tx: &mut Transaction| {
                    Ok(outbox::reopen(tx, DeliveryTarget::Shopify, &category.id).await?)
                };
                self.engine.write(context, Locks::None, reopen).await?;
            }
        }
        Ok(())
    }
}
