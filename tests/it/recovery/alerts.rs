use nix::sys::signal::Signal;
use serde_json::json;

use super::{feed, shop};
use crate::{
    app::{StandIn, eventually},
    campaigns::pin,
};

#[tokio::test]
async fn each_notice_is_told_once_across_instances_failures_restarts_and_flickers() {
    let chat = StandIn::start().await;
    let url = format!("{}/chat/hush", chat.url);
    let env = [("ENDCAP_ALERT_URL", &*url)];
    let mut app = shop("ABCDEFGHIJ", &env).await;
    let mut other = app.stores.serve(&env).await;
    let alerts = async || serde_json::from_value::<Vec<String>>(chat.seen("alerts").await).unwrap();
    chat.set(json!({"hookFailures": 2})).await;
    app.apply("c", pin("A", 1)).await;
    feed(&app, "A", json!({"name": "<!channel> @all", "in_stock": false})).await;
    eventually("it is told", async || {
        app.count("SELECT count(*) FROM alerts WHERE due_at IS NULL").await == 1
    })
    .await;
    assert!(alerts().await[0].contains("“&lt;!channel&gt; @\u{200b}all”"), "{:?}", alerts().await);

    for (in_stock, gone) in [(true, 1), (false, 0)] {
        feed(&app, "A", json!({"in_stock": in_stock})).await;
        eventually("that is seen", async || {
            app.count("SELECT count(gone_at) FROM alerts").await == gone
        })
        .await;
    }
    let logs = app.instance.log() + &other.log();
    assert!(logs.contains("ENDCAP_ALERT_URL answered 500") && !logs.contains("hush"), "{logs}");
    app.instance.stop(Signal::SIGKILL).await;
    other.stop(Signal::SIGKILL).await;
    let (first, _second) = tokio::join!(app.stores.serve(&env), app.stores.serve(&env));
    feed(&app.at(&first), "BCD", json!({"price": 0})).await;
    eventually("the next is told", async || {
        app.count("SELECT count(*) FROM alerts WHERE due_at IS NULL").await == 2
    })
    .await;
    assert_eq!(alerts().await[1..], ["One change by maya repriced 3 of the 10 products."]);

    let output =
        app.stores.command().arg("serve").env("ENDCAP_ALERT_URL", "hush").output().await.unwrap();
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(complaint.contains("ENDCAP_ALERT_URL") && !complaint.contains("hush"), "{complaint}");
}
