//! Midnight, and a shop that changes its time zone.

use nix::sys::signal::Signal;

use super::{BOTH, in_redis, ranking, sale, sale_at, send, set_clock, shop, totals};
use crate::app::eventually;

#[tokio::test]
async fn at_the_shops_midnight_periods_move_on_and_the_past_leaves_redis() {
    let app = shop(&[("ENDCAP_TIMEZONE", "Asia/Seoul")]).await;
    // The last minute of a day, a week and a month there.
    set_clock(&app.stores, "2025-08-31T14:59:00Z").await;
    send(&app, &[sale("a", 2), sale_at("b", 1, "2025-08-31T15:00:00Z")]).await.ok();
    for path in BOTH {
        assert_eq!(ranking(&app, path).await, "1a");
    }

    set_clock(&app.stores, "2025-08-31T15:00:00Z").await;
    eventually("Redis has moved on", async || in_redis(&app.stores, "day:total").await == "b")
        .await;
    for path in BOTH {
        for period in ["day", "week", "month"] {
            for (rest, expected) in [("", "1b"), ("&by=previous", "1a"), ("&date=2025-08-31", "1a")]
            {
                let path = format!("{path}?period={period}{rest}");
                assert_eq!(ranking(&app, &path).await, expected, "{path}");
            }
        }
    }

    set_clock(&app.stores, "2025-11-01T00:00:00Z").await;
    let keys = async || {
        let mut keys: Vec<String> = app.stores.redis.query(&["KEYS", "ranking:metric:*"]).await;
        keys.sort();
        keys.join(" ").replace("ranking:metric:{sales}:", "")
    };
    eventually("only all time is left", async || keys().await == "all:total details seal").await;
    assert_eq!(totals(&app, "period=all").await, "a=2 b=1");
    assert_eq!(totals(&app, "period=day&date=2025-08-31").await, "a=2");
    app.cli(&["verify"]).await;
}

#[tokio::test]
async fn a_new_time_zone_recounts_every_period() {
    let mut app = shop(&[]).await;
    let signals = [sale_at("a", 2, "2025-06-09T03:00:00Z"), sale("b", 1)];
    send(&app, &signals).await.ok();
    assert_eq!(totals(&app, "").await, "a=2 b=1");

    let moved = app.stores.serve(&[("ENDCAP_TIMEZONE", "America/New_York")]).await;
    let api = app.at(&moved);
    assert_eq!(totals(&api, "").await, "b=1");
    assert_eq!(totals(&api, "period=day&date=2025-06-08").await, "a=2");

    // The instance that is being replaced counts in the new zone too.
    send(&app, &[sale_at("c", 5, "2025-06-09T03:59:59Z")]).await.ok();
    assert_eq!(totals(&app, "date=2025-06-08").await, "c=5 a=2");
    app.instance.stop(Signal::SIGKILL).await;
    assert_eq!(send(&api, &signals).await.ok()["counted"], 0);
    eventually("Redis follows", async || in_redis(&app.stores, "week:previous").await == "ca")
        .await;
    app.cli(&["verify"]).await;
}
