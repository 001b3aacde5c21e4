//! What a brand's statement for a month costs, as history grows behind it.

use chrono::{TimeDelta, Utc};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::SliceRandom};
use serde_json::{Value, json};

use crate::{
    app::{Stores, TestApp, numbered},
    measure::{Target::*, alternate, milliseconds, settle},
};

const ROWS_A_MONTH: i64 = 100_000;
const MONTH: TimeDelta = TimeDelta::days(30);
/// Each round writes some 500 rows: an arrangement, a slot that changes hands, and stock flips.
const ROUND: TimeDelta = TimeDelta::minutes(216);
const ARRANGED: usize = 495;

/// One category of 1,000 products in ten brands, equally busy in each month up to now.
async fn shop(months: i32) -> TestApp {
    let stores = Stores::start().await;
    let (past, start) = (stores.past().await, Utc::now() - MONTH * months);
    past.0.maintenance.migrate().await.unwrap();
    let (mut products, random) = (numbered(1_000), &mut StdRng::seed_from_u64(1));
    let product =
        |(n, id)| json!({"id": id, "name": id, "attributes": {"brand": format!("b{}", n % 10)}});
    past.products(start, products.iter().enumerate().map(product).collect()).await;
    let standing = json!({"op": "pin", "product": "p0", "position": 1});
    past.change(start, "c", json!([{"op": "add", "products": products}, standing])).await;

    let rounds = (MONTH * months).num_minutes() / ROUND.num_minutes();
    for round in 1..rounds as i32 {
        let (now, slot) = (start + ROUND * round, |round| format!("p{}", 1 + round % 50));
        products.shuffle(random);
        let ops = json!([
            {"op": "arrange", "products": products[..ARRANGED]},
            {"op": "unpin", "product": slot(round - 1)},
            {"op": "pin", "product": slot(round), "position": 2},
        ]);
        past.change(now, "c", ops).await;
        let flip = |id| json!({"id": id, "in_stock": random.random_bool(0.7)});
        past.products(
            now + ROUND / 2,
            ["p0".into(), slot(round)].map(flip).into_iter().collect::<Value>(),
        )
        .await;
    }
    let app = TestApp::on(stores, &[("ENDCAP_RENORMALIZE", "off")]).await;
    let rows = app.count("SELECT count(*) FROM ranking_history").await;
    assert!((rows / i64::from(months) - ROWS_A_MONTH).abs() < ROWS_A_MONTH / 10, "{rows} rows");
    println!("  {rows} rows of history");
    settle(&app).await;
    app
}

pub async fn as_history_grows() {
    let shops = [shop(10).await, shop(1).await];
    let from = (Utc::now() - TimeDelta::days(29)).format("%FT%TZ");
    let path = format!("/v1/placements?brand=b0&from={from}");
    let read = async |app: &TestApp| {
        assert!(app.auditor.get(&path).await.ok()["items"].as_array().unwrap().len() > 10)
    };
    let [[long], [short]] =
        alternate(async |n| [milliseconds(2, async || read(&shops[n]).await).await]).await;
    AtMost(2.0).ratio("a month's statement in ms, at 1,000,000 rows beside 100,000", long, short);
}
