use chrono::{TimeDelta, Utc};
use endcap::jobs::MEMBERS;
use serde_json::json;

use super::{becomes, edit, on_sale, set, shop};
use crate::app::{eventually, letters};

#[tokio::test]
async fn matches_join_and_leave_but_what_was_done_by_hand_stays() {
    let app = shop().await;
    set(&app, "sale", json!({"members": on_sale()})).await;
    assert_eq!(app.curated("sale").await.concat(), "bd");
    app.apply("sale", json!({"op": "add", "products": ["a"]})).await;
    app.apply("sale", json!({"op": "remove", "products": ["b"]})).await;

    let tag = |id, tags: &[&str]| json!({"id": id, "tags": tags});
    app.patch_products(json!([tag("a", &["x"]), tag("b", &["sale", "x"]), tag("d", &[])]))
        .await
        .ok();
    becomes(&app, "sale", "a").await;
    edit(&app, "e", json!({"tags": ["sale"]})).await;
    becomes(&app, "sale", "ae").await;
    let joined =
        app.get("/v1/history?category=sale&action=add&limit=1").await.ok()["items"][0].take();
    assert_eq!(joined["source"], "rule");

    // Undoing what it did is a decision too.
    app.undo(&json!({"id": joined["change"]})).await.ok();
    edit(&app, "c", json!({"tags": ["sale"]})).await;
    becomes(&app, "sale", "ac").await;
    edit(&app, "d", json!({"tags": ["sale"]})).await;
    becomes(&app, "sale", "dac").await;
    set(&app, "sale", json!({"members": null})).await;
    assert_eq!(app.curated("sale").await.concat(), "dac");
    app.stores_agree("sale").await;
}

#[tokio::test]
async fn a_parent_includes_its_children_and_their_campaigns_come_and_go() {
    let app = shop().await;
    app.shelve("d", &letters("xa")).await;
    app.stock(&letters("z")).await;
    let children = json!({"any": [{"in_category": "c"}, {"in_category": "d"}]});
    set(&app, "all", json!({"members": children, "recipe": "dear"})).await;
    assert_eq!(app.curated("all").await.concat(), "edcbax");

    let plan = app
        .campaign(
            &["d"],
            json!([{"op": "add", "products": ["z"]}, {"op": "remove", "products": ["x", "a"]}]),
        )
        .await;
    becomes(&app, "all", "edcbaz").await;
    app.end(&plan).await;
    becomes(&app, "all", "edcbax").await;
}

#[tokio::test]
async fn a_member_leaves_when_its_time_has_passed() {
    let mut app = shop().await;
    edit(&app, "a", json!({"launched_at": Utc::now() - TimeDelta::days(9)})).await;
    set(&app, "new", json!({"members": {"field": "launched_at", "within_days": 10}})).await;
    assert_eq!(app.curated("new").await.concat(), "abcde");
    // So that the running instance, by whose clock it still matches, does not bring it back.
    app.instance.stop(nix::sys::signal::Signal::SIGTERM).await;

    let shop = app.stores.shop().await;
    shop.clock.set(Some(Utc::now() + TimeDelta::days(2)));
    MEMBERS.run_due(&shop).await;

    assert_eq!(app.count("SELECT count(score) FROM members WHERE category = 'new'").await, 4);
}

#[tokio::test]
async fn a_stock_flip_tests_only_that_product() {
    let app = shop().await;
    set(&app, "gone", json!({"members": {"field": "in_stock", "is": false}})).await;
    edit(&app, "e", json!({"in_stock": false})).await;
    becomes(&app, "gone", "e").await;
    // Behind Endcap's back, so that only a test of this product would notice.
    app.stores
        .sql()
        .await
        .batch_execute("UPDATE products SET in_stock = false WHERE id = 'a'")
        .await
        .unwrap();

    edit(&app, "b", json!({"in_stock": false})).await;

    becomes(&app, "gone", "eb").await;
}

#[tokio::test]
async fn a_rule_that_had_to_wait_still_tests_only_what_was_written() {
    let app = shop().await;
    set(&app, "gone", json!({"members": {"field": "in_stock", "is": false}})).await;
    edit(&app, "e", json!({"in_stock": false})).await;
    becomes(&app, "gone", "e").await;
    let sql = app.stores.sql().await;
    sql.batch_execute("UPDATE products SET in_stock = false WHERE id = 'a'").await.unwrap();
    sql.batch_execute("BEGIN; SELECT FROM categories WHERE id = 'gone' FOR UPDATE").await.unwrap();

    edit(&app, "b", json!({"in_stock": false})).await;
    let waiting = "SELECT count(*) FROM pg_stat_activity
                   WHERE datname = current_database() AND wait_event_type = 'Lock'";
    eventually("the rule waits", async || app.count(waiting).await == 1).await;
    eventually("it gives way", async || app.count(waiting).await == 0).await;
    sql.batch_execute("ROLLBACK").await.unwrap();

    becomes(&app, "gone", "eb").await;
}
