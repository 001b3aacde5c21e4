//! Connects to the stores, and hands each feature what it needs.

mod workloads;

use std::{ops::Deref, sync::Arc};

use chrono_tz::Tz;
use strum::IntoEnumIterator;
use tokio::sync::Semaphore;
use tokio_util::task::TaskTracker;
pub use workloads::Workload;

use self::workloads::{Pools, WorkloadPools};
use crate::{
    clock::Clock,
    engine::Engine,
    error::Result,
    features::{
        access::Access,
        arranging::Arranging,
        audit::Audit,
        campaigns::Campaigns,
        catalog::{Catalog, import},
        leaders::{Leaders, signals},
        maintenance::Maintenance,
        recipes::Recipes,
        scheduler::JobScheduler,
        storefront::Storefront,
        sync::{
            ShopSync,
            webhook::{self, Webhook},
        },
    },
    mirror::{Mirror, cache::PageCache, poller::Poller, repair::Repairs},
    redis::Redis,
    refusal::Code,
    shopify,
    store::{Database, LockWait},
};

#[derive(Clone)]
pub struct Config {
    pub database_url: String,
    pub redis_url: String,
    pub redis_prefix: String,
    pub cache_bytes: u64,
    pub timezone: Tz,
    pub shopify: shopify::ShopifyConfig,
    pub webhook: webhook::WebhookConfig,
}

/// The features, as they work within one [`Workload`].
#[derive(Clone)]
pub struct Services {
    workloads: Arc<[Features]>,
    own: Workload,
}

pub struct Features {
    pub access: Access,
    pub scheduler: JobScheduler,
    pub arranging: Arranging,
    pub audit: Audit,
    pub campaigns: Campaigns,
    pub catalog: Catalog,
    pub leaders: Arc<Leaders>,
    pub recipes: Recipes,
    pub storefront: Storefront,
    pub sync: ShopSync,
    pub maintenance: Maintenance,
    pub mirror: Mirror,
    pub clock: Clock,
    pub timezone: Tz,
    /// Work that must finish even if whoever asked for it has gone.
    pub tasks: TaskTracker,
}

impl Deref for Services {
    type Target = Features;

    fn deref(&self) -> &Features {
        self.on(self.own)
    }
}

impl Services {
    /// Reaches for Redis, but does not need it.
    pub async fn connect(config: &Config) -> Result<Self> {
        let database = Database::new(&config.database_url)?;
        let redis = Redis::new(&config.redis_url, &config.redis_prefix).map_err(|error| {
            Code::InvalidInput.because(format!("REDIS_URL is not usable: {error}"))
        })?;
        let (pools, clock, tasks) = (Pools::new(&database), Clock::default(), TaskTracker::new());
        let [of_categories, of_metrics] = pools.repairs.clone();
        let (poller, repairs) =
            (Poller::new(&database, clock.clone()), Repairs::new(of_categories, of_metrics));
        let (mirror, timezone) =
            (Mirror::new(redis, poller, repairs, tasks.clone()), config.timezone);

        let (shopify, webhook) = (
            Arc::new(shopify::Client::new(&config.shopify)),
            Arc::new(Webhook::new(&config.webhook)?),
        );
        let (queues, tops, boards) = (
            Arc::default(),
            Arc::new(PageCache::new(config.cache_bytes / 8 * 7)),
            Arc::new(PageCache::new(config.cache_bytes / 8)),
        );
        let unknown_browser_permit = Arc::new(Semaphore::new(1));
        let features = |workload| {
            let WorkloadPools { reads, writes, job_locks, lock_wait } = pools.of(workload);
            let engine = Engine {
                writes: writes.clone(),
                dry_runs: reads.clone(),
                lock_wait,
                mirror: mirror.clone(),
                clock: clock.clone(),
                queues: Arc::clone(&queues),
            };
            let leaders = Arc::new(Leaders {
                engine: Engine {
                    writes: pools.signals.clone(),
                    lock_wait: LockWait::Long,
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
            let scheduler =
                |pool| JobScheduler { pool, mirror: mirror.clone(), clock: clock.clone() };
            Features {
                access: Access {
                    engine: engine.clone(),
                    reads: reads.clone(),
                    sessions: pools.sessions.clone(),
                    mirror: mirror.clone(),
                    unknown_browser_permit: unknown_browser_permit.clone(),
                },
                scheduler: scheduler(job_locks),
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
                sync: ShopSync {
                    shopify: shopify.clone(),
                    webhook: webhook.clone(),
                    engine: engine.clone(),
                    leaders,
                    reads: reads.clone(),
                    pool: pools.sync.clone(),
                    scheduler: scheduler(pools.sync.clone()),
                },
                maintenance: Maintenance { engine, reads, writes, mirror: mirror.clone() },
                mirror: mirror.clone(),
                clock: clock.clone(),
                timezone,
                tasks: tasks.clone(),
            }
        };
        let services =
            Self { workloads: Workload::iter().map(features).collect(), own: Workload::Commands };
        services.maintenance.connect_redis().await?;
        Ok(services)
    }

    pub fn on(&self, workload: Workload) -> &Features {
        &self.workloads[workload as usize]
    }

    /// The same shop, whose work counts as this share's.
    pub fn within(&self, own: Workload) -> Self {
        Self { workloads: self.workloads.clone(), own }
    }

    /// Waits for the writes and repairs under way.
    pub async fn finish(&self) {
        self.tasks.close();
        self.tasks.wait().await;
    }
}
