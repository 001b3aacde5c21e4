//! Ties, gains, neighbours and pages, by worked examples.

use serde_json::{Value, json};

use super::{BOTH, LAST_WEEK, fills, in_redis, ranking, ranks, sale, sale_at, send, shop, totals};
use crate::app::ids;

#[tokio::test]
async fn equal_values_share_a_rank_and_list_by_the_bytes_of_their_ids() {
    let app = shop(&[]).await;
    let odd = ["Z", "é", "gid://1"].map(String::from);
    app.stock(&odd).await;
    app.apply("c", json!({"op": "add", "products": odd})).await;
    let tied = ["é", "b", "Z", "gid://1"].map(|product| sale(product, 2));
    send(&app, &[&tied[..], &[sale("e", 3), sale("a", -1)]].concat()).await.ok();

    for path in BOTH {
        let paged = app.all(&format!("{path}?limit=2")).await;
        assert_eq!(ranks(&json!(paged)), "1e 2Z 2b 2gid://1 2é 6a");
        let around = async |product: &str| {
            let found = app.get(&format!("{path}/{product}")).await.ok();
            [ranks(&found["above"]), ranks(&json!([found])), ranks(&found["below"])].join("|")
        };
        assert_eq!(around("gid%3A%2F%2F1?neighbours=1").await, "2b|2gid://1|2é");
        assert_eq!(around("e").await, "|1e|2Z 2b");
        assert_eq!(around("a?neighbours=0").await, "|6a|");
        app.get(&format!("{path}/d")).await.refused(404, "not_found", r#""d" has no rank"#);
    }
}

#[tokio::test]
async fn a_gain_needs_a_positive_previous_total() {
    let app = shop(&[]).await;
    let before = [("a", 4), ("b", 2), ("c", 0), ("d", -1)];
    send(&app, &before.map(|(product, value)| sale_at(product, value, LAST_WEEK))).await.ok();
    send(&app, &[sale("a", 5), sale("c", 9), sale("d", 8), sale("e", 7)]).await.ok();

    for path in BOTH {
        assert_eq!(ranking(&app, &format!("{path}?by=total")).await, "1c 2d 3e 4a");
        assert_eq!(ranking(&app, &format!("{path}?by=previous")).await, "1a 2b 3c 4d");
        assert_eq!(ranking(&app, &format!("{path}?by=gain")).await, "1a 2b");
        assert_eq!(ranking(&app, &format!("{path}?by=gain&period=all")).await, "");
    }
    let figures = |id, total, previous, gain: Value| json!({"id": id, "total": total, "previous": previous, "gain": gain});
    assert_eq!(
        app.get("/v1/totals?product=b&product=a&product=d&product=x").await.ok()["items"],
        json!([
            figures("b", "0", "2", json!("-1")),
            figures("a", "5", "4", json!("0.25")),
            figures("d", "8", "-1", Value::Null),
            figures("x", "0", "0", Value::Null),
        ])
    );

    send(&app, &[sale_at("a", -4, LAST_WEEK)]).await.ok();
    assert_eq!(in_redis(&app.stores, "week:gain").await, "b");
}

#[tokio::test]
async fn a_late_signal_restates_its_period_for_a_deleted_product_too() {
    let app = shop(&[]).await;
    send(&app, &[sale_at("a", 2, LAST_WEEK), sale_at("b", 1, LAST_WEEK)]).await.ok();
    assert_eq!(totals(&app, "date=2025-06-08").await, "a=2 b=1");
    app.delete("/v1/products/b").await.ok();

    send(&app, &[sale_at("b", 5, LAST_WEEK)]).await.ok();

    assert_eq!(totals(&app, "date=2025-06-08").await, "b=6 a=2");
    assert_eq!(totals(&app, "").await, "");
    assert_eq!(ranking(&app, "/v1/leaders?by=previous").await, "1b 2a");
    let page = app.get("/v1/categories/c/leaders?date=2025-06-08").await.ok();
    assert_eq!(ids(&page), ["a"]);
    assert_eq!([&page["from"], &page["to"]], ["2025-06-02", "2025-06-08"]);
}

#[tokio::test]
async fn a_page_is_cached_until_a_signal_a_product_or_its_category_changes() {
    let app = shop(&[]).await;
    assert_eq!(ranking(&app, BOTH[1]).await, "");
    send(&app, &[sale("a", 2), sale("b", 1)]).await.ok();
    let both = async || [ranking(&app, BOTH[0]).await, ranking(&app, BOTH[1]).await];
    assert_eq!(both().await, ["1a 2b"; 2]);

    let filled = fills(&app).await;
    both().await;
    assert_eq!(fills(&app).await, filled);

    send(&app, &[sale("b", 2)]).await.ok();
    assert_eq!(both().await, ["1b 2a"; 2]);
    app.apply("c", json!({"op": "remove", "products": ["b"]})).await;
    assert_eq!(both().await, ["1b 2a", "1a"]);
    app.put("/v1/products/a", json!({"name": "Renamed"})).await.ok();
    for path in BOTH {
        assert!(app.get(path).await.text.contains("Renamed"), "{path}");
    }
}

#[tokio::test]
async fn a_bad_query_names_its_fault() {
    let app = shop(&[]).await;
    for query in
        ["period=year", "by=rank", "date=soon", "date=%2B99999-01-01", "limit=0", "metric="]
    {
        let name = query.split_once('=').unwrap().0;
        app.get(&format!("/v1/leaders?{query}")).await.refused(422, "invalid_input", name);
    }
    app.get("/v1/categories/nope/leaders").await.refused(404, "not_found", "nope");
    for date in ["0001-01-01", "9999-12-31"] {
        assert_eq!(totals(&app, &format!("date={date}")).await, "");
    }
}
