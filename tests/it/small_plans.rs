//! Stores that limit or meter what an instance uses, and a clock that goes wrong.

use std::time::{Duration, Instant};

use chrono::{TimeDelta, Utc};
use futures_util::future::join_all;
use serde_json::json;

use crate::app::{Api, Stores, TestApp, eventually, letters, numbered};

/// The URL of a role that may have this many connections. It owns the shop's tables.
async fn limited_role(stores: &Stores, limit: usize) -> (String, String) {
    let role = format!("shop_{}", rand::random::<u32>());
    stores.shop().await.maintenance.migrate().await.unwrap();
    let sql = format!(
        "CREATE ROLE {role} LOGIN CONNECTION LIMIT {limit};
         GRANT ALL ON ALL TABLES IN SCHEMA public TO {role}; GRANT ALL ON ALL SEQUENCES IN SCHEMA public TO {role}"
    );
    stores.sql().await.batch_execute(&sql).await.unwrap();
    (
        stores.database_url.replace("//endcap@", &format!("//{role}@")),
        format!("SELECT count(*) FROM pg_stat_activity WHERE usename = '{role}'"),
    )
}

/// Each client does every kind of work, and all of it must succeed.
async fn work(api: &Api, clients: usize) {
    let client = async |n: usize| {
        for round in 0..6 {
            let (category, product) = (format!("c{}", n % 4), format!("p{n}"));
            api.patch_products(json!([{"id": product, "in_stock": round % 2 == 1}])).await.ok();
            api.send_to(&category, &product, json!({"position": 1 + round})).await;
            let sale = json!({"id": uuid::Uuid::new_v4(), "product": product, "metric": "sales", "value": 1});
            api.post("/v1/signals", json!({"signals": [sale]})).await.ok();
            for read in
                ["export", "exposure", "order", "leaders", "top?in_stock=true", "products?q=p"]
            {
                let reply = api.get(&format!("/v1/categories/{category}/{read}")).await;
                assert_eq!(reply.status, 200, "{read}: {}", reply.text);
            }
            let start = json!({"name": "Now", "ops": [{"op": "hide", "products": [product]}], "starts_at": Utc::now(), "ends_at": Utc::now() + TimeDelta::seconds(40)});
            api.post(&format!("/v1/categories/{category}/plans"), start).await.ok();
        }
    };
    join_all((0..clients).map(client)).await;
    eventually("the jobs have had their turn", async || {
        api.all("/v1/plans?status=scheduled").await.is_empty()
    })
    .await;
}

async fn stocked(stores: Stores, env: &[(&str, &str)]) -> TestApp {
    let app = TestApp::on(stores, env).await;
    app.put("/v1/recipes/r", json!({"rank": [{"by": "name"}]})).await.ok();
    for n in 0..4 {
        app.shelve(&format!("c{n}"), &numbered(30)).await;
    }
    app.put("/v1/categories/c0", json!({"recipe": "r"})).await.ok();
    app
}

#[tokio::test]
async fn with_15_connections_work_waits_its_turn_and_idle_ones_close() {
    let stores = Stores::start().await;
    let (url, open) = limited_role(&stores, 15).await;
    let app = stocked(stores, &[("DATABASE_URL", &url)]).await;
    let command = async {
        let output = app
            .stores
            .command()
            .env("DATABASE_URL", &url)
            .args(["export", "--category", "c1"])
            .output()
            .await
            .unwrap();
        assert!(output.status.success(), "{output:?}");
    };
    tokio::join!(work(&app, 16), command);
    assert!(app.count(&open).await > 3);

    // A second instance asks for more than is left, and waits too.
    let second = app.stores.serve(&[("DATABASE_URL", &url)]).await;
    let there = app.at(&second);
    tokio::join!(work(&app, 8), work(&there, 8));
    drop(second);
    eventually("idle connections close", async || app.count(&open).await <= 3).await;
}

#[tokio::test]
async fn a_setting_caps_the_connections() {
    let stores = Stores::start().await;
    let (url, open) = limited_role(&stores, 100).await;
    let app =
        stocked(stores, &[("DATABASE_URL", &url), ("ENDCAP_POSTGRES_CONNECTIONS", "5")]).await;
    work(&app, 12).await;
    assert!(app.count(&open).await <= 5);
}

#[tokio::test]
async fn an_idle_instance_sends_redis_under_a_script_a_second_and_still_refills_it() {
    let app = TestApp::start().await;
    for n in 0..20 {
        app.shelve(&format!("c{n}"), &letters("ab")).await;
    }
    let scripts = async || {
        let info: String = app.stores.redis.query(&["INFO", "commandstats"]).await;
        let calls = info
            .lines()
            .filter_map(|line| line.strip_prefix("cmdstat_evalsha:calls=")?.split(',').next());
        calls.map(|calls| calls.parse::<u64>().unwrap()).sum::<u64>()
    };
    // A busy machine can only make it send fewer.
    eventually("five seconds pass with at most five scripts", async || {
        let (before, start) = (scripts().await, Instant::now());
        tokio::time::sleep(Duration::from_secs(5)).await;
        scripts().await - before <= start.elapsed().as_secs()
    })
    .await;

    let keys = async || app.stores.redis.query::<Vec<String>>(&["KEYS", "*:seal"]).await.len();
    assert_eq!(keys().await, 20);
    app.stores.redis.run(&["FLUSHALL"]).await;
    eventually("it is refilled with nobody reading", async || keys().await == 20).await;
}

#[tokio::test]
async fn recipes_resume_after_the_clock_was_a_year_ahead_and_people_are_told() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("abc")).await;
    app.put("/v1/recipes/r", json!({"rank": [{"by": "price"}], "every": "hour"})).await.ok();
    app.put("/v1/categories/c", json!({"name": "Hats", "recipe": "r"})).await.ok();
    app.patch_products(json!([{"id": "c", "price": 1}])).await.ok();
    let ahead = app.stores.shop().await;
    ahead.clock.set(Some(Utc::now() + TimeDelta::days(365)));
    ahead.recipes.run_if_due(&"c".parse().unwrap()).await.unwrap();
    assert_eq!(app.curated("c").await, letters("cab"));

    let soon = "SELECT count(*) FROM rule_runs WHERE next_at < now() + interval '2 hours'";
    eventually("the recipe is on its schedule again", async || app.count(soon).await == 1).await;
    let notice = app.get("/v1/notices").await.ok()["items"][0].take();
    assert!(
        notice["kind"] == "clock_ahead" && notice["text"].as_str().unwrap().contains("Hats"),
        "{notice}"
    );
    assert!(app.cli(&["verify"]).await.contains("clock was ahead"));
}
