//! Plans over many categories, beside each other, and with two people at work on them.

use chrono::{TimeDelta, Utc};
use endcap::jobs::PLANS;
use serde_json::{Value, json};

use crate::{
    app::{Api, Reply, TestApp, eventually, ids, letters},
    plans::{hours, path, to_top},
};

pub fn pin(product: &str, position: i32) -> Value {
    json!({"op": "pin", "product": product, "position": position})
}

pub async fn schedule(api: &Api, categories: &[&str], ops: Value, times: [Value; 2]) -> Reply {
    let [starts_at, ends_at] = times;
    let plan = json!({"name": "Friday", "categories": categories, "ops": ops, "starts_at": starts_at, "ends_at": ends_at});
    api.post("/v1/plans", plan).await
}

pub fn between(start: i64, end: i64) -> [Value; 2] {
    [start, end].map(|count| json!(hours(count)))
}

/// Runs what is due that many hours from now.
pub async fn after(app: &TestApp, hours: i64) {
    let shop = app.stores.shop().await;
    shop.clock.set(Some(Utc::now() + TimeDelta::hours(hours)));
    PLANS.run_due(&shop).await;
    shop.finish().await;
}

async fn status(app: &TestApp, plan: &Value) -> Value {
    app.get(&path(plan)).await.ok()["status"].take()
}

async fn orders(app: &TestApp) -> [String; 2] {
    [app.curated("c").await.concat(), app.curated("d").await.concat()]
}

async fn shop() -> TestApp {
    let app = TestApp::start().await;
    app.shelve("c", &letters("abcd")).await;
    app.shelve("d", &letters("xyc")).await;
    app
}

#[tokio::test]
async fn one_plan_is_previewed_started_extended_and_ended_in_all_its_categories() {
    let app = shop().await;
    app.stock(&letters("z")).await;
    let plan = schedule(&app, &["c", "d", "c"], json!([to_top("zdc")]), between(1, 3)).await.ok();
    assert_eq!((&plan["category"], &plan["categories"]), (&Value::Null, &json!(["c", "d"])));
    let preview = async |query| app.get(&format!("{}/preview{query}", path(&plan))).await;
    assert_eq!(ids(&preview("?category=d").await.ok()).concat(), "cxy");
    preview("").await.refused(422, "invalid_input", "category");
    preview("?category=e").await.refused(422, "invalid_input", "\"e\"");
    assert_eq!(app.all("/v1/plans?category=d").await.len(), 1);

    after(&app, 2).await;
    assert_eq!(orders(&app).await, ["dcab", "cxy"]);
    assert_eq!(app.count("SELECT count(DISTINCT id) FROM changes WHERE plan IS NOT NULL").await, 1);
    let longer = app.put(&path(&plan), json!({"name": "Weekend", "ends_at": hours(9)})).await.ok();
    assert_eq!((&longer["skipped"], &longer["revision"]), (&json!(["z"]), &json!(2)));
    app.put(&path(&plan), json!({"ops": []})).await.refused(409, "plan_started", "Weekend");
    after(&app, 4).await;
    assert_eq!(status(&app, &plan).await, "active");

    for _ in 0..2 {
        assert_eq!(app.end(&plan).await["status"], "ended");
        assert_eq!(orders(&app).await, ["abcd", "xyc"]);
    }
    app.stores_agree("d").await;
}

#[tokio::test]
async fn a_step_that_cannot_apply_is_skipped_in_that_category_and_listed() {
    let app = shop().await;
    app.apply("d", pin("y", 1)).await;
    let unpinned = app.apply("d", json!({"op": "unpin", "product": "y"})).await;
    let plan =
        schedule(&app, &["c", "d"], json!([to_top("b"), pin("c", 1)]), between(1, 9)).await.ok();
    app.undo(&unpinned).await.ok();

    after(&app, 2).await;

    let started = app.get(&path(&plan)).await.ok();
    assert_eq!((&started["status"], &started["skipped"]), (&json!("active"), &json!(["c"])));
    let [step] = &started["skipped_steps"].as_array().unwrap()[..] else { panic!("{started}") };
    assert_eq!(
        json!([step["category"], step["step"], step["problem"]["code"]]),
        json!(["d", 1, "pin_taken"])
    );
    assert_eq!([app.served("c").await.concat(), app.served("d").await.concat()], ["cbad", "yxc"]);
}

