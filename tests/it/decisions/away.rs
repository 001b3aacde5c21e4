use serde_json::{Value, json};

use super::{catalog, last_change, op, order, stock, stocked};
use crate::{
    app::{TestApp, letters},
    campaigns::pin,
    plans::{hours, to_top},
    recipes::{becomes, edit, encoded, set},
};

async fn away(app: &TestApp) -> Vec<Value> {
    app.all("/v1/categories/c/away?limit=2").await
}

#[tokio::test]
async fn a_pin_and_a_hide_outlast_an_absence_and_so_does_the_booking() {
    let (app, until) = (stocked("ABCDEF").await, json!(hours(720)));
    set(&app, "follower", json!({"members": {"in_category": "c"}})).await;
    for category in ["c", "follower"] {
        app.apply(category, op("hide", "A")).await;
        app.apply(category, json!({"op": "pin", "product": "E", "position": 1, "until": until}))
            .await;
    }
    let plan = app.campaign(&["c", "follower"], json!([op("hide", "C")])).await;

    stock(&app, "ACE", false).await;
    becomes(&app, "follower", "BDF").await;
    assert_eq!(Vec::from_iter(away(&app).await.iter().map(|it| it["id"].clone())), ["A", "C", "E"]);
    assert_eq!(app.get("/v1/categories/c").await.ok()["away"], 3);
    stock(&app, "ACE", true).await;
    becomes(&app, "follower", "ABCDEF").await;

    assert_eq!(
        [app.served("c").await.concat(), app.served("follower").await.concat()],
        ["EBDF"; 2]
    );
    let [booking] = &app.auditor.all("/v1/placements?category=c").await[..] else {
        panic!("not one booking")
    };
    assert!(
        booking["running"] == true && booking["other_seconds"].as_f64() > Some(0.0),
        "{booking}"
    );
    assert_eq!(booking["ended_by"], Value::Null);
    app.apply("c", json!({"op": "unpin", "product": "E"})).await;
    let ended = app.auditor.all("/v1/placements?category=c").await.remove(0);
    assert_eq!((&ended["ended_by"], &ended["until"]), (&json!("maya"), &booking["until"]));
    app.end(&plan).await;
    assert_eq!(app.served("c").await.concat(), "BCDEF");
    app.stores_agree("c").await;
}

#[tokio::test]
async fn a_plan_that_is_ended_early_keeps_its_booked_end() {
    let app = stocked("ABC").await;
    let plan = app.campaign(&["c"], json!([pin("C", 1)])).await;
    let booking = async || {
        let item = app.auditor.all("/v1/placements?category=c").await.remove(0);
        json!([item["until"], item["ended_by"]])
    };
    assert_eq!(booking().await, json!([plan["ends_at"], null]));
    app.end(&plan).await;
    assert_eq!(booking().await, json!([plan["ends_at"], "maya"]));
}

#[tokio::test]
async fn a_category_that_a_mistake_empties_comes_back_as_it_was() {
    let app = catalog("ABCDEFGH").await;
    let rule = json!({"field": "price", "at_most": 100});
    set(&app, "c", json!({"members": rule})).await;
    app.change(
        "c",
        json!({"ops": [op("remove", "D"), op("arrange", "HAGFEC"), pin("C", 2), op("hide", "G")]}),
    )
    .await
    .ok();
    let as_it_was = async || {
        becomes(&app, "c", "HAGFECB").await;
        assert_eq!(app.served("c").await.concat(), "HCAFEB");
    };

    let in_cents: String = letters("ABCDEFGH").iter().map(|id| format!("{id},1000\n")).collect();
    let import = app.import("", format!("id,price\n{in_cents}")).await.ok();
    becomes(&app, "c", "").await;
    app.undo(&import).await.ok();
    as_it_was().await;

    let mistyped = json!({"field": "tags", "is": "sael"});
    let preview =
        app.get(&format!("/v1/categories/c/membership?members={}", encoded(&mistyped))).await.ok();
    assert_eq!(preview, json!({"joining": 0, "leaving": 7, "size": 0}));
    set(&app, "c", json!({"members": mistyped})).await;
    assert_eq!(order(&app).await, "");
    let settings = app.get("/v1/history?category=c&action=settings&limit=1").await.ok();
    app.undo(&json!({"id": settings["items"][0]["change"]})).await.ok();
    as_it_was().await;
}

#[tokio::test]
async fn the_examples_in_the_manual_hold() {
    let app = stocked("ABCDE").await;
    let while_c_is_away = async |others: &str, meanwhile: Value, expected: &str| {
        app.apply("c", op("arrange", "ABCDE")).await;
        stock(&app, "C", false).await;
        becomes(&app, "c", others).await;
        app.apply("c", meanwhile).await;
        stock(&app, "C", true).await;
        becomes(&app, "c", expected).await;
    };
    while_c_is_away("ABDE", json!({"op": "move", "products": ["B"], "to": "bottom"}), "ACDEB")
        .await;
    while_c_is_away("ABDE", json!({"op": "sort", "by": "name", "order": "desc"}), "EDBCA").await;

    app.apply("c", op("arrange", "ABCDE")).await;
    set(&app, "c", json!({"new_products": "top"})).await;
    stock(&app, "C", false).await;
    becomes(&app, "c", "ABDE").await;
    stock(&app, "B", false).await;
    edit(&app, "N", json!({"name": "N"})).await;
    becomes(&app, "c", "NADE").await;
    app.admin.post("/v1/categories/c/renormalize", json!({})).await.ok();
    stock(&app, "C", true).await;
    becomes(&app, "c", "NACDE").await;
}

