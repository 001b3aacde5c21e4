//! Times the API in the old shop and the new one.

use std::{cell::Cell, time::Instant};

use chrono::{TimeDelta, Utc};
use serde_json::{Value, json};

use super::shop::PRODUCTS;
use crate::{
    app::TestApp,
    measure::{Target::AtMost, alternate, milliseconds},
};

/// These should cost the same at any age.
const PAGES: [&str; 29] = [
    "categories",
    "categories/c0/top?offset={n}",
    "categories/c0/top?brand=Brand 7&facets=options.Size&offset={n}",
    "categories/c0/products",
    "categories/c40/products",
    "categories/c0/products/p{n}",
    "categories/c0/health",
    "categories/c0/moment?at={hours}",
    "categories/c0/top?at={hours}",
    "categories/c1/diff?from={hours}",
    "categories/c1/products/p9/timeline?from={hours}",
    "categories/c1/exposure?from={hours}",
    "categories/c1/leaders?days=30&limit={n}",
    "leaders?period=week&limit={n}",
    "products?q=jumper {n}",
    "products/p{n}/history?limit=2",
    "history",
    "history?category=c40&limit=20",
    "history?product=p{n}&limit=2",
    "history?action=pin&limit=20",
    "history?actor=maya&limit=20",
    "history/changes",
    "history/changes?automatic=false&limit=20",
    "history/catalog",
    "history/actors",
    "history/edits?limit=2",
    "plans?limit=1",
    "facets",
    "notices",
];

/// These read more in an older shop, so each has a limit in milliseconds.
const REPORTS: [(&str, f64); 17] = [
    ("exposure?from={month}", 1_000.0),
    ("exposure?from={month}&group=brand&metric=sales", 1_000.0),
    ("categories/c0/exposure?from={month}", 1_000.0),
    ("placements?from={year}", 1_000.0),
    ("placements?from={month}&brand=Brand 7", 1_000.0),
    ("leaders?days=300&limit={n}", 100.0),
    ("trends?days=300&limit={n}", 100.0),
    ("trends?days=30&by=gain", 100.0),
    ("overview?limit=150", 100.0),
    ("categories/c0/top?at={month}", 1_000.0),
    ("categories/c0/products?at={month}", 1_000.0),
    ("categories/c1/diff?from={month}", 1_000.0),
    ("categories/c0/products/p9/timeline?from={month}", 1_000.0),
    ("history/changes?category=c140&automatic=false", 1_000.0),
    ("history/changes?product=p9&automatic=false", 1_000.0),
    ("history/catalog?automatic=false", 1_000.0),
    ("history/catalog?category=c140", 1_000.0),
];

/// Times a page. `{n}` differs at each call, so that no cache has the answer.
async fn time_page(app: &TestApp, path: &str, calls: usize, counter: &Cell<usize>) -> f64 {
    let ago = |hours| (Utc::now() - TimeDelta::hours(hours)).format("%FT%TZ").to_string();
    let path = path
        .replace("{hours}", &ago(12))
        .replace("{month}", &ago(30 * 24))
        .replace("{year}", &ago(365 * 24));
    let read = async || {
        let n = counter.replace(counter.get() + 1) % 100 + 1;
        app.admin.get(&format!("/v1/{}", path.replace("{n}", &n.to_string()))).await.ok();
    };
    milliseconds(calls, read).await
}

pub async fn reads(shops: &[TestApp; 2]) {
    let counters = [Cell::new(0), Cell::new(0)];
    for path in PAGES {
        let [[old], [new]] =
            alternate(async |n| [time_page(&shops[n], path, 5, &counters[n]).await]).await;
        AtMost(1.5).ratio(&format!("{path} in ms"), old, new);
    }
    for (path, limit) in REPORTS {
        AtMost(limit)
            .figure(&format!("{path} in ms"), time_page(&shops[0], path, 3, &counters[0]).await);
    }
}

async fn timed(work: impl Future<Output = Value>) -> (f64, Value) {
    let started = Instant::now();
    let answer = work.await;
    (started.elapsed().as_secs_f64() * 1e3, answer)
}

pub async fn writes(shops: &[TestApp; 2]) {
    for category in ["c0", "c40"] {
        let mut round = 0;
        let [old, new] = alternate(async |n| {
            round += 1;
            one_of_each(&shops[n], category, round).await
        })
        .await;
        let names = [
            "a move",
            "its undo",
            "a campaign's start",
            "its end",
            "a recipe's run",
            "a sell-out",
            "a sale",
            "100 prices",
        ];
        for (what, (old, new)) in names.into_iter().zip(old.into_iter().zip(new)) {
            AtMost(1.5).ratio(&format!("{what} in {category}, in ms"), old, new);
        }
    }
}

async fn one_of_each(app: &TestApp, category: &str, round: usize) -> [f64; 8] {
    let page =
        app.get(&format!("/v1/categories/{category}/products?offset=25&limit=10")).await.ok();
    let products = crate::app::ids(&page);
    let (moved, receipt) = timed(app.send_to(category, &products[0], json!({"position": 5}))).await;
    let (undone, _) = timed(async { app.undo(&receipt).await.ok() }).await;
    let (started, plan) = timed(
        app.campaign(&[category], json!([{"op": "move", "products": products, "to": "top"}])),
    )
    .await;
    let (ended, _) = timed(app.end(&plan)).await;
    let signal = json!({"id": format!("{category}-{round}"), "product": products[9], "metric": "sales", "value": 9});
    let (sold, _) =
        timed(async { app.post("/v1/signals", json!({"signals": [signal]})).await.ok() }).await;
    let (ran, _) = timed(app.apply(category, json!({"op": "rank"}))).await;
    let set_stock = async |in_stock: bool| {
        app.patch_products(json!([{"id": products[1], "in_stock": in_stock}])).await.ok()
    };
    // Or else it may be sold out already, and nothing would be written.
    set_stock(true).await;
    let (sold_out, _) = timed(set_stock(false)).await;
    let prices = (0..100).map(
        |n| json!({"id": format!("p{}", (n * 47 + round) % PRODUCTS), "price": round.to_string()}),
    );
    let (repriced, _) = timed(async { app.patch_products(prices.collect()).await.ok() }).await;
    [moved, undone, started, ended, ran, sold_out, sold, repriced]
}
