//! A shopper's whole category page: filters, counts, sorts and markets.

mod lists;
mod markets;

use nix::sys::signal::Signal;
use reqwest::Method;
use serde_json::{Value, json};

use crate::app::{Api, Reply, Stores, TestApp, eventually, ids, letters};

const TOP: &str = "/v1/categories/c/top";

async fn patch(api: &Api, what: &str, query: &str, rows: Value) -> Reply {
    Reply::to(api.request(Method::PATCH, &format!("/v1/{what}?{query}")).json(&json!({what: rows})))
        .await
}

async fn page(api: &Api, query: &str) -> String {
    ids(&api.get(&format!("{TOP}?{query}")).await.ok()).concat()
}

/// The category `c` has these products at rising prices, of two brands in turn. The market `se` is open.
async fn stock(app: &TestApp, products: &str) {
    app.shelve("c", &letters(products)).await;
    let product = |(id, n): (String, usize)| {
        let attributes =
            json!({"brand": (["Even", "Odd"][n % 2]), "margin": 40 + n, "fabric": "wool"});
        json!({"id": id, "price": n * 10, "currency": "EUR", "tags": ["secret"], "attributes": attributes})
    };
    app.patch_products(letters(products).into_iter().zip(1..).map(product).collect()).await.ok();
    app.put("/v1/markets/se", json!({"name": "Sweden", "currency": "SEK"})).await.ok();
}

#[tokio::test]
async fn paging_under_a_filter_neither_repeats_nor_skips_while_others_work() {
    for (query, expected) in
        [("", "ACEGIK"), ("&sort=-price", "KIGECA"), ("&market=se&sort=price", "ACEGIK")]
    {
        let app = TestApp::start().await;
        stock(&app, "ABCDEFGHIJKL").await;
        let (first, mut seen) = (format!("{TOP}?brand=odd&limit=2{query}"), Vec::<String>::new());
        let mut path = Some(first.clone());
        while let Some(next) = path {
            let page = app.storefront.get(&next).await.ok();
            assert_eq!(
                json!([page["total"], page["items"][0]["position"]]),
                json!([6, seen.len() + 1])
            );
            seen.extend(ids(&page));
            path = page["next"].as_str().map(|cursor| format!("{first}&cursor={cursor}"));
            let (shown, last) = (&seen[seen.len() - 1], &expected[5..]);
            app.send_to("c", shown, json!("bottom")).await;
            app.send_to("c", last, json!("top")).await;
            let price = if query.contains("-price") { 1 } else { 900 };
            app.patch_products(json!([{"id": shown, "price": price}])).await.ok();
            patch(&app, "products", "market=se", json!([{"id": last, "price": 2}])).await.ok();
        }
        assert_eq!(seen.concat(), expected, "{query}");
    }
}

#[tokio::test]
async fn a_storefront_learns_nothing_of_a_field_that_is_not_public() {
    let app = TestApp::with_env(&[("ENDCAP_STOREFRONT_FIELDS", "attributes.fabric")]).await;
    stock(&app, "ABC").await;
    assert_eq!(page(&app.auditor, "attributes.margin=42&tags=SECRET").await, "B");
    assert_eq!(page(&app.storefront, "attributes.fabric=Wool").await, "ABC");
    for query in [
        "attributes.margin=42&tags=SECRET",
        "attributes.nothing=1",
        "facets=brand,attributes.margin",
        "facets=tags",
    ] {
        app.storefront.get(&format!("{TOP}?{query}")).await.refused(
            403,
            "forbidden",
            "is not public",
        );
    }
    app.storefront.get("/v1/categories/c/order?tags=secret").await.refused(
        403,
        "forbidden",
        "`tags`",
    );
    let text = app.storefront.get(&format!("{TOP}?facets=brand,price&market=se")).await.text;
    assert!(text.contains("Odd") && !text.contains("margin") && !text.contains("secret"), "{text}");
}

#[tokio::test]
async fn a_bad_or_costly_request_is_refused_by_name() {
    let app = TestApp::start().await;
    stock(&app, "ABC").await;
    let many = |count, part: fn(usize) -> String| Vec::from_iter((0..count).map(part)).join("&");
    let cursor = app.storefront.get(&format!("{TOP}?sort=price&limit=1")).await.ok()["next"].take();
    for (query, status, code, naming) in [
        ("colour=red".into(), 422, "invalid_input", "colour"),
        ("facets=colour".into(), 422, "invalid_input", "colour"),
        ("price_min=cheap".into(), 422, "invalid_input", "`price_min`"),
        ("price_max=-1".into(), 422, "invalid_input", "`price_max`"),
        ("in_stock=maybe".into(), 422, "invalid_input", "`in_stock`"),
        ("sort=name".into(), 422, "invalid_input", "`sort`"),
        ("market=no".into(), 404, "not_found", "market"),
        (
            format!("sort=newest&cursor={}", cursor.as_str().unwrap()),
            400,
            "invalid_cursor",
            "cursor",
        ),
        (many(11, |n| format!("options.o{n}=1")), 422, "limit_exceeded", "10 filtered fields"),
        (many(101, |n| format!("brand={n}")), 422, "limit_exceeded", "100 values"),
        (many(11, |n| format!("facets=options.o{n}")), 422, "limit_exceeded", "10 `facets`"),
    ] {
        app.storefront.get(&format!("{TOP}?{query}")).await.refused(status, code, naming);
    }
    assert_eq!(page(&app.storefront, "brand=&price_min=&sort=&market=").await, "ABC");
}

#[tokio::test]
async fn a_filtered_page_is_cached_and_outlasts_the_stores_as_a_plain_one_does() {
    let stores = Stores::start().await;
    let (proxy, url) = stores.postgres_proxy().await;
    let mut app = TestApp::on(stores, &[("DATABASE_URL", &url)]).await;
    stock(&app, "ABC").await;
    let path = format!("{TOP}?brand=Odd&market=se");
    let etag = app.storefront.get(&path).await.header("etag").unwrap().to_owned();
    let again = async |api: &Api| {
        Reply::to(api.request(Method::GET, &path).header("if-none-match", &etag)).await.status
    };
    assert_eq!(again(&app.storefront).await, 304);
    app.stores.redis.signal(Signal::SIGKILL);
    patch(&app, "products", "market=se", json!([{"id": "A", "published": false}])).await.ok();
    assert_eq!(again(&app.storefront).await, 200);
    app.stores.redis.restart().await;

    proxy.cut();
    let unseen = format!("{TOP}?price_min=15&market=se");
    eventually("pages are stale", async || {
        app.storefront.get(&unseen).await.header("endcap-stale").is_some()
    })
    .await;
    assert_eq!(page(&app.storefront, "sort=-price&market=se").await, "CB");
}