#[tokio::test]
async fn a_person_can_end_what_was_decided_while_a_product_is_away() {
    let app = stocked("ABCDEF").await;
    let ops = json!([op("hide", "AB"), pin("C", 1), pin("D", 2), op("hold", "E")]);
    app.change("c", json!({"ops": ops})).await.ok();
    stock(&app, "ABCDE", false).await;
    becomes(&app, "c", "F").await;
    assert_eq!(away(&app).await[4]["held_position"], 5);
    app.change("c", json!({"ops": [op("hide", "C")]})).await.refused(422, "unknown_product", "C");

    let ops = json!([op("show", "A"), op("remove", "B"), pin("F", 1), {"op": "unpin", "product": "D"}, op("release", "E")]);
    app.change("c", json!({"ops": ops})).await.ok();

    assert_eq!(away(&app).await, [] as [Value; 0]);
    stock(&app, "ABCDE", true).await;
    becomes(&app, "c", "ACDEF").await;
    assert_eq!(app.served("c").await.concat(), "FACDE");
    app.stores_agree("c").await;
}

#[tokio::test]
async fn a_plan_that_ends_while_its_product_is_away_leaves_no_trace() {
    let app = stocked("ABCDE").await;
    let plan = app
        .campaign(
            &["c"],
            json!([{"op": "sort", "by": "name", "order": "desc"}, to_top("D"), op("hide", "B")]),
        )
        .await;
    stock(&app, "BD", false).await;
    becomes(&app, "c", "ECA").await;
    app.end(&plan).await;
    stock(&app, "BD", true).await;
    becomes(&app, "c", "ABCDE").await;
    assert_eq!(app.served("c").await.concat(), "ABCDE");
}

#[tokio::test]
async fn a_removal_by_hand_outlasts_a_later_add_that_is_taken_back() {
    let app = stocked("ABCDE").await;
    app.apply("c", op("remove", "AB")).await;
    app.end(&app.campaign(&["c"], json!([op("add", "A")])).await).await;
    app.undo(&app.apply("c", op("add", "B")).await).await.ok();

    // The rule tests them together with the product that leaves.
    app.patch_products(
        json!([{"id": "A", "price": 1}, {"id": "B", "price": 1}, {"id": "E", "in_stock": false}]),
    )
    .await
    .ok();
    becomes(&app, "c", "CD").await;
}

#[tokio::test]
async fn a_product_whose_removal_by_a_rule_is_undone_stays() {
    let app = stocked("ABCD").await;
    stock(&app, "B", false).await;
    becomes(&app, "c", "ACD").await;
    app.undo(&last_change(&app).await).await.ok();

    app.patch_products(json!([{"id": "B", "price": 1}, {"id": "D", "in_stock": false}])).await.ok();
    becomes(&app, "c", "ABC").await;
}

#[tokio::test]
async fn a_patch_merges_attributes_and_a_put_replaces_them() {
    let app = catalog("A").await;
    let attributes = async || app.get("/v1/products/A").await.ok()["attributes"].take();
    edit(&app, "A", json!({"attributes": {"brand": "Acme", "season": "winter"}})).await;
    app.patch_products(json!([{"id": "A", "attributes": {"margin": 0.5, "season": null}}]))
        .await
        .ok();
    assert_eq!(attributes().await, json!({"brand": "Acme", "margin": 0.5}));

    let long = "x".repeat(10_000);
    app.patch_products(json!([{"id": "A", "attributes": {"one": long}}])).await.ok();
    app.patch_products(json!([{"id": "A", "attributes": {"two": long}}])).await.refused(
        422,
        "invalid_input",
        "16 kB",
    );
    edit(&app, "A", json!({"attributes": {"margin": 0.4}})).await;
    assert_eq!(attributes().await, json!({"margin": 0.4}));
}

#[tokio::test]
async fn a_product_returns_behind_a_neighbour_that_was_held_meanwhile() {
    let app = stocked("ABCDEF").await;
    app.apply("c", op("hold", "D")).await;
    stock(&app, "E", false).await;
    becomes(&app, "c", "ABCDF").await;
    app.apply("c", op("release", "D")).await;
    stock(&app, "E", true).await;
    becomes(&app, "c", "ABCDEF").await;

    let mut rows = app.all("/v1/history?category=c&product=E").await;
    rows.retain(|row| row["action"] != "sell_out");
    let flags = Value::from_iter(
        rows.iter().map(|row| json!([row["action"], row["away"], row["returned"]])),
    );
    assert_eq!(
        flags,
        json!([["add", false, true], ["remove", true, false], ["add", false, false]])
    );
}
