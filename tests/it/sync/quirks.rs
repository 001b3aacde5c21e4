//! The ways in which a live Shopify is less tidy than its schema.

use serde_json::json;

use super::Pair;
use crate::app::{eventually, letters, numbered};

#[tokio::test]
async fn a_variant_that_is_not_in_the_online_store_is_left_out() {
    let it = Pair::start().await;
    let outlet = json!({"sku": "outlet", "price": "1.00", "inOnlineStore": false});
    let products = json!([
        {"handle": "a", "variants": [outlet, {"sku": "web", "availableForSale": false}]},
        {"handle": "b", "variants": [outlet]},
    ]);
    it.shop.control("addProducts", json!({"products": products})).await;
    let offer = async |id| {
        let product = it.product(id).await;
        json!([
            product["price"],
            product["in_stock"],
            product["variants"].as_array().unwrap().len()
        ])
    };
    let scopes = ["write_products", "read_orders", "read_publications"];
    it.shop.set(json!({"scopes": scopes[..2]})).await;
    assert!(it.sync().await.contains("give the app the scope read_publications"));
    assert_eq!(offer("a").await, json!(["1.00", true, 2]));

    it.shop.set(json!({"scopes": scopes})).await;
    assert!(!it.sync().await.contains("Warning"));
    assert_eq!(offer("a").await, json!(["10.00", false, 1]));
    assert_eq!(offer("b").await, json!([null, false, 0]));
}

#[tokio::test]
async fn a_shop_that_fails_on_large_pages_is_asked_for_smaller_ones() {
    for overload in [json!("TIMEOUT"), json!("INTERNAL_SERVER_ERROR"), json!(504)] {
        let it = Pair::start().await;
        it.shop.shelve("c", &numbered(300)).await;
        it.shop.set(json!({"largestPage": 100, "overload": overload})).await;
        it.sync().await;
        assert_eq!(it.curated("c").await, numbered(300), "{overload}");
    }
}

#[tokio::test]
async fn a_count_that_lags_stops_neither_a_removal_nor_a_push() {
    let it = Pair::start().await;
    it.shop.shelve("c", &letters("abcd")).await;
    it.sync().await;
    it.shop.set_members("c", &letters("abd")).await;
    it.shop.set(json!({"countLag": 1})).await;
    it.send_to("c", "d", json!("top")).await;
    it.switch_push("c", true).await;
    it.sync().await;
    assert_eq!(it.storefront.served("c").await, letters("dab"));
    assert_eq!(it.shop.showing("c").await, letters("dab"));
}

#[tokio::test]
async fn an_order_is_not_called_live_or_on_its_way_when_it_is_neither() {
    let it = Pair::serving(&numbered(8)).await;
    let status = async || it.get("/v1/categories/c/shopify").await.ok();
    let becomes = async |state| eventually(state, async || status().await["state"] == state).await;
    it.switch_push("c", true).await;
    becomes("live").await;

    it.shop.set(json!({"hangs": true})).await;
    let before = it.shop.seen("requests").await.as_i64().unwrap();
    it.send_to("c", "p7", json!("top")).await;
    becomes("failed").await;
    assert!(
        status().await["error"].as_str().unwrap().ends_with("did not answer (it took too long)")
    );
    assert!(it.shop.seen("requests").await.as_i64().unwrap() - before <= 3);
    it.shop.set(json!({"hangs": false})).await;
    becomes("live").await;

    // This is a mass removal, so the category stays for now.
    it.shop.control("deleteCollection", json!("c")).await;
    assert_eq!(it.sync_now().await["held"]["collections"], 1);
    becomes("failed").await;
    assert!(status().await["error"].as_str().unwrap().contains("it was deleted there"));

    it.shop.control("shutDown", json!(null)).await;
    let error = it.sync_now().await["connection"]["error"].to_string();
    assert!(error.contains("(the connection was refused)"), "{error}");
}
