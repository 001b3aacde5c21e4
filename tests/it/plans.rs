use chrono::{TimeDelta, Utc};
use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::app::{Api, Reply, TestApp, eventually, ids, letters};

pub fn hours(count: i64) -> String {
    (Utc::now() + TimeDelta::hours(count)).to_rfc3339()
}

pub fn to_top(products: &str) -> Value {
    json!({"op": "move", "products": letters(products), "to": "top"})
}

async fn schedule(api: &Api, ops: Value, start: i64, end: i64) -> Reply {
    let plan =
        json!({"name": "Friday", "ops": ops, "starts_at": hours(start), "ends_at": hours(end)});
    api.post("/v1/categories/c/plans", plan).await
}

pub fn path(plan: &Value) -> String {
    format!("/v1/plans/{}", plan["id"].as_str().unwrap())
}

/// Brings every plan nearer, as the passing of time would.
async fn pass(app: &TestApp, hours: i64) {
    let sql = format!(
        "UPDATE plans SET starts_at = starts_at - interval '{hours}h', ends_at = ends_at - interval '{hours}h'"
    );
    app.stores.sql().await.batch_execute(&sql).await.unwrap();
}

async fn reaches(api: &Api, plan: &Value, status: &str) -> Value {
    eventually(status, async || api.get(&path(plan)).await.ok()["status"] == status).await;
    api.get(&path(plan)).await.ok()
}

#[tokio::test]
async fn a_draft_is_previewed_edited_and_published() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("abcd")).await;
    let plan = app
        .post("/v1/categories/c/plans", json!({"name": "Sale", "ops": [to_top("d")]}))
        .await
        .ok();
    assert_eq!(plan["status"], "draft");
    let ops = json!([to_top("c"), {"op": "hide", "products": ["a"]}, {"op": "pin", "product": "d", "position": 2}]);
    app.put(&path(&plan), json!({"ops": ops})).await.ok();

    let preview = app.auditor.all(&format!("{}/preview?limit=2", path(&plan))).await;
    assert_eq!(ids(&app.get(&format!("{}/products", path(&plan))).await.ok()).concat(), "cabd");
    assert_eq!(app.served("c").await.concat(), "abcd");

    assert_eq!(
        app.post(&format!("{}/publish", path(&plan)), json!({})).await.ok()["status"],
        "applied"
    );
    assert_eq!(app.storefront.all("/v1/categories/c/top?limit=9").await, preview);
    assert_eq!(app.served("c").await.concat(), "cdb");
    app.post(&format!("{}/publish", path(&plan)), json!({})).await.refused(
        409,
        "plan_started",
        "Sale",
    );
    assert_eq!(app.all("/v1/plans?category=c").await.len(), 1);
}

#[tokio::test]
async fn a_campaign_runs_once_on_several_instances_and_leaves_later_work_alone() {
    let app = TestApp::start().await;
    let _others = [app.stores.serve(&[]).await, app.stores.serve(&[]).await];
    app.shelve("c", &letters("abcdefg")).await;
    let ops = json!([to_top("gef"), {"op": "pin", "product": "f", "position": 2}, {"op": "hide", "products": ["a"]}]);
    let plan = schedule(&app, ops, 1, 3).await.ok();
    assert_eq!(plan["status"], "scheduled");
    app.apply("c", json!({"op": "remove", "products": ["g"]})).await;

    pass(&app, 2).await;
    assert_eq!(reaches(&app, &plan, "active").await["skipped"], json!(["g"]));
    assert_eq!(app.curated("c").await.concat(), "efabcd");
    let row = &app.auditor.get("/v1/history?limit=1").await.ok()["items"][0];
    assert_eq!((&row["actor"], &row["plan"]), (&json!("maya"), &plan["id"]));
    assert!(row["reason"].as_str().unwrap().contains("Friday"));
    app.colleague("jonas").await.send_to("c", "f", json!({"after": "b"})).await;

    pass(&app, 2).await;
    reaches(&app, &plan, "ended").await;
    eventually("the rest is back", async || app.served("c").await.concat() == "abfcde").await;
    assert_eq!(app.count("SELECT count(*) FROM changes WHERE plan IS NOT NULL").await, 2);
    app.cli(&["verify"]).await;
}

