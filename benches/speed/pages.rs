//! Category pages with random filters and three facets, beside Meilisearch and indexed SQL.

use std::time::{Duration, Instant};

use futures_util::{StreamExt, stream};
use rand::{random_bool, random_range};
use reqwest::Method;
use serde_json::{Value, json};

use crate::{
    app::{Api, Reply, TestApp, ids},
    measure::{Target::*, alternate, load, median, milliseconds, peak_megabytes, settle},
    meilisearch::Meilisearch,
    writes::pgbench,
    wrk,
};

const PAGE: &str = "/v1/categories/c/top?limit=24&facets=brand,options.Size,price";

/// Half of all pages filter by each. `peers/page.sql` draws them alike.
struct Filters {
    /// This brand or the next.
    brand: Option<usize>,
    size: Option<usize>,
    least: Option<usize>,
}

impl Filters {
    fn random() -> Self {
        let [brand, size, least] =
            [0..39, 1..9, 10..151].map(|range| random_bool(0.5).then(|| random_range(range)));
        Self { brand, size, least }
    }

    fn for_endcap(&self) -> String {
        let mut path = PAGE.to_owned();
        path.extend(self.brand.map(|it| format!("&brand=B{it}&brand=B{}", it + 1)));
        path.extend(self.size.map(|it| format!("&options.Size={it}")));
        path.extend(self.least.map(|it| format!("&price_min={it}&price_max={}", it + 60)));
        path
    }

    /// One search. To count a field's other choices, as Endcap does, it would need one more for each filter.
    fn for_meilisearch(&self) -> String {
        let mut path = "/indexes/products/search?limit=24&facets=brand,sizes,price&sort=rank:asc&filter=category%3Dc".to_owned();
        path.extend(self.brand.map(|it| format!("+AND+brand+IN+%5BB{it},B{}%5D", it + 1)));
        path.extend(self.size.map(|it| format!("+AND+sizes%3D{it}")));
        path.extend(self.least.map(|it| format!("+AND+price+{it}+TO+{}", it + 60)));
        path
    }
}