#[tokio::test]
async fn a_plan_fails_only_if_none_of_it_applies_and_an_edit_makes_it_a_draft() {
    let app = shop().await;
    app.shelve("source", &letters("cb")).await;
    let plan =
        schedule(&app, &["c", "d"], json!([{"op": "copy", "from": "source"}]), between(1, 9))
            .await
            .ok();
    app.delete("/v1/categories/source").await.ok();
    after(&app, 2).await;
    let failed = app.get(&path(&plan)).await.ok();
    assert_eq!(failed["status"], "failed");
    assert!(
        failed["error"].as_str().unwrap().starts_with(r#"in "c", there is no category"#),
        "{failed}"
    );
    assert_eq!(orders(&app).await, ["abcd", "xyc"]);

    let edit = json!({"ops": [pin("c", 1), {"op": "hide", "products": ["a"]}], "starts_at": plan["starts_at"]});
    let edited = app.put(&path(&plan), edit).await.ok();
    assert_eq!((&edited["status"], &edited["starts_at"]), (&json!("draft"), &Value::Null));
    let preview = app.get(&format!("{}/preview?category=d", path(&plan))).await.ok();
    assert_eq!(ids(&preview).concat(), "cxy");
}

#[tokio::test]
async fn whatever_ends_at_an_instant_ends_before_anything_starts_at_it() {
    let app = shop().await;
    let [midnight, morning] = between(2, 9);
    app.apply("c", json!({"op": "pin", "product": "a", "position": 1, "until": midnight})).await;
    // Made first, so that its id comes first too.
    let night =
        schedule(&app, &["c", "d"], json!([pin("c", 1)]), [midnight.clone(), morning]).await.ok();
    let evening =
        schedule(&app, &["d"], json!([pin("y", 1)]), [json!(hours(0)), midnight]).await.ok();
    eventually("it runs", async || status(&app, &evening).await == "active").await;

    after(&app, 2).await;

    assert_eq!([status(&app, &evening).await, status(&app, &night).await], ["ended", "active"]);
    let rows = app.all("/v1/history?category=c").await;
    assert_eq!([&rows[1]["source"], &rows[0]["source"]], ["expiry", "plan_start"]);
    app.stores_agree("c").await;
}

#[tokio::test]
async fn a_position_that_is_booked_is_refused_when_the_plan_is_saved() {
    let app = shop().await;
    let book = async |ops, times| schedule(&app, &["c", "d"], ops, times).await;
    let first = book(json!([pin("a", 1)]), between(10, 20)).await.ok();
    let taken = book(json!([pin("c", 1)]), between(19, 30)).await.refused(
        409,
        "plan_overlap",
        "position 1",
    );
    assert_eq!([&taken["plan"], &taken["category"]], [&first["id"], &json!("c")]);
    book(json!([pin("x", 1)]), between(10, 20)).await.ok();
    book(json!([{"op": "sort", "by": "name"}]), between(12, 15)).await.ok();

    app.apply("d", json!({"op": "pin", "product": "y", "position": 2, "until": hours(5)})).await;
    book(json!([pin("c", 2)]), between(4, 6)).await.refused(422, "pin_taken", "\"y\"");
    book(json!([{"op": "unpin", "product": "y"}, pin("c", 2)]), between(4, 6)).await.ok();
    book(json!([pin("x", 2)]), between(7, 8)).await.ok();
    let draft = [Value::Null, Value::Null];
    book(json!([pin("d", 3), pin("b", 3)]), draft).await.refused(422, "pin_taken", "\"d\"");

    let running = book(json!([pin("b", 1)]), between(0, 9)).await.ok();
    eventually("it runs", async || status(&app, &running).await == "active").await;
    book(json!([pin("d", 1)]), between(8, 10)).await.refused(409, "plan_overlap", "\"b\"");
    app.put(&path(&running), json!({"ends_at": hours(11)})).await.refused(
        409,
        "plan_overlap",
        "\"a\"",
    );
    app.put(&path(&running), json!({"ends_at": first["starts_at"]})).await.ok();
}

#[tokio::test]
async fn two_people_work_on_one_draft() {
    let app = shop().await;
    let jonas = app.colleague("jonas").await;
    let plan = schedule(&app, &["c"], json!([to_top("b")]), [Value::Null, Value::Null]).await.ok();
    jonas.put(&path(&plan), json!({"starts_at": hours(1), "base_revision": 1})).await.ok();

    let steps = |base| json!({"ops": [to_top("c")], "base_revision": base});
    let stale = app.put(&path(&plan), steps(1)).await.refused(409, "conflict", "jonas");
    app.put(&path(&plan), steps(stale["revision"].as_i64().unwrap())).await.ok();
    let renamed = app.put(&path(&plan), json!({"name": "Ours", "categories": ["d"]})).await.ok();

    assert_eq!((&renamed["status"], &renamed["category"]), (&json!("scheduled"), &json!("d")));
    assert_eq!(renamed["ops"][0]["products"], json!(["c"]));
}

#[tokio::test]
async fn a_plans_status_follows_an_undo_of_its_start_or_its_end() {
    let app = shop().await;
    let plan = app.campaign(&["c", "d"], json!([to_top("c")])).await;
    let undone = app.undo(&json!({"id": plan["change"]})).await.ok();
    assert_eq!(
        (status(&app, &plan).await, orders(&app).await),
        (json!("ended"), ["abcd", "xyc"].map(String::from))
    );
    app.undo(&undone).await.ok();
    assert_eq!(
        (status(&app, &plan).await, orders(&app).await),
        (json!("applied"), ["cabd", "cxy"].map(String::from))
    );
}

#[tokio::test]
async fn bad_input_is_named_and_changes_nothing() {
    let app = shop().await;
    let ops = || json!([to_top("c")]);
    let many: Vec<_> = (0..501).map(|n| format!("c{n}")).collect();
    let many: Vec<_> = many.iter().map(String::as_str).collect();
    schedule(&app, &["c", "nowhere"], ops(), between(1, 2)).await.refused(
        404,
        "not_found",
        "nowhere",
    );
    schedule(&app, &[], ops(), between(1, 2)).await.refused(422, "invalid_input", "categories");
    schedule(&app, &many, ops(), between(1, 2)).await.refused(422, "limit_exceeded", "500");
    let january = [json!(hours(-8_000)), Value::Null];
    schedule(&app, &["c"], ops(), january).await.refused(422, "invalid_input", "starts_at");
    assert!(app.all("/v1/plans?limit=9").await.is_empty());

    let plan = schedule(&app, &["c"], ops(), between(1, 2)).await.ok();
    app.post(&format!("{}/end", path(&plan)), json!({})).await.refused(
        409,
        "conflict",
        "not running",
    );
    let running = app.campaign(&["c"], ops()).await;
    app.put(&path(&running), json!({"ends_at": hours(-1)})).await.refused(
        422,
        "invalid_input",
        "ends_at",
    );
    assert_eq!(status(&app, &running).await, "active");
}

#[tokio::test]
async fn a_product_that_a_plan_added_for_a_time_can_still_be_imported() {
    let app = shop().await;
    app.end(&app.campaign(&["c"], json!([{"op": "add", "products": ["x"]}])).await).await;
    let import = app.request(reqwest::Method::POST, "/v1/imports?category=c");
    Reply::to(import.body("id,name\nx,Scarf\n")).await.ok();
    assert_eq!(app.curated("c").await.concat(), "abcdx");
}
