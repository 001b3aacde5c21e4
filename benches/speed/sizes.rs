//! What a category's size costs.

use std::{io::Write, process::Stdio};

use serde_json::json;
use tokio::process::Command;

use crate::{
    app::{RedisServer, TestApp, data_dir, numbered},
    measure::{Target::*, alternate, load, milliseconds, peak_megabytes, settle},
    wrk,
};

const UNCACHED: [(&str, &str); 1] = [("ENDCAP_CACHE_MB", "0")];

async fn top_ms(app: &TestApp, category: &str) -> f64 {
    wrk::run(&app.storefront, 1, &format!("/v1/categories/{category}/top"), "").await.median_ms
}

pub async fn mostly_sold_out() {
    let app = TestApp::with_env(&UNCACHED).await;
    let categories = ["stocked", "hide", "sink"];
    load(&app, 0..300_000, |n| categories[n / 100_000].into()).await;
    for batch in numbered(300_000)[100_000..].chunks(10_000) {
        app.patch_products(
            batch.iter().map(|id| json!({"id": id, "in_stock": id.ends_with("99")})).collect(),
        )
        .await
        .ok();
    }
    for mode in &categories[1..] {
        app.put(&format!("/v1/categories/{mode}"), json!({"sold_out": mode})).await.ok();
    }
    app.cli(&["rebuild"]).await;
    settle(&app).await;

    let [[stocked], [hidden], [sunk]] =
        alternate(async |n| [top_ms(&app, categories[n]).await]).await;
    AtMost(1.5).ratio("uncached top 20 of 100,000 in ms, 99% hidden beside none", hidden, stocked);
    AtMost(1.5).ratio("the same, 99% sunk", sunk, stocked);
}

pub async fn up_to_a_million() {
    let app = TestApp::with_env(&UNCACHED).await;
    let sizes = [100, 100_000, 1_000_000];
    for size in sizes {
        load(&app, 0..size, |_| format!("of{size}")).await;
    }
    let [small, medium, large] = alternate(async |n| {
        let (size, category) = (sizes[n], format!("of{}", sizes[n]));
        let positions = wrk::paths(&format!(
            r#""/v1/categories/{category}/products/p" .. (math.random({size}) - 1)"#
        ));
        [
            wrk::moves(&app, 1, &category, size).await.median_ms,
            wrk::run(&app.auditor, 1, "/", &positions).await.median_ms,
            top_ms(&app, &category).await,
        ]
    })
    .await;
    AtMost(1.5).ratio("a move in ms, at 100,000 products beside 100", medium[0], small[0]);
    for (n, what) in ["a move", "a position look-up", "an uncached top 20"].iter().enumerate() {
        AtMost(1.5).ratio(&format!("{what} in ms, at 1,000,000 beside 100"), large[n], small[n]);
    }
    searches_and_comparisons(&app).await;
    rebuild(&app, "of1000000").await;
    memory(&app).await;
}

async fn searches_and_comparisons(large: &TestApp) {
    let small = TestApp::with_env(&UNCACHED).await;
    load(&small, 0..10_000, |_| "of10000".into()).await;
    let mut shops = Vec::new();
    for (app, size) in [(large, 1_000_000), (&small, 10_000)] {
        let variant = json!([{"id": "p7777", "variants": [{"sku": "MJ-7777-XL"}]}]);
        app.patch_products(variant).await.ok();
        let (category, since) = (format!("of{size}"), chrono::Utc::now().format("%FT%T%.6fZ"));
        for n in 1..=10 {
            app.send_to(
                &category,
                &format!("p{}", n * size / 11),
                json!({"position": n * size / 23}),
            )
            .await;
        }
        settle(app).await;
        shops.push((app, category, since.to_string()));
    }
    for (what, path) in [
        ("a search by common words", "products?limit=20&q=merino+jumper"),
        ("by a common and a rare word", "products?limit=20&q=jumper+7771"),
        ("by SKU", "products?limit=20&q=mj-7777-xl"),
        ("a diff over ten changes", "categories/CATEGORY/diff?from=SINCE"),
        ("the same, as served", "categories/CATEGORY/diff?order=served&from=SINCE"),
        ("a timeline over them", "categories/CATEGORY/products/p5000/timeline?from=SINCE"),
    ] {
        let [[large], [small]] = alternate(async |n| {
            let (app, category, since) = &shops[n];
            let path =
                format!("/v1/{}", path.replace("CATEGORY", category).replace("SINCE", since));
            [milliseconds(10, async || drop(app.auditor.get(&path).await.ok())).await]
        })
        .await;
        AtMost(5.0).ratio(&format!("{what} in ms, at 1,000,000 beside 10,000"), large, small);
    }
}

