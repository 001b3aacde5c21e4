//! The history of products' details.

use serde_json::{Value, json};

use crate::app::{TestApp, letters};

const HEADER: &str =
    "Handle,Title,Vendor,Published,Variant SKU,Variant Inventory Qty,Variant Price";

fn tee(name: &str, small: &str, large: &str) -> String {
    format!("{HEADER}\nA,{name},{name} Co,true,S,1,{small}\nA,,,,L,1,{large}")
}

#[tokio::test]
async fn a_past_order_shows_the_names_and_prices_of_its_time() {
    let app = TestApp::start().await;
    app.shelve("sale", &letters("AB")).await;
    let version = app.version("sale").await;
    for (name, price) in [("Anorak", "20"), ("Parka", "30")] {
        app.put("/v1/products/A", json!({"name": name, "price": price})).await.ok();
    }
    let history = app.auditor.all("/v1/products/A/history?limit=2").await;
    assert_eq!(history.len(), 3);
    assert_eq!(history[0]["fields"][0], json!({"field": "name", "from": "Anorak", "to": "Parka"}));
    assert_eq!(history[0]["actor"], "maya");
    app.delete("/v1/products/A").await.ok();

    let between = format!("at={}", history[1]["at"].as_str().unwrap());
    for (point, details) in [
        (format!("version={version}"), json!(["Product A", null])),
        (between, json!(["Anorak", "20"])),
    ] {
        for route in ["top", "products", "products/A"] {
            let answer = app.get(&format!("/v1/categories/sale/{route}?{point}")).await.ok();
            let item = answer["items"].get(0).unwrap_or(&answer);
            assert_eq!(json!([item["name"], item["price"]]), details, "{route}?{point}");
        }
    }
    app.storefront.get("/v1/products/A/history").await.refused(403, "forbidden", "auditor");
    app.get("/v1/products/nope/history").await.refused(404, "not_found", "nope");
}

#[tokio::test]
async fn prices_and_stock_take_short_lines_and_read_back_exactly() {
    let app = TestApp::start().await;
    app.import("category=sale", tee("Tee", "10", "12")).await.ok();
    let mut states = vec![];
    for step in 0..8 {
        match step {
            3 => app.put("/v1/products/A", json!({"name": "Top"})).await.ok(),
            _ => {
                let small =
                    json!({"sku": "S", "price": format!("{step}.50"), "in_stock": step % 2 == 0});
                let large = json!({"sku": "L", "price": 20 + step, "compare_at_price": 30, "in_stock": step != 5});
                app.patch_variants(json!([small, large])).await.ok()
            }
        };
        let at = chrono::Utc::now().to_rfc3339_opts(chrono::SecondsFormat::Micros, true);
        states.push((at, app.product("A").await));
    }
    for price in ["9", "9.0"] {
        let variants = json!([{"sku": "S", "price": price}, {"sku": "L"}]);
        let saved = app
            .put("/v1/products/A", json!({"price": price.len(), "variants": variants}))
            .await
            .ok();
        assert_eq!(saved["variants"][0]["price"], price);
    }
    for (at, state) in states {
        let past = format!("/v1/categories/sale/products/A?at={at}");
        let past = app.get(&past).await.ok();
        state
            .as_object()
            .unwrap()
            .iter()
            .for_each(|(field, value)| assert_eq!(past[field], *value, "{field} at {at}"));
    }
    assert_eq!(app.count("SELECT count(details) FROM product_history").await, 2);
    assert!(app.count("SELECT max(length(offers))::bigint FROM product_history").await < 30);
    app.stores_agree("sale").await;
}

#[tokio::test]
async fn undoing_an_import_restores_the_details_that_nobody_has_changed_since() {
    let app = TestApp::start().await;
    app.import("category=sale", tee("Tee", "10", "12")).await.ok();
    let import = app.import("", tee("Top", "1", "2")).await.ok();
    app.put("/v1/products/A", json!({"name": "Shirt"})).await.ok();
    app.patch_variants(json!([{"sku": "S", "in_stock": false}])).await.ok();
    let details = async || {
        let product = app.product("A").await;
        let served = &app.storefront.get("/v1/categories/sale/top").await.ok()["items"][0];
        assert_eq!(served["price"], product["price"]);
        let small = &product["variants"][0];
        json!([
            product["name"],
            product["attributes"]["brand"],
            product["price"],
            small["price"],
            small["in_stock"]
        ])
    };
    let imported = json!(["Shirt", "Top Co", "2", "1", false]);

    let path = format!("/v1/changes/{}/undo?dry_run=true", import["id"].as_str().unwrap());
    assert_eq!(app.post(&path, json!({})).await.ok()["id"], Value::Null);
    assert_eq!(details().await, imported);
    let undo = app.undo(&import).await.ok();
    assert_eq!(details().await, json!(["Shirt", "Tee Co", "12", "10", false]));
    app.undo(&import).await.refused(409, "conflict", "undone already");
    app.undo(&undo).await.ok();
    assert_eq!(details().await, imported);
    app.undo(&import).await.ok();
    app.stores_agree("sale").await;
}

#[tokio::test]
async fn undo_carries_restored_stock_into_every_category() {
    let app = TestApp::start().await;
    app.shelve("sale", &letters("AB")).await;
    let import = app.import("", "id,published\nA,no").await.ok();
    app.put("/v1/categories/later", json!({})).await.ok();
    app.apply("later", json!({"op": "add", "products": ["A"]})).await;
    app.undo(&import).await.ok();
    assert_eq!(
        (app.served("sale").await, app.served("later").await),
        (letters("AB"), letters("A"))
    );
    app.stores_agree("later").await;
}

