//! Leaders beside a plain `GROUP BY`, with the process cache off, and how fast signals are counted.
//!
//! `cargo bench --bench leaders [-- PRODUCTS]`. One shop gets ten signals a product, another one.

#[allow(dead_code, unused_imports, reason = "the tests use more of it")]
#[path = "../tests/it"]
mod it {
    pub mod app;
}
#[allow(dead_code, reason = "the speed benchmarks use more of it")]
#[path = "speed/measure.rs"]
mod measure;

use std::time::Instant;

use chrono::{TimeDelta, Utc};
use futures_util::{StreamExt, stream};
use it::app::{self, TestApp, eventually, ids};
use measure::{Target::*, alternate, load, milliseconds, settle};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};

const CATEGORY_SIZE: usize = 1_000;
const SPREAD: TimeDelta = TimeDelta::weeks(4);

struct Shop {
    app: TestApp,
    products: usize,
    random: StdRng,
}

#[tokio::main]
async fn main() {
    let products = std::env::args().find_map(|arg| arg.parse().ok()).unwrap_or(100_000);
    let (mut large, mut small) = tokio::join!(Shop::open(products), Shop::open(products));

    println!("\nsignals a second, over {products} products");
    report("batches of 10,000, while Redis is down", large.backfill(products * 9).await);
    report("batches of 1,000, 1 sender", large.send(products / 2, 1_000, 1).await);
    report("batches of 1,000, 4 senders", large.send(products / 2, 1_000, 4).await);
    small.backfill(products).await;
    for shop in [&large, &small] {
        settle(&shop.app).await;
    }

    println!("\nan uncached top 30 in ms, at {} signals", products * 10);
    for (period, filter) in [("all", ""), ("week", "AND at >= date_trunc('week', now(), 'UTC')")] {
        beside_group_by(&large.app, &small.app, period, filter).await;
    }
    from_postgres(&large.app).await;

    println!("\nbeside");
    let memory: redis::InfoDict = large.app.stores.redis.query(&["INFO", "memory"]).await;
    report("Redis with the categories, in MB", memory.get::<f64>("used_memory").unwrap() / 1e6);
    moves_during_signals(&mut large).await;
}

fn report(what: &str, value: f64) {
    println!("  {what:<62} {value:>10.2}");
}

impl Shop {
    async fn open(products: usize) -> Self {
        let app = TestApp::with_env(&[("ENDCAP_CACHE_MB", "0")]).await;
        load(&app, 0..products, |n| format!("c{}", n / CATEGORY_SIZE)).await;
        Self { app, products, random: StdRng::seed_from_u64(1) }
    }

    /// Of the last four weeks, with a few hits and a long tail. Ids come in no order.
    fn sale(&mut self) -> Value {
        let random = &mut self.random;
        let product = (random.random::<f64>().powi(2) * self.products as f64) as usize;
        json!({
            "id": format!("order-{:016x}", random.random::<u64>()),
            "product": format!("p{product}"),
            "metric": "sales",
            "value": random.random_range(1..=3),
            "at": Utc::now() - TimeDelta::seconds(random.random_range(0..SPREAD.num_seconds())),
        })
    }

    /// The quickest way to a long past: Postgres alone, and then one rebuild.
    async fn backfill(&mut self, count: usize) -> f64 {
        self.app.stores.redis.kill().await;
        let rate = self.send(count, 10_000, 2).await;
        self.app.stores.redis.restart().await;
        let sealed = ["EXISTS", "ranking:metric:{sales}:seal"];
        eventually("Redis is rebuilt", async || self.app.stores.redis.query(&sealed).await).await;
        rate
    }

    /// Returns how many were counted a second. Each answer waits for Redis, if that is up.
    async fn send(&mut self, count: usize, batch: usize, senders: usize) -> f64 {
        let (api, started) = (self.app.merchandiser.clone(), Instant::now());
        let sizes = (0..count).step_by(batch).map(|sent| batch.min(count - sent));
        let batches = sizes.map(|size| (0..size).map(|_| self.sale()).collect::<Vec<_>>());
        let post = async |signals: Vec<Value>| {
            let receipt = api.post("/v1/signals", json!({"signals": signals})).await.ok();
            assert_eq!(receipt["counted"], signals.len());
        };
        stream::iter(batches).for_each_concurrent(senders, post).await;
        count as f64 / started.elapsed().as_secs_f64()
    }
}

async fn top_30(app: &TestApp, path: &str) -> Vec<String> {
    ids(&app.storefront.get(&format!("/v1/{path}&limit=30")).await.ok())
}

async fn beside_group_by(large: &TestApp, small: &TestApp, period: &str, filter: &str) {
    let (path, sql) = (format!("leaders?period={period}"), large.stores.sql().await);
    let query = format!(
        "SELECT product FROM signals WHERE metric = 'sales' {filter}
         GROUP BY product ORDER BY sum(value) DESC, product LIMIT 30"
    );
    let group_by = async || -> Vec<String> {
        sql.query(&query, &[]).await.unwrap().iter().map(|row| row.get(0)).collect()
    };
    assert_eq!(top_30(large, &path).await, group_by().await);

    let fallbacks = async || large.metric(r#"endcap_leaders_fills_total{source="postgres""#).await;
    let before = fallbacks().await;
    let [[own], [tenth], [peer]] = alternate(async |n| match [large, small].get(n) {
        Some(app) => [milliseconds(300, async || drop(top_30(app, &path).await)).await],
        None => [milliseconds(1, async || drop(group_by().await)).await],
    })
    .await;
    assert_eq!(fallbacks().await, before, "Redis should have answered");
    AtLeast(20.0).ratio(&format!("period {period}: GROUP BY beside Endcap"), peer, own);
    AtMost(1.5).ratio(&format!("period {period}: beside a tenth of the signals"), own, tenth);
}

async fn from_postgres(app: &TestApp) {
    let past = (Utc::now() - TimeDelta::weeks(2)).date_naive();
    for (what, path) in [
        ("from Postgres: a category of 1,000", "categories/c0/leaders?period=week".into()),
        ("from Postgres: a past week", format!("leaders?date={past}")),
        ("from Postgres: a past week's risers", format!("leaders?date={past}&by=gain")),
    ] {
        report(
            what,
            milliseconds(5, async || assert_eq!(top_30(app, &path).await.len(), 30)).await,
        );
    }
}

async fn moves_during_signals(shop: &mut Shop) {
    let (api, mut moved) = (shop.app.merchandiser.clone(), 0);
    let mut moves = async || {
        let one = async || {
            moved += 1;
            api.send_to("c0", &format!("p{}", moved % CATEGORY_SIZE), json!("top")).await;
        };
        milliseconds(500, one).await
    };
    report("a move in ms, alone", moves().await);
    tokio::select! {
        took = moves() => report("a move in ms, while 4 senders keep signals coming", took),
        _ = shop.send(usize::MAX, 1_000, 4) => unreachable!("the signals do not run out"),
    }
}
