use std::time::Duration;

use chrono::{TimeDelta, Utc};
use reqwest::Method;
use serde_json::{Value, json};

use crate::app::{Reply, TestApp, eventually, ids, letters, numbered};

#[tokio::test]
async fn another_instance_follows_and_honours_min_version_at_once() {
    let app = TestApp::start().await;
    let other = app.stores.serve(&[]).await;
    let there = app.storefront.at(&other);
    app.shelve("c", &letters("abc")).await;
    there.get("/v1/categories/c/top").await.ok();

    let version = app.send_to("c", "c", json!("top")).await["version"].as_i64().unwrap();
    assert_eq!(
        ids(&there.get(&format!("/v1/categories/c/top?min_version={version}")).await.ok()).concat(),
        "cab"
    );
    there.get("/v1/categories/c/top?min_version=99").await.refused(
        409,
        "version_not_reached",
        "99",
    );

    app.put("/v1/products/c", json!({"price": "1.50"})).await.ok();
    eventually("it has the price", async || {
        there.get("/v1/categories/c/top").await.ok()["items"][0]["price"] == "1.50"
    })
    .await;
}

#[tokio::test]
async fn an_unchanged_page_answers_304_under_the_configured_cache_control() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("abc")).await;
    let cdn = app.stores.serve(&[("ENDCAP_CACHE_CONTROL", "public, s-maxage=5")]).await;
    for path in ["/v1/categories/c/top", "/v1/top?categories=c"] {
        let first = app.storefront.get(path).await;
        assert_eq!(first.header("cache-control"), Some("private, no-cache"));
        let held = format!(r#""other", W/{}"#, first.header("etag").unwrap());
        let again = async |api: &crate::app::Api| {
            Reply::to(api.request(Method::GET, path).header("if-none-match", &held)).await
        };

        for reply in [again(&app.storefront).await, again(&app.storefront.at(&cdn)).await] {
            assert_eq!(
                (reply.status, reply.text.as_str(), reply.header("etag")),
                (304, "", first.header("etag"))
            );
        }
        assert_eq!(
            app.storefront.at(&cdn).get(path).await.header("cache-control"),
            Some("public, s-maxage=5")
        );
        app.apply("c", json!({"op": "swap", "a": "a", "b": "b"})).await;
        assert_eq!(again(&app.storefront).await.status, 200);
        let version = app.version("c").await;
        app.storefront
            .at(&cdn)
            .get(&format!("/v1/categories/c/top?min_version={version}"))
            .await
            .ok();
    }
    assert_eq!(
        app.auditor.at(&cdn).get("/v1/categories/c/top?version=2").await.header("cache-control"),
        Some("no-store")
    );
}

#[tokio::test]
async fn one_request_reads_several_categories() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("abc")).await;
    app.shelve("d", &letters("x")).await;

    let tops = app.storefront.get("/v1/top?categories=d,c&limit=2").await.ok();

    for (item, category) in tops["items"].as_array().unwrap().iter().zip(["d", "c"]) {
        let mut alone =
            app.storefront.get(&format!("/v1/categories/{category}/top?limit=2")).await.ok();
        alone["category"] = json!(category);
        assert_eq!(*item, alone);
    }
    app.storefront.get("/v1/top?categories=c,nope").await.refused(404, "not_found", "nope");
}

#[tokio::test]
async fn only_listed_origins_may_read_from_a_page() {
    let app =
        TestApp::with_env(&[("ENDCAP_CORS_ORIGINS", "https://shop.example/, https://m.example")])
            .await;
    app.shelve("c", &letters("a")).await;
    for (origin, allowed) in [("https://shop.example", true), ("https://other.example", false)] {
        let preflight = app
            .bare(Method::OPTIONS, "/v1/categories/c/top")
            .header("access-control-request-method", "GET");
        for request in [preflight, app.storefront.request(Method::GET, "/v1/categories/c/top")] {
            let reply = Reply::to(request.header("origin", origin)).await;
            assert_eq!(
                (reply.status, reply.header("access-control-allow-origin")),
                (200, allowed.then_some(origin))
            );
            assert_eq!(reply.header("access-control-allow-credentials"), None);
        }
    }
}

async fn next_page(app: &TestApp, page: &Value) -> Reply {
    app.storefront
        .get(&format!("/v1/categories/c/top?limit=9&cursor={}", page["next"].as_str().unwrap()))
        .await
}

#[tokio::test]
async fn paging_continues_the_order_that_its_first_page_saw() {
    let app = TestApp::start().await;
    let order = numbered(40);
    app.shelve("c", &order).await;
    let mut pages = vec![app.storefront.get("/v1/categories/c/top?limit=9").await.ok()];
    while pages[pages.len() - 1]["next"].is_string() {
        for id in &order[30..] {
            app.send_to("c", id, json!({"position": pages.len() + 1})).await;
        }
        app.admin.post("/v1/categories/c/renormalize", json!({})).await.ok();
        pages.push(next_page(&app, &pages[pages.len() - 1]).await.ok());
    }
    assert_eq!(pages.iter().map(|page| ids(page).len()).collect::<Vec<_>>(), [9, 9, 9, 9, 4]);
    assert_eq!(pages.iter().flat_map(ids).collect::<Vec<_>>(), order);

    app.change(
        "c",
        json!({"ops": [{"op": "hide", "products": ["p9"]}, {"op": "remove", "products": ["p10"]}]}),
    )
    .await
    .ok();
    app.put("/v1/products/p11", json!({"published": false})).await.ok();
    let second = next_page(&app, &pages[0]).await.ok();
    assert_eq!(ids(&second), order[12..21]);
    assert_eq!(ids(&next_page(&app, &second).await.ok()), order[21..30]);
}