#[tokio::test]
async fn verify_catches_tampering_with_details() {
    const TABLES: [&str; 4] = ["catalog_changes", "product_history", "products", "skus"];
    let app = TestApp::start().await;
    for name in ["Tee", "Top", "Töp"] {
        app.import("file_name=a.csv", tee(name, "1.50", "2")).await.ok();
    }
    app.put("/v1/products/B", json!({"name": "B", "attributes": {"big": 1e18, "odd": 0.1}}))
        .await
        .ok();
    app.delete("/v1/products/B").await.ok();
    app.patch_variants(json!([{"sku": "L", "price": "3"}])).await.ok();
    let heads = tempfile::NamedTempFile::new().unwrap();
    let heads = heads.path().to_str().unwrap();
    app.cli(&["verify", "--save-heads", heads]).await;

    let sql = app.stores.sql().await;
    for table in &TABLES[..2] {
        let error = sql.batch_execute(&format!("DELETE FROM {table}")).await.unwrap_err();
        assert!(error.as_db_error().unwrap().message().contains("append-only"));
    }
    let each_table = |sql: &str| TABLES.map(|table| sql.replace('#', table)).concat();
    let copy = each_table("CREATE TEMP TABLE good_# AS TABLE #;");
    sql.batch_execute(&format!("SET session_replication_role = replica; {copy}")).await.unwrap();
    let of = |version| {
        format!("revision = (SELECT revision FROM good_catalog_changes WHERE version = {version})")
    };
    for (tampering, finding) in [
        (format!("UPDATE product_history SET details = replace(details, '1.50', '1') WHERE {}", of(2)), "version 2"),
        (format!("UPDATE product_history SET absent = true WHERE {}", of(1)), "version 1"),
        (format!("DELETE FROM product_history WHERE {}", of(3)), "version 3"),
        ("DELETE FROM catalog_changes WHERE version = 2".into(), "version 2"),
        ("UPDATE catalog_changes SET actor = 'other' WHERE version = 4".into(), "version 4"),
        ("UPDATE catalog_changes SET at = now() WHERE version = 1".into(), "version 1"),
        ("UPDATE catalog_changes SET source = 'nonsense' WHERE version = 2".into(), "version 2"),
        ("INSERT INTO product_history VALUES (1, 1, 'A', false, false, '{}')".into(), "version 7"),
        (format!("UPDATE product_history SET offers = replace(offers, '3', '4') WHERE {}", of(6)), "version 6"),
        ("UPDATE products SET variants = jsonb_set(variants, '{1,price}', '\"2\"') WHERE id = 'A'".into(), "the row of \"A\""),
        ("UPDATE products SET variants = '7' WHERE id = 'A'".into(), "the row of \"A\""),
        ("UPDATE products SET price = 9 WHERE id = 'A'".into(), "the row of \"A\""),
        ("UPDATE products SET tags = '{x}' WHERE id = 'B'".into(), "the row of \"B\""),
        ("DELETE FROM products WHERE id = 'B'".into(), "the row of \"B\""),
        ("DELETE FROM skus WHERE sku = 'S'".into(), "the SKUs of \"A\""),
        (
            format!(
                "DELETE FROM product_history WHERE {}; DELETE FROM catalog_changes WHERE version = 6",
                of(6)
            ),
            "version 6: history is cut off",
        ),
    ] {
        sql.batch_execute(&tampering).await.unwrap();
        let output = app.run(&["verify", "--heads", heads]).await;
        let printed = String::from_utf8(output.stdout).unwrap();
        assert!(printed.starts_with("the catalog") && printed.contains(finding), "{tampering}: {printed}");
        assert_eq!(output.status.code(), Some(1));
        sql.batch_execute(&each_table("DELETE FROM #; INSERT INTO # TABLE good_#;")).await.unwrap();
    }
    app.cli(&["verify", "--heads", heads]).await;
}

#[tokio::test]
async fn the_documented_query_recomputes_the_catalogs_chain() {
    let app = TestApp::start().await;
    app.import("file_name=für.csv", tee("Töp", "1", "2")).await.ok();
    app.undo(&app.import("", tee("Tee", "1", "2")).await.ok()).await.ok();
    app.patch_variants(json!([{"sku": "L", "price": "3"}])).await.ok();
    let page = include_str!("../../../docs/audit.md");
    let blocks: Vec<_> =
        page.split("```sql").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    let functions = blocks[0].rsplit_once("$$;").unwrap().0;
    let query = blocks.iter().find(|block| block.contains("catalog_changes")).unwrap();

    let sql = app.stores.sql().await;
    sql.batch_execute(&format!("{functions}$$; SET session_replication_role = replica"))
        .await
        .unwrap();
    assert!(sql.query(*query, &[]).await.unwrap().is_empty());
    sql.batch_execute("UPDATE product_history SET details = replace(details, 'Tee', 'Tea'), offers = replace(offers, '3', '4')")
        .await
        .unwrap();
    let found = sql.query(*query, &[]).await.unwrap();
    assert_eq!(found.iter().map(|row| row.get(0)).collect::<Vec<i64>>(), [2, 4]);
}
