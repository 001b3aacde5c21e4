//! Counting: once, exactly, and all or none.

use futures_util::{StreamExt, future::join_all, stream::FuturesUnordered};
use nix::sys::signal::Signal;
use reqwest::Method;
use serde_json::{Value, json};

use super::{BOTH, in_redis, ranking, sale, sale_at, send, shop, shop_on, totals, with};
use crate::app::{Reply, Stores, eventually};

fn receipt(counted: usize, duplicates: usize) -> Value {
    json!({"counted": counted, "duplicates": duplicates})
}

#[tokio::test]
async fn an_id_counts_once_whatever_comes_with_it_again() {
    let app = shop(&[]).await;
    let (first, second) = (sale("a", 3), sale("b", 1));
    let batch = [first.clone(), second, with(first.clone(), "value", 50)];

    assert_eq!(send(&app, &batch).await.ok(), receipt(2, 1));
    assert_eq!(send(&app, &batch).await.ok(), receipt(0, 3));
    let elsewhere = with(with(first, "metric", "views"), "product", "c");
    assert_eq!(send(&app, &[elsewhere, sale("b", 1)]).await.ok(), receipt(1, 1));
    assert_eq!(send(&app, &[]).await.ok(), receipt(0, 0));

    assert_eq!(totals(&app, "").await, "a=3 b=2");
    let sales =
        json!({"name": "sales", "storefront": true, "timezone": "UTC", "today": "2025-06-11"});
    assert_eq!(app.get("/v1/metrics").await.ok()["items"], json!([sales]));
}

#[tokio::test]
async fn overlapping_batches_at_two_instances_count_each_id_once() {
    let app = shop(&[]).await;
    let other = app.stores.serve(&[]).await;
    let apis = [app.merchandiser.clone(), app.at(&other)];
    let metric = |n: usize| ["sales", "views", "likes"][n % 3];
    let signals: Vec<_> = (0..300).map(|n| with(sale("a", 1), "metric", metric(n))).collect();

    let receipts = join_all((0..12).map(async |n| {
        let mut batch = signals.clone();
        batch.rotate_left(25 * n);
        send(&apis[n % 2], &batch[..100]).await.ok()["counted"].as_u64().unwrap()
    }));

    assert_eq!(receipts.await.iter().sum::<u64>(), 300);
    for query in (0..3).map(|n| format!("metric={}", metric(n))) {
        eventually("both have every signal", async || {
            totals(&apis[0], &query).await == "a=100" && totals(&apis[1], &query).await == "a=100"
        })
        .await;
    }
    app.cli(&["verify"]).await;
}

/// Kills the instance when Postgres has given this answer, and sends the batch again to a new one.
async fn killed_at(answer: &str) -> Value {
    let stores = Stores::start().await;
    let (proxy, url) = stores.postgres_proxy().await;
    let mut app = shop_on(stores, &[("DATABASE_URL", &url)]).await;
    send(&app, &[sale("a", 2)]).await.ok();
    let batch = [sale("b", 2), sale("b", 1)];

    let request = app.request(Method::POST, "/v1/signals").json(&json!({"signals": batch}));
    let held = proxy.hold(answer);
    let (lost, ()) = tokio::join!(request.send(), async {
        let _held = held.await;
        app.instance.stop(Signal::SIGKILL).await;
    });
    assert!(lost.is_err());
    assert_eq!(in_redis(&app.stores, "week:total").await, "a");

    let next = app.stores.serve(&[]).await;
    let receipt = send(&app.at(&next), &batch).await.ok();
    assert_eq!(totals(&app.at(&next), "").await, "b=3 a=2");
    app.cli(&["verify"]).await;
    receipt
}

#[tokio::test]
async fn a_batch_whose_instance_died_before_the_commit_counts_on_retry() {
    assert_eq!(killed_at("UPDATE 1\0").await, receipt(2, 0));
}

#[tokio::test]
async fn a_batch_whose_instance_died_after_the_commit_does_not_count_again() {
    assert_eq!(killed_at("COMMIT\0").await, receipt(0, 2));
}