#[tokio::test]
async fn on_start_up_due_plans_apply_in_order_and_missed_ones_do_not() {
    let mut app = TestApp::start().await;
    app.shelve("c", &letters("abcd")).await;
    let running = schedule(&app, json!([to_top("d")]), 0, 2).await.ok();
    reaches(&app, &running, "active").await;
    let missed = schedule(&app, json!([to_top("b")]), 1, 2).await.ok();
    let next = schedule(&app, json!([{"op": "move", "products": ["d"], "to": {"by": -1}}]), 2, 9)
        .await
        .ok();
    app.instance.stop(Signal::SIGTERM).await;
    pass(&app, 3).await;

    let instance = app.stores.serve(&[]).await;
    let api = app.at(&instance);

    for (plan, status) in [(&running, "ended"), (&missed, "missed"), (&next, "active")] {
        reaches(&api, plan, status).await;
    }
    assert_eq!(api.curated("c").await.concat(), "abdc");
    assert_eq!(api.delete(&path(&next)).await.ok()["status"], "ended");
    assert_eq!(api.curated("c").await.concat(), "abcd");
}

#[tokio::test]
async fn a_plan_that_cannot_apply_fails_with_its_reason() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("abc")).await;
    app.apply("c", json!({"op": "pin", "product": "a", "position": 1})).await;
    let unpinned = app.apply("c", json!({"op": "unpin", "product": "a"})).await;
    let plan =
        schedule(&app, json!([{"op": "pin", "product": "c", "position": 1}]), 1, 3).await.ok();
    app.undo(&unpinned).await.ok();

    pass(&app, 2).await;

    assert!(
        reaches(&app, &plan, "failed").await["error"]
            .as_str()
            .unwrap()
            .contains(r#"pinned for "a""#)
    );
    app.put("/v1/products/a", json!({"name": "Wool hat"})).await.ok();
    let problem = app.auditor.get(&path(&plan)).await.ok()["problem"].take();
    assert_eq!((&problem["code"], &problem["position"]), (&json!("pin_taken"), &json!(1)));
    assert_eq!(problem["names"], json!({"product": "Wool hat"}));
    assert_eq!(app.auditor.get("/v1/plans").await.ok()["items"][0]["problem"], problem);
    // As an earlier release left it, and as a later one might.
    for stored in ["NULL", r#"'{"code": "conflict", "cause": "novel", "detail": ""}'"#] {
        let sql = format!("UPDATE plans SET problem = {stored}");
        app.stores.sql().await.batch_execute(&sql).await.unwrap();
        let plan = app.get(&path(&plan)).await.ok();
        assert!(plan["error"].is_string() && plan["problem"].is_null(), "{plan}");
    }
    assert_eq!(app.curated("c").await.concat(), "abc");
    assert_eq!(app.auditor.metric("endcap_plans_failed").await, 1.0);
}

#[tokio::test]
async fn bad_plans_are_refused() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("abc")).await;
    let sort = |by| json!([{"op": "sort", "by": by}]);
    schedule(&app, json!([to_top("b")]), 1, 3).await.ok();

    schedule(&app, json!([to_top("a")]), 3, 2).await.refused(422, "invalid_input", "ends_at");
    schedule(&app, json!([to_top("z")]), 1, 2).await.refused(422, "unknown_product", "z");
    schedule(&app, sort("colour"), 5, 6).await.refused(422, "unknown_sort_field", "colour");
    schedule(&app, json!([to_top("a")]), -1, 2).await.refused(422, "invalid_input", "starts_at");
    assert_eq!(app.all("/v1/plans?category=c").await.len(), 1);
    schedule(&app, json!([to_top("cb")]), 2, 4).await.ok();
    schedule(&app, sort("name"), 2, 4).await.ok();
}
