//! Files that are the whole catalog.

use serde_json::{Value, json};

use super::{shopify, state};
use crate::app::{TestApp, letters};

/// A to T: the first ten are coats, and the others hats.
fn rows() -> String {
    let row = |id| {
        format!("{id},Item {id},,{},true,shopify,1,5\n", if id < 'K' { "Coats" } else { "Hats" })
    };
    ('A'..='T').map(row).collect()
}

/// A is deleted, B is now a hat, and C has the handle Z.
fn later() -> String {
    let rows = rows().replace("A,Item A,,Coats,true,shopify,1,5\n", "");
    shopify(&rows.replace("B,,Coats", "B,,Hats").replace("C,Item", "Z,Item"))
}

async fn shop() -> TestApp {
    let app = TestApp::start().await;
    app.import("", shopify(&rows())).await.ok();
    app
}

fn counts(report: &Value) -> Value {
    json!([report["absent"]["count"], report["outdated"]["count"]])
}

#[tokio::test]
async fn every_report_counts_what_is_gone_and_complete_settles_it() {
    let app = shop().await;
    app.put("/v1/categories/picks", json!({})).await.ok();
    app.apply("picks", json!({"op": "add", "products": ["A", "B"]})).await;

    assert_eq!(counts(&app.import("", later()).await.ok()), json!([2, 1]));
    assert_eq!(app.served("coats").await, letters("ABCDEFGHIJZ"));

    let before = state(&app).await;
    let mut preview = app.import("complete=true&dry_run=true", later()).await.ok();
    assert_eq!(state(&app).await, before);
    assert_eq!(preview["absent"]["items"][0], json!({"id": "A", "name": "Item A"}));
    assert_eq!(
        preview["outdated"]["items"][1],
        json!({"category": "coats", "category_name": "Coats", "product": "B", "name": "Item B"})
    );
    let report = app.import("complete=true", later()).await.ok();
    (preview["id"], preview["dry_run"]) = (report["id"].clone(), json!(false));
    assert_eq!(preview, report);
    assert_eq!(app.curated("coats").await, letters("DEFGHIJZ"));
    assert_eq!(
        (app.curated("picks").await, app.served("picks").await),
        (letters("AB"), letters("B"))
    );

    let before = state(&app).await;
    let again = app.import("complete=true", later()).await.ok();
    assert_eq!((counts(&again), &again["id"]), (json!([0, 0]), &Value::Null));
    assert_eq!(state(&app).await, before);
    app.stores_agree("picks").await;
}

#[tokio::test]
async fn undo_brings_back_what_was_taken_and_the_file_can_take_it_again() {
    let app = shop().await;
    let report = app.import("complete=true", later()).await.ok();
    app.undo(&report).await.ok();
    assert_eq!(app.served("coats").await, letters("ABCDEFGHIJ"));
    assert_eq!(app.served("hats").await, letters("KLMNOPQRST"));
    app.import("complete=true", later()).await.ok();
    assert_eq!(app.served("coats").await, letters("DEFGHIJZ"));
    app.cli(&["verify"]).await;
}

#[tokio::test]
async fn a_product_that_comes_back_is_served_again_even_by_a_feed_that_has_no_word_for_it() {
    let app = TestApp::start().await;
    let feed = |ids: &str| {
        let rows: String = ids.chars().map(|id| format!("{id},Item,,Sale\n")).collect();
        format!("id,title,image_link,product_type\n{rows}")
    };
    app.import("", feed("ABCDEFGHIJ")).await.ok();
    app.put("/v1/products/B", json!({"published": false})).await.ok();
    app.import("complete=true", feed("CDEFGHIJ")).await.ok();
    app.import("", "id,stock\nA,1").await.ok();
    assert_eq!(app.product("A").await["published"], false);
    app.import("", feed("ABCDEFGHIJ")).await.ok();
    assert_eq!(app.served("sale").await, letters("ACDEFGHIJ"));
}

#[tokio::test]
async fn taking_away_more_than_a_fifth_needs_confirming() {
    let app = shop().await;
    let first = |count| shopify(&rows().split_inclusive('\n').take(count).collect::<String>());
    let needs = async |file| {
        app.import("complete=true&dry_run=true", file).await.ok()["needs_confirmation"].clone()
    };
    assert_eq!((needs(first(16)).await, needs(first(15)).await), (json!(false), json!(true)));

    let before = state(&app).await;
    for (file, naming) in [
        (first(15), "5 of 20 products"),
        (shopify(&rows().replace("Hats", "Caps")), "10 of 20 places"),
    ] {
        app.import("complete=true", file).await.refused(409, "unconfirmed_removals", naming);
    }
    assert_eq!(state(&app).await, before);

    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, first(15)).unwrap();
    let path = file.path().to_str().unwrap();
    let printed = app.cli(&["import", path, "--complete", "--confirm-removals"]).await;
    assert!(printed.contains("Absent from the file, and unpublished: 5"), "{printed}");
    assert_eq!(app.served("hats").await, letters("KLMNO"));
}

#[tokio::test]
async fn a_file_speaks_only_for_what_it_lists() {
    let app = shop().await;
    let collections = |members: &str| {
        let rows: String = members.chars().map(|id| format!("gifts,Gifts,{id}\n")).collect();
        format!("Handle,Title,Product: Handle\n{rows}")
    };
    app.import("", collections("ABK")).await.ok();
    let without_categories: String = ('A'..='T').map(|id| format!("{id}\n")).collect();
    for file in [shopify(&rows()), format!("id\n{without_categories}")] {
        assert_eq!(app.import("complete=true", file).await.ok()["id"], Value::Null);
    }
    assert_eq!(counts(&app.import("complete=true", collections("AK")).await.ok()), json!([0, 1]));
    assert_eq!(app.served("gifts").await, letters("AK"));
    assert_eq!(app.served("coats").await, letters("ABCDEFGHIJ"));
}
