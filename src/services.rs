//! Connects to the stores, and builds each feature once with the handles that it needs.

use std::sync::Arc;

use chrono_tz::Tz;
use tokio::sync::Semaphore;
use tokio_util::task::TaskTracker;

use crate::{
    clock::Clock,
    connectors::ConnectorConfig,
    domain::browse::PublicFields,
    engine::Engine,
    error::Result,
    features::{
        access::{Access, tokens::TokenCache},
        arranging::Arranging,
        audit::Audit,
        campaigns::Campaigns,
        catalog::{Catalog, import},
        leaders::{Leaders, signals},
        maintenance::Maintenance,
        notices::Notices,
        recipes::Recipes,
        recovery::Recovery,
        storefront::{Storefront, top::PageKey},
        sync::{ShopSync, webhook, webhook::Webhook},
    },
    mirror::{Mirror, cache::PageCache, indexes::Indexes, poller::Poller, repair::Repairs},
    outbound::Endpoint,
    redis::Redis,
    refusal::Code,
    scheduler::JobScheduler,
    setting::given,
    store::{Database, Schema},
    workload::{Workload, WorkloadPools},
};

#[derive(Clone)]
pub struct Config {
    pub database_url: String,
    /// The most connections to Postgres; `None` goes by what that gives.
    pub connections: Option<usize>,
    pub redis_url: String,
    pub redis_prefix: String,
    pub cache_bytes: u64,
    pub public_fields: PublicFields,
    pub timezone: Tz,
    pub shop: ConnectorConfig,
    pub webhook: webhook::WebhookConfig,
}

pub struct Services {
    pub access: Access,
    pub arranging: Arranging,
    pub audit: Audit,
    pub campaigns: Campaigns,
    pub catalog: Arc<Catalog>,
    pub leaders: Arc<Leaders>,
    pub maintenance: Maintenance,
    pub notices: Notices,
    pub recipes: Recipes,
    pub recovery: Recovery,
    pub storefront: Storefront,
    pub sync: Arc<ShopSync>,
    pub mirror: Mirror,
    pub scheduler: Arc<JobScheduler>,
    pub clock: Clock,
    pub timezone: Tz,
    /// Tracks the writes and repairs that must finish even if their client disconnects.
    pub tasks: TaskTracker,
}

impl Services {
    /// Succeeds even if Redis is unreachable, as Endcap can run without it.
    pub async fn connect(config: &Config) -> Result<Arc<Self>> {
        let database = Database::new(&config.database_url)?;
        let redis = Redis::new(&config.redis_url, &config.redis_prefix).map_err(|error| {
            Code::InvalidInput.because(format!("REDIS_URL is not usable: {error}"))
        })?;
        let (clock, tasks, timezone) =
            (Clock::new(config.timezone), TaskTracker::new(), config.timezone);
        let WorkloadPools { reads, writes, job_locks, category_repairs, metric_repairs } =
            WorkloadPools::connect(&database, config.connections).await?;
        let schema = Schema::new(writes.of(Workload::Commands));
        let repairs = Repairs::new(category_repairs, metric_repairs);
        let mirror = Mirror::new(redis, Poller::new(&database), repairs, tasks.clone());
        let scheduler = mirror.poller.add_listener(JobScheduler::new(job_locks, clock.clone()));
        let engine = Engine::new(&reads, writes, &mirror, &scheduler, &clock);

        let leaders = Arc::new(Leaders {
            engine: engine.clone(),
            reads: reads.clone(),
            mirror: mirror.clone(),
            pages: PageCache::new(config.cache_bytes / 8, |_| 0),
            hidden: Default::default(),
            batches: Semaphore::new(signals::MAX_AT_ONCE),
            timezone,
        });
        let indexes = Arc::new(Indexes::new(&reads, config.public_fields.clone()));
        let catalog = Arc::new(Catalog {
            leaders: leaders.clone(),
            mirror: mirror.clone(),
            engine: engine.clone(),
            reads: reads.clone(),
            clock: clock.clone(),
            imports: Semaphore::new(import::MAX_AT_ONCE),
        });
        let sync = Arc::new(ShopSync {
            shop: config.shop.connection(),
            catalog: catalog.clone(),
            webhook: Webhook::new(&config.webhook)?,
            engine: engine.clone(),
            leaders: leaders.clone(),
            reads: reads.clone(),
            scheduler: scheduler.clone(),
        });
        let services = Self {
            access: Access {
                engine: engine.clone(),
                reads: reads.clone(),
                mirror: mirror.clone(),
                tokens: mirror.poller.add_listener(TokenCache::default()),
                unknown_browser_permit: Semaphore::new(1),
            },
            arranging: Arranging {
                indexes: indexes.clone(),
                engine: engine.clone(),
                reads: reads.clone(),
                mirror: mirror.clone(),
                clock: clock.clone(),
            },
            audit: Audit { reads: reads.clone(), mirror: mirror.clone(), timezone },
            campaigns: Campaigns {
                clock: clock.clone(),
                engine: engine.clone(),
                reads: reads.clone(),
                mirror: mirror.clone(),
            },
            catalog,
            recipes: Recipes {
                engine: engine.clone(),
                reads: reads.clone(),
                mirror: mirror.clone(),
                clock: clock.clone(),
                timezone,
            },
            storefront: Storefront {
                reads: reads.clone(),
                mirror: mirror.clone(),
                indexes: indexes.clone(),
                pages: PageCache::new(config.cache_bytes / 8 * 7, PageKey::bytes),
            },
            recovery: Recovery {
                engine: engine.clone(),
                reads: reads.clone(),
                clock: clock.clone(),
            },
            notices: Notices {
                engine: engine.clone(),
                reads: reads.clone(),
                clock: clock.clone(),
                timezone,
                sync: sync.clone(),
                chat: given(&config.webhook.alert_url)
                    .map(|url| Endpoint::new("ENDCAP_ALERT_URL", url))
                    .transpose()?,
            },
            sync,
            maintenance: Maintenance { engine, reads, schema, mirror: mirror.clone() },
            leaders,
            mirror,
            scheduler,
            clock,
            timezone,
            tasks,
        };
        services.maintenance.connect_redis().await?;
        Ok(Arc::new(services))
    }

    /// Waits for the writes and repairs that are in progress.
    pub async fn finish(&self) {
        self.tasks.close();
        self.tasks.wait().await;
    }
}
