//! When the shop is pulled, how much of it, and how that went.

use std::time::Duration;

use chrono::{TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    DeliveryTarget, ShopSync,
    delivery::is_pushed,
    merge::MergeResult,
    remote_catalog::{CatalogReader, LocalCatalog, RemoteCatalog, RotationCursor},
};
use crate::{
    domain::{Actor, Time},
    engine::WriteContext,
    error::Result,
    features::scheduler::DueQuery,
    refusal::Code,
    shopify::{
        ShopifyError,
        catalog::{PRODUCT_ID, ShopInfo},
    },
    store::{categories, outbox, pulls},
};

pub use crate::store::pulls::PullPart;

/// Between the end of one pull and the start of the next.
const PAUSE: Duration = Duration::from_secs(30);
/// Shopify's search index lags, and its clock is not ours.
const OVERLAP: TimeDelta = TimeDelta::minutes(5);
/// After a whole pull, this many times as long passes until the next.
const FULL_PULL_INTERVAL_FACTOR: i32 = 10;
/// One that takes longer makes changes late, and so is done only once a day.
const SLOW_FULL_PULL: TimeDelta = TimeDelta::seconds(30);
const WARNINGS_KEPT: usize = 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    /// What Shopify announces, and some of the rest in turn.
    Changes,
    Whole,
}

/// How one part of syncing last went.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct SyncHealth {
    /// When it last succeeded.
    #[schema(required, value_type = Option<String>, format = DateTime)]
    pub synced_at: Option<Time>,
    /// Why it has failed since, with the cure.
    #[schema(required)]
    pub error: Option<String>,
}

