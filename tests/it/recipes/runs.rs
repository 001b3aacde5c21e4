use chrono::{TimeDelta, Utc};
use endcap::jobs::RECIPE_RUNS;
use nix::sys::signal::Signal;
use serde_json::{Value, json};

use super::{becomes, edit, encoded, rank, set, shop};
use crate::app::{TestApp, eventually, ids, letters, numbered};

async fn why(app: &TestApp, product: &str) -> Value {
    app.get(&format!("/v1/categories/c/products/{product}")).await.ok()["why"].take()
}

#[tokio::test]
async fn a_recipe_runs_when_set_or_edited_and_when_members_join() {
    let app = shop().await;
    let preview = format!(
        "/v1/categories/c/ranking?keep=1&rank={}",
        encoded(&json!([{"by": "price", "order": "desc"}]))
    );
    let preview = app.auditor.get(&preview).await.ok();
    assert_eq!((ids(&preview).concat(), &preview["items"][1]["from"]), ("aedcb".into(), &json!(5)));

    assert_eq!(set(&app, "c", json!({"recipe": "dear"})).await["recipe"], "dear");
    assert_eq!(app.served("c").await.concat(), "edcba");
    let run = &app.get("/v1/history?limit=1").await.ok()["items"][0];
    assert_eq!([&run["source"], &run["actor_kind"]], ["recipe", "system"]);

    edit(&app, "z", json!({"name": "Z", "price": 35})).await;
    app.apply("c", json!({"op": "add", "products": ["z"]})).await;
    becomes(&app, "c", "edzcba").await;
    app.put("/v1/recipes/dear", json!({"rank": [{"by": "price"}]})).await.ok();
    becomes(&app, "c", "abczde").await;
    app.stores_agree("c").await;
}

#[tokio::test]
async fn a_run_goes_around_hands_and_campaigns_and_is_in_nobodys_way() {
    let app = shop().await;
    set(&app, "c", json!({"recipe": "dear"})).await;
    let by_hand = app.send_to("c", "a", json!({"position": 2})).await;
    let plan = app
        .campaign(&["c"], json!([{"op": "move", "products": ["b"], "to": {"position": 4}}]))
        .await;
    assert_eq!(app.curated("c").await.concat(), "eadbc");
    let base = app.version("c").await;
    app.put("/v1/recipes/cheap", json!({"rank": [{"by": "price"}]})).await.ok();
    let run = rank(&app, "c", "cheap").await;
    assert_eq!(app.curated("c").await.concat(), "cadbe");

    assert_eq!(why(&app, "a").await["text"], "Placed by maya. It is held there.");
    assert_eq!(why(&app, "b").await["placed"]["plan"], plan["id"]);
    assert_eq!(why(&app, "c").await["text"], "Ranked by the recipe “cheap”: price 30.");
    let swap = json!({"ops": [{"op": "swap", "a": "c", "b": "e"}], "base_version": base});
    app.undo(&app.change("c", swap).await.ok()).await.ok();

    app.undo(&by_hand).await.ok();
    app.end(&plan).await;
    assert_eq!(app.curated("c").await.concat(), "abcde");
    assert!(
        app.all("/v1/categories/c/products?limit=9").await.iter().all(|it| it["held"] == false)
    );
    app.undo(&run).await.ok();
    assert_eq!(app.curated("c").await.concat(), "edcba");
    assert_eq!(why(&app, "c").await["placed"]["source"], "recipe");
    app.stores_agree("c").await;
}

#[tokio::test]
async fn a_scheduled_run_happens_once_and_waits_for_a_plan_that_sorts() {
    let app = shop().await;
    set(&app, "c", json!({"recipe": "dear"})).await;
    let shops = [app.stores.shop().await, app.stores.shop().await];
    let after = async |hours| {
        shops.iter().for_each(|shop| shop.clock.set(Some(Utc::now() + TimeDelta::hours(hours))));
        tokio::join!(RECIPE_RUNS.run_due(&shops[0]), RECIPE_RUNS.run_due(&shops[1]));
        app.curated("c").await.concat()
    };
    edit(&app, "a", json!({"price": 99})).await;
    assert_eq!(after(1).await, "aedcb");
    edit(&app, "b", json!({"price": 98})).await;
    assert_eq!(after(1).await, "aedcb");
    assert_eq!(app.count("SELECT count(*) FROM ranking_history WHERE version = (SELECT max(version) FROM changes)").await, 1);

    let plan = app.campaign(&["c"], json!([{"op": "sort", "by": "name"}])).await;
    assert_eq!(after(3).await, "abcde");
    app.end(&plan).await;
    assert_eq!(after(4).await, "abedc");
}

#[tokio::test]
async fn a_run_writes_its_measured_values_again_only_if_they_differ() {
    let app = shop().await;
    app.shelve("large", &numbered(3_000)).await;
    let sql = app.stores.sql().await;
    let toast =
        "SELECT reltoastrelid::regclass::text FROM pg_class WHERE oid = 'rankings'::regclass";
    let toast: String = sql.query_one(toast, &[]).await.unwrap().get(0);
    let stored_as = async || {
        rank(&app, "large", "dear").await;
        app.count(&format!("SELECT max(chunk_id)::bigint FROM {toast}")).await
    };
    let first = stored_as().await;
    assert_eq!(stored_as().await, first);
    edit(&app, "p7", json!({"price": 1})).await;
    assert_ne!(stored_as().await, first);
}

