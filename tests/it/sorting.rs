use serde_json::json;

use crate::app::{TestApp, letters, numbered};

#[tokio::test]
async fn sorts_by_names_prices_attributes_and_age() {
    let app = TestApp::start().await;
    let products = json!([
        {"id": "a", "name": "item 10", "price": "100", "attributes": {"weight": 10}},
        {"id": "b", "name": "Item 2", "price": "9.50", "attributes": {"weight": "9.5"}},
        {"id": "c", "name": "Éclair"},
    ]);
    app.patch_products(products).await.ok();
    app.patch_products(
        json!([{"id": "d", "name": "zebra", "price": "20", "attributes": {"weight": -1}}]),
    )
    .await
    .ok();
    app.put("/v1/categories/c", json!({})).await.ok();
    app.apply("c", json!({"op": "add", "products": letters("abcd")})).await;

    for (by, order, expected) in [
        ("name", None, "cbad"),
        ("price", Some("asc"), "bdac"),
        ("price", Some("desc"), "adbc"),
        ("weight", None, "dbac"),
        ("attributes.weight", Some("desc"), "abdc"),
        ("newest", None, "dabc"),
    ] {
        app.apply("c", json!({"op": "sort", "by": by, "order": order})).await;
        assert_eq!(app.curated("c").await.concat(), expected, "{by} {order:?}");
    }
    app.change("c", json!({"ops": [{"op": "sort", "by": "colour"}]})).await.refused(
        422,
        "unknown_sort_field",
        "colour",
    );
}

#[tokio::test]
async fn equal_prices_keep_their_order_across_pages() {
    let app = TestApp::start().await;
    let order: Vec<_> = numbered(30).into_iter().rev().collect();
    app.shelve("c", &order).await;
    app.patch_products(order.iter().map(|id| json!({"id": id, "price": "5.00"})).collect())
        .await
        .ok();

    let receipt = app.apply("c", json!({"op": "sort", "by": "price", "order": "desc"})).await;

    assert_eq!(receipt["changed"], 0);
    assert_eq!(app.storefront.all_ids("/v1/categories/c/top?limit=12").await, order);
}

#[tokio::test]
async fn sort_and_copy_keep_pins_and_rewrite_little() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("eabcd")).await;
    app.shelve("other", &letters("xdayb")).await;
    app.apply("c", json!({"op": "pin", "product": "c", "position": 1})).await;

    assert_eq!(app.apply("c", json!({"op": "sort", "by": "name"})).await["changed"], 1);
    assert_eq!(app.served("c").await.concat(), "cabde");

    assert_eq!(app.apply("c", json!({"op": "copy", "from": "other"})).await["changed"], 1);
    assert_eq!(
        (app.curated("c").await.concat(), app.served("c").await.concat()),
        ("dabce".into(), "cdabe".into())
    );
    app.change("c", json!({"ops": [{"op": "copy", "from": "nope"}]})).await.refused(
        422,
        "invalid_input",
        "nope",
    );
}

#[tokio::test]
async fn a_sort_takes_every_field_that_a_recipe_does() {
    let app = TestApp::start().await;
    let sizes = |sizes: [&str; 2], both| json!([{"options": {"Size": sizes[0]}}, {"options": {"Size": sizes[1]}, "in_stock": both}]);
    app.patch_products(json!([
        {"id": "a", "name": "a", "price": 9, "tags": ["x"], "in_stock": false, "launched_at": "2026-01-01T00:00:00Z"},
        {"id": "b", "name": "b", "price": 5, "compare_at_price": 10, "tags": ["z", "m"], "variants": sizes(["40", "36"], false)},
        {"id": "c", "name": "c", "price": 9, "compare_at_price": 10, "variants": sizes(["42", "38"], true), "launched_at": "2026-02-01T00:00:00Z"},
    ]))
    .await
    .ok();
    app.import("category=c&column=attributes.margin=Marge", "id;Marge\na;7,5%\nb;12%\nc;7,25%")
        .await
        .ok();
    app.post(
        "/v1/signals",
        json!({"signals": [{"id": "s", "metric": "sales", "product": "c", "value": 2}]}),
    )
    .await
    .ok();

    for (by, order, expected) in [
        (json!("discount"), Some("desc"), "bca"),
        (json!("tags"), None, "bac"),
        (json!("in_stock"), Some("desc"), "bca"),
        (json!("variants_in_stock"), Some("desc"), "cba"),
        (json!("launched_at"), None, "bca"),
        (json!("options.size"), None, "cba"),
        (json!("attributes.margin"), Some("desc"), "bac"),
        (json!({"metric": "sales", "days": 30}), None, "cab"),
    ] {
        let key = json!({"by": by, "order": order});
        for op in
            [json!({"op": "sort", "by": by, "order": order}), json!({"op": "rank", "rank": [key]})]
        {
            app.apply("c", json!({"op": "arrange", "products": letters("abc")})).await;
            app.apply("c", op.clone()).await;
            assert_eq!(app.curated("c").await.concat(), expected, "{op}");
        }
    }
    app.cli(&["verify"]).await;
}
