//! Variants, and finding products by their SKUs.

use reqwest::Method;
use serde_json::{Value, json};

use crate::app::{Api, Reply, TestApp, ids, letters};

impl Api {
    pub async fn patch_variants(&self, variants: Value) -> Reply {
        Reply::to(self.request(Method::PATCH, "/v1/variants").json(&json!({"variants": variants})))
            .await
    }

    async fn sell(&self, product: &str) -> Reply {
        let signal = json!({"id": product, "product": product, "metric": "sales", "value": 1});
        self.post("/v1/signals", json!({"signals": [signal]})).await
    }
}

/// A has the sizes S-1 and M-1. B and C share a SKU, and C has A's id as another.
async fn shop() -> TestApp {
    let app = TestApp::start().await;
    app.shelve("sale", &letters("ABC")).await;
    let sizes = json!([
        {"sku": "S-1", "price": "10", "compare_at_price": "15", "options": {"Size": "S"}},
        {"sku": "M-1", "price": "12", "options": {"Size": "M"}},
    ]);
    app.patch_products(json!([
        {"id": "A", "variants": sizes},
        {"id": "B", "variants": [{"sku": "both"}]},
        {"id": "C", "variants": [{"sku": "both"}, {"sku": "A"}, {}]},
    ]))
    .await
    .ok();
    app
}

#[tokio::test]
async fn a_feed_of_skus_reaches_shoppers() {
    let app = shop().await;
    app.put("/v1/categories/sale", json!({"sold_out": "hide"})).await.ok();
    let first = async || {
        let item = &app.storefront.get("/v1/categories/sale/top").await.ok()["items"][0];
        json!([item["id"], item["price"], item["compare_at_price"]])
    };
    assert_eq!(first().await, json!(["A", "10", "15"]));

    app.patch_variants(json!([{"sku": "S-1", "in_stock": false}])).await.ok();
    assert_eq!(first().await, json!(["A", "12", null]));
    let product = app.product("A").await;
    assert_eq!(product["variants_in_stock"], 0.5);
    assert_eq!(
        product["variants"][1],
        json!({"sku": "M-1", "price": "12", "in_stock": true, "options": {"Size": "M"}})
    );

    let gone = json!([{"sku": "M-1", "in_stock": false}, {"sku": "both", "in_stock": false}]);
    assert_eq!(app.patch_variants(gone.clone()).await.ok()["updated"], 3);
    assert_eq!(app.served("sale").await, letters("C"));
    assert_eq!(app.patch_variants(gone).await.ok()["unchanged"], 3);
    app.stores_agree("sale").await;
}

#[tokio::test]
async fn a_feed_of_skus_leaves_the_field_that_it_does_not_name() {
    let app = shop().await;
    let after = async |edit: Value| {
        app.patch_variants(json!([edit])).await.ok();
        let product = app.product("A").await;
        json!([product["price"], product["in_stock"]])
    };
    app.patch_products(json!([{"id": "A", "price": "9"}])).await.ok();
    assert_eq!(after(json!({"sku": "S-1", "in_stock": false})).await, json!(["9", true]));
    app.patch_products(json!([{"id": "A", "in_stock": false}])).await.ok();
    assert_eq!(after(json!({"sku": "M-1", "price": "13"})).await, json!(["13", false]));
    assert_eq!(after(json!({"sku": "S-1", "in_stock": true})).await, json!(["10", true]));
}

#[tokio::test]
async fn the_new_price_of_a_dearer_variant_is_on_record() {
    let app = shop().await;
    app.patch_variants(json!([{"sku": "M-1", "price": "1200"}])).await.ok();
    let history = app.get("/v1/products/A/history").await.ok();
    assert_eq!(
        history["items"][0]["fields"][1],
        json!({"field": "variants.M-1.price", "from": "12", "to": "1200"})
    );
    assert_eq!(app.get("/v1/history/catalog").await.ok()["items"][0]["repriced"], 1);
}

#[tokio::test]
async fn a_feed_of_skus_is_all_or_nothing_and_takes_ids_too() {
    let app = shop().await;
    app.stock(&letters("D")).await;
    let sold_out = |sku| json!({"sku": sku, "in_stock": false});
    let refused = app.patch_variants(json!([sold_out("D"), sold_out("nope")])).await;
    assert_eq!(refused.refused(422, "unknown_product", "nope")["skus"], json!(["nope"]));
    app.patch_variants(json!([sold_out("D"), sold_out("D")])).await.refused(
        422,
        "duplicate_product",
        "twice",
    );
    app.patch_variants(json!([{"sku": "D", "price": "-1"}])).await.refused(
        422,
        "invalid_input",
        "price",
    );
    app.auditor.patch_variants(json!([sold_out("D")])).await.refused(
        403,
        "forbidden",
        "merchandiser",
    );
    assert_eq!(app.product("D").await["variants_in_stock"], 1.0);
    app.patch_variants(json!([sold_out("D")])).await.ok();
    assert_eq!(app.product("D").await["variants_in_stock"], 0.0);
}

