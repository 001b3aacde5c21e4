//! The webhook, received by the Standard Webhooks library.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use axum::{
    Router,
    http::{HeaderMap, StatusCode},
    routing::post,
};
use nix::sys::signal::Signal;
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::app::{StandIn, Stores, TestApp, eventually, letters};

/// Those that verified, once one for this version has been taken.
async fn received(shop: &StandIn, version: i64) -> Vec<Value> {
    let hooks = async || serde_json::from_value::<Vec<Value>>(shop.seen("hooks").await).unwrap();
    let is_it = |hook: &Value| hook["data"]["version"] == version && hook["status"] == 200;
    eventually("the webhook arrives", async || hooks().await.iter().any(is_it)).await;
    hooks().await
}

#[tokio::test]
async fn each_change_is_told_signed_and_retried_across_a_restart() {
    let shop = StandIn::start().await;
    let url = format!("{}/hooks?key=hush", shop.url);
    let env = [("ENDCAP_WEBHOOK_URL", &*url), ("ENDCAP_WEBHOOK_SECRET", StandIn::WEBHOOK_SECRET)];
    let mut app = TestApp::with_env(&env).await;
    app.shelve("c", &letters("abc")).await;
    let told = received(&shop, 2).await.pop().unwrap();
    assert_eq!(
        [&told["type"], &told["data"]],
        [&json!("order.changed"), &json!({"category": "c", "version": 2})]
    );
    assert_eq!(told["timestamp"], app.all("/v1/history?category=c").await[0]["at"]);

    shop.set(json!({"hookFailures": 1_000})).await;
    app.send_to("c", "c", json!("top")).await;
    let latest =
        async |app: &TestApp| app.get("/v1/categories/c/deliveries").await.ok()["items"][0].take();
    eventually("it has failed", async || latest(&app).await["error"].is_string()).await;
    assert_eq!(
        latest(&app).await["error"],
        "ENDCAP_WEBHOOK_URL answered 500 Internal Server Error"
    );
    app.send_to("c", "b", json!("top")).await;
    app.send_to("c", "a", json!("top")).await;
    assert!(!app.instance.log().contains("hush"));

    app.instance.stop(Signal::SIGKILL).await;
    shop.set(json!({"hookFailures": 0})).await;
    let (first, _second) = tokio::join!(app.stores.serve(&env), app.stores.serve(&env));
    app.merchandiser = app.merchandiser.at(&first);
    let hooks = received(&shop, 5).await;
    let of = |version: i64| hooks.iter().filter(move |hook| hook["data"]["version"] == version);
    assert!(of(3).count() > 1 && of(3).all(|hook| hook["id"] == of(3).next().unwrap()["id"]));
    assert_eq!((of(4).count(), of(5).count()), (0, 1));
    eventually("it is on record", async || latest(&app).await["version"] == 5).await;
    assert_eq!(
        [&latest(&app).await["to"], &latest(&app).await["error"]],
        [&json!("webhook"), &json!(null)]
    );

    app.delete("/v1/categories/c").await.ok();
    received(&shop, 6).await;
}

#[tokio::test]
async fn a_webhook_that_could_not_be_signed_is_refused_at_the_start() {
    let stores = Stores::start().await;
    for (url, secret, named) in [
        ("http://127.0.0.1:1/", "", "ENDCAP_WEBHOOK_SECRET"),
        ("http://127.0.0.1:1/", "hush hush", "ENDCAP_WEBHOOK_SECRET"),
        ("http://127.0.0.1:1/", "whsec_eA==", "24 bytes"),
        ("hush", StandIn::WEBHOOK_SECRET, "ENDCAP_WEBHOOK_URL"),
    ] {
        let env = [("ENDCAP_WEBHOOK_URL", url), ("ENDCAP_WEBHOOK_SECRET", secret)];
        let output = stores.command().arg("serve").envs(env).output().await.unwrap();
        let printed = String::from_utf8_lossy(&output.stderr);
        assert!(
            !output.status.success() && printed.contains(named) && !printed.contains("hush"),
            "{printed}"
        );
    }
}

#[tokio::test]
async fn a_receiver_can_ask_for_a_pause_or_an_end_and_two_secrets_sign() {
    let (heard, mut requests) = tokio::sync::mpsc::unbounded_channel();
    let count = Arc::new(AtomicUsize::new(0));
    let receive = async move |headers: HeaderMap| {
        heard
            .send((
                Instant::now(),
                headers["webhook-signature"].to_str().unwrap().split(' ').count(),
            ))
            .unwrap();
        let status = [StatusCode::TOO_MANY_REQUESTS, StatusCode::OK, StatusCode::GONE]
            [count.fetch_add(1, Relaxed).min(2)];
        (status, [("retry-after", "3")])
    };
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, Router::new().route("/", post(receive))).into_future());
    // The proxy takes connections and never answers.
    let proxy = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let proxy_url = format!("http://{}", proxy.local_addr().unwrap());
    let secrets = format!("whsec_{} {}", "bmV3".repeat(8), StandIn::WEBHOOK_SECRET);
    let app = TestApp::with_env(&[
        ("ENDCAP_WEBHOOK_URL", &url),
        ("ENDCAP_WEBHOOK_SECRET", &secrets),
        ("HTTP_PROXY", &proxy_url),
    ])
    .await;

    app.put("/v1/categories/c", json!({})).await.ok();
    let mut next = async || {
        tokio::time::timeout(Duration::from_secs(60), requests.recv()).await.unwrap().unwrap()
    };
    let ((refused, signatures), (taken, _)) = (next().await, next().await);
    assert!(signatures == 2 && taken - refused >= Duration::from_secs(3));

    app.put("/v1/categories/c", json!({"name": "Hats"})).await.ok();
    next().await;
    eventually("people are told", async || app.get("/v1/notices").await.text.contains("410 Gone"))
        .await;
    assert!(requests.is_empty());
}
