//! Connects to the stores, and hands each feature what it needs.

use std::{ops::Deref, sync::Arc, time::Duration};

use chrono_tz::Tz;
use tokio::sync::Semaphore;
use tokio_util::task::TaskTracker;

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
            self, Syncing,
            webhook::{self, Webhook},
        },
        upkeep::Upkeep,
    },
    mirror::{Mirror, cache::Pages, repair::Repairs, watch::Watch},
    redis::Redis,
    refusal::Code,
    shopify,
    store::Database,
};

/// Long enough for one pass over the largest category.
const STATEMENT_TIMEOUT: Duration = Duration::from_secs(30);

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

#[derive(Clone)]
pub struct Shop(Arc<Features>);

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
        &self.0
    }
}

impl Shop {
    /// Reaches for Redis, but does not need it.
    pub async fn connect(config: &Config) -> Result<Self> {
        let database = Database::new(&config.database_url)?;
        let redis = Redis::new(&config.redis_url, &config.redis_prefix).map_err(|error| {
            Code::InvalidInput.because(format!("REDIS_URL is not usable: {error}"))
        })?;
        if let Err(error) = redis.reconnect().await {
            tracing::warn!(%error, "going on without Redis");
        }
        // Each kind of work has a pool of its own, so that none can starve another.
        let pool = |size| database.pool(size, STATEMENT_TIMEOUT);
        let (writes, reads, signal_writes) = (pool(9), pool(6), pool(3));
        let (clock, tasks, timezone) = (Clock::default(), TaskTracker::new(), config.timezone);
        let (watch, repairs) =
            (Watch::new(&database, clock.clone()), Repairs::new(pool(4), pool(3)));
        let mirror = Mirror::new(redis, watch, repairs, tasks.clone());
        let engine = Engine::new(writes.clone(), mirror.clone(), clock.clone());
        let leaders = Arc::new(Leaders {
            engine: engine.on(signal_writes.clone()),
            signal_writes,
            reads: reads.clone(),
            leader_reads: pool(3),
            mirror: mirror.clone(),
            pages: Pages::new(config.cache_bytes / 8),
            batches: Semaphore::new(signals::MAX_AT_ONCE),
            timezone,
        });
        let sync_pool = pool(sync::CONNECTIONS);

        Ok(Self(Arc::new(Features {
            access: Access {
                engine: engine.clone(),
                reads: reads.clone(),
                mirror: mirror.clone(),
                strangers_turn: Semaphore::new(1),
            },
            agenda: Agenda { pool: pool(4), mirror: mirror.clone(), clock: clock.clone() },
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
                passes: pool(1),
                mirror: mirror.clone(),
                clock: clock.clone(),
                timezone,
            },
            storefront: Storefront {
                reads: database.pool(4, Duration::from_secs(5)),
                mirror: mirror.clone(),
                pages: Pages::new(config.cache_bytes / 8 * 7),
            },
            sync: Syncing {
                shopify: shopify::Client::new(&config.shopify),
                webhook: Webhook::new(&config.webhook)?,
                engine: engine.clone(),
                leaders,
                reads: reads.clone(),
                pool: sync_pool.clone(),
                agenda: Agenda { pool: sync_pool, mirror: mirror.clone(), clock: clock.clone() },
            },
            upkeep: Upkeep { engine, reads, writes, mirror: mirror.clone() },
            mirror,
            clock,
            timezone,
            tasks,
        })))
    }

    /// Waits for the writes and repairs under way.
    pub async fn finish(&self) {
        self.tasks.close();
        self.tasks.wait().await;
    }
}
