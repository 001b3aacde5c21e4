//! The whole served order: as ids, and as a sheet.

use reqwest::Method;
use serde_json::json;

use crate::app::{Reply, TestApp, letters, numbered};

/// Serves e, a, d, f, then the sold-out b.
async fn shelf_with_everything() -> TestApp {
    let app = TestApp::start().await;
    app.shelve("c", &letters("abcdefg")).await;
    app.put("/v1/categories/c", json!({"sold_out": "sink"})).await.ok();
    app.patch_products(json!([{"id": "b", "in_stock": false}, {"id": "g", "published": false}]))
        .await
        .ok();
    app.apply("c", json!({"op": "pin", "product": "e", "position": 1})).await;
    app.apply("c", json!({"op": "hide", "products": ["c"]})).await;
    app
}

#[tokio::test]
async fn a_storefront_reads_the_whole_served_order_and_revalidates_it() {
    let app = shelf_with_everything().await;
    let path = "/v1/categories/c/order";
    let first = app.storefront.get(path).await;
    assert_eq!(first.ok(), json!({"version": app.version("c").await, "ids": letters("eadfb")}));
    let again = async || {
        let request = app.storefront.request(Method::GET, path);
        Reply::to(request.header("if-none-match", first.header("etag").unwrap())).await
    };

    app.put("/v1/products/a", json!({"price": "5"})).await.ok();
    assert_eq!(again().await.status, 304);
    app.send_to("c", "f", json!("top")).await;
    assert_eq!(again().await.ok()["ids"], json!(letters("efadb")));
    app.storefront.get("/v1/categories/none/order").await.refused(404, "not_found", "none");

    app.shelve("long", &numbered(2_500)).await;
    app.apply("long", json!({"op": "pin", "product": "p7", "position": 9_000})).await;
    assert_eq!(
        app.get("/v1/categories/long/order").await.ok()["ids"],
        json!(app.served("long").await)
    );
}

#[tokio::test]
async fn the_guides_query_filters_in_the_served_order() {
    let app = shelf_with_everything().await;
    let guide = include_str!("../../docs/storefront.md");
    let query = guide.split("```sql").nth(1).unwrap().split("```").next().unwrap();
    let shop = app.stores.sql().await;
    let own_table = "CREATE TEMP TABLE products AS SELECT id, id AS name, CASE id WHEN 'a' THEN 'Other' ELSE 'Acme' END AS brand
                     FROM unnest(string_to_array('abcdefg', NULL)) id";
    shop.batch_execute(own_table).await.unwrap();

    let order = app.storefront.get("/v1/categories/c/order").await.ok();
    let ids: Vec<String> = serde_json::from_value(order["ids"].clone()).unwrap();
    let rows = shop.query(query, &[&ids, &"Acme"]).await.unwrap();
    assert_eq!(rows.iter().map(|row| row.get(0)).collect::<Vec<String>>(), letters("edfb"));
}

#[tokio::test]
async fn the_served_order_is_exported_as_a_sheet() {
    let app = shelf_with_everything().await;
    let sheet = app.cli(&["export", "--category", "c", "--order", "served"]).await;
    let rows: Vec<_> = sheet.lines().skip(1).map(|line| &line[..3]).collect();
    assert_eq!(rows, ["1,e", "2,a", "3,d", "4,f", "5,b"]);
    let download = app.auditor.get("/v1/categories/c/export?order=served").await;
    assert_eq!(download.text.trim_start_matches('\u{feff}'), sheet.trim_start_matches('\u{feff}'));
    assert!(download.header("content-disposition").unwrap().contains("-served.csv"));
}
