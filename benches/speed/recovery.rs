//! Taking back a bad morning across the shop, while shoppers are served.

use std::time::{Duration, Instant};

use chrono::Utc;
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};

use crate::{
    it::app::{TestApp, ids},
    measure::{Target::AtMost, load, milliseconds, settle},
};

const CATEGORIES: usize = 150;
const SIZE: usize = 200;

/// Times a request, while a shopper reads another category every 5 ms.
async fn time(app: &TestApp, what: &str, path: &str, body: Value) -> Value {
    settle(app).await;
    let (started, mut slowest) = (Instant::now(), 0.0_f64);
    let shoppers = async {
        let mut pace = tokio::time::interval(Duration::from_millis(5));
        for n in (0..CATEGORIES).cycle() {
            pace.tick().await;
            let top = format!("/v1/categories/c{n}/top");
            slowest = slowest
                .max(milliseconds(1, async || drop(app.storefront.get(&top).await.ok())).await);
        }
    };
    let answer = tokio::select! {
        reply = app.post(path, body) => reply.ok(),
        () = shoppers => unreachable!(),
    };
    AtMost(5.0).figure(&format!("{what}, in s"), started.elapsed().as_secs_f64());
    println!("    no shopper's request failed, and the slowest took {slowest:.0} ms");
    answer
}

async fn tops(app: &TestApp) -> Vec<Vec<String>> {
    let mut tops = Vec::new();
    for n in 0..CATEGORIES {
        tops.push(ids(&app.get(&format!("/v1/categories/c{n}/top?limit={SIZE}")).await.ok()));
    }
    tops
}

pub async fn of_a_bad_morning() {
    let (app, random) = (TestApp::start().await, &mut StdRng::seed_from_u64(1));
    load(&app, 0..CATEGORIES * SIZE, |n| format!("c{}", n / SIZE)).await;
    let (kim, before, then) = (app.colleague("kim").await, tops(&app).await, Utc::now());

    let mut made = 0;
    while made < 1_000 {
        let (product, position) = (
            made % CATEGORIES * SIZE + random.random_range(0..SIZE),
            random.random_range(1..=SIZE),
        );
        let moved = kim
            .send_to(
                &format!("c{}", product / SIZE),
                &format!("p{product}"),
                json!({"position": position}),
            )
            .await;
        made += usize::from(moved["id"].is_string());
    }
    time(&app, "undoing 1,000 changes in 150 categories", "/v1/undos", json!({"actor": "kim"}))
        .await;
    assert_eq!(tops(&app).await, before);

    let categories = Vec::from_iter((0..CATEGORIES).map(|n| format!("c{n}")));
    for category in &categories {
        kim.apply(category, json!({"op": "sort", "by": "price", "order": "desc"})).await;
    }
    let plan =
        json!({"name": "Back", "categories": categories, "ops": [{"op": "restore", "at": then}]});
    let path = format!(
        "/v1/plans/{}/publish",
        app.post("/v1/plans", plan).await.ok()["id"].as_str().unwrap()
    );
    time(&app, "restoring 150 sorted categories of 200", &path, json!({})).await;
    assert_eq!(tops(&app).await, before);

    let spoilt =
        (0..10_000).map(|n| json!({"id": format!("p{}", n * 3), "price": 0, "published": false}));
    let feed = app.patch_products(spoilt.collect()).await.ok();
    settle(&app).await;
    let listing = milliseconds(9, async || {
        assert_eq!(app.all("/v1/notices?").await[0]["change"], feed["change"])
    })
    .await;
    println!("  listing the notices takes {listing:.1} ms");
    let path = format!("/v1/changes/{}/undo", feed["change"].as_str().unwrap());
    time(&app, "undoing a feed that unpublished and repriced 10,000", &path, json!({})).await;
    assert_eq!(tops(&app).await, before);
    app.cli(&["verify"]).await;
}
