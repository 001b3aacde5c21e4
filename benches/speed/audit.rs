//! What a long history costs its readers.

use chrono::{TimeDelta, Utc};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};

use crate::{
    app::{TestApp, numbered},
    measure::{Target::*, alternate, milliseconds, settle},
};

const ROWS_A_MONTH: i64 = 100_000;
const MOVES_A_CHANGE: usize = 20;
const MONTH: TimeDelta = TimeDelta::days(30);

/// One category of 1,000 products, equally busy in each month up to now.
async fn shop(months: i32) -> TestApp {
    // The job writes at the real time, and no later change could be dated before that.
    let app = TestApp::with_env(&[("ENDCAP_RENORMALIZE", "off")]).await;
    let (products, random) = (numbered(1_000), &mut StdRng::seed_from_u64(1));
    app.stock(&products).await;
    let (past, start) = (app.stores.past().await, Utc::now() - MONTH * months);
    let opening =
        json!([{"op": "add", "products": products}, {"op": "pin", "product": "p0", "position": 1}]);
    past.change(start, "c", opening).await;

    let changes = ROWS_A_MONTH as i32 / MOVES_A_CHANGE as i32;
    for n in 1..changes * months {
        let one_move = |id| json!({"op": "move", "products": [id], "to": {"position": random.random_range(1..=1_000)}});
        let moved = products.sample(&mut StdRng::seed_from_u64(n as u64), MOVES_A_CHANGE);
        past.change(start + MONTH / changes * n, "c", moved.map(one_move).collect::<Value>()).await;
    }
    settle(&app).await;
    app
}

pub async fn as_history_grows() {
    let shops = [shop(10).await, shop(1).await];
    let ago = |days| (Utc::now() - TimeDelta::days(days)).format("%FT%TZ");
    for (what, calls, path) in [
        ("a page of history", 50, "history".into()),
        ("by category and time", 50, format!("history?category=c&to={}", ago(15))),
        ("by product", 50, "history?product=p500&limit=50".into()),
        ("by actor", 50, "history?actor=maya".into()),
        ("by a rare action", 50, "history?action=pin".into()),
        ("a past top 20", 20, format!("categories/c/top?at={}", ago(25))),
        ("a month's exposure", 2, format!("categories/c/exposure?from={}", ago(29))),
    ] {
        let read = async |app: &TestApp| {
            assert_ne!(app.auditor.get(&format!("/v1/{path}")).await.ok()["items"], json!([]))
        };
        let [[long], [short]] =
            alternate(async |n| [milliseconds(calls, async || read(&shops[n]).await).await]).await;
        AtMost(2.0).ratio(&format!("{what} in ms, at 1,000,000 rows beside 100,000"), long, short);
    }
}
