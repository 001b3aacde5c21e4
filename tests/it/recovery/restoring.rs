use chrono::TimeDelta;
use endcap::domain::Time;
use serde_json::{Value, json};

use super::{feed, now, order, served, shop};
use crate::{
    app::{TestApp, letters},
    campaigns::pin,
    plans::{path, to_top},
    recipes::{becomes, set},
};

fn restore(at: Time) -> Value {
    json!({"op": "restore", "at": at})
}

async fn reverse(app: &TestApp, category: &str) {
    app.apply(category, json!({"op": "sort", "by": "price", "order": "desc"})).await;
}

#[tokio::test]
async fn a_restore_brings_back_order_members_and_decisions_under_todays_stock() {
    let app = shop("ABCDEFG", &[]).await;
    let decided = json!([
        {"op": "remove", "products": ["G"]}, pin("E", 1), {"op": "hide", "products": ["B"]}, {"op": "hold", "products": ["C"]},
    ]);
    app.change("c", json!({"ops": decided})).await.ok();
    let then = now(&app).await;
    let mistakes = json!([
        {"op": "remove", "products": ["A"]}, {"op": "add", "products": ["G"]}, {"op": "unpin", "product": "E"}, pin("D", 1),
        {"op": "show", "products": ["B"]}, {"op": "release", "products": ["C"]}, {"op": "hold", "products": ["D"]},
    ]);
    app.change("c", json!({"ops": mistakes})).await.ok();
    reverse(&app, "c").await;
    feed(&app, "D", json!({"published": false})).await;
    app.delete("/v1/products/F").await.ok();
    let before = order(&app).await;

    let receipt = app.apply("c", restore(then)).await;
    assert_eq!([order(&app).await, served(&app).await], ["ABCDE", "EAC"]);
    assert_eq!(
        app.get("/v1/categories/c/products/B").await.ok()["why"]["placed"]["sort"],
        "restore"
    );
    let undo = app.undo(&receipt).await.ok();
    assert_eq!(order(&app).await, before);
    app.undo(&undo).await.ok();
    app.apply("c", json!({"op": "arrange", "products": ["A", "B", "C"]})).await;
    reverse(&app, "c").await;
    assert_eq!(order(&app).await, "EDCBA");
    app.cli(&["verify"]).await;
}

#[tokio::test]
async fn a_plan_that_runs_through_a_restore_stays_and_is_not_made_permanent() {
    for (ops, during) in [
        (json!([to_top("E"), pin("D", 2), {"op": "remove", "products": ["B"]}]), "EDAC"),
        (json!([{"op": "sort", "by": "price", "order": "desc"}]), "EDCBA"),
    ] {
        let app = shop("ABCDE", &[]).await;
        let plan = app.campaign(&["c"], ops).await;
        let then = now(&app).await;
        app.change("c", json!({"ops": [to_top("CA"), {"op": "unpin", "product": "D"}]})).await.ok();
        app.apply("c", restore(then)).await;
        assert_eq!(served(&app).await, during);
        app.end(&plan).await;
        assert_eq!(served(&app).await, "ABCDE");
    }
}

#[tokio::test]
async fn a_later_plan_keeps_its_say_until_it_ends_and_an_ended_ones_pins_stay_ended() {
    let app = shop("ABCDE", &[]).await;
    let over = app.campaign(&["c"], json!([pin("B", 1), {"op": "hide", "products": ["C"]}])).await;
    let then = now(&app).await;
    app.end(&over).await;
    app.send_to("c", "A", json!("bottom")).await;
    for (ops, during) in [
        (json!([to_top("D")]), "DABCE"),
        (json!([{"op": "sort", "by": "price", "order": "desc"}]), "EDCBA"),
    ] {
        let plan = app.campaign(&["c"], ops).await;
        app.apply("c", restore(then)).await;
        assert_eq!(served(&app).await, during);
        app.end(&plan).await;
        assert_eq!(served(&app).await, "ABCDE");
        app.send_to("c", "A", json!("bottom")).await;
    }
}

#[tokio::test]
async fn what_a_running_plan_keeps_from_a_restore_is_restored_when_it_ends() {
    let of = |op: &str, product: &str| json!({"op": op, "products": [product]});
    for (earlier, mistake, planned, after) in [
        (pin("C", 1), json!({"op": "unpin", "product": "C"}), pin("B", 1), "CABD"),
        (pin("C", 1), pin("C", 4), pin("C", 2), "CABD"),
        (of("hide", "A"), of("show", "A"), of("hide", "A"), "BCD"),
        (to_top("B"), of("hide", "A"), of("hide", "A"), "BACD"),
        (to_top("D"), of("remove", "B"), of("add", "B"), "DABC"),
        (of("remove", "B"), of("add", "B"), of("remove", "B"), "ACD"),
    ] {
        let app = shop("ABCD", &[]).await;
        app.apply("c", earlier).await;
        let then = now(&app).await;
        app.apply("c", mistake).await;
        let plan = app.campaign(&["c"], json!([planned])).await;
        app.apply("c", restore(then)).await;
        app.end(&plan).await;
        assert_eq!(served(&app).await, after, "{planned}");
        app.cli(&["verify"]).await;
    }
}

#[tokio::test]
async fn a_rule_keeps_its_say_over_members() {
    let app = shop("ABCDE", &[]).await;
    feed(&app, "E", json!({"in_stock": false})).await;
    set(&app, "r", json!({"members": {"field": "in_stock", "is": true}, "new_products": "top"}))
        .await;
    let then = now(&app).await;
    app.apply("r", json!({"op": "remove", "products": ["A", "C"]})).await;
    reverse(&app, "r").await;
    feed(&app, "BC", json!({"in_stock": false})).await;
    feed(&app, "E", json!({"in_stock": true})).await;
    becomes(&app, "r", "ED").await;
    app.apply("r", restore(then)).await;
    becomes(&app, "r", "ADE").await;
    feed(&app, "BC", json!({"in_stock": true})).await;
    becomes(&app, "r", "ABCDE").await;
}

#[tokio::test]
async fn a_plan_restores_many_categories_as_one_change() {
    let app = shop("ABC", &[]).await;
    app.shelve("d", &letters("AB")).await;
    let then = now(&app).await;
    app.shelve("new", &letters("AB")).await;
    for category in ["c", "d", "new"] {
        reverse(&app, category).await;
    }
    let draft = app
        .post(
            "/v1/plans",
            json!({"name": "Back", "categories": ["c", "d", "new"], "ops": [restore(then)]}),
        )
        .await
        .ok();
    assert_eq!(app.all_ids(&format!("{}/preview?category=d", path(&draft))).await.concat(), "AB");
    let plan = app.post(&format!("{}/publish", path(&draft)), json!({})).await.ok();
    assert_eq!(
        [order(&app).await, app.curated("d").await.concat(), app.curated("new").await.concat()],
        ["ABC", "AB", "BA"]
    );
    assert_eq!(plan["skipped_steps"][0]["problem"]["cause"], "not_yet_created");
    app.undo(&json!({"id": plan["change"]})).await.ok();
    assert_eq!([order(&app).await, app.curated("d").await.concat()], ["CBA", "BA"]);

    for (ops, naming) in [
        (json!([restore(then + TimeDelta::days(1))]), "future"),
        (json!([restore(then - TimeDelta::days(1))]), "did not exist"),
        (json!([restore(then), restore(then)]), "may follow"),
    ] {
        app.change("c", json!({"ops": ops})).await.refused(422, "invalid_input", naming);
    }
}
