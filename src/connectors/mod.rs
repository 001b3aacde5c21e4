//! Every call to a shop platform.
//!
//! A [`Connector`] reads a shop's catalog and sales in the forms of `remote`, and may be a [`Pusher`] too. All that
//! is the same for every shop is in `features::sync`: when to pull, the delta, the guard on removals and the status.
//!
//! A platform is one folder, with a line in [`ConnectorConfig`] and in [`Platform`]. Those that a shop hosts itself
//! share `server` for requests, `paging` for listings, `offers` for markets and `refunds` for orders.

mod error;
mod medusa;
mod offers;
mod pacing;
mod paging;
mod refunds;
pub mod remote;
mod server;
pub mod shopify;
mod vendure;

use async_trait::async_trait;
pub use error::{Result, ShopError};
use futures_util::stream::BoxStream;
pub use pacing::Pacing;

use self::remote::{CatalogRequest, Collection, RemoteCatalog, RemoteOrder, ShopInfo};
use crate::domain::{Platform, Time};

#[async_trait]
pub trait Connector: Send + Sync {
    /// What the external id of each of the platform's products starts with.
    fn product_prefix(&self) -> &'static str;

    /// Checks the address and the credentials, and tells which shop they lead to.
    async fn shop(&self) -> Result<ShopInfo>;

    /// Nothing may be reported as gone on the word of a listing that could be incomplete.
    async fn catalog(&self, request: CatalogRequest<'_>) -> Result<RemoteCatalog>;

    /// Pages of the orders that have changed since then, or of all. An order may come twice.
    fn orders(&self, since: Option<Time>) -> BoxStream<'_, Result<Vec<RemoteOrder>>>;

    fn pacing(&self) -> Pacing {
        Pacing::SelfHosted
    }

    /// Something about the connection itself that needs a person.
    fn warning(&self) -> Option<String> {
        None
    }

    /// `None` if the platform keeps no order of its own.
    fn pusher(&self) -> Option<&dyn Pusher> {
        None
    }
}

/// Writes a collection's order. Its requests go before those of pulls.
#[async_trait]
pub trait Pusher: Send + Sync {
    /// The most moves that one call of [`Self::reorder`] takes.
    fn max_moves(&self) -> usize;

    /// Why no order may be written, if the shop says so.
    async fn missing_permission(&self) -> Option<ShopError>;

    /// `None` only if the shop says that there is no such collection.
    async fn collection(&self, id: &str) -> Result<Option<Collection>>;

    async fn make_manual(&self, id: &str) -> Result<MutationOutcome>;

    /// Each move is a product and its index once the moves before it are made.
    async fn reorder(&self, id: &str, moves: &[(String, usize)]) -> Result<MutationOutcome>;

    async fn is_job_done(&self, job: &str) -> Result<bool>;
}

pub enum MutationOutcome {
    Done,
    /// A background job. Jobs report no failures, so read the collection to see the result.
    Job(String),
    /// Another reorder is running, and nothing was done.
    Busy,
}

/// Every platform's settings, unvalidated. There is no `Debug`, so that no secret can be printed.
#[derive(Clone, Default, clap::Args)]
#[group(skip)]
pub struct ConnectorConfig {
    #[command(flatten)]
    pub shopify: shopify::ShopifyConfig,
    #[command(flatten)]
    pub medusa: medusa::MedusaConfig,
    #[command(flatten)]
    pub vendure: vendure::VendureConfig,
}

/// The shop that the settings name.
pub struct Connection {
    pub platform: Platform,
    /// Invalid settings are kept as an error, so that Endcap still starts.
    pub connector: Result<Box<dyn Connector>>,
    /// Further platforms that have settings, which makes `connector` an error.
    pub rivals: Vec<Platform>,
}

impl ConnectorConfig {
    /// `None` if no platform has any setting.
    pub fn connection(&self) -> Option<Connection> {
        fn boxed(
            it: Option<Result<impl Connector + 'static>>,
        ) -> Option<Result<Box<dyn Connector>>> {
            it.map(|it| Ok(Box::new(it?) as _))
        }
        let all = [
            (Platform::Shopify, boxed(shopify::ShopifyClient::new(&self.shopify))),
            (Platform::Medusa, boxed(medusa::Medusa::new(&self.medusa))),
            (Platform::Vendure, boxed(vendure::Vendure::new(&self.vendure))),
        ];
        let mut set = all.into_iter().filter_map(|(platform, it)| Some((platform, it?)));
        let (platform, mut connector) = set.next()?;
        let rivals = Vec::from_iter(set.map(|(platform, _)| platform));
        if !rivals.is_empty() {
            let names = [platform].into_iter().chain(rivals.iter().copied());
            let names = Vec::from_iter(names.map(|it| it.to_string().to_uppercase() + "_"));
            connector = Err(ShopError::setup(format!(
                "there are settings for more than one shop ({}), but a database follows one; remove all but one shop's settings, and give each other shop an Endcap of its own",
                names.join("… and ") + "…"
            )));
        }
        Some(Connection { platform, connector, rivals })
    }
}
