//! The built binary on real servers: a database and a Redis of its own for each test.

mod api;
mod instance;
mod past;
mod proxy;
mod redis_server;
mod stand_in;

use std::{
    path::PathBuf,
    process::{Output, Stdio},
    sync::Arc,
    time::{Duration, Instant},
};

pub use api::{Api, Reply, ids};
use endcap::{
    auth::Role,
    connectors::ConnectorConfig,
    domain::Actor,
    engine::WriteContext,
    local::Servers,
    services::{Config, Services},
};
pub use instance::Instance;
pub use past::Past;
pub use proxy::{Held, Proxy};
pub use redis_server::RedisServer;
pub use stand_in::StandIn;
use tokio::process::Command;

pub const BINARY: &str = env!("CARGO_BIN_EXE_endcap");

/// Derefs to the API of its first instance, as the merchandiser "maya".
pub struct TestApp {
    pub instance: Instance,
    pub merchandiser: Api,
    pub storefront: Api,
    pub auditor: Api,
    pub admin: Api,
    pub stores: Stores,
}

pub struct Stores {
    pub database_url: String,
    pub redis: RedisServer,
    database: String,
    servers: Servers,
}

/// One Postgres serves all tests that run from this checkout.
pub fn data_dir() -> PathBuf {
    let checkout = endcap::domain::history::chain::Hash::of(BINARY).to_string();
    std::env::temp_dir().join(format!("endcap-tests-{}-{}", nix::unistd::geteuid(), &checkout[..8]))
}

pub async fn connect(url: &str) -> tokio_postgres::Client {
    let (client, connection) = tokio_postgres::connect(url, tokio_postgres::NoTls).await.unwrap();
    tokio::spawn(connection);
    client
}

impl Stores {
    pub async fn start() -> Self {
        Self::start_as("").await
    }

    /// With these options to `CREATE DATABASE`.
    pub async fn start_as(options: &str) -> Self {
        Self::start_in(&data_dir(), options).await
    }

    /// On the Postgres of this data folder.
    pub async fn start_in(data_dir: &std::path::Path, options: &str) -> Self {
        let servers = Servers::acquire(data_dir).unwrap();
        let database = format!("test_{}", uuid::Uuid::new_v4().simple());
        let url = servers.database_url();
        connect(&url)
            .await
            .batch_execute(&format!("CREATE DATABASE {database} {options}"))
            .await
            .unwrap();
        let database_url = format!("{}/{database}", url.strip_suffix("/postgres").unwrap());
        Self { database_url, redis: RedisServer::start().await, database, servers }
    }

    /// The binary, pointed at these stores and at nothing of the developer's.
    pub fn command(&self) -> Command {
        let mut command = bare_command();
        command.env("DATABASE_URL", &self.database_url).env("REDIS_URL", self.redis.url());
        command
    }

    pub async fn serve(&self, env: &[(&str, &str)]) -> Instance {
        Instance::start(self.command().arg("serve").envs(env.iter().copied())).await
    }

    pub async fn sql(&self) -> tokio_postgres::Client {
        connect(&self.database_url).await
    }

    /// The library on the same stores, for what HTTP does not offer, such as backdating.
    pub async fn shop(&self) -> Arc<Services> {
        self.shop_with(Default::default()).await
    }

    pub async fn shop_with(
        &self,
        shopify: endcap::connectors::shopify::ShopifyConfig,
    ) -> Arc<Services> {
        let config = Config {
            database_url: self.database_url.clone(),
            connections: None,
            redis_url: self.redis.url(),
            redis_prefix: String::new(),
            cache_bytes: 0,
            public_fields: Default::default(),
            timezone: chrono_tz::UTC,
            shop: ConnectorConfig { shopify, ..Default::default() },
            webhook: Default::default(),
        };
        Services::connect(&config).await.unwrap()
    }

    pub async fn past(&self) -> Past {
        Past(self.shop().await)
    }

    /// A way to Postgres that a test can break, and the URL that leads through it.
    pub async fn postgres_proxy(&self) -> (Proxy, String) {
        let config: tokio_postgres::Config = self.database_url.parse().unwrap();
        let [tokio_postgres::config::Host::Unix(folder)] = config.get_hosts() else {
            panic!("not a socket")
        };
        let proxy = Proxy::to(folder.join(".s.PGSQL.5432")).await;
        let url = format!(
            "postgresql://{}@{}/{}",
            config.get_user().unwrap(),
            proxy.address,
            self.database
        );
        (proxy, url)
    }
}