#[tokio::test]
async fn a_list_follows_another_with_its_own_holds_pins_and_hides() {
    let app = shop().await;
    app.put("/v1/recipes/main", json!({"rank": [{"like": "c"}]})).await.ok();
    set(&app, "de", json!({"members": {"in_category": "c"}, "recipe": "main"})).await;
    app.send_to("de", "c", json!("top")).await;
    app.apply("de", json!({"op": "hide", "products": ["a"]})).await;

    app.apply("c", json!({"op": "sort", "by": "name", "order": "desc"})).await;
    becomes(&app, "de", "cedba").await;
    app.apply("c", json!({"op": "remove", "products": ["d"]})).await;
    becomes(&app, "de", "ceba").await;

    app.put("/v1/recipes/back", json!({"rank": [{"like": "de"}]})).await.ok();
    app.put("/v1/categories/c", json!({"recipe": "back"})).await.refused(422, "circle", "\"de\"");
    app.put("/v1/recipes/main", json!({"rank": [{"like": "de"}]}))
        .await
        .refused(422, "circle", "\"de\"");
    app.put("/v1/categories/c", json!({"members": {"not": {"in_category": "de"}}}))
        .await
        .refused(422, "circle", "members");
    app.put("/v1/categories/c", json!({"recipe": "none"})).await.refused(
        422,
        "invalid_input",
        "\"none\"",
    );
    app.delete("/v1/recipes/main").await.refused(409, "recipe_in_use", "\"de\"");
    app.delete("/v1/recipes/back").await.ok();

    // With what it follows gone, it fails and keeps its members.
    let deletion = app.delete("/v1/categories/c").await.ok();
    let error = async || app.get("/v1/categories/de").await.ok()["error"].take();
    eventually("it fails", async || error().await.as_str().is_some_and(|it| it.contains("\"c\"")))
        .await;
    assert_eq!(app.auditor.metric("endcap_recipes_failing").await, 1.0);
    assert_eq!(app.curated("de").await.concat(), "ceba");
    app.undo(&deletion).await.ok();
    eventually("it is mended", async || error().await.is_null()).await;
}

#[tokio::test]
async fn a_crash_in_mid_run_leaves_each_category_whole_and_the_rest_is_run_later() {
    let mut app = shop().await;
    for category in ["d", "e"] {
        app.shelve(category, &letters("abcde")).await;
        set(&app, category, json!({"recipe": "dear"})).await;
    }
    // A run has written its members by the time that it waits for this.
    let blocker = app.stores.sql().await;
    blocker
        .batch_execute("BEGIN; SELECT FROM rankings WHERE category = 'e' FOR UPDATE")
        .await
        .unwrap();
    app.put("/v1/recipes/dear", json!({"rank": [{"by": "price"}]})).await.ok();
    becomes(&app, "d", "abcde").await;
    let waiting = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
    eventually("the other waits", async || app.count(waiting).await > 0).await;

    app.instance.stop(Signal::SIGKILL).await;
    blocker.batch_execute("ROLLBACK").await.unwrap();

    assert_eq!(app.stores.redis.order("e").await.concat(), "edcba");
    app.cli(&["verify"]).await;
    let instance = app.stores.serve(&[]).await;
    eventually("it is run", async || app.at(&instance).curated("e").await.concat() == "abcde")
        .await;
}

#[tokio::test]
async fn the_overview_counts_what_needs_attention() {
    let app = shop().await;
    app.stock(&letters("xyz")).await;
    app.apply("c", json!({"op": "add", "products": ["x", "y"]})).await;
    app.apply("c", json!({"op": "add", "products": ["z"], "to": {"position": 2}})).await;
    app.colleague("jonas").await.send_to("c", "y", json!("top")).await;
    edit(&app, "a", json!({"in_stock": false})).await;
    let row = async || {
        let row = app.auditor.get("/v1/overview").await.ok()["items"][0].take();
        json!([
            row["last_editor"],
            row["sold_out_on_first_screen"],
            row["unplaced_arrivals"],
            row["last_run"].is_string()
        ])
    };
    assert_eq!(row().await, json!(["jonas", 1, 1, false]));
    set(&app, "c", json!({"recipe": "dear", "sold_out": "hide"})).await;
    assert_eq!(row().await, json!(["maya", 0, 0, true]));
}

#[tokio::test]
async fn a_past_order_names_the_plan_that_a_sort_went_around() {
    let app = shop().await;
    let plan = app.campaign(&["c"], json!([{"op": "move", "products": ["e"], "to": "top"}])).await;
    let sort = app.apply("c", json!({"op": "sort", "by": "name", "order": "desc"})).await;
    let while_it_ran = why(&app, "e").await;
    assert_eq!(while_it_ran["placed"]["plan"], plan["id"]);

    app.end(&plan).await;

    let then = format!("/v1/categories/c/products/e?version={}", sort["version"]);
    assert_eq!(app.get(&then).await.ok()["why"], while_it_ran);
    assert_eq!(why(&app, "e").await["placed"]["change"], sort["id"]);
}
