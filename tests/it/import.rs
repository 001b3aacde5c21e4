//! Importing catalogs. How each format reads is tested beside the reader.

mod cases;
mod complete;
mod identity;

use reqwest::Method;
use serde_json::{Value, json};

use crate::app::{Api, Reply, TestApp, letters};

const HEADER: &str = "Handle,Title,Vendor,Type,Published,Variant Inventory Tracker,Variant Inventory Qty,Variant Price\n";
const ROWS: &str = "A,Anorak,Loom,Coats,true,shopify,0,90
A,,,,,shopify,2,80.50
B,Blazer,Loom,Coats,false,shopify,1,120
C,Cape,Knot,Coats,true,shopify,1,60
D,Derby,Knot,Hats & Caps,true,shopify,1,30
";

fn shopify(rows: &str) -> String {
    format!("{HEADER}{rows}")
}

impl Api {
    pub async fn import(&self, query: &str, file: impl Into<reqwest::Body>) -> Reply {
        Reply::to(self.request(Method::POST, &format!("/v1/imports?{query}")).body(file)).await
    }

    pub async fn product(&self, id: &str) -> Value {
        self.get(&format!("/v1/products/{id}")).await.ok()
    }
}

/// Changes whenever anything is written to the catalog or to a category.
async fn state(app: &TestApp) -> i64 {
    app.count(
        "SELECT hashtext(concat((SELECT string_agg(p::text, '' ORDER BY id) FROM products p),
                                (SELECT string_agg(c::text, '' ORDER BY id) FROM categories c),
                                (SELECT count(*) FROM catalog_changes)))::bigint",
    )
    .await
}

#[tokio::test]
async fn the_command_loads_a_shop_that_is_served_and_in_history() {
    let app = TestApp::start().await;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("spring.csv");
    std::fs::write(&path, shopify(ROWS)).unwrap();
    let printed = app.cli(&["import", path.to_str().unwrap()]).await;
    assert!(
        printed.contains("4, of which 4 added") && printed.contains("hats-caps (new): 1 placed"),
        "{printed}"
    );

    assert_eq!(app.curated("coats").await, letters("ABC"));
    assert_eq!(app.storefront.served("coats").await, letters("AC"));
    assert_eq!(app.get("/v1/categories/hats-caps").await.ok()["name"], "Hats & Caps");
    let anorak = app.product("A").await;
    assert_eq!(
        (&anorak["price"], &anorak["attributes"]),
        (&json!("80.50"), &json!({"brand": "Loom"}))
    );
    let row = &app.get("/v1/history?category=coats&product=A").await.ok()["items"][0];
    assert!(row["actor"].as_str().unwrap().starts_with("cli:"));
    assert_eq!(row["reason"], "Import of spring.csv");
    app.cli(&["verify"]).await;
}

#[tokio::test]
async fn the_same_file_twice_records_nothing() {
    let app = TestApp::start().await;
    app.import("", shopify(ROWS)).await.ok();
    let before = state(&app).await;
    let again = app.import("", shopify(ROWS).replace("80.50", "80.5")).await.ok();
    assert_eq!((&again["id"], &again["unchanged"]), (&Value::Null, &json!(4)));
    assert_eq!(state(&app).await, before);
}

#[tokio::test]
async fn importing_again_updates_details_and_keeps_curation() {
    let app = TestApp::start().await;
    app.import("", shopify(ROWS)).await.ok();
    app.send_to("coats", "C", json!("top")).await;
    app.apply("coats", json!({"op": "remove", "products": ["B"]})).await;
    app.put("/v1/categories/coats", json!({"new_products": "top"})).await.ok();
    app.delete("/v1/categories/hats-caps").await.ok();
    app.put("/v1/products/C", json!({"url": "https://shop.test/c", "attributes": {"size": 3}}))
        .await
        .ok();

    let rows = "B,Blazer,,COATS,true,,,1\nE,Etole,,coats ,true,,,2\nC,Cloak,Loom,Coats,true,,,55\nD,Derby,,Hats & Caps,true,,,3";
    let report = app.import("", shopify(rows)).await.ok();
    assert_eq!((&report["placed"]["count"], &report["left_out"]), (&json!(1), &json!(2)));
    assert_eq!(app.curated("coats").await, letters("ECA"));
    assert_eq!(app.get("/v1/categories/hats-caps").await.status, 404);
    let cloak = app.product("C").await;
    assert_eq!(
        (&cloak["url"], &cloak["attributes"]),
        (&json!("https://shop.test/c"), &json!({"brand": "Loom", "size": 3}))
    );
    assert_eq!(
        app.storefront.get("/v1/categories/coats/top").await.ok()["items"][1]["name"],
        "Cloak"
    );

    app.import("arrange=true", shopify("C,Cloak,,Coats,true,,,55\nB,Blazer,,Coats,true,,,1"))
        .await
        .ok();
    assert_eq!(app.curated("coats").await, letters("CEA"));
    app.import("restore=true", shopify(rows)).await.ok();
    assert_eq!(
        (app.curated("coats").await, app.curated("hats-caps").await),
        (letters("BCEA"), letters("D"))
    );
}