#[tokio::test]
async fn money_is_summed_and_ranked_exactly() {
    let app = shop(&[]).await;
    send(&app, &[sale("a", 0.1), sale("a", 0.2), sale("b", "19.99"), sale("b", "-19.69")])
        .await
        .ok();
    assert_eq!(totals(&app, "").await, "a=0.3 b=0.30");
    assert_eq!(ranking(&app, BOTH[0]).await, "1a 1b");

    // As floats, these two are one number.
    let body = r#"{"signals": [{"id": "1", "product": "c", "metric": "sales", "value": 900719925474099300.01},
                               {"id": "2", "product": "d", "metric": "sales", "value": 900719925474099300.02},
                               {"id": "3", "product": "e", "metric": "sales", "value": 1e-10}]}"#;
    let request = app.request(Method::POST, "/v1/signals");
    Reply::to(request.header("content-type", "application/json").body(body)).await.ok();

    assert_eq!(
        totals(&app, "").await,
        "d=900719925474099300.02 c=900719925474099300.01 a=0.3 b=0.30 e=0.0000000001"
    );
    for path in BOTH {
        assert_eq!(ranking(&app, path).await, "1d 2c 3a 3b 5e");
    }
    app.cli(&["verify"]).await;
}

#[tokio::test]
async fn a_bad_batch_is_refused_whole_and_names_every_item_at_fault() {
    let app = shop(&[]).await;
    let good = sale("a", 1);
    let bad = [
        (sale("nope", 1), r#"no product "nope""#),
        (sale("a", "three"), "value: must be a number"),
        (sale("a", "NaN"), "value: must be a number"),
        (sale("a", "1_000"), "value: must be a number"),
        (sale("a", Value::Null), "value: must be a number"),
        (sale("a", 10_i64.pow(18)), "18 whole digits"),
        (sale("a", "0.00000000001"), "10 decimals"),
        (sale_at("a", 1, "2025-06-12T12:00:01Z"), "in the future"),
        (sale_at("a", 1, "1969-12-31T00:00:00Z"), "before 1970"),
        (sale_at("a", 1, "yesterday"), "at: "),
        (with(sale("a", 1), "metric", ""), "metric: "),
        (with(sale("a", 1), "quantity", 2), "unknown field `quantity`"),
        (json!({"product": "a", "metric": "sales", "value": 1}), "missing field `id`"),
    ];
    let batch: Vec<_> =
        [&good].into_iter().chain(bad.iter().map(|(item, _)| item)).cloned().collect();

    let problem = send(&app, &batch).await.refused(422, "unknown_product", "signals[2]");

    let items = problem["items"].as_array().unwrap();
    assert_eq!(items.len(), bad.len());
    for (n, (item, (signal, cause))) in items.iter().zip(bad).enumerate() {
        assert_eq!((&item["index"], &item["id"]), (&json!(n + 1), &signal["id"]));
        assert!(item["detail"].as_str().unwrap().contains(cause), "{item}");
    }
    app.post("/v1/signals", json!({"signals": 3})).await.refused(422, "invalid_input", "list");
    assert_eq!(send(&app, &[good]).await.ok(), receipt(1, 0));
}

#[tokio::test]
async fn batches_and_metrics_are_limited_in_number() {
    let app = shop(&[]).await;
    let mut batch: Vec<_> = (0..10_001).map(|_| sale("a", 1)).collect();
    send(&app, &batch).await.refused(422, "limit_exceeded", "10000");
    batch.pop();
    assert_eq!(send(&app, &batch).await.ok(), receipt(10_000, 0));

    let of_metric = |n: usize| with(sale("a", 1), "metric", format!("metric {n}"));
    send(&app, &(2..=100).map(of_metric).collect::<Vec<_>>()).await.ok();
    let one_more = [sale("a", 1), of_metric(101)];
    send(&app, &one_more).await.refused(422, "limit_exceeded", "100 metrics");
    assert_eq!(send(&app, &one_more[..1]).await.ok(), receipt(1, 0));
}

#[tokio::test]
async fn a_queue_of_signals_holds_up_no_other_write() {
    let app = shop(&[]).await;
    send(&app, &[sale("b", 1)]).await.ok();
    let blocker = app.stores.sql().await;
    blocker.batch_execute("BEGIN; SELECT FROM metrics FOR UPDATE").await.unwrap();

    let mut batches: FuturesUnordered<_> =
        (0..65).map(async |_| send(&app, &[sale("a", 1)]).await).collect();
    batches.next().await.unwrap().refused(429, "too_many_requests", "batches of signals");

    app.send_to("c", "e", json!("top")).await;
    app.apply("c", json!({"op": "sort", "by": {"metric": "sales", "period": "week"}})).await;
    app.patch_products(json!([{"id": "a", "published": false}])).await.ok();
    assert_eq!(app.served("c").await.concat(), "becd");

    blocker.batch_execute("ROLLBACK").await.unwrap();
    batches.for_each(async |reply| drop(reply.ok())).await;
    assert_eq!(totals(&app, "").await, "a=64 b=1");
}
