use serde_json::json;

use crate::app::{Reply, Stores, TestApp, eventually, ids, letters, numbered};

#[tokio::test]
async fn an_emptied_redis_serves_the_same_order_and_fills_again_unread() {
    let app = TestApp::start().await;
    let mut order = numbered(12_000);
    app.shelve("c", &order).await;
    app.shelve("unread", &letters("ba")).await;
    app.send_to("c", "p11999", json!("top")).await;
    order.rotate_right(1);

    app.stores.redis.run(&["FLUSHALL"]).await;

    assert_eq!(ids(&app.storefront.get("/v1/categories/c/top?limit=7").await.ok()), order[..7]);
    eventually("the sets are back", async || {
        app.stores.redis.order("c").await == order
            && app.stores.redis.order("unread").await == ["b", "a"]
    })
    .await;
    assert_eq!(app.stores.redis.query::<i64>(&["TTL", "ranking:category:{c}"]).await, -1);
    app.cli(&["verify"]).await;
}

/// The sweep's slow round would take minutes to reach all of these.
#[tokio::test]
async fn a_loss_that_a_reader_finds_has_the_unread_categories_repaired() {
    let (app, categories) = (TestApp::start().await, numbered(100));
    let file = String::from_iter(categories.iter().map(|id| format!("a,A,{id}\n")));
    let import = app.request(reqwest::Method::POST, "/v1/imports");
    Reply::to(import.body(format!("id,name,category\n{file}"))).await.ok();
    let redis = &app.stores.redis;
    let filled = async || redis.query::<Vec<String>>(&["KEYS", "*:flowing"]).await.len() == 100;
    eventually("Redis has them all", filled).await;

    for evicted in categories.chunks(10).take(3) {
        for id in evicted {
            redis.run(&["DEL", &format!("ranking:category:{{{id}}}:flowing")]).await;
        }
        assert_eq!(app.served(&evicted[0]).await, ["a"]);
        eventually("all are back", filled).await;
    }
}

#[tokio::test]
async fn a_missing_or_foreign_key_never_gives_a_wrong_list() {
    let app = TestApp::with_env(&[("ENDCAP_CACHE_MB", "0")]).await;
    app.shelve("c", &letters("abc")).await;
    for (limit, damage) in (3..).zip([
        &["DEL", "ranking:category:{c}:flowing"][..],
        &["DEL", "ranking:category:{c}:details"],
        &["DEL", "ranking:category:{c}:seal"],
        &["ZADD", "ranking:category:{c}:flowing", "9e15", "ghost"],
        &["SET", "ranking:category:{c}", "text"],
    ]) {
        app.stores.redis.run(damage).await;
        let page = app.storefront.get(&format!("/v1/categories/c/top?limit={limit}")).await.ok();
        assert_eq!(ids(&page).concat(), "abc", "{damage:?}");
        eventually("it is repaired", async || {
            app.get("/v1/categories/c/health").await.ok()["redis"] == "in_step"
        })
        .await;
    }
}

#[tokio::test]
async fn writes_go_on_without_redis_which_then_catches_up_from_an_old_dump() {
    let mut app = TestApp::start().await;
    app.shelve("c", &letters("abc")).await;
    app.stores.redis.run(&["SAVE"]).await;
    app.stores.redis.kill().await;

    assert_eq!(app.send_to("c", "c", json!("top")).await["items"][0]["from"], 3);
    app.put("/v1/products/b", json!({"name": "Renamed"})).await.ok();
    app.apply("c", json!({"op": "remove", "products": ["a"]})).await;
    assert_eq!(app.served("c").await.concat(), "cb");

    let rebuilds = app.auditor.metric(r#"endcap_redis_repairs_total{kind="rebuild"}"#).await;
    app.stores.redis.restart().await;
    eventually("it has caught up", async || app.stores.redis.order("c").await == ["c", "b"]).await;
    assert_eq!(app.auditor.metric(r#"endcap_redis_repairs_total{kind="rebuild"}"#).await, rebuilds);
    app.cli(&["verify"]).await;
}

#[tokio::test]
async fn without_postgres_storefronts_get_stale_pages_and_others_a_503() {
    let stores = Stores::start().await;
    let (proxy, url) = stores.postgres_proxy().await;
    let app = TestApp::on(stores, &[("DATABASE_URL", &url)]).await;
    app.shelve("c", &letters("abc")).await;
    let top =
        async |limit| app.storefront.get(&format!("/v1/categories/c/top?limit={limit}")).await;
    top(3).await.ok();

    proxy.cut();

    eventually("it is marked stale", async || top(3).await.header("endcap-stale") == Some("true"))
        .await;
    let uncached = top(2).await;
    assert_eq!(
        (ids(&uncached.ok()).concat(), uncached.header("cache-control")),
        ("ab".into(), Some("no-store"))
    );
    assert_eq!(app.get("/readyz").await.ok(), json!({"postgres": false, "redis": true}));
    app.get("/v1/history").await.refused(503, "unavailable", "Postgres");
    app.change("c", json!({"ops": []})).await.refused(503, "unavailable", "Postgres");
    app.stores.redis.run(&["FLUSHALL"]).await;
    assert_eq!(ids(&top(3).await.ok()).concat(), "abc");

    proxy.mend();

    eventually("it is fresh", async || top(3).await.header("endcap-stale").is_none()).await;
    app.send_to("c", "c", json!("top")).await;
    assert_eq!(ids(&top(3).await.ok()).concat(), "cab");
}

#[tokio::test]
async fn shops_with_different_prefixes_share_a_redis() {
    let one = TestApp::start().await;
    let url = one.stores.redis.url();
    let two = TestApp::with_env(&[("REDIS_URL", &url), ("ENDCAP_REDIS_PREFIX", "two:")]).await;
    one.shelve("c", &letters("ab")).await;
    two.shelve("c", &letters("xy")).await;

    let range = ["ZREVRANGE", "two:ranking:category:{c}", "0", "-1"];
    eventually("both are in Redis", async || {
        one.stores.redis.query::<Vec<String>>(&range).await == ["x", "y"]
    })
    .await;
    assert_eq!(one.stores.redis.order("c").await, ["a", "b"]);
}
