use serde_json::json;

use super::{feed, field, order, served, shop};

#[tokio::test]
async fn a_feed_that_empties_the_shop_is_in_history_and_is_undone_at_once() {
    let app = shop("ABCD", &[]).await;
    let bad = feed(&app, "ABCD", json!({"published": false, "price": 0})).await;
    feed(&app.colleague("kim").await, "B", json!({"price": 25})).await;
    assert_eq!(served(&app).await, "");
    let write = app.auditor.all("/v1/history/catalog?actor=MAYA&limit=1").await.remove(0);
    assert_eq!(
        json!([
            write["change"],
            write["total"],
            write["unpublished"],
            write["repriced"],
            write["undone"]
        ]),
        json!([bad["id"], 4, 4, 4, false])
    );
    assert_eq!(write["items"][0]["fields"][0], json!({"field": "price", "from": "10", "to": "0"}));

    let path = format!("/v1/changes/{}/undo?dry_run=true", bad["id"].as_str().unwrap());
    assert_eq!(app.post(&path, json!({})).await.ok()["products"], 4);
    assert_eq!(served(&app).await, "");
    let undo = app.undo(&bad).await.ok();
    let top = app.get("/v1/categories/c/top").await.ok();
    assert_eq!(field(top["items"].as_array().unwrap(), "price"), json!(["10", "25", "30", "40"]));
    assert_eq!(app.undo(&bad).await.refused(409, "conflict", "already")["cause"], "already_undone");
    let writes = app.all("/v1/history/catalog?product=B").await;
    assert_eq!(field(&writes[..3], "undone"), json!([false, false, true]));
    assert_eq!(writes[0]["undoes"], bad["id"]);

    app.undo(&undo).await.ok();
    assert_eq!((served(&app).await.as_str(), &app.product("B").await["price"]), ("", &json!("25")));
    app.cli(&["verify"]).await;
}

#[tokio::test]
async fn a_detail_is_that_of_the_last_write_that_stands_in_whatever_sequence_they_are_undone() {
    let app = shop("AB", &[]).await;
    let first = feed(&app, "A", json!({"in_stock": false})).await;
    feed(&app, "A", json!({"in_stock": true})).await;
    feed(&app, "A", json!({"in_stock": false})).await;
    assert_eq!(app.undo(&first).await.ok()["products"], 0);
    assert_eq!(app.product("A").await["in_stock"], false);
    assert_eq!(app.all("/v1/products/A/history?limit=2").await.len(), 4);
    assert_eq!(app.all("/v1/history/catalog?limit=1").await[0]["total"], 0);

    let slips =
        [feed(&app, "B", json!({"price": 0})).await, feed(&app, "B", json!({"price": 1})).await];
    for (slip, price) in slips.iter().zip(["1", "20"]) {
        app.undo(slip).await.ok();
        assert_eq!(app.product("B").await["price"], price);
    }
    app.cli(&["verify"]).await;
}

#[tokio::test]
async fn undoing_a_write_to_variants_keeps_later_ones_and_the_price_follows() {
    let app = shop("A", &[]).await;
    feed(&app, "A", json!({"variants": [{"sku": "S", "price": 10}, {"sku": "M", "price": 20}]}))
        .await;
    let patch = async |variants| {
        let request = app
            .request(reqwest::Method::PATCH, "/v1/variants")
            .json(&json!({"variants": variants}));
        crate::app::Reply::to(request).await.ok()["change"].take()
    };
    let slip = patch(json!([{"sku": "S", "price": 1}])).await;
    patch(json!([{"sku": "M", "price": 5}])).await;
    assert!(patch(json!([{"sku": "M", "price": 5}])).await.is_null());
    app.undo(&json!({"id": slip})).await.ok();
    let product = app.product("A").await;
    assert_eq!(
        json!([product["price"], field(product["variants"].as_array().unwrap(), "price")]),
        json!(["5", ["10", "5"]])
    );
}

#[tokio::test]
async fn an_import_of_prices_alone_is_listed_under_historys_filters() {
    let app = shop("AB", &[]).await;
    app.stock(&["X".into()]).await;
    let import = app.import("", "id,price\nA,1000\nB,2000").await.ok();
    for (query, count) in [
        ("automatic=false", 1),
        ("automatic=true", 2),
        ("category=c", 2),
        ("q=Product+X", 1),
        ("actor=kim", 0),
    ] {
        assert_eq!(
            app.all(&format!("/v1/history/catalog?limit=1&{query}")).await.len(),
            count,
            "{query}"
        );
    }
    assert_eq!(app.all("/v1/history/catalog?automatic=false").await[0]["change"], import["id"]);
    app.undo(&import).await.ok();
    assert_eq!(
        (order(&app).await.as_str(), &app.product("A").await["price"]),
        ("AB", &json!("10"))
    );
}
