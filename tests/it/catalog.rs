use futures_util::future::join_all;
mod details;
mod variants;

use serde_json::{Value, json};

use crate::app::{TestApp, ids, letters, numbered};

#[tokio::test]
async fn a_field_left_out_stays_and_null_clears_it() {
    let app = TestApp::start().await;
    let path = "/v1/products/gid%3A%2F%2Fshop%2F1";
    app.put(path, json!({"price": "1"})).await.refused(422, "invalid_input", "needs a name");
    let made = app.put(path, json!({"name": "Mug", "price": "29.90", "url": "/mug", "in_stock": false, "attributes": {"a": 1}})).await.ok();
    app.patch_products(json!([{"id": "gid://shop/1", "url": null, "currency": "EUR"}])).await.ok();

    let expected = json!({
        "id": "gid://shop/1", "name": "Mug", "price": "29.90", "currency": "EUR", "image_url": null,
        "url": null, "in_stock": false, "published": true, "attributes": {"a": 1},
        "compare_at_price": null, "tags": [], "variants": [], "variants_in_stock": 0.0,
        "launched_at": made["launched_at"], "external_id": null,
    });
    assert_eq!(app.auditor.get(path).await.ok(), expected);

    app.put("/v1/categories/c", json!({"name": "Mugs", "new_products": "top"})).await.ok();
    let category = app.put("/v1/categories/c", json!({"sold_out": "hide"})).await.ok();
    assert_eq!((&category["name"], &category["new_products"]), (&json!("Mugs"), &json!("top")));
}

#[tokio::test]
async fn search_takes_text_literally_and_in_any_case() {
    let app = TestApp::start().await;
    let products = json!([{"id": "a", "name": "100% wool"}, {"id": "b", "name": "1000 ÉCLAIRS"}, {"id": "Öl_1", "name": "Oil"}]);
    app.patch_products(products).await.ok();
    for (text, found) in
        [("100%25", "a"), ("éclair", "b"), ("_", "Öl_1"), ("öl", "Öl_1"), ("", "abÖl_1")]
    {
        assert_eq!(app.all_ids(&format!("/v1/products?limit=1&q={text}")).await.concat(), found);
    }
    app.put("/v1/categories/겨울", json!({})).await.ok();
    app.apply("겨울", json!({"op": "add", "products": ["a", "b", "Öl_1"]})).await;
    let page = app.get("/v1/categories/겨울/products?q=oil").await.ok();
    assert_eq!((&page["total"], &page["items"][0]["position"]), (&json!(1), &json!(3)));
}

#[tokio::test]
async fn search_can_leave_out_the_members_of_a_category() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("abc")).await;
    app.shelve("other", &letters("d")).await;
    app.apply("c", json!({"op": "remove", "products": ["b"]})).await;
    assert_eq!(app.all_ids("/v1/products?limit=1&outside=c").await.concat(), "bd");
}

#[tokio::test]
async fn a_feed_reaches_redis_and_the_indexes_of_categories_smaller_and_larger_than_itself() {
    let (app, all) = (TestApp::start().await, numbered(400));
    app.shelve("large", &all).await;
    app.shelve("small", &all[297..303]).await;
    for (price, in_stock) in [("5.00", false), ("4.00", true)] {
        let edit = |id| json!({"id": id, "price": price, "in_stock": in_stock});
        app.patch_products(all[..300].iter().map(edit).collect()).await.ok();
        for (category, written) in [("large", 300), ("small", 3)] {
            for query in ["", "&sort=price"] {
                let items = app
                    .storefront
                    .all(&format!("/v1/categories/{category}/top?limit=100{query}"))
                    .await;
                let is_new = |it: &&Value| it["price"] == price && it["in_stock"] == in_stock;
                assert_eq!(items.iter().filter(is_new).count(), written, "{category}{query}");
            }
            app.stores_agree(category).await;
        }
    }
}

#[tokio::test]
async fn new_details_reach_shoppers_without_a_version_or_history() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("ab")).await;
    let before = app.storefront.get("/v1/categories/c/top").await;

    app.put("/v1/products/a", json!({"price": "5.00"})).await.ok();

    let after = app.storefront.get("/v1/categories/c/top").await;
    assert_eq!(after.ok()["items"][0]["price"], "5.00");
    assert_eq!(after.ok()["version"], before.ok()["version"]);
    assert_ne!(after.header("etag"), before.header("etag"));
    app.cli(&["verify"]).await;
}