async fn rebuild(app: &TestApp, category: &str) {
    let redis = &app.stores.redis;
    let commands = as_commands(app, category).await;
    let mut slowest = 0.0;
    let [[own], [peer]] = alternate(async |n| {
        let time = milliseconds(1, async || {
            if n == 0 {
                app.cli(&["rebuild", "--category", category]).await;
            } else {
                let mut pipe =
                    Command::new(endcap::local::program("redis-cli", &data_dir()).unwrap());
                pipe.args(["--pipe", "-s"]).arg(redis.socket()).stdin(commands.reopen().unwrap());
                assert!(pipe.stdout(Stdio::null()).status().await.unwrap().success());
            }
        });
        redis.run(&["SLOWLOG", "RESET"]).await;
        let time = time.await;
        if n == 0 {
            slowest = slowest_ms(redis).await.max(slowest);
        }
        redis.run(&["DEL", "peer", "peer:flowing", "peer:details"]).await;
        [time / 1e3]
    })
    .await;
    AtMost(3.0).ratio("rebuilding 1,000,000 in seconds, beside redis-cli --pipe", own, peer);
    AtMost(100.0).figure("the longest that a command held Redis, in ms", slowest);
}

/// Zero if no command took the 10 ms that get it into the slow log.
async fn slowest_ms(redis: &RedisServer) -> f64 {
    let slow: Vec<Vec<redis::Value>> = redis.query(&["SLOWLOG", "GET", "-1"]).await;
    let microseconds = slow.iter().map(|entry| redis::from_redis_value_ref(&entry[2]).unwrap());
    microseconds.fold(0.0, f64::max) / 1e3
}

/// The commands that would fill Redis with what it holds of a category, 1,000 members to each.
async fn as_commands(app: &TestApp, category: &str) -> tempfile::NamedTempFile {
    let (redis, key) = (&app.stores.redis, format!("ranking:category:{{{category}}}"));
    let members: Vec<(String, String)> =
        redis.query(&["ZREVRANGE", &key, "0", "-1", "WITHSCORES"]).await;
    let mut file = tempfile::NamedTempFile::new().unwrap();
    for batch in members.chunks(1_000) {
        let (ids, details) = (batch.iter().map(|(id, _)| id.as_str()), format!("{key}:details"));
        let cards: Vec<String> = redis
            .query(&["HMGET", details.as_str()].into_iter().chain(ids.clone()).collect::<Vec<_>>())
            .await;
        let scored: Vec<_> = batch.iter().map(|(id, score)| (score, id)).collect();
        let mut commands = redis::pipe();
        commands.zadd_multiple("peer", &scored).zadd_multiple("peer:flowing", &scored);
        commands.hset_multiple("peer:details", &ids.zip(cards).collect::<Vec<_>>());
        file.write_all(&commands.get_packed_pipeline()).unwrap();
    }
    file
}

/// Half the reads go to 10,000 small categories, and half anywhere in the largest.
async fn memory(app: &TestApp) {
    load(app, 0..1_000_000, |n| format!("c{}", n / 100)).await;
    let instance = app.stores.serve(&[]).await;
    let small = r#""c" .. (math.random(10000) - 1) .. "/top?offset=" .. math.random(50)"#;
    let large = r#""of1000000/top?offset=" .. math.random(1000000)"#;
    let path = format!(
        r#""/v1/categories/" .. (math.random(2) == 1 and {small} or {large}) .. "&limit=" .. math.random(1000)"#
    );
    for _ in 0..10 {
        wrk::run(&app.storefront.at(&instance), 64, "/", &wrk::paths(&path)).await;
    }
    AtMost(256.0).figure(
        "peak memory in MB, under reads of any limit and offset",
        peak_megabytes(&instance),
    );
}