#[tokio::test]
async fn stock_reaches_categories_that_the_file_does_not_name() {
    let app = TestApp::start().await;
    app.shelve("sale", &letters("ABC")).await;
    app.put("/v1/categories/sale", json!({"sold_out": "sink"})).await.ok();
    app.import("", "SKU,Stock\nA,0\nB,4").await.ok();
    assert_eq!(app.storefront.served("sale").await, letters("BCA"));
    app.cli(&["verify"]).await;
}

#[tokio::test]
async fn categories_are_found_by_name_and_different_names_stay_apart() {
    let app = TestApp::start().await;
    app.put("/v1/categories/42", json!({"name": "Mugs"})).await.ok();
    app.put("/v1/categories/c", json!({"name": "Taken"})).await.ok();
    let file = "id,name,category\nA,a,MUGS\nB,b,C++\nC,c,C#";
    app.import("", file).await.ok();
    for (category, members) in [("42", "A"), ("c", ""), ("c-2", "B"), ("c-3", "C")] {
        assert_eq!(app.curated(category).await, letters(members));
    }
    assert_eq!(app.import("", file).await.ok()["id"], Value::Null);
}

#[tokio::test]
async fn a_dry_run_shows_what_the_import_then_does() {
    let app = TestApp::start().await;
    app.shelve("sale", &letters("ABC")).await;
    let file = "SKU,Name,Price,Category,Position\nC,,5,sale,1\nN,Nightcap,,sale,2\nN,,,Hats,1";
    let before = state(&app).await;
    let mut dry = app.import("dry_run=true", file).await.ok();
    assert_eq!(state(&app).await, before);
    assert_eq!(
        dry["added"],
        json!({"count": 1, "items": [{
            "id": "N", "name": "Nightcap", "price": null, "compare_at_price": null, "currency": null,
            "in_stock": true, "published": true, "fields": [],
        }]})
    );
    assert_eq!(
        dry["updated"]["items"][0]["fields"],
        json!([{"field": "price", "from": null, "to": "5"}])
    );
    assert_eq!(dry["placed"]["items"][0]["name"], "Nightcap");
    assert_eq!(
        dry["moved"]["items"],
        json!([{"category": "sale", "category_name": "sale", "product": "C", "name": "Product C", "from": 3, "to": 1}])
    );

    let real = app.import("", file).await.ok();
    (dry["id"], dry["dry_run"]) = (real["id"].clone(), json!(false));
    assert_eq!(dry, real);
    assert_eq!(app.curated("sale").await, letters("CNAB"));
}

#[tokio::test]
async fn positions_say_where_products_go() {
    let app = TestApp::start().await;
    let cases = [
        ("E,10\nD,20\nC,30\nB,40\nA,50", "EDCBA"),
        ("D,1\nB,2", "DBACE"),
        ("E,3", "ABECD"),
        ("A,999", "BCDEA"),
        ("A,1\nB,2\nC,3\nD,4\nE,1.5", "AEBCD"),
        ("A,\nD,10\nB,20", "DBACE"),
    ];
    for (number, (rows, order)) in cases.into_iter().enumerate() {
        let category = format!("case-{number}");
        app.shelve(&category, &letters("ABCDE")).await;
        app.import(&format!("category={category}"), format!("id,position\n{rows}")).await.ok();
        assert_eq!(app.curated(&category).await, letters(order), "{rows}");
    }
}

#[tokio::test]
async fn two_rows_that_claim_one_position_are_both_named_and_nothing_is_written() {
    let app = TestApp::start().await;
    app.shelve("sale", &letters("ABC")).await;
    let before = state(&app).await;
    let reply = app.import("category=sale", "id,position,price\nC,1,4\nA,2,free\nB,1,4").await;
    let problem = reply.refused(422, "invalid_file", "line 2 and line 4");
    assert_eq!(problem["file"]["columns"]["position"], "position");
    assert_eq!(
        (&problem["error_count"], &problem["errors"][0]["column"]),
        (&json!(2), &json!("price"))
    );
    assert_eq!(state(&app).await, before);
}

#[tokio::test]
async fn an_error_after_many_saved_rows_leaves_nothing_behind() {
    let app = TestApp::start().await;
    let rows: String = (0..6_000).map(|n| format!("p{n},Product,Sale\n")).collect();
    let before = state(&app).await;
    let reply = app.import("", format!("id,name,category\n{rows}Total,,")).await;
    assert_eq!(reply.refused(422, "invalid_file", "needs a name")["errors"][0]["line"], 6_002);
    assert_eq!(state(&app).await, before);

    let report = app.import("", format!("id,name,category\n{rows}")).await.ok();
    assert_eq!(
        (&report["placed"]["count"], report["placed"]["items"].as_array().unwrap().len()),
        (&json!(6_000), 100)
    );
}

