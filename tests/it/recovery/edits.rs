use serde_json::json;

use super::{field, shop};
use crate::{
    campaigns::{after, between, pin, schedule},
    plans::path,
    recipes::{becomes, set},
};

#[tokio::test]
async fn a_recipes_edits_are_on_record_and_outlast_it() {
    let app = shop("ABC", &[]).await;
    app.put("/v1/recipes/r", json!({"rank": [{"by": "price"}]})).await.ok();
    set(&app, "c", json!({"recipe": "r"})).await;
    let (kim, reversed) =
        (app.colleague("kim").await, json!({"rank": [{"by": "price", "order": "desc"}]}));
    for _ in 0..2 {
        kim.put("/v1/recipes/r", reversed.clone()).await.ok();
    }
    becomes(&app, "c", "CBA").await;
    let edits = app.auditor.all("/v1/history/edits?category=c").await;
    assert_eq!(
        json!([field(&edits, "actor"), edits[0]["actor_kind"], edits[0]["kind"], edits[0]["id"]]),
        json!([["kim"], "token", "recipe", "r"])
    );
    assert_eq!(app.all("/v1/history/changes?category=c&automatic=true&action=move").await.len(), 1);
    assert!(app.all("/v1/history/changes?category=c&automatic=false&action=move").await.is_empty());
    app.put("/v1/recipes/r", json!({"rank": edits[0]["before"]["rank"]})).await.ok();
    becomes(&app, "c", "ABC").await;

    set(&app, "c", json!({"recipe": null})).await;
    kim.delete("/v1/recipes/r").await.ok();
    let edits = app.all("/v1/history/edits?recipe=r&limit=3").await;
    assert_eq!(field(&edits, "action"), json!(["delete", "edit", "edit", "create"]));
    assert!(edits[0]["after"].is_null() && edits[3]["before"].is_null());
    for sql in
        ["UPDATE edit_history SET actor = 'x'", "DELETE FROM edit_history", "TRUNCATE edit_history"]
    {
        let error = app.stores.sql().await.batch_execute(sql).await.unwrap_err();
        assert!(error.as_db_error().unwrap().message().contains("append-only"));
    }
}

#[tokio::test]
async fn a_plans_change_is_by_whoever_wrote_its_steps() {
    let app = shop("ABC", &[]).await;
    let kim = app.colleague("kim").await;
    let plan = schedule(&app, &["c"], json!([pin("C", 1)]), between(1, 5)).await.ok();
    kim.put(&path(&plan), json!({"name": "Renamed"})).await.ok();
    app.put(&path(&plan), json!({"name": "Mine", "base_revision": 1}))
        .await
        .refused(409, "conflict", "kim");
    after(&app, 2).await;
    assert_eq!(field(&app.all("/v1/history?action=pin").await, "actor"), json!(["maya"]));
    kim.end(&plan).await;

    let dropped = schedule(&app, &["c"], json!([pin("B", 2)]), between(6, 7)).await.ok();
    kim.delete(&path(&dropped)).await.ok();
    let edits = app.all("/v1/history/edits?actor=kim").await;
    assert_eq!(field(&edits, "action"), json!(["delete", "end", "edit"]));
    assert_eq!(
        json!([edits[0]["before"]["ops"][0]["product"], edits[2]["after"]["name"]]),
        json!(["B", "Renamed"])
    );
    assert_eq!(
        app.all(&format!("/v1/history/edits?plan={}", dropped["id"].as_str().unwrap())).await.len(),
        2
    );
}
