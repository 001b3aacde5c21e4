use serde_json::{Value, json};

use super::{catalog, last_change, member, op, order, ranked, run, stock, stocked};
use crate::{
    app::{TestApp, eventually, ids, letters},
    campaigns::{after, between, pin, schedule},
    plans::{hours, path, to_top},
    recipes::{becomes, edit, set},
};

async fn shelf(products: &str) -> TestApp {
    let app = catalog(products).await;
    app.shelve("c", &letters(products)).await;
    app
}

async fn publish(app: &TestApp, plan: Value) -> Value {
    let draft = app.post("/v1/categories/c/plans", plan).await.ok();
    app.post(&format!("{}/publish", path(&draft)), json!({})).await.ok()
}

#[tokio::test]
async fn a_plan_whose_end_is_cleared_is_like_one_that_never_had_one() {
    let app = ranked("ABCDE").await;
    let plan = app.campaign(&["c"], json!([to_top("E")])).await;
    assert_eq!(member(&app, "E").await["held"], false);
    app.put(&path(&plan), json!({"ends_at": null})).await.ok();
    run(&app, "cheap").await;
    assert_eq!(
        (order(&app).await.as_str(), &member(&app, "E").await["held"]),
        ("EABCD", &json!(true))
    );

    assert_eq!(app.put(&path(&plan), json!({"ends_at": hours(1)})).await.ok()["status"], "active");
    after(&app, 2).await;
    assert_eq!(
        (order(&app).await.as_str(), &member(&app, "E").await["held"]),
        ("ABCDE", &json!(false))
    );
}

#[tokio::test]
async fn a_pin_by_hand_is_refused_where_a_plan_has_booked_its_position() {
    let app = shelf("ABC").await;
    let plan = schedule(&app, &["c"], json!([pin("C", 1)]), between(10, 20)).await.ok();
    let by_hand = async |product, until: Value| {
        app.change(
            "c",
            json!({"ops": [{"op": "pin", "product": product, "position": 1, "until": until}]}),
        )
        .await
    };
    for until in [Value::Null, json!(hours(11))] {
        assert_eq!(
            by_hand("B", until).await.refused(409, "plan_overlap", "Friday")["plan"],
            plan["id"]
        );
    }
    app.undo(&by_hand("B", json!(hours(9))).await.ok()).await.ok();
    by_hand("C", Value::Null).await.ok();
}

#[tokio::test]
async fn a_preview_shows_the_category_as_it_will_be_at_the_start() {
    let app = shelf("ABCDEFGH").await;
    publish(&app, json!({"name": "This week", "ops": [to_top("H")], "ends_at": hours(5)})).await;
    app.apply("c", json!({"op": "hide", "products": ["A"], "until": hours(5)})).await;
    app.apply("c", json!({"op": "hide", "products": ["B"], "until": hours(50)})).await;
    schedule(&app, &["c"], json!([to_top("G")]), between(1, 8)).await.ok();
    schedule(&app, &["c"], json!([to_top("F"), pin("C", 1)]), between(6, 30)).await.ok();
    schedule(&app, &["c"], json!([to_top("D")]), between(11, 30)).await.ok();
    let plan = schedule(
        &app,
        &["c"],
        json!([{"op": "move", "products": ["E"], "to": {"position": 2}}]),
        between(10, 20),
    )
    .await
    .ok();

    let preview = async |of| ids(&app.get(&format!("{}/{of}", path(&plan))).await.ok()).concat();
    assert_eq!([preview("products").await, preview("preview").await], ["FEABCDGH", "CFEADGH"]);
    after(&app, 10).await;
    assert_eq!(app.served("c").await.concat(), "CFEADGH");
}