#[tokio::test]
async fn unknown_columns_are_offered_for_mapping() {
    let app = TestApp::start().await;
    let file = "품번,상품명,분류\n001,머그,주방/신상";
    assert_eq!(
        app.import("", file).await.refused(422, "unknown_columns", "id")["headers"],
        json!(["품번", "상품명", "분류"])
    );
    app.import("column=id=품번&column=name=상품명&column=category=분류&category_separator=/", file)
        .await
        .ok();
    assert_eq!(app.curated("신상").await, ["001"]);
}

#[tokio::test]
async fn bad_requests_name_their_cause() {
    let app = TestApp::start().await;
    for (query, naming) in [
        ("dryrun=true", "dryrun"),
        ("column=size=S", "size"),
        ("category=a/b", "'/'"),
        ("file_name=%00", "NUL"),
    ] {
        app.import(query, shopify(ROWS)).await.refused(422, "invalid_input", naming);
    }
    app.import("", "").await.refused(422, "invalid_file", "no products");
    app.import("", format!("id,name\nA,{}", "n".repeat(1_001))).await.refused(
        422,
        "invalid_file",
        "1000 characters",
    );
    app.import("", format!("id,name,category\nA,a,{}", "c".repeat(501))).await.refused(
        422,
        "invalid_file",
        "500 characters",
    );
    app.import("", "x".repeat(5 << 20)).await.refused(413, "too_large", "line");
    app.auditor.import("", shopify(ROWS)).await.refused(403, "forbidden", "merchandiser");
    assert_eq!(app.count("SELECT count(*) FROM products").await, 0);
}

#[tokio::test]
async fn undo_restores_order_membership_and_details_and_the_file_can_come_again() {
    let app = TestApp::start().await;
    app.shelve("sale", &letters("ABC")).await;
    let file = "id,name,category,position\nC,Cape,sale,1\nN,Nightcap,sale,2\nN,Nightcap,Hats,1";
    let report = app.import("", file).await.ok();
    app.undo(&report).await.ok();
    assert_eq!((app.curated("sale").await, app.curated("hats").await), (letters("ABC"), vec![]));
    assert_eq!(app.product("C").await["name"], "Product C");

    app.import("", "id,category\nN,Hats").await.ok();
    assert_eq!(app.curated("hats").await, ["N"]);
    app.cli(&["verify"]).await;
}

#[tokio::test]
async fn new_products_without_a_column_of_names_get_one_question() {
    let app = TestApp::start().await;
    let file = "id,Bezeichnung\nA,Kanne\nB,Topf\nC,Sieb";
    let problem = app.import("", file).await.refused(422, "unknown_columns", "--column name=");
    assert_eq!(problem["file"]["suggested"]["column"], json!(["name=Bezeichnung"]));

    app.stock(&letters("AB")).await;
    app.import("", file).await.refused(422, "invalid_file", "needs a name; give it one");
}

#[tokio::test]
async fn an_error_names_the_option_that_cures_it() {
    let app = TestApp::start().await;
    for (rows, cure, query) in [
        ("a,Mug,2.499", "decimal_mark", "decimal_mark=comma"),
        ("a,Mug,2\na,Mug,3", "variants", "variants=true"),
    ] {
        let file = format!("id,name,price\n{rows}");
        let flag = format!("--{}", cure.replace('_', "-"));
        let problem = app.import("", file.clone()).await.refused(422, "invalid_file", &flag);
        assert_eq!(problem["errors"][0]["cure"], cure);
        app.import(query, file).await.ok();
    }
}

#[tokio::test]
async fn the_longest_name_is_saved_and_found() {
    let app = TestApp::start().await;
    // Characters that do not repeat cannot be compressed.
    for first in [0x4e00, 0x2_0000] {
        let name: String =
            (0..1_000).filter_map(|n| char::from_u32(first + n * 7_919 % 20_000)).collect();
        app.import("", format!("id,name\nA,{name}")).await.ok();
        assert_eq!(app.product("A").await["name"], name);
        let end: String = name.chars().skip(990).collect();
        assert_eq!(app.all_ids(&format!("/v1/products?q={end}")).await, ["A"]);
    }
}

#[tokio::test]
async fn the_command_is_quiet_when_its_reader_has_gone() {
    let app = TestApp::start().await;
    let path = format!("{}/tests/files/wix.csv", env!("CARGO_MANIFEST_DIR"));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = app.stores.command();
    let child =
        command.args(["import", &path]).stdout(writer).stderr(std::process::Stdio::piped()).spawn();
    let output = child.unwrap().wait_with_output().await.unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    assert_eq!(app.count("SELECT count(*) FROM products").await, 2);
}
