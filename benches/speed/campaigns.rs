//! Taking changes back, and one plan across the shop.

use std::time::Instant;

use chrono::{TimeDelta, Utc};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};

use crate::{
    app::{TestApp, eventually},
    measure::{Target::*, alternate, load, median, milliseconds},
};

async fn random_move(app: &TestApp, random: &mut StdRng, category: &str, size: usize) -> Value {
    let (product, position) = (random.random_range(0..size), random.random_range(1..=size));
    app.send_to(category, &format!("p{product}"), json!({"position": position})).await
}

pub async fn taking_back() {
    let (app, random) = (TestApp::start().await, &mut StdRng::seed_from_u64(1));
    for size in [100, 100_000, 1_000_000] {
        let category = &format!("of{size}");
        load(&app, 0..size, |_| category.clone()).await;
        let [[moving, undoing]] = alternate(async |_| {
            let (mut moves, mut undos) = (vec![], vec![]);
            while undos.len() < 200 {
                let mut moved = Value::Null;
                moves.push(
                    milliseconds(1, async || {
                        moved = random_move(&app, random, category, size).await
                    })
                    .await,
                );
                if moved["id"].is_string() {
                    undos.push(milliseconds(1, async || drop(app.undo(&moved).await.ok())).await);
                }
            }
            [median(moves), median(undos)]
        })
        .await;
        AtMost(2.0).ratio(
            &format!("undoing the latest move among {size} in ms, beside a move"),
            undoing,
            moving,
        );
    }

    let featured: Vec<_> = (0..20).map(|n| format!("p{}", 50_000 + n * 1_000)).collect();
    let plan = app
        .campaign(&["of100000"], json!([{"op": "move", "products": featured, "to": "top"}]))
        .await;
    for _ in 0..10_000 {
        random_move(&app, random, "of100000", 100_000).await;
    }
    let ending = milliseconds(1, async || drop(app.end(&plan).await)).await;
    AtMost(2.0).figure("ending a plan in 100,000 after 10,000 moves, in s", ending / 1e3);
    app.cli(&["verify"]).await;
}

pub async fn across_the_shop() {
    let app = TestApp::start().await;
    load(&app, 0..50_000, |n| format!("c{}", n / 100)).await;
    let categories: Vec<_> = (0..500).map(|n| format!("c{n}")).collect();
    let featured: Vec<_> = (0..500).map(|n| format!("p{}", n * 100 + 50)).collect();
    let start = Utc::now() + TimeDelta::seconds(3);
    let plan = json!({
        "name": "Sale", "categories": categories, "starts_at": start, "ends_at": start + TimeDelta::days(1),
        "ops": [{"op": "move", "products": featured, "to": "top"}],
    });
    let plan = app.post("/v1/plans", plan).await.ok();

    let (mut failed, mut n) = (0, 0);
    eventually("shoppers get it", async || {
        for _ in 0..10 {
            n += 1;
            let page = app.storefront.get(&format!("/v1/categories/c{}/top", n % 500)).await;
            failed += usize::from(page.status != 200);
        }
        app.storefront.get("/v1/categories/c499/top").await.ok()["items"][0]["id"] == "p49950"
    })
    .await;
    AtMost(5.0).figure(
        "a plan over 500 categories, from due to served in s",
        (Utc::now() - start).as_seconds_f64(),
    );
    AtMost(0.0).figure(&format!("failed among {n} shoppers' requests meanwhile"), failed as f64);
    let started = Instant::now();
    app.end(&plan).await;
    AtMost(5.0).figure("ending it, in s", started.elapsed().as_secs_f64());
}