#[tokio::test]
async fn a_plan_ranks_by_its_recipe_while_it_runs_and_its_runs_end_with_it() {
    let app = shelf("ABCDE").await;
    app.apply("c", op("arrange", "CA")).await;
    let plan = publish(
        &app,
        json!({"name": "Sale", "recipe": "dear", "ops": [to_top("B")], "ends_at": hours(9)}),
    )
    .await;
    assert_eq!(order(&app).await, "BEDCA");
    assert_eq!(app.get("/v1/categories/c").await.ok()["ordering_plan"]["recipe"], "dear");
    app.delete("/v1/recipes/dear").await.refused(409, "recipe_in_use", "Sale");

    edit(&app, "A", json!({"price": 500})).await;
    let later = app.stores.shop().await;
    later.clock.set(Some(chrono::Utc::now() + chrono::TimeDelta::hours(1)));
    endcap::jobs::RECIPE_RUNS.run_due(&later).await;
    becomes(&app, "c", "BAEDC").await;
    edit(&app, "C", json!({"price": 600})).await;
    app.apply("c", json!({"op": "rank"})).await;
    assert_eq!(order(&app).await, "BCAED");

    app.end(&plan).await;
    assert_eq!(order(&app).await, "CABDE");
    assert_eq!(member(&app, "D").await["why"]["ranked"], Value::Null);
    app.stores_agree("c").await;
}

#[tokio::test]
async fn a_recipe_waits_for_a_plan_that_has_sorted_and_then_runs_at_once() {
    let app = shelf("ABCD").await;
    app.apply("c", op("arrange", "BADC")).await;
    let plan = app.campaign(&["c"], json!([{"op": "sort", "by": "name", "order": "desc"}])).await;
    assert_eq!(set(&app, "c", json!({"recipe": "cheap"})).await["ordering_plan"]["id"], plan["id"]);
    app.change("c", json!({"ops": [{"op": "rank"}]})).await.refused(409, "conflict", "Sale");
    assert_eq!(order(&app).await, "DCBA");
    app.end(&plan).await;
    becomes(&app, "c", "ABCD").await;
}

#[tokio::test]
async fn a_plan_with_an_unknown_or_circular_recipe_is_refused() {
    let app = shelf("AB").await;
    app.put("/v1/recipes/itself", json!({"rank": [{"like": "c"}]})).await.ok();
    let save = async |recipe| {
        app.post("/v1/categories/c/plans", json!({"name": "Sale", "recipe": recipe})).await
    };
    save("none").await.refused(422, "invalid_input", "none");
    save("itself").await.refused(422, "circle", "c");
}

#[tokio::test]
async fn the_end_of_overlapping_plans_needs_no_history_from_before_the_last() {
    let app = ranked("ABCDEFGH").await;
    let mut running = app.campaign(&["c"], json!([to_top("H")])).await;
    for (product, recipe) in [("G", "dear"), ("F", "cheap"), ("E", "dear")] {
        run(&app, recipe).await;
        let next = app.campaign(&["c"], json!([to_top(product)])).await;
        app.end(&std::mem::replace(&mut running, next)).await;
    }
    // An end that went further back could not read these.
    let sql = "SET session_replication_role = replica;
               UPDATE changes SET request = 'unreadable' WHERE version <= (SELECT max(version) FROM checkpoints)";
    app.stores.sql().await.batch_execute(sql).await.unwrap();

    app.end(&running).await;
    assert_eq!(order(&app).await, "HGFEDCBA");
}

#[tokio::test]
async fn an_undo_from_too_far_back_is_refused_but_an_end_is_not() {
    let app = shelf("ABCD").await;
    let (hidden, plan) = (
        app.apply("c", op("hide", "A")).await,
        app.campaign(&["c"], json!([op("hide", "B")])).await,
    );
    // As many runs as six years bring, though none of them moved anything.
    let sql = "INSERT INTO changes (category, version, id, at, format, actor, actor_kind, source, request, actions, hash)
               SELECT 'c', version + n, gen_random_uuid(), written_at, 2, 'system:recipe', 'system', 'recipe',
                      '[{\"op\":\"rank\",\"recipe\":null}]', '{move}', head
               FROM categories, generate_series(1, 50000) n;
               UPDATE categories SET version = version + 50000";
    app.stores.sql().await.batch_execute(sql).await.unwrap();
    run(&app, "dear").await;
    assert_eq!(
        app.undo(&hidden).await.refused(422, "limit_exceeded", "at most 50000")["cause"],
        "too_old"
    );
    app.end(&plan).await;
    assert_eq!(app.served("c").await.concat(), "DCB");
}

