use chrono::{TimeDelta, Utc};
use endcap::jobs::EXPIRY;
use serde_json::{Value, json};

use super::{catalog, file, member, op, order, ranked, run, stock, stocked};
use crate::{
    app::letters,
    plans::hours,
    recipes::{becomes, edit, encoded, set},
};

#[tokio::test]
async fn a_product_that_was_put_last_stays_last() {
    let app = stocked("ABCDEFGH").await;
    set(&app, "c", json!({"recipe": "cheap"})).await;
    app.send_to("c", "A", json!("bottom")).await;
    for (gone, rest) in [("BCD", "EFGHA"), ("FGH", "BCDEA"), ("AE", "BCDFGH")] {
        stock(&app, gone, false).await;
        becomes(&app, "c", rest).await;
        stock(&app, gone, true).await;
        becomes(&app, "c", "BCDEFGHA").await;
    }
    edit(&app, "Z", json!({"name": "Z", "price": 999})).await;
    becomes(&app, "c", "BCDEFGHZA").await;
    assert_eq!(member(&app, "A").await["held_last"], true);

    // Those put last stay together, and in their sequence.
    app.apply("c", json!({"op": "move", "products": ["B", "C"], "to": "bottom"})).await;
    for (product, in_stock, end) in
        [("B", false, "AC"), ("C", false, "A"), ("B", true, "AB"), ("C", true, "ABC")]
    {
        stock(&app, product, in_stock).await;
        becomes(&app, "c", &format!("DEFGHZ{end}")).await;
    }
    app.change("c", json!({"ops": [op("release", "C"), {"op": "rank"}]})).await.ok();
    assert_eq!(order(&app).await, "CDEFGHZAB");
}

#[tokio::test]
async fn newcomers_go_around_holds_and_a_hand_shifts_them() {
    let app = catalog("ABCDEFXYZ").await;
    app.shelve("c", &letters("ABCDEF")).await;
    set(&app, "c", json!({"new_products": "top"})).await;
    app.apply("c", op("hold", "ABCD")).await;

    app.apply("c", op("add", "XYZ")).await;
    assert_eq!(order(&app).await, "ABCDXYZEF");
    app.apply("c", json!({"op": "sort", "by": "name", "order": "desc"})).await;
    assert_eq!(order(&app).await, "ABCDZYXFE");
    assert_eq!(app.send_to("c", "E", json!("top")).await["changed"], 1);
    app.apply("c", op("remove", "B")).await;
    app.delete("/v1/products/E").await.ok();
    assert_eq!(order(&app).await, "ZACDYXF");
}

#[tokio::test]
async fn a_hold_gets_its_position_back_when_the_category_is_long_enough_again() {
    let app = stocked("ABCDEF").await;
    app.apply("c", op("hold", "E")).await;
    stock(&app, "ABC", false).await;
    becomes(&app, "c", "DFE").await;
    stock(&app, "ABC", true).await;
    becomes(&app, "c", "ABCDEF").await;
}

#[tokio::test]
async fn a_held_product_whose_removal_is_taken_back_is_at_its_position_again() {
    let app = ranked("ABCDE").await;
    app.send_to("c", "C", json!("top")).await;

    let removal = app.apply("c", op("remove", "C")).await;
    run(&app, "dear").await;
    app.undo(&removal).await.ok();
    assert!(order(&app).await.starts_with('C'));

    let plan = app.campaign(&["c"], json!([op("remove", "C")])).await;
    app.apply("c", json!({"op": "sort", "by": "name", "order": "desc"})).await;
    run(&app, "cheap").await;
    app.end(&plan).await;
    assert_eq!(order(&app).await, "CABDE");

    app.delete("/v1/products/C").await.ok();
    run(&app, "dear").await;
    app.post("/v1/products/C/restore", json!({})).await.ok();
    assert!(order(&app).await.starts_with('C'));
    assert_eq!(member(&app, "C").await["held"], true);
}

#[tokio::test]
async fn undoing_a_complete_import_puts_a_held_product_back() {
    let app = catalog("ABCDEFGHIJ").await;

    app.import("", file("ABCDEFGHIJ")).await.ok();
    app.apply("c", op("hold", "A")).await;
    let import = app.import("complete=true", file("BCDEFGHIJ")).await.ok();
    run(&app, "dear").await;
    app.undo(&import).await.ok();
    assert_eq!(order(&app).await, "AJIHGFEDCB");
}

#[tokio::test]
async fn a_hold_ends_at_its_time_and_a_move_keeps_that_end() {
    let app = ranked("ABCD").await;
    app.apply("c", json!({"op": "hold", "products": ["D"], "until": hours(1)})).await;
    let until = member(&app, "D").await["held_until"].take();
    app.send_to("c", "D", json!("top")).await;
    assert!(until.is_string() && member(&app, "D").await["held_until"] == until);
    assert_eq!(run(&app, "cheap").await["id"], Value::Null);

    let later = app.stores.shop().await;
    later.clock.set(Some(Utc::now() + TimeDelta::hours(2)));
    EXPIRY.run_due(&later).await;

    run(&app, "cheap").await;
    assert_eq!(
        (order(&app).await.as_str(), &member(&app, "D").await["held"]),
        ("ABCD", &json!(false))
    );
    app.stores_agree("c").await;
}

#[tokio::test]
async fn why_names_the_hand_or_the_recipe_that_placed_a_product_and_who_held_it() {
    let app = ranked("ABCDE").await;
    app.send_to("c", "E", json!("top")).await;
    run(&app, "dear").await;
    app.apply("c", op("release", "E")).await;
    app.colleague("noor").await.apply("c", op("hold", "D")).await;

    assert_eq!(member(&app, "E").await["why"]["text"], "Placed by maya.");
    assert_eq!(
        member(&app, "D").await["why"]["text"],
        "Ranked by the recipe “dear”: price 40. Held there by noor."
    );
}

#[tokio::test]
async fn a_preview_that_keeps_fewer_releases_the_rest() {
    let app = ranked("ABCDE").await;
    app.apply("c", op("hold", "ABCD")).await;
    let keys = encoded(&json!([{"by": "price", "order": "desc"}]));
    let preview = async |keep| {
        app.all_ids(&format!("/v1/categories/c/ranking?rank={keys}{keep}")).await.concat()
    };
    assert_eq!([preview("").await, preview("&keep=2").await], ["ABCDE", "ABEDC"]);
}

#[tokio::test]
async fn arrivals_are_unplaced_again_once_a_sort_is_taken_back() {
    let app = catalog("ABCXYZ").await;
    app.shelve("c", &letters("ABC")).await;
    app.apply("c", op("add", "XYZ")).await;
    let unplaced =
        async || app.get("/v1/overview").await.ok()["items"][0]["unplaced_arrivals"].take();
    let sort = json!({"op": "sort", "by": "name", "order": "desc"});

    let sorted = app.apply("c", sort.clone()).await;
    assert_eq!(unplaced().await, 0);
    app.undo(&sorted).await.ok();
    assert_eq!(unplaced().await, 3);
    app.end(&app.campaign(&["c"], json!([sort])).await).await;
    assert_eq!(unplaced().await, 3);
}
