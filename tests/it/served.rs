use chrono::{TimeDelta, Utc};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};

use crate::{
    app::{TestApp, eventually, ids, letters},
    model::Model,
};

async fn agrees_with_a_plain_list(app: &TestApp, seed: u64) {
    let random = &mut StdRng::seed_from_u64(seed);
    let mut model = Model::shelved(app, 16, 12).await;
    for step in 0..150 {
        model.random_step(random, app).await;
        let served = model.served();
        assert_eq!(app.curated("c").await, model.order, "step {step}");

        let (offset, limit) =
            (random.random_range(0..14) * (step % 3).min(1), random.random_range(1..20));
        let page = app
            .storefront
            .get(&format!("/v1/categories/c/top?offset={offset}&limit={limit}"))
            .await
            .ok();
        assert_eq!(
            ids(&page),
            served.iter().skip(offset).take(limit).cloned().collect::<Vec<_>>(),
            "step {step}"
        );
        assert_eq!(page["total"], served.len());

        if let Some(id) = model.order.get(offset) {
            let standing = app.get(&format!("/v1/categories/c/products/{id}")).await.ok();
            let position = served.iter().position(|other| other == id).map(|index| index + 1);
            assert_eq!(
                (&standing["position"], &standing["served_position"]),
                (&json!(offset + 1), &json!(position))
            );
            assert_eq!(
                standing["reasons"] == json!([]),
                position == Some(offset + 1),
                "{standing}"
            );
        }
    }
}

#[tokio::test]
async fn random_changes_agree_with_a_plain_list_from_redis() {
    let app = TestApp::start().await;
    agrees_with_a_plain_list(&app, 1).await;
    assert!(app.auditor.metric(r#"endcap_top_fills_total{source="redis"}"#).await > 100.0);
    app.cli(&["verify"]).await;
}

#[tokio::test]
async fn random_changes_agree_with_a_plain_list_from_postgres() {
    let mut app = TestApp::start().await;
    app.stores.redis.kill().await;
    agrees_with_a_plain_list(&app, 2).await;
    assert_eq!(app.auditor.metric(r#"endcap_top_fills_total{source="redis"}"#).await, 0.0);
}

#[tokio::test]
async fn a_sold_out_product_sinks_and_returns_to_its_place() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("abc")).await;
    app.put("/v1/categories/c", json!({"sold_out": "sink"})).await.ok();

    app.patch_products(json!([{"id": "b", "in_stock": false}])).await.ok();
    assert_eq!(app.served("c").await.concat(), "acb");
    let standing = app.get("/v1/categories/c/products/b").await.ok();
    assert_eq!((&standing["served_position"], &standing["reasons"]), (&json!(3), &json!(["sunk"])));

    app.patch_products(json!([{"id": "b", "in_stock": true}])).await.ok();
    assert_eq!(app.served("c").await.concat(), "abc");
}

#[tokio::test]
async fn others_fill_the_positions_of_hidden_pins() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("pqrxyz")).await;
    let pin = |product, position| json!({"op": "pin", "product": product, "position": position});
    let hide = json!({"op": "hide", "products": ["p", "q"]});
    app.change("c", json!({"ops": [pin("p", 1), pin("q", 2), pin("r", 3), hide]})).await.ok();

    assert_eq!(app.served("c").await.concat(), "xyrz");
    app.change("c", json!({"ops": [pin("x", 1)]})).await.refused(
        422,
        "pin_taken",
        r#"position 1 is pinned for "p""#,
    );
    let hidden = app.auditor.all("/v1/history?action=hide").await;
    assert_eq!(
        hidden.iter().map(|row| &row["actions"]).collect::<Vec<_>>(),
        [&json!(["pin", "hide"]); 2]
    );
}

#[tokio::test]
async fn a_pin_repeated_with_a_time_finer_than_postgres_keeps_records_nothing() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("ab")).await;
    let until = "2999-01-01T00:00:00.123456789Z";
    let pin = json!({"op": "pin", "product": "b", "position": 1, "until": until});

    app.apply("c", pin.clone()).await;
    app.apply("c", pin).await;

    assert_eq!(app.auditor.all("/v1/history?action=pin").await.len(), 1);
}

#[tokio::test]
async fn pins_and_hides_end_by_themselves_as_recorded_changes() {
    let app = TestApp::start().await;
    app.stock(&letters("abcd")).await;
    let now = Utc::now();
    let ops = json!([
        {"op": "add", "products": letters("abcd")},
        {"op": "pin", "product": "c", "position": 1, "until": now},
        {"op": "hide", "products": ["a"], "until": now + TimeDelta::seconds(1)},
        {"op": "hide", "products": ["d"], "until": now + TimeDelta::hours(1)},
    ]);
    app.stores.past().await.change(now - TimeDelta::hours(1), "c", ops).await;

    eventually("both have ended", async || {
        app.auditor.all("/v1/history?actor=system:expiry").await.len() == 2
    })
    .await;
    eventually("shoppers see it", async || app.served("c").await.concat() == "abc").await;
    let rows = app.auditor.all("/v1/history?actor=system:expiry").await;
    let mut ended: Vec<Value> =
        rows.iter().map(|row| json!([row["product"], row["action"]])).collect();
    ended.sort_by_key(Value::to_string);
    assert_eq!(ended, [json!(["a", "show"]), json!(["c", "unpin"])]);
}
