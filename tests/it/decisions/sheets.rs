use serde_json::{Value, json};

use super::{catalog, file, member, op, order, ranked, run, stock, stocked};
use crate::{
    app::{TestApp, letters},
    recipes::{becomes, edit, set},
};

/// Exports `c`, and gives its rows the positions that they have in `edited`.
async fn sheet(app: &TestApp, edited: &str) -> String {
    let rows = app.sheet("/v1/categories/c/export").await;
    let columns = Vec::from_iter(rows[0].keys().map(String::as_str).filter(|it| *it != "position"));
    let line = |row: &std::collections::HashMap<String, String>| {
        let cells = Vec::from_iter(columns.iter().map(|it| row[*it].as_str()));
        format!("{},{}\n", edited.find(&row["id"]).unwrap() + 1, cells.join(","))
    };
    format!("position,{}\n{}", columns.join(","), rows.iter().map(line).collect::<String>())
}

#[tokio::test]
async fn only_the_moved_rows_outlast_a_running_plan() {
    let app = catalog("ABCDEFGH").await;
    for (edited, afterwards) in
        [("EFABCDHG", "ABCDEFHG"), ("EFBACDGH", "BACDEFGH"), ("EFHABCDG", "HABCDEFG")]
    {
        app.delete("/v1/categories/c").await;
        app.shelve("c", &letters("ABCDEFGH")).await;
        let plan = app
            .campaign(&["c"], json!([{"op": "move", "products": ["E", "F"], "to": "top"}]))
            .await;
        app.import("", sheet(&app, edited).await).await.ok();
        assert_eq!(order(&app).await, edited);
        app.end(&plan).await;
        assert_eq!(order(&app).await, afterwards);
    }
}

#[tokio::test]
async fn a_recipe_holds_the_moved_rows_at_their_positions_whatever_ran_since_the_export() {
    let app = ranked("ABCDEF").await;
    let edited = sheet(&app, "AFBCDE").await;
    run(&app, "dear").await;
    app.import("", edited).await.ok();
    assert_eq!(order(&app).await, "EFDCBA");
    run(&app, "cheap").await;
    assert_eq!(order(&app).await, "AFBCDE");
    assert_eq!(member(&app, "B").await["held"], false);
}

#[tokio::test]
async fn a_sheet_of_ones_own_is_by_hand_too() {
    let app = ranked("ABCDE").await;
    app.apply("c", op("hold", "A")).await;
    app.import("category=c", "id,position\nE,1").await.ok();
    run(&app, "dear").await;
    assert_eq!(order(&app).await, "EADCB");
}

#[tokio::test]
async fn an_old_sheet_does_not_bring_back_what_a_rule_took_out() {
    let app = stocked("ABCDE").await;
    let (untouched, edited) = (sheet(&app, "ABCDE").await, sheet(&app, "EABCD").await);
    stock(&app, "B", false).await;
    becomes(&app, "c", "ACDE").await;
    assert_eq!(app.import("", untouched).await.ok()["id"], Value::Null);
    app.import("", edited).await.ok();
    assert_eq!(order(&app).await, "EACD");
    stock(&app, "B", true).await;
    becomes(&app, "c", "EABCD").await;
}

#[tokio::test]
async fn a_sheet_that_overwrites_is_by_hand_too() {
    let app = ranked("ABCD").await;
    app.import("overwrite=true", sheet(&app, "DABC").await).await.ok();
    run(&app, "cheap").await;
    assert_eq!(order(&app).await, "DABC");
}

#[tokio::test]
async fn a_row_that_keeps_its_number_is_not_moved_and_the_last_stays_last() {
    let app = stocked("ABCDE").await;
    set(&app, "c", json!({"recipe": "cheap"})).await;
    let is_kept =
        |line: &&str| !["A", "C", "D"].iter().any(|id| line.split(',').any(|cell| cell == *id));
    let trimmed = Vec::from_iter(sheet(&app, "EBCDA").await.lines().filter(is_kept)).join("\n");
    app.import("", trimmed).await.ok();
    assert_eq!(order(&app).await, "EABCD");

    let buried = sheet(&app, "EBCDA").await;
    edit(&app, "Z", json!({"name": "Z", "price": 1})).await;
    becomes(&app, "c", "EZABCD").await;
    app.import("", buried).await.ok();
    assert_eq!(
        (order(&app).await.as_str(), &member(&app, "A").await["held_last"]),
        ("EZBCDA", &json!(true))
    );
}

#[tokio::test]
async fn a_complete_import_does_not_get_in_the_way_of_a_sheet() {
    let app = catalog("ABCDEFGH").await;
    app.import("", file("ABCDEFGH")).await.ok();
    let edited = sheet(&app, "HABCDEFG").await;
    app.import("complete=true", file("ACDEFGH")).await.ok();
    assert_eq!(app.import("", edited).await.ok()["left_out"], 1);
    assert_eq!(order(&app).await, "HACDEFG");
}
