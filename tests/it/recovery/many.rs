use chrono::TimeDelta;
use serde_json::{Value, json};

use super::{feed, field, now, order, served, shop};
use crate::{
    app::{TestApp, letters},
    plans::{path, to_top},
    recipes::{becomes, set},
};

async fn undo_all(app: &TestApp, request: Value) -> Value {
    app.post("/v1/undos", request).await.ok()
}

#[tokio::test]
async fn all_that_one_person_did_is_taken_back_as_one_change_and_others_work_stays() {
    let (app, began) = (shop("ABCDE", &[]).await, chrono::Utc::now());
    app.shelve("d", &letters("ABC")).await;
    let kim = app.colleague("kim").await;
    kim.send_to("c", "E", json!("top")).await;
    app.send_to("c", "B", json!("bottom")).await;
    kim.apply("c", json!({"op": "hide", "products": ["A"]})).await;
    kim.undo(&kim.apply("c", json!({"op": "remove", "products": ["D"]})).await).await.ok();
    kim.apply("d", json!({"op": "sort", "by": "price", "order": "desc"})).await;
    kim.put("/v1/categories/d", json!({"name": "Oops"})).await.ok();
    feed(&kim, "CD", json!({"price": 0, "published": false})).await;
    kim.delete("/v1/products/C").await.ok();
    let plan =
        kim.campaign(&["c", "d"], json!([{"op": "pin", "product": "A", "position": 2}])).await;
    let (version, request) = (app.version("c").await, json!({"actor": "Kim", "from": began}));

    let preview = app.post("/v1/undos?dry_run=true", request.clone()).await.ok();
    assert_eq!(json!([preview["id"], preview["products"]]), json!([null, 2]));
    assert_eq!(field(preview["categories"].as_array().unwrap(), "category"), json!(["c", "d"]));
    assert_eq!(app.version("c").await, version);
    let undo = undo_all(&app, request.clone()).await;
    assert_eq!(
        (&undo["changes"], undo["changes"].as_array().unwrap().len()),
        (&preview["changes"], 9)
    );
    assert_eq!([served(&app).await, app.served("d").await.concat()], ["ACDEB", "ABC"]);
    assert_eq!(app.get("/v1/categories/d").await.ok()["name"], "d");
    assert_eq!(app.get(&path(&plan)).await.ok()["status"], "ended");
    assert_eq!(app.product("C").await["price"], "30");
    let kims = app.all("/v1/history/changes?actor=kim&category=d").await;
    assert!(kims.iter().all(|it| it["undone"] == true && it["can_undo"] == false), "{kims:?}");

    app.undo(&undo).await.ok();
    assert_eq!([order(&app).await, app.curated("d").await.concat()], ["EADB", "BA"]);
    assert_eq!(app.get("/v1/categories/d").await.ok()["name"], "Oops");
    assert_eq!(app.product("D").await["published"], false);
    app.undo(&undo).await.refused(409, "conflict", "already");
    app.cli(&["verify"]).await;
}

#[tokio::test]
async fn conflicts_are_listed_with_all_that_they_hold_up_and_can_be_skipped() {
    let app = shop("ABCDE", &[]).await;
    app.shelve("d", &letters("ABC")).await;
    let kim = app.colleague("kim").await;
    let earlier = kim.send_to("d", "C", json!({"position": 2})).await;
    let plan = kim.campaign(&["c", "d"], json!([to_top("C")])).await;
    let free = kim.send_to("c", "E", json!("top")).await;
    let theirs = app.send_to("c", "C", json!("bottom")).await;

    let refusal = app.post("/v1/undos", json!({"actor": "kim"})).await.refused(
        409,
        "conflict",
        "skip_conflicts",
    );
    let conflicts = refusal["conflicts"].as_array().unwrap();
    assert_eq!(field(conflicts, "change"), json!([plan["change"], earlier["id"]]));
    let problem = &conflicts[0]["problem"];
    assert_eq!(
        json!([problem["actor"], problem["change"], problem["names"]["product"]]),
        json!(["maya", theirs["id"], "Product C"])
    );
    assert_eq!(order(&app).await, "EABDC");

    let undo = undo_all(&app, json!({"actor": "kim", "skip_conflicts": true})).await;
    assert_eq!(
        (&undo["changes"], &undo["conflicts"]),
        (&json!([free["id"]]), &refusal["conflicts"])
    );
    assert_eq!([order(&app).await, app.curated("d").await.concat()], ["ABDEC", "CAB"]);
    let again = app
        .post("/v1/undos", json!({"changes": [free["id"]]}))
        .await
        .refused(409, "conflict", "already");
    assert_eq!(again["conflicts"][0]["problem"]["cause"], "already_undone");
}

