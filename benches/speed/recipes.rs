//! Running a recipe across the shop, and over one large category.

use std::time::Instant;

use chrono::{TimeDelta, Utc};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};

use crate::{
    app::TestApp,
    measure::{Target::*, load, median, milliseconds, settle},
};

/// Reversing its orders moves nearly every product.
fn recipe(order: &str) -> Value {
    let blend = json!([{"by": {"metric": "sales", "days": 30}, "order": order, "weight": 3}, {"by": "price", "order": order}]);
    json!({"rank": [{"last": {"field": "variants_in_stock", "at_most": 0.4}}, {"blend": blend}, {"by": "name", "order": order}]})
}

async fn shop(products: usize, category: impl Fn(usize) -> String) -> TestApp {
    let (app, random) = (TestApp::start().await, &mut StdRng::seed_from_u64(1));
    load(&app, 0..products, category).await;
    for batch in 0..products / 5_000 {
        let sale = |n| {
            let (product, at) = (
                random.random_range(0..products),
                Utc::now() - TimeDelta::hours(random.random_range(0..720)),
            );
            json!({"id": format!("{batch}-{n}"), "product": format!("p{product}"), "metric": "sales", "value": 1, "at": at})
        };
        app.post("/v1/signals", json!({"signals": (0..5_000).map(sale).collect::<Vec<_>>()}))
            .await
            .ok();
    }
    app.shelve("other", &crate::app::numbered(500)).await;
    app.put("/v1/recipes/r", recipe("desc")).await.ok();
    settle(&app).await;
    app
}

async fn a_move(app: &TestApp, n: usize) -> f64 {
    let to = json!({"position": n * 7 % 500 + 1});
    milliseconds(1, async || drop(app.send_to("other", &format!("p{}", n % 500), to.clone()).await))
        .await
}

/// Edits the recipe, and returns the seconds until all have run it, and a move's time before and meanwhile.
async fn rerun(app: &TestApp) -> [f64; 3] {
    let (mut quiet, mut busy, sql) = (vec![], vec![], app.stores.sql().await);
    // At a merchandiser's pace, so that the moves themselves take little from the runs.
    let mut pace = tokio::time::interval(std::time::Duration::from_millis(20));
    while quiet.len() < 200 {
        pace.tick().await;
        quiet.push(a_move(app, quiet.len()).await);
    }
    let started = Instant::now();
    app.put("/v1/recipes/r", recipe("asc")).await.ok();
    let behind = "SELECT count(*) FROM rule_runs WHERE rule <> 'r:2'";
    while sql.query_one(behind, &[]).await.unwrap().get::<_, i64>(0) > 0 {
        pace.tick().await;
        busy.push(a_move(app, busy.len() + 200).await);
    }
    [started.elapsed().as_secs_f64(), median(quiet), median(busy)]
}

pub async fn runs() {
    let app = shop(75_000, |n| format!("c{}", n / 500)).await;
    for n in 0..150 {
        app.put(&format!("/v1/categories/c{n}"), json!({"recipe": "r"})).await.ok();
    }
    settle(&app).await;
    let [seconds, quiet, busy] = rerun(&app).await;
    AtMost(10.0).figure("one recipe over 150 categories of 500, in s", seconds);
    AtMost(2.0).ratio("a move elsewhere meanwhile in ms, beside a quiet one", busy, quiet);
    drop(app);

    let mut times = vec![];
    for size in [10_000, 100_000] {
        let app = shop(size, |_| "c".into()).await;
        app.put("/v1/categories/c", json!({"recipe": "r"})).await.ok();
        app.stores_agree("c").await;
        settle(&app).await;
        let [seconds, quiet, busy] = rerun(&app).await;
        AtMost(2.0).ratio(
            &format!("a move during a run over {size} in ms, beside a quiet one"),
            busy,
            quiet,
        );
        times.push(seconds);
    }
    AtMost(15.0).figure("one recipe over 100,000 products, in s", times[1]);
    AtMost(12.5).ratio("the same, beside 10,000", times[1], times[0]);
}