#[tokio::test]
async fn a_cursor_is_signed_and_lasts_ten_minutes_past_its_version() {
    let app = TestApp::start().await;
    let (past, ago) = (app.stores.past().await, |seconds| Utc::now() - TimeDelta::seconds(seconds));
    app.stock(&numbered(20)).await;
    past.change(ago(3600), "c", json!([{"op": "add", "products": numbered(20)}])).await;
    app.shelve("d", &numbered(20)).await;
    let page = app.storefront.get("/v1/categories/c/top?limit=9&min_version=2").await.ok();
    let cursor = page["next"].as_str().unwrap();

    app.storefront.get(&format!("/v1/categories/d/top?cursor={cursor}")).await.refused(
        400,
        "invalid_cursor",
        "cursor",
    );
    let forged = format!("/v1/categories/c/top?cursor=B{}", &cursor[1..]);
    app.storefront.get(&forged).await.refused(400, "invalid_cursor", "cursor");
    next_page(&app, &page).await.ok();

    // Nothing changes at the moment that it expires, so this also shows that no cache outlives it.
    past.change(ago(598), "c", json!([{"op": "swap", "a": "p0", "b": "p1"}])).await;
    eventually("it has expired", async || next_page(&app, &page).await.status != 200).await;
    next_page(&app, &page).await.refused(410, "cursor_expired", "first page");
}

#[tokio::test]
async fn the_feed_tells_of_a_change_only_once_it_can_be_read() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("ab")).await;
    app.storefront.get("/v1/categories/c/top").await.ok();
    let mut feed = app.storefront.request(Method::GET, "/v1/feed").send().await.unwrap();
    let mut next_event = async || {
        let chunk =
            tokio::time::timeout(Duration::from_secs(60), feed.chunk()).await.unwrap().unwrap();
        chunk.map(|chunk| String::from_utf8(chunk.into()).unwrap())
    };
    assert_eq!(next_event().await.unwrap(), "event: reset\ndata: {}\n\n");

    app.stores.redis.run(&["CLIENT", "PAUSE", "3000", "WRITE"]).await;
    let listener = async {
        assert_eq!(next_event().await.unwrap(), "data: {\"category\":\"c\",\"version\":3}\n\n");
        assert_eq!(ids(&app.storefront.get("/v1/categories/c/top").await.ok()).concat(), "ba");
    };
    tokio::join!(app.send_to("c", "b", json!("top")), listener);

    app.cli(&["token", "revoke", "shop"]).await;
    while let Some(event) = next_event().await {
        assert!(!event.contains("data"), "{event}");
    }
}

#[tokio::test]
async fn a_rename_rebuilds_nothing_and_a_cache_hit_has_the_same_headers() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("ab")).await;
    app.stores_agree("c").await;
    let rebuilds = async || app.metric(r#"endcap_redis_repairs_total{kind="rebuild"}"#).await;
    let before = rebuilds().await;
    app.put("/v1/categories/c", json!({"name": "Caps"})).await.ok();
    app.stores_agree("c").await;
    assert_eq!(rebuilds().await, before);
    for _ in 0..2 {
        let page = app.storefront.get("/v1/categories/c/top").await;
        assert_eq!(page.header("x-content-type-options"), Some("nosniff"));
    }
}

#[tokio::test]
async fn a_cursor_gives_the_same_page_however_much_has_changed_and_without_redis() {
    let mut app = TestApp::with_env(&[("ENDCAP_CACHE_MB", "0")]).await;
    let products = crate::app::numbered(6_000);
    app.shelve("c", &products).await;
    let cursor = app.get("/v1/categories/c/top?offset=2997&limit=3").await.ok()["next"].take();
    let path = format!("/v1/categories/c/top?limit=3&cursor={}", cursor.as_str().unwrap());
    let page = async |app: &TestApp| ids(&app.storefront.get(&path).await.ok()).join(" ");

    app.send_to("c", "p3000", json!("top")).await;
    app.send_to("c", "p5999", json!({"after": "p3001"})).await;
    app.apply("c", json!({"op": "remove", "products": ["p7", "p3002"]})).await;
    assert_eq!(page(&app).await, "p3000 p3001 p3003");
    app.apply("c", json!({"op": "move", "products": products[3_100..], "to": "top"})).await;
    assert_eq!(page(&app).await, "p3000 p3001 p3003");
    app.stores.redis.kill().await;
    assert_eq!(page(&app).await, "p3000 p3001 p3003");
}
