//! A first pull from the stand-in for Shopify under the standard plan's throttle, then one move.
//!
//! `cargo bench --bench shopify`

#[allow(dead_code, unused_imports, reason = "the tests use more of it")]
#[path = "../tests/it"]
mod it {
    pub mod app;
}

use std::time::Instant;

use it::app::{StandIn, TestApp, eventually, numbered};
use serde_json::json;

const PRODUCTS: usize = 5_000;
const COLLECTIONS: usize = 150;

#[tokio::main]
async fn main() {
    let (app, shop, handles) = (TestApp::start().await, StandIn::start().await, numbered(PRODUCTS));
    let product = |handle: &String| {
        let size = |size| json!({"sku": format!("{handle}-{size}"), "options": {"Size": size}});
        json!({"handle": handle, "tags": ["new"], "variants": (["S", "M", "L"].map(size))})
    };
    let products: Vec<_> = handles.iter().map(product).collect();
    shop.control("addProducts", json!({"products": products})).await;
    // The first has every product, the second every other, and so on.
    let collection = |n: usize| json!({"handle": format!("c{n}"), "members": handles.iter().step_by(n).collect::<Vec<_>>()});
    shop.control("addCollections", (1..=COLLECTIONS).map(collection).collect()).await;
    shop.set(json!({"bucket": 2_000, "restoreRate": 100})).await;

    let started = Instant::now();
    let output = app.stores.command().arg("sync").envs(shop.env()).output().await.unwrap();
    assert!(output.status.success(), "{output:?}");
    let took = started.elapsed();
    let members = app.count("SELECT count(*) FROM members").await;
    let [requests, points, throttled] =
        [shop.seen("requests").await, shop.seen("points").await, shop.seen("throttled").await];
    println!(
        "First pull of {PRODUCTS} products in {COLLECTIONS} collections, with {members} members: \
         {took:.1?}, {requests} requests, {points} points, {throttled} throttled"
    );

    // An instance starts with a whole pull, so these pushes share the bucket with one.
    let _syncing = app.stores.serve(&shop.env()).await;
    for (category, size) in [("c20", PRODUCTS / 20), ("c1", PRODUCTS)] {
        let path = format!("/v1/categories/{category}");
        let is_live = async || app.get(&format!("{path}/shopify")).await.ok()["state"] == "live";
        app.put(&path, json!({"push": true})).await.ok();
        eventually("push is on", &is_live).await;
        let (before, started) = (shop.seen("moves").await.as_i64().unwrap(), Instant::now());
        app.send_to(category, "p0", json!("bottom")).await;
        eventually("the move is live", &is_live).await;
        let (took, moves) =
            (started.elapsed(), shop.seen("moves").await.as_i64().unwrap() - before);
        println!("One move among {size}: {moves} sent to Shopify, read back after {took:.1?}");
    }
}
