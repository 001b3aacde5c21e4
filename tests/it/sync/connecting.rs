use serde_json::json;

use super::Pair;
use crate::app::{StandIn, TestApp, letters, numbered};

#[tokio::test]
async fn each_wrong_setting_names_its_cure_and_no_secret() {
    let it = Pair::start().await;
    it.shop.shelve("c", &letters("ab")).await;
    let only_token = |token| vec![("SHOPIFY_CLIENT_ID", ""), ("SHOPIFY_ACCESS_TOKEN", token)];
    for (env, habits, cure) in [
        (vec![("SHOPIFY_CLIENT_SECRET", "shpss_wrong")], json!({}), "copy both again"),
        (vec![("SHOPIFY_CLIENT_SECRET", "")], json!({}), "set both SHOPIFY_CLIENT_ID and"),
        (vec![("SHOPIFY_SHOP", "shpss_misplaced")], json!({}), "NAME.myshopify.com"),
        (only_token("shpat_wrong"), json!({}), "refused SHOPIFY_ACCESS_TOKEN"),
        (vec![], json!({"status": 404}), "there is no shop at"),
        (vec![], json!({"status": 402}), "frozen"),
        (vec![], json!({"status": null, "grantError": "shop_not_permitted"}), "organization"),
        (vec![], json!({"grantError": null, "scopes": []}), "the scope read_products"),
    ] {
        it.shop.set(habits).await;
        let (succeeded, printed) = it.try_sync(&[], &env).await;
        assert!(!succeeded && printed.contains(cure), "{cure:?} is not in:\n{printed}");
        assert!(!printed.contains("shpss_") && !printed.contains("shpat_"), "{printed}");
    }

    it.shop.set(json!({"scopes": ["read_products", "read_orders"], "version": "2027-01"})).await;
    let (succeeded, printed) = it.try_sync(&[], &only_token("shpat_a-permanent-token")).await;
    assert!(
        succeeded && printed.contains("API version 2027-01") && printed.contains("write_products"),
        "{printed}"
    );
    it.send_to("c", "b", json!("top")).await;
    it.switch_push("c", true).await;
    it.sync_fails("push of c: Shopify denies the app access; give it the scope write_products")
        .await;
}

#[tokio::test]
async fn an_instance_with_wrong_settings_goes_on_serving() {
    let shop = StandIn::start().await;
    let [url, id, _] = shop.env();
    let app = TestApp::with_env(&[url, id, ("SHOPIFY_CLIENT_SECRET", "shpss_wrong")]).await;
    let it = Pair { app, shop };
    let error = it.pulled().await["connection"]["error"].to_string();
    assert!(error.contains("SHOPIFY_CLIENT_SECRET"), "{error}");
    it.shelve("c", &letters("ab")).await;
    assert_eq!(it.storefront.served("c").await, letters("ab"));
    let log = it.instance.log();
    assert!(log.contains("copy both again") && !log.contains("shpss_"), "{log}");

    let half_set = it.stores.serve(&[("SHOPIFY_CLIENT_ID", "client-id")]).await;
    let refused = it.at(&half_set).post("/v1/shopify/sync", json!({})).await;
    refused.refused(424, "shop_unavailable", "SHOPIFY_SHOP");
}

#[tokio::test]
async fn tokens_are_renewed_and_reach_neither_the_log_nor_the_database() {
    let it = Pair::serving(&letters("ab")).await;
    it.sync_now().await;
    assert_eq!(it.shop.seen("tokens").await.as_array().unwrap().len(), 1);
    it.shop.control("expireTokens", json!(null)).await;
    it.shop.set_members("c", &letters("a")).await;
    assert_eq!(it.sync_now().await["connection"]["error"], json!(null));
    assert_eq!(it.curated("c").await, letters("a"));
    assert_eq!(it.shop.seen("tokens").await.as_array().unwrap().len(), 2);

    // One whose time is up is not even tried.
    let refused = it.shop.seen("unauthorized").await;
    it.shop.set(json!({"tokenSeconds": 0})).await;
    it.sync().await;
    assert!(it.shop.seen("tokens").await.as_array().unwrap().len() > 4);
    assert_eq!(it.shop.seen("unauthorized").await, refused);

    let pg_dump = endcap::local::program("pg_dump", &crate::app::data_dir()).unwrap();
    let dump = std::process::Command::new(pg_dump).arg(&it.stores.database_url).output().unwrap();
    let kept = String::from_utf8(dump.stdout).unwrap() + &it.instance.log();
    assert!(kept.contains("Stand-in") && !kept.contains("shpat_") && !kept.contains("shpss_"));
}

#[tokio::test]
async fn pulls_keep_within_the_throttle_however_shopify_counts_and_says_so() {
    let it = Pair::start().await;
    it.shop.shelve("c", &numbered(600)).await;
    // Three pages of products do not fit in this bucket.
    it.shop.set(json!({"bucket": 600, "restoreRate": 400})).await;
    it.sync().await;
    assert_eq!(it.shop.seen("throttled").await, 0);

    for (habits, title) in [
        (json!({"throttles": 2, "bucket": 2_000, "restoreRate": 100_000}), "One"),
        (json!({"throttles": 1, "throttleStatus": 429}), "Two"),
        (json!({"costs": "linear"}), "Three"),
    ] {
        it.shop.set(habits).await;
        it.shop.control("editProduct", json!({"product": "p599", "title": title})).await;
        it.sync().await;
        assert_eq!(it.product("p599").await["name"], title);
    }
    assert_eq!(it.curated("c").await, numbered(600));
}
