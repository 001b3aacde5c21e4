//! Sorting a category by a metric.

use serde_json::json;

use super::{LAST_WEEK, sale, sale_at, send, set_clock, shop};
use crate::app::{eventually, ids};

#[tokio::test]
async fn a_sort_puts_the_best_first_keeps_ties_in_order_and_the_unranked_last() {
    let app = shop(&[]).await;
    let earlier =
        [("e", 9), ("b", 1)].map(|(id, value)| sale_at(id, value, "2025-06-03T12:00:00Z"));
    let now = [sale("d", 5), sale("c", 2), sale("b", 2)];
    send(&app, &[&earlier[..], &now].concat()).await.ok();

    for (by, order, expected) in [
        (json!({"metric": "sales", "period": "week"}), None, "dbcae"),
        (json!({"metric": "sales", "period": "day"}), Some("asc"), "bcdae"),
        (json!({"metric": "sales", "period": "all"}), Some("desc"), "edbca"),
        (json!({"metric": "sales", "period": "week", "by": "gain"}), None, "dcbea"),
    ] {
        app.apply("c", json!({"op": "sort", "by": by, "order": order})).await;
        assert_eq!(app.served("c").await.concat(), expected, "{by} {order:?}");
    }
    for (by, code, naming) in [
        (json!({"metric": "slaes", "period": "week"}), "unknown_sort_field", "slaes"),
        (json!({"metric": "sales", "period": "year"}), "invalid_input", "day, week, month or all"),
    ] {
        app.change("c", json!({"ops": [{"op": "sort", "by": by}]}))
            .await
            .refused(422, code, naming);
    }
}

#[tokio::test]
async fn a_plan_sorts_by_the_figures_of_the_moment_it_starts() {
    let app = shop(&[]).await;
    send(&app, &[sale_at("e", 1, LAST_WEEK), sale("c", 1)]).await.ok();
    let sort = json!({"op": "sort", "by": {"metric": "sales", "period": "week", "by": "previous"}});
    let (monday, tuesday) = ("2025-06-16T00:00:00Z", "2025-06-17T00:00:00Z");
    let plan = json!({"name": "Hits", "ops": [sort], "starts_at": monday, "ends_at": tuesday});
    let plan = app.post("/v1/categories/c/plans", plan).await.ok();
    let preview = format!("/v1/plans/{}/preview", plan["id"].as_str().unwrap());
    assert_eq!(ids(&app.get(&preview).await.ok()).concat(), "eabcd");

    send(&app, &[sale("d", 2)]).await.ok();
    for (time, expected) in [(monday, "dcabe"), (tuesday, "abcde")] {
        set_clock(&app.stores, time).await;
        eventually(expected, async || app.served("c").await.concat() == expected).await;
    }
}
