use rand::{SeedableRng, rngs::StdRng};
use serde_json::{Value, json};

use crate::{
    app::{TestApp, letters, numbered},
    model::Model,
};

#[tokio::test]
async fn undoing_random_changes_in_turn_walks_back_and_redo_walks_forward() {
    let app = TestApp::start().await;
    let random = &mut StdRng::seed_from_u64(3);
    let mut model = Model::shelved(&app, 14, 10).await;
    let state = async || (app.curated("c").await, app.served("c").await);
    for _ in 0..4 {
        let mut done = Vec::new();
        while done.len() < 12 {
            let before = state().await;
            let receipt =
                app.change("c", json!({"ops": model.random_ops(random, true)})).await.ok();
            done.extend(receipt["id"].is_string().then_some((receipt, before)));
        }
        let mut undone = Vec::new();
        for (receipt, before) in done.into_iter().rev() {
            let after = state().await;
            undone.push((app.undo(&receipt).await.ok(), after));
            assert_eq!(state().await, before);
        }
        for (receipt, after) in undone.into_iter().rev() {
            app.undo(&receipt).await.ok();
            assert_eq!(state().await, after);
        }
    }
    app.cli(&["verify"]).await;
}

#[tokio::test]
async fn undo_keeps_later_work() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("abcdef")).await;
    let jonas = app.colleague("jonas").await;
    let moved = app.send_to("c", "d", json!("top")).await;
    jonas.send_to("c", "c", json!("bottom")).await;
    jonas.apply("c", json!({"op": "remove", "products": ["b"]})).await;
    app.put("/v1/products/d", json!({"in_stock": false})).await.ok();

    let undo = app.undo(&moved).await.ok();

    assert_eq!(app.curated("c").await.concat(), "adefc");
    assert_eq!(
        app.auditor.get("/v1/history?limit=1").await.ok()["items"][0]["undoes"],
        moved["id"]
    );
    app.undo(&moved).await.refused(409, "conflict", "undone already");
    jonas.apply("c", json!({"op": "pin", "product": "d", "position": 1})).await;
    app.undo(&undo).await.refused(409, "conflict", r#"jonas pinned "d""#);
}

#[tokio::test]
async fn undo_of_a_sort_is_right_after_a_renormalization() {
    let app = TestApp::with_env(&[("ENDCAP_RENORMALIZE", "off")]).await;
    app.shelve("c", &numbered(30)).await;
    for n in 5..30 {
        app.send_to("c", &format!("p{n}"), json!({"position": 2})).await;
    }
    let mut expected = app.curated("c").await;
    let sorted = app.apply("c", json!({"op": "sort", "by": "name", "order": "desc"})).await;
    assert_ne!(app.admin.post("/v1/categories/c/renormalize", json!({})).await.ok()["respaced"], 0);
    app.stock(&letters("z")).await;
    app.apply("c", json!({"op": "add", "products": ["z"], "to": "bottom"})).await;

    app.undo(&sorted).await.ok();

    expected.push("z".into());
    assert_eq!(app.curated("c").await, expected);
}

#[tokio::test]
async fn deletions_settings_and_stock_can_be_undone() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("abc")).await;
    app.shelve("d", &letters("xb")).await;
    app.apply("c", json!({"op": "pin", "product": "c", "position": 1})).await;
    let latest = async || json!({"id": app.auditor.get("/v1/history?limit=1").await.ok()["items"][0]["change"]});

    for path in ["/v1/products/b", "/v1/categories/c"] {
        app.undo(&app.delete(path).await.ok()).await.ok();
        assert_eq!([app.served("c").await.concat(), app.served("d").await.concat()], ["cab", "xb"]);
    }

    app.put("/v1/products/a", json!({"in_stock": false})).await.ok();
    app.undo(&latest().await).await.ok();
    assert_eq!(app.product("a").await["in_stock"], true);
    // The restock in the category only follows from that undo.
    app.undo(&latest().await).await.refused(422, "cannot_undo", "stock");
    app.put("/v1/products/a", json!({"in_stock": false})).await.ok();
    app.put("/v1/categories/c", json!({"sold_out": "hide"})).await.ok();
    app.undo(&latest().await).await.ok();
    assert_eq!(app.served("c").await.concat(), "cab");

    let removed: Value = app.apply("c", json!({"op": "remove", "products": ["c"]})).await;
    app.apply("c", json!({"op": "pin", "product": "b", "position": 1})).await;
    let undone = app.undo(&removed).await.ok();
    assert_eq!(app.served("c").await.concat(), "bac", "the later pin holds the position");
    let removed = app.undo(&undone).await.ok();
    app.delete("/v1/products/c").await.ok();
    app.undo(&removed).await.refused(409, "conflict", "deleted from the catalog");
    app.cli(&["verify"]).await;
}

#[tokio::test]
async fn a_deleted_category_comes_back_without_what_has_ended_or_gone_meanwhile() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("abcd")).await;
    let plan = app.campaign(&["c"], json!([{"op": "move", "products": ["d"], "to": "top"}])).await;
    let deletion = app.delete("/v1/categories/c").await.ok();
    app.end(&plan).await;
    app.delete("/v1/products/b").await.ok();

    app.undo(&deletion).await.ok();

    assert_eq!(app.served("c").await.concat(), "acd");
    app.stores_agree("c").await;
}
