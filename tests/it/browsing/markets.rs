use chrono::{DurationRound, TimeDelta, Utc};
use reqwest::Method;
use serde_json::{Value, json};

use super::{TOP, page, patch, stock};
use crate::app::{Reply, TestApp, ids};

async fn first_in_sweden(app: &TestApp) -> Value {
    let item = app.storefront.get(&format!("{TOP}?market=se")).await.ok()["items"][0].take();
    json!([item["name"], item["price"], item["currency"], item["in_stock"]])
}

#[tokio::test]
async fn a_market_has_its_own_fields_over_the_one_order() {
    let app = TestApp::start().await;
    stock(&app, "ABCD").await;
    app.put("/v1/categories/c", json!({"sold_out": "sink"})).await.ok();
    app.apply("c", json!({"op": "pin", "product": "D", "position": 2})).await;
    let (version, own) = (app.version("c").await, json!(["Product A", "10", "EUR", true]));
    let rows = json!([{"id": "A", "name": "Vante", "price": 115}, {"id": "B", "in_stock": false}]);
    let write = patch(&app, "products", "market=se", rows).await.ok();
    assert_eq!(
        [page(&app.storefront, "").await, page(&app.storefront, "market=se").await],
        ["ADBC", "ADCB"]
    );
    assert_eq!(first_in_sweden(&app).await, json!(["Vante", "115", "SEK", true]));
    assert_eq!(app.version("c").await, version);
    let tops = app.storefront.get("/v1/top?categories=c&market=se").await.ok();
    assert_eq!(ids(&tops["items"][0]).concat(), "ADCB");

    let undo = app.undo(&json!({"id": write["change"]})).await.ok();
    assert_eq!(first_in_sweden(&app).await, own);
    app.undo(&undo).await.ok();
    app.put("/v1/products/A", json!({"name": "Product A", "price": 10, "currency": "EUR"}))
        .await
        .ok();
    app.put("/v1/markets/se", json!({"currency": "NOK"})).await.ok();
    assert_eq!(first_in_sweden(&app).await, json!(["Vante", "115", "SEK", true]));
    patch(&app, "products", "market=se", json!([{"id": "A", "name": null, "price": null}]))
        .await
        .ok();
    assert_eq!(first_in_sweden(&app).await, own);

    app.delete("/v1/markets/se").await.ok();
    app.storefront.get(&format!("{TOP}?market=se")).await.refused(404, "not_found", "se");
    app.put("/v1/markets/se", json!({"currency": "SEK"})).await.ok();
    assert_eq!(page(&app.storefront, "market=se").await, "ADBC");
    app.cli(&["verify"]).await;
}

#[tokio::test]
async fn a_write_to_a_market_makes_no_product_and_moves_none() {
    let app = TestApp::start().await;
    stock(&app, "AB").await;
    let feed = "id\ttitle\tprice\tavailability\tproduct_type\tlink\n\
                B\tMössa\t230 SEK\tin stock\tHats\thttps://shop.example/b\n\
                A\tVante\t115 SEK\tout of stock\tHats\thttps://shop.example/a\n\
                Z\tSkida\t900 SEK\tin stock\tSkis\thttps://shop.example/z\n";
    let import = async |query: &str, feed: String| {
        Reply::to(app.request(Method::POST, &format!("/v1/imports?{query}")).body(feed)).await
    };
    import("market=se&complete=true", feed.into()).await.refused(
        422,
        "invalid_input",
        "`complete`",
    );
    import("market=se", feed.replace("SEK", "NOK")).await.refused(422, "invalid_input", "NOK");
    import("market=se", feed.into()).await.ok();
    assert_eq!(first_in_sweden(&app).await, json!(["Vante", "115", "SEK", false]));
    assert_eq!(app.get(TOP).await.ok()["items"][0]["name"], "Product A");
    patch(&app, "products", "market=se", json!([{"id": "Z", "name": "Skida"}])).await;
    assert_eq!(
        [
            app.all_ids("/v1/products?").await.concat(),
            app.all_ids("/v1/categories?").await.concat()
        ],
        ["AB", "c"]
    );
    patch(&app, "products", "market=se", json!([{"id": "A", "tags": []}])).await.refused(
        422,
        "invalid_input",
        "tags",
    );
    patch(&app, "products", "market=no", json!([{"id": "A"}])).await.refused(
        404,
        "not_found",
        "market",
    );
    app.put("/v1/markets/no", json!({})).await.refused(422, "invalid_input", "`currency`");
}

