//! A shop that is a year old, beside the same shop on its first day.
//!
//! `shop` makes one: `automation` works out its feeds and runs, and `bulk` writes them. `requests` times the API.

mod automation;
mod bulk;
mod requests;
mod shop;

use std::time::Instant;

use self::shop::Ranked;
use crate::{
    app::{Stores, TestApp, eventually},
    measure::{Target::AtMost, settle},
};

const HISTORY: [&str; 6] =
    ["changes", "ranking_history", "catalog_changes", "product_history", "signals", "totals"];

/// Waits until the recipes have run, and Redis has every category.
async fn serve(days: i64) -> TestApp {
    let app = TestApp::on(shop::aged(days, Ranked::BySales).await, &[]).await;
    let waiting =
        "SELECT (SELECT count(*) FROM categories) - count(*) FROM rule_runs WHERE next_at > now()";
    eventually("the recipes have run", async || app.count(waiting).await == 0).await;
    settle(&app).await;
    app
}

pub async fn beside_a_new_shop() {
    let shops = [serve(365).await, serve(1).await];
    requests::reads(&shops).await;
    requests::writes(&shops).await;
    let [old, _] = &shops;
    for (command, seconds) in [(&["verify"][..], 60.0), (&["export", "--category", "c0"], 1.0)] {
        let started = Instant::now();
        old.cli(command).await;
        AtMost(seconds).figure(
            &format!("endcap {}, in s", command.join(" ")),
            started.elapsed().as_secs_f64(),
        );
    }
}

pub async fn in_a_browser() {
    let app = serve(365).await;
    let mut browser = tokio::process::Command::new("npx");
    browser.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/ui"));
    browser.args(["playwright", "test", "--config", "bench/screens.config.ts"]);
    browser.env("SHOP_URL", &app.url).env("SHOP_COOKIE", app.session("jonas").await);
    assert!(browser.status().await.unwrap().success());
}

pub async fn on_disk() {
    for (what, days, ranked) in
        [("by sales", 365, Ranked::BySales), ("by a blend", 28, Ranked::ByBlend)]
    {
        println!("  ranked {what}, after {days} days");
        describe(&shop::aged(days, ranked).await).await;
    }
}

async fn describe(stores: &Stores) {
    let sql = stores.sql().await;
    for table in HISTORY {
        let query =
            format!("SELECT count(*), pg_total_relation_size('{table}') / 1000000 FROM {table}");
        let row = sql.query_one(&query, &[]).await.unwrap();
        println!("    {table:<16} {:>9} rows {:>6} MB", row.get::<_, i64>(0), row.get::<_, i64>(1));
    }
    let query = "SELECT pg_database_size(current_database()) / 1000000, avg((action = 'respace')::integer)::float8 FROM ranking_history";
    let row = sql.query_one(query, &[]).await.unwrap();
    println!(
        "    {} MB in all; {:.1}% of the rows respace",
        row.get::<_, i64>(0),
        row.get::<_, f64>(1) * 100.0
    );
}