#[tokio::test]
async fn a_sku_finds_its_product_in_searches() {
    let app = shop().await;
    app.put("/v1/products/0", json!({"name": "Form M-10"})).await.ok();
    assert_eq!(app.all_ids("/v1/products?q=m-1&limit=1").await, letters("A0"));
    assert_eq!(app.all_ids("/v1/categories/sale/products?q=both").await, letters("BC"));
    app.put("/v1/products/A", json!({"variants": null})).await.ok();
    assert_eq!(app.all_ids("/v1/products?q=m-1").await, letters("0"));
    app.sell("M-1").await.refused(422, "unknown_product", "M-1");
}

#[tokio::test]
async fn a_pasted_list_is_resolved_key_by_key() {
    let app = shop().await;
    app.put("/v1/categories/few", json!({})).await.ok();
    app.apply("few", json!({"op": "add", "products": ["C"]})).await;
    let look_up = async |category: Option<&str>| {
        let body = json!({"keys": ["A", "s-1", "both", "b", "nope", "A"], "category": category});
        let answer = app.auditor.post("/v1/lookups", body).await.ok();
        let found = |item: &Value| ids(&json!({"items": item["products"]})).concat();
        answer["items"].as_array().unwrap().iter().map(found).collect::<Vec<_>>()
    };
    assert_eq!(look_up(None).await, ["A", "A", "BC", "B", "", "A"]);
    assert_eq!(look_up(Some("few")).await, ["A", "A", "C", "B", "", "A"]);
}

#[tokio::test]
async fn a_sale_by_sku_counts_for_its_product_unless_that_is_unclear() {
    let app = shop().await;
    for sku in ["S-1", "M-1", "A"] {
        app.sell(sku).await.ok();
    }
    app.sell("both").await.refused(422, "shared_sku", "\"B\", \"C\"");
    app.put("/v1/products/C", json!({"published": false})).await.ok();
    app.sell("both").await.ok();
    let leaders = app.get("/v1/leaders?metric=sales&period=all").await.ok();
    let totals =
        leaders["items"].as_array().unwrap().iter().map(|one| json!([one["id"], one["total"]]));
    assert_eq!(Value::from_iter(totals), json!([["A", "3"], ["B", "1"]]));
}

#[tokio::test]
async fn a_product_can_be_sent_back_as_it_was_read() {
    let app = shop().await;
    app.put("/v1/products/A", json!({"tags": ["new"], "external_id": "7"})).await.ok();
    let product = app.product("A").await;
    assert_eq!(app.patch_products(json!([product])).await.ok()["unchanged"], 1);
}

#[tokio::test]
async fn newest_goes_by_the_launch_date_or_else_by_first_sight() {
    let app = TestApp::start().await;
    app.shelve("sale", &letters("ABC")).await;
    let seen = app.product("A").await["launched_at"].clone();
    let launches = json!([
        {"id": "A", "launched_at": "2001-01-01T00:00:00Z"},
        {"id": "C", "launched_at": "2999-01-01T00:00:00.123456789Z"},
    ]);
    app.patch_products(launches.clone()).await.ok();
    assert_eq!(app.patch_products(launches).await.ok()["unchanged"], 2);
    app.apply("sale", json!({"op": "sort", "by": "newest"})).await;
    assert_eq!(app.curated("sale").await, letters("CBA"));
    assert_eq!(
        app.put("/v1/products/A", json!({"launched_at": null})).await.ok()["launched_at"],
        seen
    );
}

#[tokio::test]
async fn variants_have_limits() {
    let app = TestApp::start().await;
    for (fields, naming) in [
        (json!({"variants": vec![json!({}); 2_049]}), "2,048"),
        (json!({"variants": [{}, {"sku": "a\nb"}]}), "no. 2, sku"),
        (json!({"variants": [{"price": "-1"}]}), "price"),
        (json!({"variants": [{"options": {"Size": ""}}]}), "options"),
        (json!({"variants": [{"stock": 3}]}), "stock"),
        (json!({"tags": [" "]}), "tags"),
        (json!({"external_id": ""}), "external_id"),
    ] {
        app.put("/v1/products/A", fields).await.refused(422, "invalid_input", naming);
    }
    let most = json!({"name": "A", "variants": vec![json!({"sku": "same"}); 2_048]});
    assert_eq!(app.put("/v1/products/A", most).await.ok()["variants_in_stock"], 1.0);
    app.cli(&["verify"]).await;
}