#[tokio::test]
async fn the_past_is_told_as_the_market_saw_it() {
    let app = TestApp::start().await;
    let (past, market) = (app.stores.past().await, "se".parse().unwrap());
    let start = Utc::now().duration_trunc(TimeDelta::days(1)).unwrap() - TimeDelta::days(3);
    let hour = |n| start + TimeDelta::hours(n);
    app.put("/v1/markets/se", json!({"currency": "SEK"})).await.ok();
    past.products(hour(0), json!([{"id": "A", "name": "A"}, {"id": "B", "name": "B"}])).await;
    past.settings(hour(0), "c", json!({"sold_out": "hide"})).await;
    past.change(hour(0), "c", json!([{"op": "add", "products": ["A", "B"]}])).await;
    past.change(hour(1), "c", json!([{"op": "pin", "product": "B", "position": 1}])).await;
    for (at, in_stock) in [(2, json!(false)), (5, Value::Null)] {
        let batch =
            serde_json::from_value(json!({"products": [{"id": "B", "in_stock": in_stock}]}))
                .unwrap();
        past.0.catalog.patch_market_products(&past.at(hour(at)), &market, batch).await.unwrap();
    }
    past.change(hour(9), "c", json!([{"op": "unpin", "product": "B"}])).await;

    let span = format!("from={:?}&to={:?}", hour(1), hour(9));
    for (market, then, hours) in [("", "BA", 8), ("market=se&", "A", 5)] {
        assert_eq!(page(&app.auditor, &format!("{market}at={:?}", hour(3))).await, then);
        let exposure =
            app.auditor.get(&format!("/v1/categories/c/exposure?{market}{span}&top=1")).await.ok();
        assert_eq!(
            json!([exposure["items"][0]["id"], exposure["items"][0]["seconds"].as_f64()]),
            json!(["B", 3600.0 * f64::from(hours)])
        );
        let placements = app.auditor.get(&format!("/v1/placements?{market}{span}")).await.ok();
        assert_eq!(
            placements["items"][0]["delivered_seconds"].as_f64(),
            Some(3600.0 * f64::from(hours)),
            "{placements}"
        );
    }
}

#[tokio::test]
async fn a_write_in_a_market_alters_no_more_than_it_says() {
    let app = TestApp::start().await;
    stock(&app, "A").await;
    let variants = ["S", "M"].map(|size| json!({"sku": size, "options": {"Size": size}}));
    app.patch_products(json!([{"id": "A", "variants": variants}])).await.ok();
    patch(&app, "products", "market=se", json!([{"id": "A", "in_stock": false, "price": 700}]))
        .await
        .ok();
    patch(&app, "variants", "market=se", json!([{"sku": "S", "in_stock": true}])).await.ok();
    assert_eq!(
        [
            page(&app, "market=se&options.Size=S").await,
            page(&app, "market=se&options.Size=M").await
        ],
        ["A", ""]
    );
    app.put("/v1/markets/se", json!({"currency": "NOK"})).await.ok();
    patch(&app, "products", "market=se", json!([{"id": "A", "compare_at_price": 900}])).await.ok();
    assert_eq!(first_in_sweden(&app).await, json!(["Product A", "700", "SEK", true]));
}

#[tokio::test]
async fn a_bad_feed_for_a_market_is_a_notice_that_names_it() {
    let app = TestApp::start().await;
    stock(&app, "AB").await;
    for (price, expected) in [
        (115, vec![]),
        (1, vec!["One change by maya repriced 2 of the 2 products in the market “Sweden”."]),
        (115, vec![]),
    ] {
        patch(
            &app,
            "products",
            "market=se",
            json!([{"id": "A", "price": price}, {"id": "B", "price": price}]),
        )
        .await
        .ok();
        let notices = app.all("/v1/notices?").await;
        assert_eq!(Vec::from_iter(notices.iter().map(|it| it["text"].as_str().unwrap())), expected);
    }
}
