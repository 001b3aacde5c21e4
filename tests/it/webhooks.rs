//! The webhook, received by the Standard Webhooks library.

use nix::sys::signal::Signal;
use serde_json::{Value, json};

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
