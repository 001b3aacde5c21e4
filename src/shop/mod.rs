//! Connects to the stores, and hands each feature what it needs.

mod shares;

use std::{ops::Deref, sync::Arc};

use chrono_tz::Tz;
pub use shares::Share;
use strum::IntoEnumIterator;
use tokio::sync::Semaphore;
use tokio_util::task::TaskTracker;

use self::shares::{Allowance, Pools};
use crate::{
    clock::Clock,
    engine::Engine,
    error::Result,
    features::{
        access::Access,
        agenda::Agenda,
        arranging::Arranging,
        audit::Audit,
        campaigns::Campaigns,
        catalog::{Catalog, import},
        leaders::{Leaders, signals},
        recipes::Recipes,
        storefront::Storefront,
        sync::{
            Syncing,
            webhook::{self, Webhook},
        },
        upkeep::Upkeep,
    },
    mirror::{Mirror, cache::Pages, repair::Repairs, watch::Watch},
    redis::Redis,
    refusal::Code,
    shopify,
    store::{Database, Manner},
};

#[derive(Clone)]
pub struct Config {
    pub database_url: String,
    pub redis_url: String,
    pub redis_prefix: String,
    pub cache_bytes: u64,
    pub timezone: Tz,
    pub shopify: shopify::Settings,
    pub webhook: webhook::Settings,
}

/// The features, as they work within one [`Share`].
#[derive(Clone)]
pub struct Shop {
    shares: Arc<[Features]>,
    own: Share,
}

pub struct Features {
    pub access: Access,
    pub agenda: Agenda,
    pub arranging: Arranging,
    pub audit: Audit,
    pub campaigns: Campaigns,
    pub catalog: Catalog,
    pub leaders: Arc<Leaders>,
    pub recipes: Recipes,
    pub storefront: Storefront,
    pub sync: Syncing,
    pub upkeep: Upkeep,
    pub mirror: Mirror,
    pub clock: Clock,
    pub timezone: Tz,
    /// Work that must finish even if whoever asked for it has gone.
    pub tasks: TaskTracker,
}

impl Deref for Shop {
    type Target = Features;

    fn deref(&self) -> &Features {
        self.on(self.own)
    }
}

impl Shop {
    /// Reaches for Redis, but does not need it.
    pub async fn connect(config: &Config) -> Result<Self> {
        let database = Database::new(&config.database_url)?;
        let redis = Redis::new(&config.redis_url, &config.redis_prefix).map_err(|error| {
            Code::InvalidInput.because(format!("REDIS_URL is not usable: {error}"))
        })?;
        let (pools, clock, tasks) = (Pools::new(&database), Clock::default(), TaskTracker::new());
        let [of_categories, of_metrics] = pools.repairs.clone();
        let (watch, repairs) =
            (Watch::new(&database, clock.clone()), Repairs::new(of_categories, of_metrics));
        let (mirror, timezone) =
            (Mirror::new(redis, watch, repairs, tasks.clone()), config.timezone);

        let (shopify, webhook) = (
            Arc::new(shopify::Client::new(&config.shopify)),
            Arc::new(Webhook::new(&config.webhook)?),
        );
        let (queues, tops, boards) = (
            Arc::default(),
            Arc::new(Pages::new(config.cache_bytes / 8 * 7)),
            Arc::new(Pages::new(config.cache_bytes / 8)),
        );
        let strangers_turn = Arc::new(Semaphore::new(1));
        let features = |share| {
            let Allowance { reads, writes, job_locks, manner } = pools.of(share);
            let engine = Engine {
                writes: writes.clone(),
                dry_runs: reads.clone(),
                manner,
                mirror: mirror.clone(),
                clock: clock.clone(),
                queues: Arc::clone(&queues),
            };
            let leaders = Arc::new(Leaders {
                engine: Engine {
                    writes: pools.signals.clone(),
                    manner: Manner::Waits,
                    ..engine.clone()
                },
                reads: reads.clone(),
                passes: pools.passes.clone(),
                rankings: pools.rankings.clone(),
                mirror: mirror.clone(),
                pages: boards.clone(),
                batches: Semaphore::new(signals::MAX_AT_ONCE),
                timezone,
            });
            let agenda = |pool| Agenda { pool, mirror: mirror.clone(), clock: clock.clone() };
            Features {
                access: Access {
                    engine: engine.clone(),
                    reads: reads.clone(),
                    sessions: pools.sessions.clone(),
                    mirror: mirror.clone(),
                    strangers_turn: strangers_turn.clone(),
                },
                agenda: agenda(job_locks),
                arranging: Arranging {
                    engine: engine.clone(),
                    reads: reads.clone(),
                    mirror: mirror.clone(),
                },
                audit: Audit { reads: reads.clone(), mirror: mirror.clone(), timezone },
                campaigns: Campaigns {
                    engine: engine.clone(),
                    reads: reads.clone(),
                    mirror: mirror.clone(),
                },
                catalog: Catalog {
                    engine: engine.clone(),
                    reads: reads.clone(),
                    clock: clock.clone(),
                    timezone,
                    imports: Semaphore::new(import::MAX_AT_ONCE),
                },
                leaders: leaders.clone(),
                recipes: Recipes {
                    engine: engine.clone(),
                    reads: reads.clone(),
                    mirror: mirror.clone(),
                    clock: clock.clone(),
                    timezone,
                },
                storefront: Storefront {
                    reads: reads.clone(),
                    passes: pools.passes.clone(),
                    mirror: mirror.clone(),
                    pages: tops.clone(),
                },
                sync: Syncing {
                    shopify: shopify.clone(),
                    webhook: webhook.clone(),
                    engine: engine.clone(),
                    leaders,
                    reads: reads.clone(),
                    pool: pools.sync.clone(),
                    agenda: agenda(pools.sync.clone()),
                },
                upkeep: Upkeep { engine, reads, writes, mirror: mirror.clone() },
                mirror: mirror.clone(),
                clock: clock.clone(),
                timezone,
                tasks: tasks.clone(),
            }
        };
        let shop = Self { shares: Share::iter().map(features).collect(), own: Share::Commands };
        shop.upkeep.meet_redis().await?;
        Ok(shop)
    }

    pub fn on(&self, share: Share) -> &Features {
        &self.shares[share as usize]
    }

    /// The same shop, whose work counts as this share's.
    pub fn within(&self, own: Share) -> Self {
        Self { shares: self.shares.clone(), own }
    }

    /// Waits for the writes and repairs under way.
    pub async fn finish(&self) {
        self.tasks.close();
        self.tasks.wait().await;
    }
}
