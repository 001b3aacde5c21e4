//! Feeds of stock and prices, in a shop whose products have five sizes and are in two of 150 categories.

use std::{io::Write, time::Instant};

use reqwest::Method;
use serde_json::{Value, json};

use crate::{
    app::{Reply, TestApp},
    copy::bare_copy,
    measure::{Target::*, alternate, settle},
};

const PRODUCTS: usize = 10_000;
const CATEGORIES: usize = 150;
const SIZES: [&str; 5] = ["XS", "S", "M", "L", "XL"];

struct Feed {
    name: &'static str,
    /// The last part of its path, and its body's only field.
    of: &'static str,
    size: usize,
    /// The nth edit of a round.
    edit: fn(usize, usize) -> Value,
}

const FEEDS: [Feed; 4] = [
    Feed {
        name: "1,000 products' stock",
        of: "products",
        size: 1_000,
        edit: |n, round| json!({"id": format!("p{}", 2_000 + n * 7), "in_stock": round % 2 == 1}),
    },
    Feed {
        name: "1,000 SKUs' stock",
        of: "variants",
        size: 1_000,
        edit: |n, round| json!({"sku": format!("p{}-M", 2_001 + n * 7), "in_stock": round % 2 == 1}),
    },
    Feed {
        name: "10,000 products' prices",
        of: "products",
        size: 10_000,
        edit: |n, round| json!({"id": format!("p{n}"), "price": format!("{}.50", 10 + n % 90 + round)}),
    },
    Feed {
        name: "10,000 SKUs' prices",
        of: "variants",
        size: 10_000,
        edit: |n, round| json!({"sku": format!("p{}-{}", n / 5, SIZES[n % 5]), "price": format!("{}.90", 9 + round)}),
    },
];

async fn shop() -> TestApp {
    let app = TestApp::start().await;
    let mut file = std::io::BufWriter::new(tempfile::NamedTempFile::with_suffix(".csv").unwrap());
    writeln!(file, "id,name,category,brand,currency,image_url,url").unwrap();
    for n in 0..PRODUCTS {
        for category in [n % (CATEGORIES - 19), CATEGORIES - 1 - n % 19] {
            let brand = n % 200;
            writeln!(file, "p{n},Merino jumper {n},c{category},Maker {brand},EUR,https://cdn.example/{n}.jpg,/p/{n}").unwrap();
        }
    }
    let file = file.into_inner().unwrap();
    app.cli(&["import", file.path().to_str().unwrap()]).await;
    for first in (0..PRODUCTS).step_by(2_000) {
        let product = |n| {
            let variant = |size| json!({"sku": format!("p{n}-{size}"), "price": "29.90", "options": {"Size": size}});
            json!({"id": format!("p{n}"), "tags": ["wool", "winter"], "variants": SIZES.map(variant)})
        };
        app.patch_products((first..first + 2_000).map(product).collect()).await.ok();
    }
    app
}

/// The milliseconds until a feed is answered, and those of a bare COPY of the rows that it wrote.
async fn send(app: &TestApp, feed: &Feed, round: usize) -> [f64; 2] {
    let edits = Vec::from_iter((0..feed.size).map(|n| (feed.edit)(n, round)));
    let request =
        app.request(Method::PATCH, &format!("/v1/{}", feed.of)).json(&json!({feed.of: edits}));
    settle(app).await;
    let started = Instant::now();
    let receipt = Reply::to(request).await.ok();
    let own = started.elapsed();
    assert_eq!(receipt["unchanged"], 0, "{}", feed.name);

    let id = receipt["change"].as_str().unwrap();
    let revision = format!("revision = (SELECT revision FROM catalog_changes WHERE id = '{id}')");
    let version =
        format!("(category, version) IN (SELECT category, version FROM changes WHERE id = '{id}')");
    let rows = [
        ["products", "product_history", "catalog_changes", "categories"]
            .map(|it| format!("{it} WHERE {revision}"))
            .to_vec(),
        ["changes", "ranking_history", "members"]
            .map(|it| format!("{it} WHERE {version}"))
            .to_vec(),
    ];
    [own, bare_copy(&app.stores, &rows.concat()).await].map(|time| time.as_secs_f64() * 1e3)
}

pub async fn beside_a_copy() {
    let (app, mut sent) = (shop().await, 0);
    let times: [_; FEEDS.len()] = alternate(async |n| {
        sent += 1;
        send(&app, &FEEDS[n], (sent - 1) / FEEDS.len()).await
    })
    .await;
    for (Feed { name, .. }, [own, copy]) in FEEDS.iter().zip(times) {
        AtMost(3.0).ratio(&format!("a feed of {name} in ms, beside a bare COPY"), own, copy);
    }
    let bytes =
        "SELECT avg(pg_column_size(h.*))::bigint FROM product_history h WHERE offers IS NOT NULL";
    AtMost(150.0).figure("a line of their history, in bytes", app.count(bytes).await as f64);
    app.cli(&["verify"]).await;
}
