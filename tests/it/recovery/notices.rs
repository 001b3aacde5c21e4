use chrono::{TimeDelta, Utc};
use serde_json::{Value, json};

use super::{feed, field, notices, shop};
use crate::{
    app::{StandIn, TestApp, eventually, letters},
    campaigns::{after, between, pin, schedule},
    plans::path,
    recipes::{becomes, set},
};

/// Asserts that there is just one notice, of this kind and with these words.
async fn only(app: &TestApp, kind: &str, words: &str) -> Value {
    let mut all = notices(app).await;
    assert_eq!(field(&all, "kind"), json!([kind]), "{all:?}");
    assert!(all[0]["text"].as_str().unwrap().contains(words), "{all:?}");
    all.remove(0)
}

async fn none(app: &TestApp) {
    assert_eq!(notices(app).await, Vec::<Value>::new());
}

#[tokio::test]
async fn a_pin_that_shoppers_cannot_buy_is_a_notice_until_they_can_or_it_is_dismissed() {
    let app = shop("ABCDEF", &[]).await;
    app.apply("c", pin("C", 6)).await;
    none(&app).await;
    feed(&app, "C", json!({"in_stock": false})).await;
    let notice =
        only(&app, "pin_undelivered", "“Product C” at its pin, position 6 in “c”: it is sold out")
            .await;
    assert_eq!(json!([notice["category"], notice["product"]]), json!(["c", "C"]));
    let path = format!("/v1/notices/{}", notice["id"].as_str().unwrap());
    app.delete(&path).await.ok();
    app.send_to("c", "C", json!("top")).await;
    none(&app).await;
    feed(&app, "C", json!({"in_stock": true})).await;
    app.delete(&path).await.refused(404, "not_found", "notice");

    for (product, words) in [("C", "it is hidden"), ("A", "past the end")] {
        let hide = app.apply("c", json!({"op": "hide", "products": [product]})).await;
        only(&app, "pin_undelivered", words).await;
        app.undo(&hide).await.ok();
        none(&app).await;
    }
}

#[tokio::test]
async fn a_mass_change_names_the_change_to_undo() {
    let app = shop("ABCDEFGHIJ", &[]).await;
    feed(&app, "AB", json!({"price": 1})).await;
    none(&app).await;
    let bad = feed(&app, "CDE", json!({"published": false, "price": 0})).await;
    assert_eq!(
        only(&app, "mass_change", "maya unpublished 3 and repriced 3 of the 10").await["change"],
        bad["id"]
    );
    app.undo(&bad).await.ok();
    none(&app).await;
    feed(&app, "CDE", json!({"in_stock": false})).await;
    only(&app, "mass_change", "sold out 3").await;
    feed(&app, "CD", json!({"in_stock": true})).await;
    none(&app).await;

    set(&app, "r", json!({"members": {"field": "tags", "is": "sale"}})).await;
    for (products, left) in [("ABCDE", "FGHIJ"), ("FGH", "IJ")] {
        none(&app).await;
        feed(&app, products, json!({"tags": []})).await;
        becomes(&app, "r", left).await;
    }
    let notice = only(&app, "mass_change", "took 3 of 5 products out of “r”").await;
    app.undo(&json!({"id": notice["change"]})).await.ok();
    none(&app).await;
}

#[tokio::test]
async fn the_feed_that_puts_prices_right_is_no_news() {
    let app = shop("ABCDE", &[]).await;
    for _ in 0..2 {
        let bad = feed(&app, "ABC", json!({"price": 1})).await;
        assert_eq!(only(&app, "mass_change", "repriced 3").await["change"], bad["id"]);
        let right =
            [("A", 10), ("B", 20), ("C", 30)].map(|(id, price)| json!({"id": id, "price": price}));
        app.patch_products(right.into()).await.ok();
        none(&app).await;
    }
}

#[tokio::test]
async fn a_plan_that_did_not_do_all_that_it_was_to_is_a_notice() {
    let app = shop("ABC", &[]).await;
    app.shelve("d", &letters("AB")).await;
    let copy = json!({"op": "copy", "from": "d"});
    let failing = schedule(&app, &["c"], json!([copy]), between(1, 9)).await.ok();
    let skipping = schedule(&app, &["c"], json!([copy, pin("C", 1)]), between(3, 9)).await.ok();
    app.put("/v1/categories/d", json!({"name": "Dresses"})).await.ok();
    app.delete("/v1/categories/d").await.ok();
    after(&app, 2).await;
    let failed = only(&app, "plan_failed", "“Friday” could not start").await;
    assert_eq!(failed["plan"], failing["id"]);
    assert!(failed["text"].as_str().unwrap().contains("“Dresses”"), "{failed}");
    app.delete(&path(&failing)).await.ok();
    after(&app, 4).await;
    assert_eq!(only(&app, "step_skipped", "skipped a step: ").await["plan"], skipping["id"]);
    app.end(&skipping).await;
    none(&app).await;
}

#[tokio::test]
async fn a_recipe_that_fails_or_ranks_on_nothing_is_a_notice() {
    let app = shop("ABC", &[]).await;
    app.shelve("d", &letters("AB")).await;
    let sell = async |days: std::ops::Range<i64>| {
        let sale = |day| json!({"id": format!("s{day}"), "product": "A", "metric": "sales", "value": 1, "at": Utc::now() - TimeDelta::days(day)});
        app.post("/v1/signals", json!({"signals": Vec::from_iter(days.map(sale))})).await.ok();
    };
    let rank_by = async |key: Value| {
        app.put("/v1/recipes/r", json!({"name": "Best", "rank": [key]})).await.ok()
    };
    sell(35..60).await;
    rank_by(json!({"by": {"metric": "Sales", "days": 30}})).await;
    none(&app).await;
    for category in ["c", "d"] {
        set(&app, category, json!({"recipe": "r"})).await;
    }
    let notice = only(&app, "metric_silent", "“Best” goes by “Sales”, but nothing has ever").await;
    assert_eq!(json!([notice["category"], notice["recipe"]]), json!(["c", "r"]));
    rank_by(json!({"by": {"metric": "sales", "days": 30}})).await;
    only(&app, "metric_silent", "nothing has been counted since").await;
    sell(1..2).await;
    none(&app).await;

    set(&app, "d", json!({"recipe": null})).await;
    rank_by(json!({"like": "d"})).await;
    let deletion = app.delete("/v1/categories/d").await.ok();
    eventually("the recipe has failed", async || !notices(&app).await.is_empty()).await;
    assert_eq!(only(&app, "rule_failing", "recipe of “c”").await["category"], "c");
    app.undo(&deletion).await.ok();
    eventually("it has run again", async || notices(&app).await.is_empty()).await;
}

#[tokio::test]
async fn a_shop_that_cannot_be_read_is_a_notice() {
    let shopify = StandIn::start().await;
    shopify.set(json!({"status": 404})).await;
    let app = TestApp::with_env(&shopify.env()).await;
    eventually("the pull has failed", async || !notices(&app).await.is_empty()).await;
    only(&app, "sync_failing", "Reading from Shopify fails").await;
    shopify.set(json!({"status": null})).await;
    app.post("/v1/shopify/sync", json!({})).await.ok();
    eventually("it has been read", async || notices(&app).await.is_empty()).await;
}
