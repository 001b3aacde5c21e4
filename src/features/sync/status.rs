use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use validator::Validate;

use super::{
    ShopSync,
    health::{Stage, SyncHealth},
    pull::{CatalogState, Removals},
};
use crate::{
    connectors::{ShopError, remote::UnreadCollection},
    domain::{CategoryId, Platform, Time, Version},
    engine::WriteContext,
    error::Result,
    refusal::refusal,
    store::outbox::{self, PushedCategory},
};

#[derive(Debug, Clone, Default, Serialize, ToSchema)]
pub struct ShopStatus {
    /// The one that was asked about, or else the one that is followed, if any.
    #[schema(required)]
    pub platform: Option<Platform>,
    /// Whether this instance has settings for it.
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
    #[schema(format = Int64, maximum = 4294967295_u32)]
    pub confirm_removals: u32,
}

impl ShopSync {
    /// Without a platform, this tells of the one that is followed. Any other has nothing to tell.
    pub async fn status(&self, asked: Option<Platform>) -> Result<ShopStatus> {
        let (catalog, orders) = self.load_pulls().await?;
        let CatalogState { shop, health, unread, held, mut warnings, .. } = catalog.state;
        let followed = self.platform().or(shop.as_ref().map(|shop| shop.platform));
        let platform = asked.or(followed);
        let configured = platform.is_some_and(|it| self.follows(it));
        if !configured && followed.is_some() && platform != followed {
            return Ok(ShopStatus { platform, ..ShopStatus::default() });
        }
        let pushed = outbox::pushed(&self.reads.get().await?, None).await?;
        warnings.extend(self.connector().ok().and_then(|connector| connector.warning()));
        Ok(ShopStatus {
            platform,
            configured,
            shop: shop.map(|shop| shop.name),
            syncing: configured && (catalog.is_requested || orders.is_requested),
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
        platform: Option<Platform>,
        request: SyncRequest,
    ) -> Result<ShopStatus> {
        self.connector()?;
        if let Some(other) = platform.filter(|it| !self.follows(*it)) {
            let followed = self.platform().unwrap_or_default();
            return Err(ShopError::setup(format!(
                "this Endcap has settings for {followed}, not {other}"
            ))
            .into());
        }
        self.request_pull(request.confirm_removals).await?;
        self.engine.answer_once(context, self.status(platform).await?).await
    }

    fn describe(&self, pushed: PushedCategory) -> PushStatus {
        let PushedCategory { category, name, push, is_current, live, error, corrected_at } = pushed;
        let error = error.or_else(|| self.pusher().err().map(|error| error.to_string()));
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
