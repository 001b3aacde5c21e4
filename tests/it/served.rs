use chrono::{TimeDelta, Utc};
use endcap::domain::{
    Availability, Hide, Member, Pin, Position, Score, SoldOut, State, order::served::InMemoryOrder,
};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};

use crate::{
    app::{TestApp, eventually, ids, letters, numbered},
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

/// Lua and SQL each find a page by themselves, so both are held to the rules in Rust.
#[tokio::test]
async fn every_page_from_redis_and_from_postgres_is_the_one_that_the_rules_give() {
    let app = TestApp::with_env(&[("ENDCAP_CACHE_MB", "0")]).await;
    let products = numbered(16);
    app.shelve("c", &products).await;
    // One member in each state there is.
    let mut members = Vec::new();
    for (n, id) in products.iter().enumerate() {
        let [published, in_stock, hidden, pinned] = [1, 2, 4, 8].map(|bit| n & bit != 0);
        let pin = pinned.then_some(Pin { position: Position((n as i32 - 8) * 2), until: None });
        let pin = pin.filter(|pin| pin.position.0 > 0);
        app.put(
            &format!("/v1/products/{id}"),
            json!({"published": published, "in_stock": in_stock}),
        )
        .await
        .ok();
        if hidden {
            app.apply("c", json!({"op": "hide", "products": [id]})).await;
        }
        if let Some(pin) = pin {
            app.apply("c", json!({"op": "pin", "product": id, "position": pin.position})).await;
        }
        let (hide, state) = (
            hidden.then_some(Hide { until: None }),
            State::new(Availability { in_stock, published }),
        );
        members.push(Member {
            product: id.parse().unwrap(),
            score: Score(-(n as i64)),
            state: State { pin, hide, ..state },
        });
    }
    for sold_out in [SoldOut::Sink, SoldOut::Hide, SoldOut::Keep] {
        let version =
            app.put("/v1/categories/c", json!({"sold_out": sold_out})).await.ok()["version"]
                .clone();
        app.stores_agree("c").await;
        let shelf = InMemoryOrder::new(members.clone(), sold_out);
        let served: Vec<_> = shelf.top(16).into_iter().map(ToString::to_string).collect();
        let pages = (0..6).flat_map(|offset| (1..6).map(move |limit| (offset, limit)));
        // A version that has been replaced is read from Postgres.
        for past in [String::new(), format!("&version={version}")] {
            for (offset, limit) in pages.clone() {
                let path = format!("/v1/categories/c/top?offset={offset}&limit={limit}{past}");
                let expected: Vec<_> = served.iter().skip(offset).take(limit).cloned().collect();
                assert_eq!(ids(&app.get(&path).await.ok()), expected, "{sold_out:?}: {path}");
            }
            app.put("/v1/categories/c", json!({"name": format!("After {version}")})).await.ok();
        }
    }
}