/// A collection that could not be read.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct UnreadCollection {
    pub collection: String,
    pub name: String,
    pub error: String,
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
    /// When the last pull that succeeded began.
    began: Option<Time>,
    sweep_at: Option<Time>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CatalogState {
    pub shop: Option<ShopInfo>,
    pub connection: SyncHealth,
    pub products: SyncHealth,
    pub collections: SyncHealth,
    pub unread: Vec<UnreadCollection>,
    pub held: Option<Removals>,
    pub warnings: Vec<String>,
    cursor: PullCursor,
    turn: RotationCursor,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct OrdersState {
    pub orders: SyncHealth,
    pub(super) cursor: PullCursor,
}

impl Removals {
    pub fn total(&self) -> usize {
        self.products + self.collections + self.memberships
    }
}

impl SyncHealth {
    /// A failure is logged when it begins, and not at every try.
    pub(super) fn note<T>(&mut self, part: &str, result: Result<T>) -> Option<T> {
        let error = result.as_ref().err().map(ToString::to_string);
        match &error {
            None => self.synced_at = Some(Utc::now()),
            Some(_) if error == self.error => {}
            Some(error) => tracing::warn!(part, error, "syncing with Shopify failed"),
        }
        metrics::gauge!("endcap_shopify_up", "part" => part.to_owned())
            .set(u8::from(error.is_none()));
        self.error = error;
        result.ok()
    }
}

impl PullCursor {
    fn depth(&self, is_requested: bool) -> Depth {
        let is_rested = self.sweep_at.is_none_or(|time| time <= Utc::now());
        if is_requested || is_rested { Depth::Whole } else { Depth::Changes }
    }

    /// `None` before the first pull.
    pub(super) fn since(&self) -> Option<Time> {
        self.began.map(|began| began - OVERLAP)
    }

    pub(super) fn advance(&mut self, began: Time, depth: Depth) {
        self.began = Some(began);
        if depth == Depth::Whole {
            let took = Utc::now() - began;
            let rest = if took > SLOW_FULL_PULL {
                TimeDelta::days(1)
            } else {
                took * FULL_PULL_INTERVAL_FACTOR
            };
            self.sweep_at = Some(Utc::now() + rest);
        }
    }
}

impl ShopSync {
    pub const PULL: &str = "shopify_pull";
    pub const PULLS: DueQuery = pulls::DUE;

    /// Has a whole pull start now, and failed pushes be tried again.
    pub async fn request_pull(&self, agreed_removals: u32) -> Result<()> {
        let db = self.pool.get().await?;
        pulls::ask(&db, agreed_removals).await?;
        Ok(outbox::retry_now(&db, DeliveryTarget::Shopify).await?)
    }

    /// What Shopify does wrong is recorded, not returned.
    pub async fn pull_if_due(&self, part: &str) -> Result<()> {
        let part = part.parse().map_err(|_| Code::Internal.because("no such part"))?;
        let due: pulls::Pull<serde::de::IgnoredAny> =
            pulls::get(&self.pool.get().await?, part).await?;
        match part {
            _ if !due.is_due => Ok(()),
            PullPart::Catalog => self.pull_catalog(false, None, 0).await.map(drop),
            PullPart::Orders => self.pull_orders(false, None).await.map(drop),
        }
    }

    /// Without a depth, it goes as deep as is due.
    pub async fn pull_catalog(
        &self,
        dry_run: bool,
        depth: Option<Depth>,
        agreed_removals: usize,
    ) -> Result<(CatalogState, Option<MergeResult>)> {
        let mut pull: pulls::Pull<CatalogState> =
            pulls::get(&self.pool.get().await?, PullPart::Catalog).await?;
        let state = &mut pull.state;
        // Removals that are held must be weighed all together, or they would pass a few at a time.
        let depth = depth.unwrap_or(state.cursor.depth(pull.is_requested || state.held.is_some()));
        let connected = self.connect(state.shop.as_ref()).await;
        let mut merged = None;
        if let Some(shop) = state.connection.note("connection", connected) {
            let context = WriteContext { dry_run, ..WriteContext::by(Actor::system("shopify")) };
            let agreed = agreed_removals.max(pull.agreed_removals);
            let result = self.read_and_merge(&context, &shop, depth, agreed, state).await;
            merged = state.products.note("products", result);
            state.shop = merged.as_ref().map(|_| shop).or(state.shop.take());
        }
        if !dry_run {
            let db = self.pool.get().await?;
            pulls::save(&db, PullPart::Catalog, &pull, PAUSE).await?;
            if merged.is_some() {
                pulls::start_orders(&db).await?;
            }
        }
        Ok((pull.state, merged))
    }

    /// Also returns how many orders it read.
    pub async fn pull_orders(
        &self,
        dry_run: bool,
        depth: Option<Depth>,
    ) -> Result<(OrdersState, usize)> {
        let db = self.pool.get().await?;
        let catalog: CatalogState = pulls::get(&db, PullPart::Catalog).await?.state;
        let mut pull: pulls::Pull<OrdersState> = pulls::get(&db, PullPart::Orders).await?;
        drop(db);
        let (began, state) = (Utc::now(), &mut pull.state);
        let depth = depth.unwrap_or(state.cursor.depth(pull.is_requested));
        let counted = async {
            self.connect(catalog.shop.as_ref()).await?;
            self.count_sales(state.cursor.since(), depth, dry_run).await
        };
        let counted = counted.await;
        let read =
            state.orders.note("orders", counted).inspect(|_| state.cursor.advance(began, depth));
        if !dry_run {
            pulls::save(&self.pool.get().await?, PullPart::Orders, &pull, PAUSE).await?;
        }
        Ok((pull.state, read.unwrap_or_default()))
    }

    /// Another shop's catalog would take the place of all that is here.
    async fn connect(&self, before: Option<&ShopInfo>) -> Result<ShopInfo> {
        let shop = self.client()?.shop().await?;
        match before {
            Some(before) if before.id != shop.id => Err(ShopifyError::new(format!(
                "this Endcap follows the shop “{}”, but SHOPIFY_SHOP names “{}”; correct that, or run `endcap sync --disconnect` to change shops",
                before.name, shop.name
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
        let (client, began, known) = (self.client()?, Utc::now(), self.known().await?);
        let since = state.cursor.since().filter(|_| depth == Depth::Changes);
        let reader = CatalogReader {
            client,
            known: &known,
            since,
            turn: &state.turn,
            unread: &state.unread,
        };
        let found = reader.read().await?;
        let merged =
            self.merge(context, &known, &found, &shop.currency_code, agreed_removals).await?;
        if !context.dry_run {
            self.reopen_reordered(&found).await?;
        }

        if merged.are_held && state.held.is_none() {
            tracing::warn!(removals = ?merged.removals, "Shopify lacks much of the catalog; nothing is removed until someone agrees");
        }
        state.held = merged.are_held.then_some(merged.removals);
        if depth == Depth::Whole {
            let unusable = merged.unusable.iter().take(WARNINGS_KEPT).cloned();
            state.warnings = unusable.chain(nothing_published(&found)).collect();
        }
        let unread = found.unread.first().map(|UnreadCollection { name, error, .. }| {
            let others = match found.unread.len() - 1 {
                0 => String::new(),
                others => format!(" and {others} more"),
            };
            ShopifyError::new(format!("“{name}”{others} could not be read: {error}"))
        });
        let fault = found.unlisted.clone().or(unread);
        state.collections.note("collections", fault.map_or(Ok(()), |fault| Err(fault.into())));
        if found.unlisted.is_none() {
            state.cursor.advance(began, depth);
        }
        (state.turn, state.unread) = (found.turn, found.unread);
        Ok(merged)
    }

    async fn known(&self) -> Result<LocalCatalog> {
        let db = self.pool.get().await?;
        let all = categories::all(&db).await?.into_iter();
        let collections = all.filter_map(|one| Some((one.collection.clone()?, one))).collect();
        Ok(LocalCatalog { products: pulls::linked(&db, PRODUCT_ID, None).await?, collections })
    }

    /// Has the push look again at each collection that is not as it was left.
    async fn reopen_reordered(&self, found: &RemoteCatalog) -> Result<()> {
        let all = categories::all(&self.pool.get().await?).await?;
        for category in all.iter().filter(|category| is_pushed(category)) {
            let read =
                found.collections.iter().find(|one| Some(&one.id) == category.collection.as_ref());
            let Some(collection) = read else { continue };
            let comparison = self.compare(&category.id, category.version, collection).await?;
            if !collection.is_manual || comparison.is_shuffled() {
                outbox::reopen(&self.pool.get().await?, DeliveryTarget::Shopify, &category.id)
                    .await?;
            }
        }
        Ok(())
    }
}

fn nothing_published(found: &RemoteCatalog) -> Option<String> {
    let mut active = found.products.iter().filter(|product| product.is_active()).peekable();
    let is_so = active.peek().is_some() && active.all(|product| product.published_at.is_none());
    is_so.then(|| {
        "no product is published to the Online Store channel, so Endcap serves none".into()
    })
}
