//! What a change records beside its rows: who asked, and for what.

use serde_json::{Value, json};

use crate::app::{TestApp, letters};

#[tokio::test]
async fn a_change_records_its_principal_and_its_request() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("abcd")).await;
    let namesake = app.colleague("maya").await;
    app.send_to("c", "d", json!({"after": "a"})).await;
    namesake.apply("c", json!({"op": "sort", "by": "name", "order": "desc"})).await;

    let rows = app.all("/v1/history?category=c").await;
    let (sorter, mover) = (&rows[0], rows.last().unwrap());
    assert_eq!([&sorter["actor"], &sorter["actor_kind"]], [&mover["actor"], &json!("token")]);
    assert!(sorter["actor_id"].is_string() && sorter["actor_id"] != mover["actor_id"]);

    let sql = "SELECT jsonb_agg(request::jsonb ORDER BY version) FROM changes WHERE version > 2";
    let requests: Value = app.stores.sql().await.query_one(sql, &[]).await.unwrap().get(0);
    let landed = json!({"position": 2, "last": false});
    let moved = json!({"op": "move", "products": ["d"], "to": {"after": "a"}, "landed": landed});
    assert_eq!(requests, json!([[moved], [{"op": "sort", "by": "name", "order": "desc"}]]));
}

#[tokio::test]
async fn a_member_records_the_changes_that_added_placed_pinned_and_hid_it() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("abc")).await;
    app.send_to("c", "c", json!("top")).await;
    app.apply("c", json!({"op": "pin", "product": "c", "position": 2})).await;
    app.apply("c", json!({"op": "hide", "products": ["c"]})).await;
    app.apply("c", json!({"op": "sort", "by": "name"})).await;
    app.put("/v1/products/c", json!({"in_stock": false})).await.ok();

    let sql =
        "SELECT ARRAY[added_in, placed_in, pinned_in, hidden_in] FROM members WHERE product = 'c'";
    let versions: Vec<i64> = app.stores.sql().await.query_one(sql, &[]).await.unwrap().get(0);
    assert_eq!(versions, [2, 3, 4, 5]);
}

#[tokio::test]
async fn push_is_a_setting_that_the_chain_covers() {
    let app = TestApp::start().await;
    assert_eq!(app.put("/v1/categories/c", json!({})).await.ok()["push"], false);
    app.put("/v1/categories/c", json!({"push": true})).await.ok();
    assert_eq!(app.put("/v1/categories/c", json!({"name": "Mugs"})).await.ok()["push"], true);
    app.cli(&["verify"]).await;

    let forge = "ALTER TABLE changes DISABLE TRIGGER append_only; UPDATE changes SET push = NULL WHERE version = 2";
    app.stores.sql().await.batch_execute(forge).await.unwrap();
    assert!(!app.run(&["verify"]).await.status.success());
}

#[tokio::test]
async fn a_dry_run_takes_no_lock() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("abc")).await;
    let ops = json!([{"op": "move", "products": ["c"], "to": "top"}]);
    let plan = app.post("/v1/categories/c/plans", json!({"name": "Sale", "ops": ops})).await.ok();
    let import = app.stores.sql().await;
    let locks = "BEGIN; SELECT FROM products FOR UPDATE; SELECT FROM categories FOR UPDATE";
    import.batch_execute(locks).await.unwrap();

    let preview = app.get(&format!("/v1/plans/{}/preview", plan["id"].as_str().unwrap())).await;
    assert_eq!(preview.ok()["items"][0]["id"], "c");
    for dry_run in [
        app.post("/v1/categories/c/changes?dry_run=true", json!({"ops": ops})).await,
        app.delete("/v1/products/a?dry_run=true").await,
    ] {
        assert_eq!(dry_run.ok()["changed"], 1);
    }
    let file = app.import("dry_run=true", "id,name,category\na,Anorak,New\n").await;
    assert_eq!(file.ok()["updated"]["count"], 1);
}