#[tokio::test]
async fn deletions_are_recorded_and_a_category_made_again_continues_its_chain() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("abc")).await;
    app.shelve("d", &letters("b")).await;

    let receipt = app.delete("/v1/products/b").await.ok();
    let rows = app.auditor.all("/v1/history?product=b&action=remove").await;
    assert_eq!(rows.iter().map(|row| &row["change"]).collect::<Vec<_>>(), [&receipt["id"]; 2]);
    assert_eq!(app.served("c").await.concat(), "ac");
    app.get("/v1/products/b").await.refused(404, "not_found", "b");

    app.delete("/v1/categories/c").await.ok();
    app.storefront.get("/v1/categories/c/top").await.refused(404, "not_found", "c");
    assert_eq!(ids(&app.get("/v1/categories").await.ok()), ["d"]);
    assert_eq!(ids(&app.auditor.get("/v1/categories/c/top?version=2").await.ok()).concat(), "abc");
    assert!(app.stores.redis.order("c").await.is_empty());

    let again = app.put("/v1/categories/c", json!({"name": "Again"})).await.ok();
    assert_eq!((&again["version"], &again["size"]), (&json!(5), &json!(0)));
    app.cli(&["verify"]).await;
}

#[tokio::test]
async fn a_large_stock_feed_is_atomic_records_only_flips_and_runs_beside_editors() {
    let app = TestApp::start().await;
    let products = numbered(10_000);
    for (n, members) in products.chunks(250).enumerate() {
        app.shelve(&format!("c{n}"), members).await;
    }
    let feed = |in_stock: fn(usize) -> bool| -> Vec<Value> {
        products
            .iter()
            .enumerate()
            .map(|(n, id)| json!({"id": id, "in_stock": in_stock(n), "price": "2"}))
            .collect()
    };
    let flips = "SELECT count(*) FROM ranking_history WHERE action IN ('sell_out', 'restock')";

    let mut faulty = feed(|_| false);
    faulty[9_999]["id"] = json!("nameless");
    app.patch_products(faulty.into()).await.refused(422, "invalid_input", "nameless");
    assert_eq!(app.count("SELECT count(*) FROM products WHERE NOT in_stock").await, 0);

    // Each editor brings in a product of the feed from another category, and moves one.
    let (other, app) = (app.stores.serve(&[]).await, &app);
    let editor = async |n: usize| {
        let category = format!("c{n}");
        app.apply(&category, json!({"op": "add", "products": [products[9_999 - n * 250 - 1]]}))
            .await;
        app.send_to(&category, &products[n * 250], json!("bottom")).await;
    };
    let mut backwards = feed(|n| n % 10 != 0);
    backwards.reverse();
    let elsewhere = app.at(&other);
    let (first, second, _) = tokio::join!(
        app.patch_products(feed(|n| n % 10 != 0).into()),
        elsewhere.patch_products(backwards.into()),
        join_all((0..40).map(editor)),
    );

    assert_eq!(
        first.ok()["updated"].as_i64().unwrap() + second.ok()["updated"].as_i64().unwrap(),
        10_000
    );
    assert_eq!(app.count(flips).await, 1_000);
    app.cli(&["rebuild"]).await;
    app.cli(&["verify"]).await;
}

#[tokio::test]
async fn a_deleted_product_is_listed_and_brought_back() {
    let app = TestApp::start().await;
    let restore = async |id: &str| app.post(&format!("/v1/products/{id}/restore"), json!({})).await;
    app.shelve("c", &letters("abcd")).await;
    app.shelve("gone", &letters("g")).await;
    app.stock(&letters("x")).await;
    // "c" is made anew, so its first deletion is no longer the one to undo.
    app.delete("/v1/products/c").await.ok();
    app.stock(&letters("c")).await;
    for path in ["products/b", "products/c", "products/g", "products/x", "categories/gone"] {
        app.delete(&format!("/v1/{path}")).await.ok();
    }
    assert_eq!(app.all_ids("/v1/products?deleted=true").await, letters("bcgx"));

    for (id, categories) in [("b", 1), ("b", 0), ("c", 0), ("g", 0), ("x", 0)] {
        assert_eq!(restore(id).await.ok()["changed"], categories, "{id}");
    }
    assert_eq!(app.all_ids("/v1/products").await, letters("abcdgx"));
    assert_eq!(app.served("c").await, letters("abd"));
    restore("typo").await.refused(404, "not_found", "typo");
    app.cli(&["verify"]).await;
}