#[tokio::test]
async fn a_product_that_is_held_where_a_plan_put_it_stays_there() {
    let app = ranked("ABCDE").await;
    app.stock(&letters("Z")).await;
    let plan = app
        .campaign(
            &["c"],
            json!([to_top("E"), {"op": "add", "products": ["Z"], "to": {"position": 2}}]),
        )
        .await;
    app.apply("c", op("hold", "EZB")).await;
    app.end(&plan).await;
    assert_eq!(order(&app).await, "EZABCD");
}

#[tokio::test]
async fn a_plan_does_not_cut_short_what_a_person_decided() {
    let app = shelf("ABCD").await;
    app.change("c", json!({"ops": [op("hide", "A"), pin("D", 1)]})).await.ok();
    let ops = json!([{"op": "hide", "where": {"field": "price", "at_most": 20}, "until": hours(1)},
                     {"op": "pin", "product": "D", "position": 1, "until": hours(1)}]);
    app.campaign(&["c"], ops).await;
    assert_eq!(app.served("c").await.concat(), "DC");

    let later = app.stores.shop().await;
    later.clock.set(Some(chrono::Utc::now() + chrono::TimeDelta::hours(2)));
    endcap::jobs::EXPIRY.run_due(&later).await;
    eventually("B is shown", async || app.served("c").await.concat() == "DBC").await;
}

#[tokio::test]
async fn a_removal_that_repeats_a_plans_outlasts_it() {
    let app = stocked("ABCDE").await;
    let first = app.campaign(&["c"], json!([op("remove", "ABC")])).await;
    let second = app
        .campaign(&["c"], json!([{"op": "remove", "where": {"field": "price", "at_most": 10}}]))
        .await;
    app.apply("c", op("remove", "B")).await;
    app.end(&first).await;
    app.patch_products(
        json!([{"id": "A", "price": 1}, {"id": "B", "price": 2}, {"id": "E", "in_stock": false}]),
    )
    .await
    .ok();
    becomes(&app, "c", "CD").await;
    app.end(&second).await;
    assert_eq!(order(&app).await, "ACD");
    app.stores_agree("c").await;
}

#[tokio::test]
async fn a_plan_reaches_the_products_that_are_away() {
    let app = stocked("ABCDE").await;
    app.apply("c", pin("A", 2)).await;
    stock(&app, "ACE", false).await;
    becomes(&app, "c", "BD").await;
    schedule(&app, &["c"], json!([pin("B", 2)]), between(1, 2)).await.refused(
        422,
        "pin_taken",
        "A",
    );

    let plan = app.campaign(&["c"], json!([op("hide", "CD"), pin("E", 1)])).await;
    stock(&app, "ACE", true).await;
    becomes(&app, "c", "ABCDE").await;
    assert_eq!(app.served("c").await.concat(), "EAB");
    app.end(&plan).await;
    assert_eq!(app.served("c").await.concat(), "BACDE");
}

#[tokio::test]
async fn a_recipe_ranks_again_if_a_plan_kept_its_last_run_from_moving_anything() {
    let app = stocked("ABCD").await;
    set(&app, "c", json!({"recipe": "cheap"})).await;
    let plan = app.campaign(&["c"], json!([to_top("D")])).await;
    edit(&app, "D", json!({"price": 15})).await;
    assert_eq!(app.apply("c", json!({"op": "rank"})).await["id"], Value::Null);
    app.end(&plan).await;
    becomes(&app, "c", "ADBC").await;
}

#[tokio::test]
async fn undoing_a_plans_end_holds_what_it_placed() {
    let app = ranked("ABCD").await;
    app.end(&app.campaign(&["c"], json!([to_top("B")])).await).await;
    let end = last_change(&app).await;
    run(&app, "dear").await;
    app.undo(&end).await.ok();
    assert_eq!(
        (order(&app).await.as_str(), &member(&app, "B").await["held"]),
        ("BDCA", &json!(true))
    );
}

#[tokio::test]
async fn a_hold_against_a_plans_recipe_ends_with_the_plan() {
    let app = shelf("ABCD").await;
    let plan = publish(&app, json!({"name": "Sale", "recipe": "dear", "ends_at": hours(9)})).await;
    app.send_to("c", "B", json!("top")).await;
    assert_eq!(member(&app, "B").await["held"], true);
    app.end(&plan).await;
    assert_eq!(
        (order(&app).await.as_str(), &member(&app, "B").await["held"]),
        ("BACD", &json!(false))
    );
}
