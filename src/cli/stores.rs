use std::{path::PathBuf, sync::Arc};

use anyhow::{Result, bail};
use chrono_tz::Tz;

use crate::{
    connectors::ConnectorConfig,
    domain::browse::PublicFields,
    features::sync::webhook,
    local,
    local::Servers,
    services::{Config, Services},
    setting::given,
    workload::MIN_CONNECTIONS,
};

fn connection_limit(text: &str) -> Result<usize, String> {
    let limit = text.parse().ok().filter(|it| *it >= MIN_CONNECTIONS);
    limit.ok_or(format!("must be a whole number of at least {MIN_CONNECTIONS}"))
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Stores")]
pub struct Stores {
    /// Postgres 14 or later. With neither URL, Endcap runs private servers
    #[arg(long, global = true, env = "DATABASE_URL", hide_env_values = true)]
    database_url: Option<String>,
    /// The most connections to Postgres. By default, two thirds of what that gives, up to 50
    #[arg(long, global = true, env = "ENDCAP_POSTGRES_CONNECTIONS")]
    #[arg(value_parser = connection_limit)]
    postgres_connections: Option<usize>,
    /// Redis 7 or later, or Valkey; for a cluster, some of its nodes, separated by spaces
    #[arg(long, global = true, env = "REDIS_URL", hide_env_values = true)]
    redis_url: Option<String>,
    /// Where the private servers keep their data
    #[arg(long, global = true, env = "ENDCAP_DATA_DIR", default_value_os_t = local::default_data_dir())]
    pub data_dir: PathBuf,
    /// Starts every Redis key
    #[arg(long, global = true, env = "ENDCAP_REDIS_PREFIX", default_value = "", value_parser = prefix)]
    redis_prefix: String,
    /// The most memory that cached storefront pages take
    #[arg(long, global = true, env = "ENDCAP_CACHE_MB", default_value_t = 64)]
    cache_mb: u32,
    /// Fields that storefronts may filter and count by, such as tags or attributes.material, separated by commas
    #[arg(
        long,
        global = true,
        env = "ENDCAP_STOREFRONT_FIELDS",
        default_value = "",
        hide_default_value = true
    )]
    storefront_fields: PublicFields,
    /// The shop's time zone, for days, weeks and months
    #[arg(long, global = true, env = "ENDCAP_TIMEZONE", default_value = "UTC")]
    timezone: Tz,
    #[command(flatten)]
    shop: ConnectorConfig,
    #[command(flatten)]
    webhook: webhook::WebhookConfig,
}

pub enum Migrate {
    Yes,
    /// Upgrades an existing schema but never creates one, for commands that only read.
    IfOutdated,
    No,
}

fn prefix(text: &str) -> Result<String, &'static str> {
    if text.contains(['{', '}']) {
        Err("braces would change the keys' hash slots")
    } else {
        Ok(text.into())
    }
}

impl Stores {
    /// The demo's settings: its own private servers, whatever URLs were given, and no shop or webhook.
    pub fn for_demo(self) -> Self {
        Self {
            database_url: None,
            redis_url: None,
            shop: Default::default(),
            webhook: Default::default(),
            data_dir: self.data_dir.join("demo"),
            ..self
        }
    }

    /// Connects to the stores. Private servers, if any, run for as long as the returned handle is kept.
    pub async fn open(&self, migrate: Migrate) -> Result<(Arc<Services>, Option<Servers>)> {
        let (database_url, redis_url, servers) = match (
            given(&self.database_url),
            given(&self.redis_url),
        ) {
            (Some(database), Some(redis)) => (database.into(), redis.into(), None),
            (None, None) => {
                let servers = tokio::task::block_in_place(|| Servers::acquire(&self.data_dir))?;
                (servers.database_url(), servers.redis_url(), Some(servers))
            }
            (Some(_), None) => bail!(
                "DATABASE_URL is set but REDIS_URL is not; set both, or neither for private servers"
            ),
            (None, Some(_)) => bail!(
                "REDIS_URL is set but DATABASE_URL is not; set both, or neither for private servers"
            ),
        };
        let services = Services::connect(&Config {
            database_url,
            redis_url,
            connections: self.postgres_connections,
            redis_prefix: self.redis_prefix.clone(),
            cache_bytes: u64::from(self.cache_mb) << 20,
            public_fields: self.storefront_fields.clone(),
            timezone: self.timezone,
            shop: self.shop.clone(),
            webhook: self.webhook.clone(),
        })
        .await?;
        match migrate {
            Migrate::Yes => services.maintenance.migrate().await?,
            Migrate::IfOutdated => services.maintenance.upgrade().await?,
            Migrate::No => {}
        }
        Ok((services, servers))
    }

    /// Runs one command, then waits for its writes to be published to Redis.
    pub async fn with(
        &self,
        migrate: Migrate,
        command: impl AsyncFnOnce(&Services) -> Result<()>,
    ) -> Result<()> {
        super::until_interrupted(super::interruption()?, async {
            let (services, _servers) = self.open(migrate).await?;
            let result = command(&services).await;
            services.finish().await;
            result
        })
        .await
    }
}
