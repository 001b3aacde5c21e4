//! An order's way through a spreadsheet and back.

use reqwest::Method;
use serde_json::{Value, json};

use crate::app::{TestApp, letters};

async fn export(app: &TestApp, format: &str) -> Vec<u8> {
    let request =
        app.auditor.request(Method::GET, &format!("/v1/categories/sale/export?format={format}"));
    request.send().await.unwrap().error_for_status().unwrap().bytes().await.unwrap().into()
}

/// The export of ABC, with C given the first position.
async fn edited_sheet(app: &TestApp) -> String {
    app.shelve("sale", &letters("ABC")).await;
    String::from_utf8(export(app, "csv").await).unwrap().replace("3,C,", "0,C,")
}

#[tokio::test]
async fn importing_an_export_records_nothing() {
    let app = TestApp::start().await;
    app.shelve("sale", &letters("ABC")).await;
    app.send_to("sale", "C", json!("top")).await;
    let version = app.version("sale").await;
    for format in ["csv", "xlsx"] {
        let report = app.import("", export(&app, format).await).await.ok();
        assert_eq!((&report["id"], &report["unchanged"]), (&Value::Null, &json!(3)));
    }
    assert_eq!((app.curated("sale").await, app.version("sale").await), (letters("CAB"), version));
}

#[tokio::test]
async fn a_past_export_is_the_export_of_that_time() {
    let app = TestApp::start().await;
    app.shelve("sale", &letters("ABC")).await;
    let (version, then) = (app.version("sale").await, export(&app, "csv").await);
    app.send_to("sale", "C", json!("top")).await;
    app.patch_products(json!([{"id": "A", "name": "Anorak", "price": "7", "in_stock": false}]))
        .await
        .ok();
    app.put("/v1/categories/sale", json!({"name": "Clearance"})).await.ok();

    assert_ne!(export(&app, "csv").await, then);
    assert_eq!(export(&app, &format!("csv&version={version}")).await, then);
}

#[tokio::test]
async fn an_edited_sheet_moves_products_once_and_leaves_newer_prices_and_names_of_categories() {
    let app = TestApp::start().await;
    let sheet = edited_sheet(&app).await;
    app.patch_products(json!([{"id": "A", "price": "7", "in_stock": false}])).await.ok();
    app.put("/v1/categories/sale", json!({"name": "Clearance"})).await.ok();
    app.import("category=sale", "id,name\nD,Derby").await.ok();

    assert_eq!(app.import("", sheet.clone()).await.ok()["moved"]["count"], 1);
    assert_eq!(app.curated("sale").await, letters("CABD"));
    let product = app.get("/v1/products/A").await.ok();
    assert_eq!((&product["price"], &product["in_stock"]), (&json!("7"), &json!(false)));
    assert_eq!(app.import("", sheet).await.ok()["id"], Value::Null);
}

#[tokio::test]
async fn an_old_sheet_does_not_silently_overwrite_a_colleague() {
    for op in [
        json!({"op": "move", "products": ["B"], "to": "top"}),
        json!({"op": "remove", "products": ["B"]}),
        json!({"op": "add", "products": ["N"], "to": "top"}),
    ] {
        let app = TestApp::start().await;
        let sheet = edited_sheet(&app).await;
        app.stock(&letters("N")).await;
        app.colleague("noor").await.apply("sale", op).await;
        let theirs = app.curated("sale").await;

        for query in ["", "category=sale", "dry_run=true"] {
            assert_eq!(
                app.import(query, sheet.clone()).await.refused(409, "conflict", "--overwrite")["actor"],
                "noor"
            );
        }
        assert_eq!(app.curated("sale").await, theirs);
        app.import("overwrite=true", sheet).await.ok();
        assert_eq!(app.curated("sale").await[..3], letters("CAB"));
    }
}

#[tokio::test]
async fn text_comes_unchanged_through_the_commands_into_another_shop() {
    let app = TestApp::start().await;
    let ids = ["00123", "=1+1", "+49", "@home", "4006381333931"].map(String::from);
    app.shelve("sale", &ids).await;
    app.put("/v1/products/00123", json!({"name": "=SUM(A1)\n\"x\""})).await.ok();
    assert!(app.cli(&["export", "--category", "sale"]).await.contains("1,'00123,\"'=SUM(A1)"));

    let folder = tempfile::tempdir().unwrap();
    for (name, start) in [("sale.csv", "\u{feff}position"), ("sale.xlsx", "PK")] {
        let path = folder.path().join(name).display().to_string();
        app.cli(&["export", "--category", "sale", "--output", &path]).await;
        assert!(std::fs::read(&path).unwrap().starts_with(start.as_bytes()));
        let other = TestApp::start().await;
        other.cli(&["import", &path]).await;
        assert_eq!(other.curated("sale").await, ids);
        assert_eq!(other.get("/v1/products/00123").await.ok()["name"], "=SUM(A1)\n\"x\"");
    }
}

#[tokio::test]
async fn the_route_names_its_file_and_is_not_for_storefronts() {
    let app = TestApp::start().await;
    app.shelve("été", &letters("A")).await;
    let reply = app.get("/v1/categories/été/export").await;
    assert!(reply.header("content-disposition").unwrap().ends_with("UTF-8''%C3%A9t%C3%A9-v2.csv"));
    app.get("/v1/categories/none/export").await.refused(404, "not_found", "none");
    app.get("/v1/categories/été/export?format=pdf").await.refused(422, "invalid_input", "xlsx");
    app.storefront.get("/v1/categories/été/export").await.refused(403, "forbidden", "auditor");
}

#[tokio::test]
async fn only_names_that_were_edited_in_the_sheet_apply() {
    let app = TestApp::start().await;
    let sheet = edited_sheet(&app).await.replace("Product B", "Blazer");
    app.put("/v1/products/A", json!({"name": "Anorak"})).await.ok();
    app.import("", sheet).await.ok();
    assert_eq!(app.product("A").await["name"], "Anorak");
    assert_eq!(app.product("B").await["name"], "Blazer");
}

#[tokio::test]
async fn arrange_goes_by_the_rows_of_a_sheet_whose_positions_are_as_exported() {
    let app = TestApp::start().await;
    app.shelve("sale", &letters("ABC")).await;
    let sheet = String::from_utf8(export(&app, "csv").await).unwrap();
    let lines: Vec<_> = sheet.lines().collect();
    app.import("arrange=true", [0, 3, 1, 2].map(|line| lines[line]).join("\n")).await.ok();
    assert_eq!(app.curated("sale").await, letters("CAB"));
}
