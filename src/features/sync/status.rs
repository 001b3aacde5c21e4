use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use validator::Validate;

use super::{
    ShopSync,
    health::{Stage, SyncHealth},
    pull::{CatalogState, Removals, UnreadCollection},
};
use crate::{
    domain::{CategoryId, Time, Version},
    engine::WriteContext,
    error::Result,
    refusal::refusal,
    store::outbox::{self, PushedCategory},
};

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct ShopifyStatus {
    /// Whether this instance has settings for Shopify.
    pub configured: bool,
    /// The name of the shop that has been pulled.
    #[schema(required)]
    pub shop: Option<String>,
    /// Whether a pull that was asked for is still to end.
    pub syncing: bool,
    pub connection: SyncHealth,
    pub products: SyncHealth,
    pub collections: SyncHealth,
    pub orders: SyncHealth,
    pub unread: Vec<UnreadCollection>,
    /// Removals that are too many to make until someone agrees.
    #[schema(required)]
    pub held: Option<Removals>,
    pub warnings: Vec<String>,
    /// Each category that is a collection.
    pub categories: Vec<PushStatus>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct PushStatus {
    pub category: CategoryId,
    pub name: String,
    pub state: PushState,
    /// The last version that was read back from the shop, and when.
    #[schema(required)]
    pub live_version: Option<Version>,
    #[schema(required, value_type = Option<String>, format = DateTime)]
    pub live_at: Option<Time>,
    #[schema(required)]
    pub error: Option<String>,
    /// When an order that someone had changed in Shopify was last put right.
    #[schema(required, value_type = Option<String>, format = DateTime)]
    pub corrected_at: Option<Time>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum PushState {
    Off,
    Sending,
    Live,
    Failed,
}

#[derive(Debug, Default, Deserialize, Validate, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SyncRequest {
    /// Agrees to held removals, as long as their three counts add up to no more than this.
    #[schema(maximum = 4294967295_u32)]
    pub confirm_removals: u32,
}

impl ShopSync {
    pub async fn status(&self) -> Result<ShopifyStatus> {
        let (catalog, orders) = self.load_pulls().await?;
        let pushed = outbox::pushed(&self.reads.get().await?, None).await?;
        let CatalogState { shop, health, unread, held, mut warnings, .. } = catalog.state;
        warnings.extend(self.client().ok().and_then(|client| client.version_warning()));
        Ok(ShopifyStatus {
            configured: self.has_shopify(),
            shop: shop.map(|shop| shop.name),
            syncing: self.has_shopify() && (catalog.is_requested || orders.is_requested),
            connection: health.of(Stage::Connection),
            products: health.of(Stage::Products),
            collections: health.of(Stage::Collections),
            orders: orders.state.health.of(Stage::Orders),
            unread,
            held,
            warnings,
            categories: pushed.into_iter().map(|one| self.describe(one)).collect(),
        })
    }

    pub async fn push_status(&self, id: &CategoryId) -> Result<PushStatus> {
        let pushed = outbox::pushed(&self.reads.get().await?, Some(id)).await?.pop();
        let none =
            || refusal!(NotFound::NotACollection => "no category {id:?} is a Shopify collection");
        Ok(self.describe(pushed.ok_or_else(none)?))
    }

    pub async fn sync_now(
        &self,
        context: &WriteContext,
        request: SyncRequest,
    ) -> Result<ShopifyStatus> {
        self.client()?;
        self.request_pull(request.confirm_removals).await?;
        self.engine.answer_once(context, self.status().await?).await
    }

    fn describe(&self, pushed: PushedCategory) -> PushStatus {
        let PushedCategory { category, name, push, is_current, live, error, corrected_at } = pushed;
        let error = error.or_else(|| self.client().err().map(|error| error.to_string()));
        let error = error.filter(|_| push && !is_current);
        let state = match (push, is_current, &error) {
            (false, ..) => PushState::Off,
            (_, true, _) => PushState::Live,
            (.., Some(_)) => PushState::Failed,
            (.., None) => PushState::Sending,
        };
        let (live_version, live_at) = live.filter(|_| push).unzip();
        PushStatus { category, name, state, live_version, live_at, error, corrected_at }
    }
}
