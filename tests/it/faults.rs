//! Races and faults, each forced at one chosen moment. `tests/trials` draws them at random.

use std::time::Duration;

use chrono::{Timelike, Utc};
use nix::sys::signal::Signal;
use reqwest::Method;
use serde_json::json;
use tempfile::TempDir;
use tokio::time::timeout;

use crate::app::{Proxy, Reply, StandIn, Stores, TestApp, eventually, ids, letters};

const TOP: &str = "/v1/categories/c/top";

/// An instance whose way to Postgres the test controls.
pub async fn behind_proxy() -> (TestApp, Proxy) {
    let stores = Stores::start().await;
    let (proxy, url) = stores.postgres_proxy().await;
    let app = TestApp::on(stores, &[("DATABASE_URL", &url)]).await;
    app.shelve("c", &letters("abcd")).await;
    app.stores_agree("c").await;
    (app, proxy)
}

#[tokio::test]
async fn a_fill_paused_across_a_change_does_not_pass_as_fresh() {
    let (mut app, proxy) = behind_proxy().await;
    app.stores.redis.kill().await;

    let details = proxy.hold("Product a");
    let change = async {
        let held = details.await;
        app.send_to("c", "d", json!("top")).await;
        held.release();
    };
    tokio::join!(app.storefront.get(TOP), change);

    assert_eq!(ids(&app.storefront.get(TOP).await.ok()).concat(), "dabc");
}

#[tokio::test]
async fn a_rebuild_keeps_the_writes_that_overtook_it() {
    let (app, proxy) = behind_proxy().await;
    app.stock(&letters("e")).await;

    let snapshot = proxy.hold("DECLARE CURSOR");
    let writes = async {
        let held = snapshot.await;
        app.send_to("c", "d", json!("top")).await;
        app.apply("c", json!({"op": "remove", "products": ["b"]})).await;
        app.apply("c", json!({"op": "add", "products": ["e"]})).await;
        held.release();
    };
    let (rebuilt, ()) = tokio::join!(app.admin.post("/v1/categories/c/rebuild", json!({})), writes);

    rebuilt.ok();
    assert_eq!(app.stores.redis.order("c").await.concat(), "dace");
    app.stores_agree("c").await;
}

#[tokio::test]
async fn a_write_whose_commit_went_unanswered_applies_once_on_retry() {
    let (app, proxy) = behind_proxy().await;
    app.storefront.get(TOP).await.ok();
    let swap = || {
        let request = app.request(Method::POST, "/v1/categories/c/changes");
        let body = json!({"ops": [{"op": "swap", "a": "a", "b": "d"}]});
        Reply::to(request.header("idempotency-key", "once").json(&body))
    };

    let commit = proxy.hold("COMMIT\0");
    let (first, ()) = tokio::join!(swap(), async { drop(commit.await) });
    first.refused(503, "unavailable", "the same Idempotency-Key");

    assert_eq!(swap().await.header("idempotent-replayed"), Some("true"));
    let top = app.storefront.get(TOP).await;
    assert!(ids(&top.ok()).concat() == "dbca" || top.header("endcap-stale").is_some(), "{top:?}");
    app.stores_agree("c").await;
    assert_eq!(app.stores.redis.order("c").await.concat(), "dbca");
}

#[tokio::test]
async fn a_hung_redis_is_given_up_once_and_then_waited_for_by_nobody() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("abcd")).await;
    let round = async |product: &str| {
        app.send_to("c", product, json!("top")).await;
        assert_eq!(ids(&app.storefront.get(TOP).await.ok())[0], product);
    };
    let timeouts = async || app.metric("endcap_redis_disconnections_total").await;

    app.stores.redis.signal(Signal::SIGSTOP);
    timeout(Duration::from_secs(30), round("d")).await.expect("a request waited for Redis");
    let given_up = timeouts().await;
    for product in ["c", "b", "d"] {
        round(product).await;
    }

    assert_eq!(app.get("/readyz").await.ok()["redis"], false);
    assert_eq!(timeouts().await, given_up);
    app.stores.redis.signal(Signal::SIGCONT);
    app.stores_agree("c").await;
}

/// `make trials` watches for a whole minute.
#[tokio::test]
async fn an_idle_service_writes_nothing() {
    let seconds = std::env::var("ENDCAP_IDLE_SECONDS").map_or(3, |text| text.parse().unwrap());
    // Transactions are numbered across a server, so this takes one of its own.
    let folder = TempDir::new().unwrap();
    let stores = Stores::start_in(folder.path(), "").await;
    let sql = stores.sql().await;
    for statement in ["ALTER SYSTEM SET autovacuum = off", "SELECT pg_reload_conf()"] {
        sql.batch_execute(statement).await.unwrap();
    }
    // Leaders are rewritten at the shop's midnight, so it is day there.
    let zone = if (6..18).contains(&Utc::now().hour()) { "UTC" } else { "Etc/GMT-12" };
    let chat = StandIn::start().await;
    let app = TestApp::on(
        stores,
        &[("ENDCAP_TIMEZONE", zone), ("ENDCAP_ALERT_URL", &format!("{}/chat", chat.url))],
    )
    .await;
    app.shelve("c", &letters("abcd")).await;
    let sale = json!({"id": "1", "product": "a", "metric": "sales", "value": 1});
    app.post("/v1/signals", json!({"signals": [sale]})).await.ok();
    let (pin, later) =
        (json!({"op": "pin", "product": "d", "position": 1}), "2999-01-01T00:00:00Z");
    app.apply("c", json!({"op": "hide", "products": ["a"], "until": later})).await;
    let plan = json!({"name": "Later", "ops": [pin], "starts_at": later});
    app.post("/v1/categories/c/plans", plan).await.ok();
    app.apply("c", json!({"op": "pin", "product": "b", "position": 9})).await;
    let told = "SELECT count(*) FROM alerts WHERE due_at IS NULL";
    eventually("the notice is told", async || app.count(told).await == 1).await;
    app.stores_agree("c").await;
    let open = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'endcap' AND state <> 'idle'";
    eventually("no repair is under way", async || app.count(open).await == 0).await;
    let writes = async || {
        let info: String = app.stores.redis.query(&["INFO", "persistence"]).await;
        let in_redis =
            info.lines().find(|line| line.starts_with("rdb_changes")).unwrap().to_owned();
        (app.count("SELECT pg_snapshot_xmax(pg_current_snapshot())::text::bigint").await, in_redis)
    };

    let before = writes().await;
    for _ in 0..seconds {
        app.storefront.get(TOP).await.ok();
        app.storefront.get("/v1/leaders").await.ok();
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
    assert_eq!(writes().await, before);
}
