//! The causes, facts and names that problems carry.

use serde_json::json;

use crate::app::{TestApp, eventually, letters};

#[tokio::test]
async fn a_problem_names_its_product_category_and_plan() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("ab")).await;
    app.put("/v1/products/a", json!({"name": "Wool hat"})).await.ok();
    app.put("/v1/categories/c", json!({"name": "Winter"})).await.ok();
    let book = async |product| {
        let ops = json!([{"op": "pin", "product": product, "position": 1}]);
        let plan = json!({"name": "Friday", "ops": ops, "starts_at": "2099-01-01T00:00:00Z"});
        app.post("/v1/categories/c/plans", plan).await
    };
    book("a").await.ok();

    let names = &book("b").await.refused(409, "plan_overlap", "Friday")["names"];
    assert_eq!(*names, json!({"product": "Wool hat", "category": "Winter", "plan": "Friday"}));
    assert_eq!(book("z").await.refused(422, "unknown_product", "z")["names"], json!({}));
    let circle = app.put("/v1/categories/c", json!({"members": {"in_category": "c"}})).await;
    assert_eq!(circle.refused(422, "circle", "c")["names"], json!({"categories": {"c": "Winter"}}));

    // A look-up that fails leaves the rest of the problem as it is.
    app.stores.sql().await.batch_execute("ALTER TABLE plans RENAME name TO title").await.unwrap();
    let problem = app.get("/v1/categories/c/products/z").await.refused(404, "not_found", "z");
    assert_eq!((&problem["cause"], problem.get("names")), (&json!("not_in_category"), None));
}

#[tokio::test]
async fn a_storefront_gets_no_names() {
    let app = TestApp::start().await;
    app.put("/v1/products/a", json!({"name": "Secret hat", "published": false})).await.ok();

    let named = app.auditor.get("/v1/leaders/a").await.refused(404, "not_found", "no rank");
    assert_eq!(named["names"], json!({"product": "Secret hat"}));
    let bare = app.storefront.get("/v1/leaders/a").await.refused(404, "not_found", "no rank");
    assert_eq!((&bare["product"], bare.get("names")), (&json!("a"), None));
}

#[tokio::test]
async fn a_failing_rule_keeps_its_problem() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("a")).await;
    app.put("/v1/categories/c", json!({"name": "Winter"})).await.ok();
    app.put("/v1/categories/d", json!({"members": {"in_category": "c"}})).await.ok();
    app.delete("/v1/categories/c").await.ok();

    let read = async || app.auditor.get("/v1/categories/d").await.ok();
    eventually("it fails", async || read().await["error"].is_string()).await;
    let category = read().await;
    let problem = json!({
        "code": "invalid_input", "cause": "missing_dependency", "detail": category["error"],
        "id": "c", "category": "c", "names": {"category": "Winter"},
    });
    assert_eq!(category["problem"], problem);
    for list in ["/v1/categories", "/v1/overview"] {
        assert_eq!(app.auditor.get(list).await.ok()["items"][0]["problem"], problem);
    }
}
