//! A write holds up only what it writes.

use chrono::{TimeDelta, Utc};
use futures_util::future::join_all;
use serde_json::json;

use crate::app::{TestApp, eventually, letters, numbered};

const REBUILDS: &str = r#"endcap_redis_repairs_total{kind="rebuild"}"#;
const WAITING: &str = "SELECT count(*) FROM pg_stat_activity
                       WHERE datname = current_database() AND wait_event_type = 'Lock'";

async fn sell_out(app: &TestApp, product: &str) {
    app.patch_products(json!([{"id": product, "in_stock": false}])).await.ok();
}

#[tokio::test]
async fn an_import_holds_up_nothing_that_it_leaves_as_it_is() {
    let app = TestApp::start().await;
    let file = |name| format!("id,name,category\na,{name},early\nb,B,last\nc,C,same\nd,D,same\n");
    app.import("", file("A")).await.ok();
    let rule = json!({"members": {"field": "name", "is": "Anorak"}});
    app.put("/v1/categories/anoraks", rule).await.ok();
    // The import gets as far as this, with its product and its first category locked.
    let sql = app.stores.sql().await;
    sql.batch_execute("BEGIN; SELECT FROM categories WHERE id = 'last' FOR UPDATE").await.unwrap();

    let others = async {
        eventually("the import waits", async || app.count(WAITING).await == 1).await;
        sell_out(&app, "c").await;
        app.send_to("same", "d", json!("top")).await;
        app.shelve("new", &letters("xy")).await;
        let op = json!({"op": "move", "products": ["c"], "to": "top"});
        let plan = json!({"name": "Sale", "ops": [op], "starts_at": Utc::now()});
        app.post("/v1/categories/same/plans", plan).await.ok();
        eventually("the plan starts", async || app.served("same").await == ["c", "d"]).await;
        sql.batch_execute("ROLLBACK").await.unwrap();
    };
    let (imported, ()) = tokio::join!(app.import("", file("Anorak") + "e,E,last\n"), others);

    assert_eq!(imported.ok()["unchanged"], 3);
    assert_eq!(app.product("c").await["in_stock"], false);
    // It began before those writes to products and ended after them, and is followed all the same.
    eventually("the rule has seen it", async || app.curated("anoraks").await == ["a"]).await;
    assert_eq!(app.get("/v1/categories/early/top").await.ok()["items"][0]["name"], "Anorak");
    app.stores_agree("early").await;
}

#[tokio::test]
async fn writes_that_wait_for_a_lock_leave_their_connections_to_others() {
    let app = TestApp::start().await;
    let held = numbered(12);
    for category in &held {
        app.shelve(category, std::slice::from_ref(category)).await;
    }
    app.shelve("free", &letters("ab")).await;
    let sql = app.stores.sql().await;
    sql.batch_execute("BEGIN; SELECT FROM categories WHERE id <> 'free' FOR UPDATE").await.unwrap();

    let hides = held.iter().map(|id| app.apply(id, json!({"op": "hide", "products": [id]})));
    let sales = held.iter().map(|id| sell_out(&app, id));
    let others = async {
        eventually("some wait", async || app.count(WAITING).await > 1).await;
        // As Postgres sometimes reports a lock's timeout.
        app.count(&WAITING.replace("count(*)", "count(pg_cancel_backend(pid))")).await;
        app.send_to("free", "b", json!("top")).await;
        sell_out(&app, "a").await;
        sql.batch_execute("ROLLBACK").await.unwrap();
    };
    tokio::join!(join_all(hides), join_all(sales), others);

    assert_eq!(app.count("SELECT count(*) FROM members WHERE hidden AND NOT in_stock").await, 12);
    app.stores_agree("p0").await;
}

#[tokio::test]
async fn a_product_that_joins_as_its_stock_changes_joins_with_the_new_stock() {
    let app = TestApp::start().await;
    app.stock(&letters("a")).await;
    app.put("/v1/categories/c", json!({"sold_out": "hide"})).await.ok();
    let other = app.stores.serve(&[]).await;
    for round in 0..40 {
        let (in_stock, elsewhere) = (round % 2 == 1, app.at(&other));
        let flip = elsewhere.patch_products(json!([{"id": "a", "in_stock": in_stock}]));
        let (flipped, _) =
            tokio::join!(flip, app.apply("c", json!({"op": "add", "products": ["a"]})));
        flipped.ok();
        let sql = "SELECT count(*) FROM members WHERE in_stock AND score IS NOT NULL";
        assert_eq!(app.count(sql).await, i64::from(in_stock), "round {round}");
        app.apply("c", json!({"op": "remove", "products": ["a"]})).await;
    }
    app.stores_agree("c").await;
}

#[tokio::test]
async fn two_who_make_one_product_at_once_both_have_their_say() {
    let app = TestApp::start().await;
    for id in numbered(20) {
        let [priced, tagged] = [json!({"price": "5"}), json!({"tags": ["new"]})].map(|mut edit| {
            (edit["id"], edit["name"]) = (json!(id), json!(id));
            app.patch_products(json!([edit]))
        });
        let (priced, tagged) = tokio::join!(priced, tagged);
        assert_eq!([&priced, &tagged].iter().filter(|it| it.ok()["created"] == 1).count(), 1);
    }
    assert_eq!(
        app.count("SELECT count(*) FROM products WHERE price = 5 AND tags = '{new}'").await,
        20
    );
    app.cli(&["verify"]).await;
}

#[tokio::test]
async fn redis_catches_up_on_any_number_of_edits_and_on_a_new_name() {
    let mut app = TestApp::start().await;
    app.shelve("c", &letters("abc")).await;
    app.stores_agree("c").await;
    app.stores.redis.run(&["SAVE"]).await;
    let rebuilds = app.metric(REBUILDS).await;

    for price in 0..40 {
        app.patch_products(json!([{"id": "a", "price": price}])).await.ok();
    }
    app.put("/v1/categories/c", json!({"name": "Coats"})).await.ok();
    app.stores.redis.restart().await;

    app.stores_agree("c").await;
    assert_eq!(app.metric(REBUILDS).await, rebuilds);
}

#[tokio::test]
async fn one_write_with_a_fast_clock_does_not_move_what_is_due() {
    let app = TestApp::start().await;
    app.shelve("ahead", &letters("ab")).await;
    app.shelve("c", &letters("ab")).await;
    let hours = |count| Utc::now() + TimeDelta::hours(count);
    app.stores
        .past()
        .await
        .change(hours(2), "ahead", json!([{"op": "swap", "a": "a", "b": "b"}]))
        .await;
    sell_out(&app, "a").await;

    assert_eq!(
        app.count("SELECT count(*) FROM changes WHERE category = 'c' AND at > now()").await,
        0
    );
    let op = json!({"op": "move", "products": ["a"], "to": "top"});
    let plan =
        json!({"name": "Later", "categories": ["ahead", "c"], "ops": [op], "starts_at": hours(1)});
    assert_eq!(app.post("/v1/plans", plan).await.ok()["status"], "scheduled");
    for category in ["ahead", "c"] {
        app.apply(category, json!({"op": "pin", "product": "b", "position": 2, "until": hours(1)}))
            .await;
    }
    app.stores_agree("ahead").await;
}
