//! Whatever happens to a store, the answers stay the same.

use serde_json::json;

use super::{BOTH, UNCACHED, fills, in_redis, ranking, sale, send, shop, shop_on, totals};
use crate::app::{Proxy, Stores, TestApp, eventually, letters};

const WEEK: &str = "ranking:metric:{sales}:week:total";

async fn redis_answers(app: &TestApp, expected: &str) {
    eventually("Redis answers", async || {
        let [before, _] = fills(app).await;
        assert_eq!(ranking(&app.storefront, BOTH[0]).await, expected);
        fills(app).await[0] > before
    })
    .await;
}

async fn faults(app: &TestApp) -> String {
    let output = app.run(&["verify"]).await;
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[tokio::test]
async fn an_emptied_evicted_or_foreign_key_gives_the_same_answer_and_is_repaired_unread() {
    let app = shop(&[UNCACHED]).await;
    app.put("/v1/products/c", json!({"published": false})).await.ok();
    send(&app, &[sale("a", 1), sale("b", 2), sale("c", 3)]).await.ok();
    assert_eq!(in_redis(&app.stores, "week:total").await, "cba");

    for damage in [
        &["FLUSHALL"][..],
        &["DEL", WEEK],
        &["DEL", "ranking:metric:{sales}:week:total:withheld"],
        &["DEL", "ranking:metric:{sales}:details"],
        &["DEL", "ranking:metric:{sales}:seal"],
        &["ZADD", WEEK, "-9", "ghost"],
        &["SET", WEEK, "text"],
    ] {
        app.stores.redis.run(damage).await;
        redis_answers(&app, "1b 2a").await;
    }

    app.stores.redis.run(&["FLUSHALL"]).await;
    eventually("it is back", async || in_redis(&app.stores, "week:total").await == "cba").await;
    app.cli(&["verify"]).await;
}

#[tokio::test]
async fn signals_count_without_redis_which_then_catches_up_from_an_old_dump() {
    let mut app = shop(&[UNCACHED]).await;
    send(&app, &[sale("a", 3), sale("b", 2)]).await.ok();
    app.stores.redis.run(&["SAVE"]).await;
    app.stores.redis.kill().await;

    send(&app, &[sale("c", 9)]).await.ok();
    app.put("/v1/products/a", json!({"published": false})).await.ok();
    assert_eq!(ranking(&app.storefront, BOTH[0]).await, "1c 2b");

    app.stores.redis.restart().await;
    redis_answers(&app, "1c 2b").await;
    app.cli(&["verify"]).await;
}

#[tokio::test]
async fn signals_that_postgres_lost_leave_redis() {
    let app = shop(&[UNCACHED]).await;
    send(&app, &[sale("a", 1)]).await.ok();
    send(&app, &[sale("b", 2)]).await.ok();

    let restore = "DELETE FROM signals WHERE product = 'b'; DELETE FROM totals WHERE product = 'b';
                   UPDATE metrics SET revision = (SELECT max(revision) FROM signals)";
    app.stores.sql().await.batch_execute(restore).await.unwrap();

    eventually("it is gone", async || in_redis(&app.stores, "week:total").await == "a").await;
    redis_answers(&app, "1a").await;
    app.cli(&["verify"]).await;
}

#[tokio::test]
async fn verify_names_a_wrong_score_or_total_and_rebuild_mends_the_score() {
    let app = shop(&[UNCACHED]).await;
    send(&app, &[sale("a", 1), sale("b", 2)]).await.ok();

    app.stores.redis.run(&["ZADD", WEEK, "-9", "a"]).await;
    let fault = faults(&app).await;
    assert!(
        fault.contains(&format!(r#"metric sales: in Redis, {WEEK} has -9 for "a""#)),
        "{fault}"
    );
    assert!(app.cli(&["rebuild"]).await.contains("metric sales: rebuilt"));
    assert_eq!(totals(&app, "").await, "b=2 a=1");
    app.cli(&["verify"]).await;

    let alter = "UPDATE totals SET total = 3 WHERE product = 'b' AND period = 'month'";
    app.stores.sql().await.batch_execute(alter).await.unwrap();
    let fault = faults(&app).await;
    assert!(fault.contains(r#"the total of "b" (month, from 2025-06-01)"#), "{fault}");
}

async fn behind_proxy() -> (TestApp, Proxy) {
    let stores = Stores::start().await;
    let (proxy, url) = stores.postgres_proxy().await;
    (shop_on(stores, &[("DATABASE_URL", &url)]).await, proxy)
}

#[tokio::test]
async fn verify_waits_for_a_catch_up_that_is_under_way() {
    let (app, proxy) = behind_proxy().await;
    app.stock(&letters("x")).await;
    send(&app, &[sale("x", 1)]).await.ok();

    let catch_up = proxy.hold("Renamed");
    app.patch_products(json!([{"id": "x", "name": "Renamed"}])).await.ok();
    let held = catch_up.await;
    let release = async {
        // The instance's own next repair waits in the process, not for this lock.
        let waiting = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'";
        eventually("verify waits", async || app.count(waiting).await > 0).await;
        held.release();
    };
    tokio::join!(app.cli(&["verify"]), release);
}

#[tokio::test]
async fn without_postgres_a_storefront_gets_the_last_ranks_marked_stale() {
    let (app, proxy) = behind_proxy().await;
    send(&app, &[sale("a", 1), sale("b", 2)]).await.ok();
    app.storefront.get(BOTH[0]).await.ok();

    proxy.cut();

    let is_stale = async || app.storefront.get(BOTH[0]).await.header("endcap-stale").is_some();
    eventually("it is marked stale", is_stale).await;
    assert_eq!(ranking(&app.storefront, "/v1/leaders?period=all").await, "1b 2a");
    app.auditor.get(BOTH[0]).await.refused(503, "unavailable", "Postgres");
    send(&app, &[sale("a", 1)]).await.refused(503, "unavailable", "Postgres");
}
