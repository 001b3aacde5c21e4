//! The product on real stores, behind its HTTP API, with a clock and jobs that the story drives.

use std::{ops::Deref, sync::Arc};

use chrono::{DurationRound, TimeDelta, Utc};
use endcap::{
    auth::{Rights, Role},
    domain::{Actor, Time},
    engine::WriteContext,
    http::{App, ServerOptions},
    jobs,
    services::Services,
};
use serde_json::{Value, json};
use tokio::{net::TcpListener, task::JoinSet};

use crate::app::{Api, StandIn, Stores};

pub struct Real {
    api: Api,
    pub contributor: Api,
    pub services: Arc<Services>,
    pub shopify: StandIn,
    began: Time,
    _tasks: JoinSet<()>,
    sql: tokio_postgres::Client,
    _stores: Stores,
}

impl Deref for Real {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.api
    }
}

impl Real {
    pub async fn start() -> Self {
        let (stores, shopify) = tokio::join!(Stores::start(), StandIn::start());
        let services = stores.shop_with(shopify.settings()).await;
        services.maintenance.migrate().await.unwrap();
        let began = Utc::now().duration_trunc(TimeDelta::days(1)).unwrap() - TimeDelta::days(400);
        services.clock.set(Some(began));
        let by = WriteContext::by(Actor::command("tests"));
        let token = async |name, role| {
            services.access.create_token(&by, name, Rights::of(role)).await.unwrap().token
        };
        let tokens =
            [token("maya", Role::Merchandiser).await, token("cleo", Role::Contributor).await];

        let options = ServerOptions {
            cache_control: "no-cache".parse().unwrap(),
            cors_origins: vec![],
            storefront_metrics: Default::default(),
            sign_on: None,
            metrics: metrics_exporter_prometheus::PrometheusBuilder::new()
                .build_recorder()
                .handle(),
            shutdown: Default::default(),
        };
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let [api, contributor] = tokens
            .map(|token| Api::new(&format!("http://{}", listener.local_addr().unwrap()), &token));
        let mut tasks = jobs::follow(&services).await.unwrap();
        tasks.spawn(endcap::http::serve(
            listener,
            App::new(services.clone(), options),
            Default::default(),
        ));
        Self {
            api,
            contributor,
            services,
            shopify,
            began,
            _tasks: tasks,
            sql: stores.sql().await,
            _stores: stores,
        }
    }

    pub fn time(&self, seconds: i64) -> Time {
        self.began + TimeDelta::seconds(seconds)
    }

    /// Turns the story's seconds into times.
    pub fn ops(&self, ops: &[Value]) -> Value {
        let dated = |mut op: Value| {
            if let Some(until) = op["until"].as_i64() {
                op["until"] = json!(self.time(until));
            }
            op
        };
        ops.iter().cloned().map(dated).collect()
    }

    /// The id of a category's change from this source, if it has made one since a time.
    pub async fn made(&self, category: &str, source: &str, since: i64) -> Option<String> {
        let sql = "SELECT id::text FROM changes WHERE (category, source) = ($1, $2) AND at >= $3";
        self.sql
            .query_opt(sql, &[&category, &source, &self.time(since)])
            .await
            .unwrap()
            .map(|row| row.get(0))
    }

    /// The changes by a category's rule since a time, each with the products that it wrote.
    pub async fn made_by_rule(&self, category: &str, since: i64) -> Vec<(String, Vec<String>)> {
        let sql = "SELECT id::text, ARRAY(SELECT product FROM ranking_history h
                       WHERE (h.category, h.version) = (c.category, c.version) AND action IN ('add', 'remove'))
                   FROM changes c WHERE (category, source) = ($1, 'rule') AND at >= $2 ORDER BY version";
        let rows = self.sql.query(sql, &[&category, &self.time(since)]).await.unwrap();
        rows.iter().map(|row| (row.get(0), row.get(1))).collect()
    }

    /// The categories in which a change was recorded.
    pub async fn recorded_in(&self, change: &Option<String>) -> Vec<String> {
        let rows =
            self.sql.query("SELECT category FROM changes WHERE id::text = $1", &[change]).await;
        rows.unwrap().iter().map(|row| row.get(0)).collect()
    }

    /// The id of the change that ended a plan.
    pub async fn end_of(&self, plan: &str) -> String {
        let sql = "SELECT id::text FROM changes WHERE plan::text = $1 AND source = 'plan_end' ORDER BY at DESC LIMIT 1";
        self.sql.query_opt(sql, &[&plan]).await.unwrap().map_or(String::new(), |row| row.get(0))
    }

    /// Makes a test's coins fall the same way whenever its story is told.
    pub async fn seed_coins(&self, plan: &str, seed: i64) {
        let sql = "UPDATE plans SET coin_seed = md5($2::bigint::text)::uuid WHERE id::text = $1";
        self.sql.execute(sql, &[&plan, &seed]).await.unwrap();
    }

    /// Whether a test's coin has it on in its latest period.
    pub async fn is_on(&self, plan: &str) -> bool {
        let sql =
            "SELECT is_on FROM test_periods WHERE plan::text = $1 ORDER BY number DESC LIMIT 1";
        self.sql.query_opt(sql, &[&plan]).await.unwrap().is_none_or(|row| row.get(0))
    }

    pub async fn count(&self, sql: &str) -> i64 {
        self.sql.query_one(sql, &[]).await.unwrap().get(0)
    }
}
