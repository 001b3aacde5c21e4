//! Finding products and categories by what people type, and names that can be told apart.

use serde_json::json;

use crate::app::{TestApp, numbered};

#[tokio::test]
async fn every_word_matches_in_any_sequence_and_exact_matches_come_first() {
    let app = TestApp::start().await;
    let ids = ["A-SKU-12", "SKU-124", "SKU-12", "B"].map(String::from);
    app.shelve("c", &ids).await;
    app.patch_products(json!([{"id": "B", "name": "Glove, by Burton"}])).await.ok();
    let plan = app.post("/v1/categories/c/plans", json!({"name": "p", "ops": []})).await.ok();
    let planned = format!("/v1/plans/{}/products", plan["id"].as_str().unwrap());

    for list in ["/v1/products", "/v1/categories/c/products", &planned] {
        let found = async |text: &str| app.all_ids(&format!("{list}?limit=1&q={text}")).await;
        assert_eq!(found("sku-12").await, ["SKU-12", "A-SKU-12", "SKU-124"], "{list}");
        assert_eq!(found("burton+GLOVE").await, ["B"], "{list}");
        assert!(found("burton+mitten").await.is_empty(), "{list}");
    }
    app.put("/v1/categories/z", json!({"name": "Warm hats"})).await.ok();
    app.put("/v1/categories/y", json!({"name": "Hats, warm"})).await.ok();
    assert_eq!(app.all_ids("/v1/categories?limit=1&q=warm+hats").await, ["z", "y"]);
}

#[tokio::test]
async fn a_blank_name_is_refused_with_its_field() {
    let app = TestApp::start().await;
    for path in ["/v1/products/p", "/v1/categories/c"] {
        let reply = app.put(path, json!({"name": " \u{a0}\t"})).await;
        let problem = reply.refused(422, "invalid_input", "blank");
        assert_eq!([&problem["field"], &problem["rule"]], ["name", "cannot be blank"]);
    }
}

#[tokio::test]
async fn a_common_word_still_counts_beside_a_rare_one() {
    let app = TestApp::start().await;
    app.stock(&numbered(300)).await;
    app.stores.sql().await.batch_execute("ANALYZE products").await.unwrap();
    let zebras = json!([{"id": "a", "name": "Zebra product"}, {"id": "b", "name": "Zebra"}]);
    app.patch_products(zebras).await.ok();

    assert_eq!(app.all_ids("/v1/products?q=product+zebra").await, ["a"]);
}