#[tokio::test]
async fn a_removal_that_was_undone_among_many_no_longer_keeps_a_product_out() {
    let app = shop("ABCD", &[]).await;
    set(&app, "r", json!({"members": {"field": "in_stock", "is": true}})).await;
    let mut changes = vec![];
    for product in ["A", "B"] {
        changes.push(
            app.apply("r", json!({"op": "remove", "products": [product]})).await["id"].take(),
        );
    }
    let undo = undo_all(&app, json!({"changes": changes})).await;
    let redo = app.undo(&undo).await.ok();
    let flicker = async |members| {
        for (in_stock, members) in [(false, "D"), (true, members)] {
            feed(&app, "ABC", json!({"in_stock": in_stock})).await;
            becomes(&app, "r", members).await;
        }
    };
    flicker("CD").await;
    app.undo(&redo).await.ok();
    flicker("ABCD").await;
}

#[tokio::test]
async fn a_category_as_filter_leaves_the_shops_stock_alone() {
    let app = shop("ABC", &[]).await;
    let from = now(&app).await;
    app.send_to("c", "C", json!("top")).await;
    feed(&app, "A", json!({"in_stock": false})).await;
    undo_all(&app, json!({"category": "c", "from": from})).await;
    assert_eq!(
        (order(&app).await.as_str(), &app.product("A").await["in_stock"]),
        ("ABC", &json!(false))
    );
    let nothing = undo_all(&app, json!({"actor": "nobody"})).await;
    assert_eq!(json!([nothing["id"], nothing["changes"]]), json!([null, []]));
}

#[tokio::test]
async fn a_request_that_could_take_back_too_much_is_refused_by_name() {
    let app = shop("ABC", &[]).await;
    let (id, later) = (
        app.send_to("c", "C", json!("top")).await["id"].take(),
        now(&app).await + TimeDelta::hours(1),
    );
    let too_many = Vec::from_iter((0..10_001).map(|_| uuid::Uuid::new_v4()));
    for (request, status, code, naming) in [
        (json!({}), 422, "invalid_input", "who, where or when"),
        (
            json!({"actor": " ", "automatic": false, "skip_conflicts": true}),
            422,
            "invalid_input",
            "who, where or when",
        ),
        (json!({"changes": []}), 422, "invalid_input", "`changes`"),
        (json!({"changes": [id], "actor": "maya"}), 422, "invalid_input", "not both"),
        (json!({"category": "c", "actr": "kim"}), 422, "invalid_input", "actr"),
        (json!({"from": later}), 422, "invalid_input", "`from`"),
        (json!({"actor": "maya", "to": later}), 422, "invalid_input", "`to`"),
        (json!({"changes": too_many}), 422, "limit_exceeded", "10000"),
        (json!({"changes": [id, too_many[0]]}), 404, "not_found", "no change"),
    ] {
        app.post("/v1/undos", request).await.refused(status, code, naming);
    }
    assert_eq!(order(&app).await, "CAB");
}

#[tokio::test]
async fn a_filter_neither_brings_back_a_sale_nor_exempts_products_from_a_rule() {
    let app = shop("ABCD", &[]).await;
    set(&app, "r", json!({"members": {"field": "tags", "is": "sale"}})).await;
    let sale = app.campaign(&["c"], json!([to_top("D")])).await;
    let from = now(&app).await;
    app.end(&sale).await;
    feed(&app, "BC", json!({"tags": []})).await;
    becomes(&app, "r", "AD").await;
    undo_all(&app, json!({"from": from})).await;
    assert_eq!(order(&app).await, "ABCD");
    becomes(&app, "r", "ABCD").await;
    feed(&app, "B", json!({"tags": []})).await;
    becomes(&app, "r", "ACD").await;
}

#[tokio::test]
async fn a_conflict_says_when_it_is_with_a_change_that_would_be_redone() {
    let app = shop("ABC", &[]).await;
    let first = app.send_to("c", "B", json!("top")).await;
    let undo = app.undo(&app.send_to("c", "B", json!("bottom")).await).await.ok();
    let answer = app.post("/v1/undos", json!({"changes": [first["id"], undo["id"]]})).await;
    answer.refused(409, "conflict", "this would redo that");
}
