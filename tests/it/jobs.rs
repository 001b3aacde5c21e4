//! The job runner, on a clock that the test sets.

use chrono::{TimeDelta, Utc};
use endcap::jobs::EXPIRY;
use serde_json::json;

use crate::app::{TestApp, eventually, letters, numbered};

#[tokio::test]
async fn work_that_fails_is_tried_again_after_growing_pauses_and_holds_up_no_other() {
    let app = TestApp::start().await;
    // A retry that is much further off is taken for the work of a wrong clock.
    let end = Utc::now() + TimeDelta::seconds(110);
    for category in ["broken", "sound"] {
        app.shelve(category, &letters("ab")).await;
        app.apply(category, json!({"op": "hide", "products": ["a"], "until": end})).await;
    }
    let (shop, sql) = (app.stores.shop().await, app.stores.sql().await);
    let refuse = "ALTER TABLE changes ADD CONSTRAINT broken CHECK (category <> 'broken') NOT VALID";
    sql.batch_execute(refuse).await.unwrap();
    let attempts_by = async |milliseconds| {
        shop.clock.set(Some(end + TimeDelta::milliseconds(milliseconds)));
        EXPIRY.run_due(&shop).await;
        app.count("SELECT coalesce(sum(attempts), 0) FROM job_failures").await
    };
    let hidden = async || app.count("SELECT count(*) FROM members WHERE hidden").await;

    assert_eq!((attempts_by(-1).await, hidden().await), (0, 2));
    for (milliseconds, attempts) in [(0, 1), (499, 1), (500, 2), (1_499, 2), (1_500, 3)] {
        assert_eq!((attempts_by(milliseconds).await, hidden().await), (attempts, 1));
    }
    let error: String = sql.query_one("SELECT error FROM job_failures", &[]).await.unwrap().get(0);
    assert!(error.contains("check constraint"), "{error}");

    sql.batch_execute("ALTER TABLE changes DROP CONSTRAINT broken").await.unwrap();
    assert_eq!((attempts_by(3_500).await, hidden().await), (0, 0));
}

#[tokio::test]
async fn statistics_are_refreshed_after_a_bulk_write() {
    let app = TestApp::start().await;
    app.stock(&numbered(6_000)).await;
    let analyzed = "SELECT count(last_analyze) FROM pg_stat_user_tables WHERE relname = 'products'";
    eventually("it is analyzed", async || app.count(analyzed).await == 1).await;
    eventually("nothing is due", async || app.count("SELECT count(*) FROM bulk_writes").await == 0)
        .await;
}