async fn pages(api: &Api, path: impl Fn(&Filters) -> String) -> f64 {
    let paths =
        Vec::from_iter((0..10_000).map(|_| format!("{:?}", path(&Filters::random())))).join(",");
    let script = format!(
        "all = {{{paths}}}
         function init() for n, path in ipairs(all) do all[n] = wrk.format(nil, path) end end
         function request() return all[math.random(#all)] end"
    );
    wrk::run(api, 16, "/", &script).await.per_second
}

/// One category, whose products have six variants, and a price and stock of their own in the market `se`.
async fn shop(size: usize) -> (TestApp, Meilisearch) {
    let product = |n| {
        let (price, smallest) = (random_range(10..210), random_range(1..7));
        let variant = |v: usize| {
            let options = json!({"Size": (smallest + v / 2).to_string(), "Colour": format!("C{}", (n + v % 2) % 12)});
            json!({"sku": format!("p{n}-{v}"), "price": price, "in_stock": random_bool(0.8), "options": options})
        };
        json!({
            "id": format!("p{n}"), "name": format!("Merino jumper {n}"), "price": price, "currency": "EUR",
            "image_url": format!("https://cdn.example/{n}.jpg"), "url": format!("/p/{n}"),
            "attributes": {"brand": format!("B{}", random_range(0..40))}, "variants": Vec::from_iter((0..6).map(variant)),
        })
    };
    let (app, products) = (
        TestApp::with_env(&[("ENDCAP_CACHE_MB", "0")]).await,
        Vec::from_iter((0..size).map(product)),
    );
    app.put("/v1/markets/se", json!({"currency": "SEK"})).await.ok();
    for batch in products.chunks(5_000) {
        app.patch_products(json!(batch)).await.ok();
        let local = |it: &Value| json!({"id": it["id"], "price": random_range(10..210), "in_stock": random_bool(0.1).then_some(false)});
        let batch = json!({"products": Vec::from_iter(batch.iter().map(local))});
        Reply::to(app.request(Method::PATCH, "/v1/products?market=se").json(&batch)).await.ok();
    }
    app.put("/v1/categories/c", json!({})).await.ok();
    app.apply(
        "c",
        json!({"op": "add", "products": Vec::from_iter(products.iter().map(|it| &it["id"]))}),
    )
    .await;
    let peer = Meilisearch::with(&products).await;
    app.stores.sql().await.batch_execute(include_str!("peers/pages.sql")).await.unwrap();
    settle(&app).await;
    let first = milliseconds(1, async || drop(app.storefront.get(PAGE).await.ok())).await;
    println!("  among {size}, the first page builds the index in {first:.0} ms");
    app.storefront.get(&format!("{PAGE}&market=se")).await.ok();
    for filters in (0..20).map(|_| Filters::random()) {
        let hits = peer.api.get(&filters.for_meilisearch()).await.ok()["hits"].take();
        assert_eq!(
            ids(&app.storefront.get(&filters.for_endcap()).await.ok()),
            ids(&json!({"items": hits}))
        );
    }
    (app, peer)
}

/// A move if `n` is even, or else a stock change.
async fn change(app: &TestApp, size: usize, n: u64) {
    let id = format!("p{}", random_range(0..size));
    match n % 2 {
        0 => app.send_to("c", &id, json!({"position": random_range(1..size)})).await,
        _ => app.patch_products(json!([{"id": id, "in_stock": false}])).await.ok(),
    };
}

pub async fn beside_peers() {
    let (app, peer) = shop(5_000).await;
    let changes = async || {
        let in_turn = async |n| {
            tokio::time::sleep(Duration::from_millis(25 * n)).await;
            change(&app, 5_000, n).await;
        };
        stream::iter(0..40 * wrk::SECONDS).for_each_concurrent(None, in_turn).await;
    };
    let [[own], [market], [busy], [search], [sql]] = alternate(async |n| {
        [match n {
            0 => pages(&app.storefront, Filters::for_endcap).await,
            1 => pages(&app.storefront, |it| it.for_endcap() + "&market=se").await,
            2 => tokio::join!(pages(&app.storefront, Filters::for_endcap), changes()).0,
            3 => pages(&peer.api, Filters::for_meilisearch).await,
            _ => pgbench(&app, "page", 4).await,
        }]
    })
    .await;
    AtLeast(10.0).ratio("pages a second among 5,000, beside Meilisearch", own, search);
    AtLeast(10.0).ratio("the same, beside indexed SQL", own, sql);
    AtLeast(0.5).ratio("with 20 moves and 20 stock changes a second, beside none", busy, own);
    AtMost(1.2).ratio("in the shop's own fields, beside a market", own, market);
    let filter = r#"/v1/categories/c/products?limit=24&where={"field":"options.Size","is":"3"}"#;
    println!(
        "  the back office's filter takes {:.1} ms",
        milliseconds(50, async || drop(app.get(filter).await.ok())).await
    );
}

pub async fn among_many() {
    let (app, peer) = shop(100_000).await;
    let [[own], [search]] = alternate(async |n| {
        [match n {
            0 => pages(&app.storefront, Filters::for_endcap).await,
            _ => pages(&peer.api, Filters::for_meilisearch).await,
        }]
    })
    .await;
    AtLeast(10.0).ratio("pages a second among 100,000, beside Meilisearch", own, search);
    let mut times = [vec![], vec![]];
    for n in 0..40 {
        change(&app, 100_000, n).await;
        let started = Instant::now();
        app.storefront
            .get(&(Filters::random().for_endcap() + ["", "&sort=price"][n as usize / 2 % 2]))
            .await
            .ok();
        times[n as usize / 2 % 2].push(started.elapsed().as_secs_f64() * 1e3);
    }
    for (what, times) in
        ["the first page after a move or a stock change, in ms", "the same, sorted by price"]
            .into_iter()
            .zip(times)
    {
        AtMost(100.0).figure(what, median(times));
    }
}

pub async fn in_every_market() {
    let app = TestApp::start().await;
    load(&app, 0..200_000, |n| format!("c{}", n / 20)).await;
    for n in 1..=10 {
        app.put(&format!("/v1/markets/m{n}"), json!({"currency": "EUR"})).await.ok();
    }
    let reader = app.stores.serve(&[]).await;
    let script = wrk::paths(
        r#""/v1/categories/c" .. (math.random(10000) - 1) .. "/top?facets=brand,price&market=m" .. math.random(10) .. "&price_min=" .. math.random(9000) / 100"#,
    );
    let mut read = 0.0;
    while read < 60_000.0 {
        read += wrk::run(&app.storefront.at(&reader), 16, "/", &script).await.per_second
            * wrk::SECONDS as f64;
    }
    AtMost(512.0)
        .figure("peak MB, reading 10,000 categories in 10 markets", peak_megabytes(&reader));
}