impl Drop for Stores {
    fn drop(&mut self) {
        let (url, sql) =
            (self.servers.database_url(), format!("DROP DATABASE {} WITH (FORCE)", self.database));
        let psql = endcap::local::program("psql", &data_dir()).unwrap();
        std::process::Command::new(psql).args([&url, "-Xqc", &sql]).status().unwrap();
    }
}

/// `ENDCAP_TEST_BINARY` names another build to test, such as an optimized one.
pub fn bare_command() -> Command {
    let mut command = Command::new(std::env::var("ENDCAP_TEST_BINARY").unwrap_or(BINARY.into()));
    command
        .env_clear()
        .envs(std::env::vars().filter(|(name, _)| ["PATH", "HOME"].contains(&name.as_str())));
    command.env("ENDCAP_LISTEN", "127.0.0.1:0").stdin(Stdio::null()).kill_on_drop(true);
    command
}

impl TestApp {
    pub async fn start() -> Self {
        Self::with_env(&[]).await
    }

    pub async fn with_env(env: &[(&str, &str)]) -> Self {
        Self::on(Stores::start().await, env).await
    }

    pub async fn on(stores: Stores, env: &[(&str, &str)]) -> Self {
        let shop = stores.shop().await;
        shop.maintenance.migrate().await.unwrap();
        let by = &WriteContext::by(Actor::command("tests"));
        let token = async |name, role| {
            shop.access.create_token(by, name, endcap::auth::Rights::of(role)).await.unwrap().token
        };
        let tokens = [
            token("maya", Role::Merchandiser).await,
            token("shop", Role::Storefront).await,
            token("audrey", Role::Auditor).await,
            token("root", Role::Admin).await,
        ];
        let instance = stores.serve(env).await;
        let [merchandiser, storefront, auditor, admin] =
            tokens.map(|token| Api::new(&instance.url, &token));
        Self { instance, merchandiser, storefront, auditor, admin, stores }
    }

    /// Another merchandiser.
    pub async fn colleague(&self, name: &str) -> Api {
        self.admin.issue_token(serde_json::json!({"name": name, "role": "merchandiser"})).await
    }

    /// A token named after its role, for these categories alone.
    pub async fn limited(&self, role: &str, categories: &[&str]) -> Api {
        self.admin
            .issue_token(serde_json::json!({"name": role, "role": role, "categories": categories}))
            .await
    }

    /// The cookie of another merchandiser, who has signed in.
    pub async fn session(&self, name: &str) -> String {
        let mut user =
            serde_json::json!({"name": name, "password": "correct horse", "role": "merchandiser"});
        self.admin.post("/v1/users", user.clone()).await.ok();
        user.as_object_mut().unwrap().remove("role");
        let signed_in =
            Reply::to(self.bare(reqwest::Method::POST, "/v1/session").json(&user)).await;
        signed_in.header("set-cookie").unwrap().split(';').next().unwrap().into()
    }

    pub async fn run(&self, args: &[&str]) -> Output {
        self.stores.command().args(args).output().await.unwrap()
    }

    /// Runs a command that must succeed, and returns what it printed.
    pub async fn cli(&self, args: &[&str]) -> String {
        let Output { status, stdout, stderr } = self.run(args).await;
        let [stdout, stderr] =
            [stdout, stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        assert!(status.success(), "endcap {args:?} failed:\n{stdout}{stderr}");
        stdout
    }

    /// Waits until Redis holds the category's current state, and checks all that it holds.
    pub async fn stores_agree(&self, category: &str) {
        let health = format!("/v1/categories/{category}/health");
        eventually("Redis is in step", async || {
            let reply = self.get(&health).await;
            reply.status == 200 && reply.json()["redis"] == "in_step"
        })
        .await;
        self.cli(&["verify"]).await;
    }

    /// The one number that a query yields.
    pub async fn count(&self, sql: &str) -> i64 {
        self.stores.sql().await.query_one(sql, &[]).await.unwrap().get(0)
    }
}

impl std::ops::Deref for TestApp {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.merchandiser
    }
}

/// Waits for a condition. The deadline only keeps a failing test from hanging.
pub async fn eventually(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds().await {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

/// One product to a letter.
pub fn letters(text: &str) -> Vec<String> {
    text.chars().map(String::from).collect()
}

/// `p0`, `p1`, …
pub fn numbered(count: usize) -> Vec<String> {
    (0..count).map(|n| format!("p{n}")).collect()
}
