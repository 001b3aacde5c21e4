use serde_json::{Value, json};

use super::*;

fn figures(page: &Value) -> Vec<String> {
    let text = |item: &Value, field: &str| item[field].as_str().unwrap_or("-").to_owned();
    let line = |item| ["id", "previous", "total", "gain"].map(|field| text(item, field)).join(" ");
    page["items"].as_array().unwrap().iter().map(line).collect()
}

#[tokio::test]
async fn only_staff_can_follow_signals() {
    let app = shop(&[]).await;
    app.storefront.get("/v1/feed?all=true").await.refused(403, "forbidden", "auditor");
}

#[tokio::test]
async fn a_running_period_is_compared_with_as_much_of_the_one_before() {
    let app = shop(&[]).await;
    let signals = [
        sale_at("a", 4, "2025-06-02T09:00:00Z"),
        sale_at("a", 6, "2025-06-04T11:59:00Z"),
        sale_at("a", 30, "2025-06-04T12:01:00Z"),
        sale_at("a", 60, "2025-06-07T12:00:00Z"),
        sale_at("c", 3, "2025-06-03T12:00:00Z"),
        sale("a", 15),
        sale("b", 2),
    ];
    send(&app, &signals).await.ok();
    let trends = async |query: &str| app.get(&format!("/v1/trends?{query}")).await.ok();

    let page = trends("").await;
    assert_eq!(figures(&page), ["a 10 15 0.5", "b 0 2 -"]);
    assert_eq!(page["previous_until"], LAST_WEEK);
    assert_eq!(figures(&trends("by=gain").await), ["b 0 2 -", "a 10 15 0.5", "c 3 0 -1"]);
    assert_eq!(app.all_ids("/v1/trends?by=rise&limit=1").await, letters("abc"));
    assert_eq!(figures(&trends("period=all").await)[0], "a 0 115 -");

    let past = trends("period=day&date=2025-06-05&by=previous").await;
    assert_eq!((figures(&past), &past["previous_until"]), (vec!["a 36 0 -1".into()], &json!(null)));

    app.delete("/v1/products/a").await.ok();
    assert_eq!(trends("").await["items"][0]["deleted"], true);
    assert_eq!(figures(&trends("category=c").await), ["b 0 2 -"]);
    app.get("/v1/trends?category=typo").await.refused(404, "not_found", "typo");
    assert_eq!(app.storefront.get("/v1/trends").await.json()["code"], "forbidden");
}

#[tokio::test]
async fn a_sort_by_gain_gives_the_order_of_the_trends() {
    let app = shop(&[]).await;
    // Last week, a sold only later than this, and c's sale was returned.
    let before = [
        ("a", 9, "2025-06-06T12:00:00Z"),
        ("b", 4, "2025-06-03T12:00:00Z"),
        ("c", 1, "2025-06-02T12:00:00Z"),
        ("c", -1, "2025-06-03T12:00:00Z"),
    ];
    send(&app, &before.map(|(product, value, at)| sale_at(product, value, at))).await.ok();
    send(
        &app,
        &[("a", 2), ("b", 8), ("c", 5), ("e", 3)].map(|(product, value)| sale(product, value)),
    )
    .await
    .ok();
    assert_eq!(app.all_ids("/v1/trends?by=gain").await.concat(), "eab");
    app.apply(
        "c",
        json!({"op": "sort", "by": {"metric": "sales", "period": "week", "by": "gain"}}),
    )
    .await;
    assert_eq!(app.served("c").await.concat(), "eabcd");

    let all = app.all("/v1/trends?by=total").await;
    let newcomers = all.iter().filter(|it| it["new"] == true).map(|it| it["id"].as_str().unwrap());
    assert_eq!(String::from_iter(newcomers), "ea");
}
