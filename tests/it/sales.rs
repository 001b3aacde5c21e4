//! Sales from files of orders, and where they show.

use chrono::{SubsecRound, TimeDelta, Utc};
use reqwest::Method;
use serde_json::{Value, json};

use crate::app::{Reply, StandIn, TestApp, letters};

const HEADER: &str = "Name,Email,Financial Status,Subtotal,Total,Created at,Lineitem quantity,Lineitem name,\
                      Lineitem price,Lineitem sku,Cancelled at,Refunded Amount,Billing Name";
const AT: &str = "2025-05-01 09:00:00 +0200";

async fn shop() -> TestApp {
    let app = TestApp::start().await;
    let products = json!([
        {"id": "tee", "name": "Tee", "variants": [{"sku": "T-S"}, {"sku": "T-M"}]},
        {"id": "set", "name": "Tee - Gift Set"},
        {"id": "mug-1", "name": "Mug"},
        {"id": "mug-2", "name": "Mug"},
    ]);
    app.patch_products(products).await.ok();
    app
}

async fn import(app: &TestApp, query: &str, rows: &[&str]) -> Value {
    let file = format!("{HEADER}\n{}", rows.join("\n").replace("AT", AT));
    app.import(query, file).await.ok()["sales"].take()
}

fn lines(report: &Value) -> [u64; 4] {
    ["counted", "duplicates", "cancelled", "unknown"].map(|name| report[name].as_u64().unwrap())
}

/// Imports a sheet, and returns its notes.
async fn sheet(app: &TestApp, header: &str, rows: &str) -> String {
    let report = app.import("", format!("{header}\n{}", rows.replace('|', "\n"))).await.ok();
    Vec::from_iter(
        report["file"]["notes"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()),
    )
    .join("\n")
}

const NAMED: &str = "order,date,product,quantity,revenue";
const UNNAMED: &str = "date,product,quantity,revenue";

/// Each product's units and revenue.
async fn totals(app: &TestApp) -> String {
    let sql = "SELECT coalesce(string_agg(product || ' ' || sums, ', ' ORDER BY product), '') FROM (
                   SELECT product, string_agg(trim_scale(total)::text, '/' ORDER BY metric DESC) AS sums
                   FROM totals WHERE period = 'all' GROUP BY product) products";
    app.stores.sql().await.query_one(sql, &[]).await.unwrap().get(0)
}

#[tokio::test]
async fn lines_are_found_by_sku_or_name_and_the_rest_are_named() {
    let app = shop().await;
    let rows = [
        "#1,ann@example.com,paid,95,95,AT,2,Old name - S,10,T-S,,0,Ann Example",
        "#1,ann@example.com,,,,AT,1,TEE - M / Red,10,,,,",
        "#1,ann@example.com,,,,AT,1,Tee - Gift Set - Large,50,gone,,,",
        "#1,ann@example.com,,,,AT,1,Mug,5,,,,",
        "#1,ann@example.com,,,,AT,2,Mug,5,,,,",
        "#2,bo@example.com,paid,10,10,AT,1,Tee - S,10,T-S,AT,0,Bo Example",
    ];
    let preview = import(&app, "dry_run=true", &rows).await;
    assert_eq!(
        (totals(&app).await.as_str(), app.count("SELECT count(*) FROM metrics").await),
        ("", 0)
    );
    let report = import(&app, "", &rows).await;
    assert_eq!((lines(&report), &report), ([3, 0, 1, 2], &preview));
    assert_eq!(
        report["unknown_items"],
        json!([{"sku": null, "name": "Mug", "candidates": ["mug-1", "mug-2"], "lines": 2, "line": 5}])
    );
    assert_eq!(totals(&app).await, "set 1/50, tee 3/30");
    assert_eq!(app.all_ids("/v1/leaders?period=all").await, ["tee", "set"]);
    assert_eq!(app.count("SELECT count(*) FROM products").await, 4);
    assert_eq!(app.count("SELECT count(*) FROM signals s WHERE s::text ~* 'example'").await, 0);

    app.put("/v1/products/mug-2", json!({"name": "Other mug"})).await.ok();
    assert_eq!(lines(&import(&app, "", &rows).await), [2, 3, 1, 0]);
    assert_eq!(totals(&app).await, "mug-1 3/15, set 1/50, tee 3/30");
    app.import("complete=true", format!("{HEADER}\n")).await.refused(
        422,
        "invalid_file",
        "`complete`",
    );
    app.cli(&["verify"]).await;
}

#[tokio::test]
async fn overlapping_files_count_each_order_once_in_any_sequence() {
    let older = [
        "#1,,paid,20,20,AT,2,Tee,10,,,0,",
        "#2,,paid,40,40,AT,4,Tee,10,,,0,",
        "#3,,paid,50,50,AT,1,,50,set,,0,",
    ];
    // This one was saved again without a zone or seconds.
    let newer = [
        "#2,,partially_refunded,40,40,2025-05-01 09:00,4,Tee,10,,,10,",
        "#3,,refunded,50,50,2025-05-01 09:00,1,,50,set,,50,",
        "#4,,pending,10,10,2025-05-02 09:00,1,Tee,10,,,0,",
    ];
    for (files, expected) in [([older, newer], "set 0/0, tee 7/60"), ([newer, older], "tee 7/60")] {
        let app = shop().await;
        for rows in files {
            import(&app, "", &rows).await;
        }
        for rows in files {
            assert_eq!(import(&app, "", &rows).await["counted"], 0);
        }
        assert_eq!(totals(&app).await, expected);
        app.cli(&["verify"]).await;
    }
}

#[tokio::test]
async fn a_later_sheet_restates_its_days() {
    let (app, file) = (shop().await, tempfile::NamedTempFile::new().unwrap());
    let sheet = "date;sku;quantity;revenue\n2025-05-01;T-S;1;9,50\n2025-05-01;T-M;1;9,50\n2025-05-02;tee;1;10\n2025-05-02;zzz;1;1";
    std::fs::write(&file, sheet).unwrap();
    let printed = app.cli(&["import", file.path().to_str().unwrap()]).await;
    for part in
        ["3 counted", "3 to sales, 29.00 to revenue", "\"zzz\": 1, the first in line 5", "at noon"]
    {
        assert!(printed.contains(part), "{part:?} is not in {printed}");
    }
    app.import("", "date,product,quantity,revenue\n2025-05-02,Tee,3,30\n2025-05-03,Tee,-1,-10")
        .await
        .ok();
    assert_eq!(totals(&app).await, "tee 4/39");
}

#[tokio::test]
async fn a_return_counts_once_beside_its_sale_in_any_sheet() {
    let app = shop().await;
    let (sale, back) = ("A1,2025-05-02,Tee,2,100", "A1,2025-05-04,Tee,-1,-50");
    sheet(&app, NAMED, sale).await;
    for rows in [back, back, &format!("{back}|{sale}"), sale] {
        sheet(&app, NAMED, rows).await;
        assert_eq!(totals(&app).await, "tee 1/50", "{rows}");
    }
    sheet(&app, &format!("{NAMED},status"), &format!("{sale},refunded")).await;
    sheet(&app, NAMED, back).await;
    assert_eq!(totals(&app).await, "tee 0/0");

    sheet(&app, UNNAMED, "2025-06-01,set,3,30").await;
    sheet(&app, UNNAMED, "2025-06-01,set,-1,-10").await;
    assert_eq!(totals(&app).await, "set 2/20, tee 0/0");
    // The newest row comes first, and the sale keeps its own day.
    sheet(&app, NAMED, "B,2025-07-09,mug-1,-1,-5|B,2025-07-01,mug-1,2,10").await;
    let sql = "SELECT sum(value)::bigint FROM signals WHERE product = 'mug-1' AND metric = 'sales' AND at < '2025-07-02'";
    assert_eq!(app.count(sql).await, 2);
    app.cli(&["verify"]).await;
}

#[tokio::test]
async fn revenue_keeps_one_currency_across_files() {
    let (app, header) = (shop().await, format!("{NAMED},currency"));
    sheet(&app, &header, "1,2025-05-01,Tee,1,10,USD").await;
    let rows = "2,2025-05-02,Tee,1,20,USD|3,2025-05-02,Tee,1,1000,SEK|4,2025-05-02,Tee,1,1000,SEK";
    let notes = sheet(&app, &header, rows).await;
    assert!(notes.contains("is in USD, so 2000 counts as revenue_sek"), "{notes}");
    sheet(&app, &header, rows).await;
    sheet(&app, NAMED, "3,2025-05-02,Tee,1,1000").await;
    assert_eq!(totals(&app).await, "tee 4/2000/30");
    sheet(&app, &format!("{NAMED},status"), "3,2025-05-02,Tee,1,1000,cancelled").await;
    sheet(&app, UNNAMED, "2025-05-03,set,1,€5|2025-05-03,set,1,USD 7").await;
    assert_eq!(totals(&app).await, "set 2/5/7, tee 3/1000/30");
    app.cli(&["verify"]).await;

    let app = shop().await;
    app.patch_products(json!([{"id": "tee", "price": "10", "currency": "USD"}])).await.ok();
    sheet(&app, &header, rows).await;
    assert_eq!(totals(&app).await, "tee 3/2000/20");
}

#[tokio::test]
async fn sheets_without_order_numbers_count_no_sale_twice() {
    let files = [
        (UNNAMED, "2025-05-01,Tee,3,30"),
        (UNNAMED, "2025-05-01 09:00:10,Tee,1,10|2025-05-01 15:00:00,Tee,2,20"),
        (NAMED, "1,2025-05-01 09:00,Tee,1,10|2,2025-05-01 15:00,Tee,2,20"),
        (NAMED, "1,2025-05-01,Tee,1,10|2,2025-05-01,Tee,2,20"),
    ];
    for first in 0..files.len() {
        let (app, mut notes) = (shop().await, String::new());
        for (header, rows) in files.iter().cycle().skip(first).take(5) {
            notes += &sheet(&app, header, rows).await;
            assert_eq!(totals(&app).await, "tee 3/30", "{first}: {rows}");
        }
        assert!(notes.contains("may be the same sales"), "{notes}");
        sheet(&app, UNNAMED, "2025-05-02 09:00,Tee,1,10").await;
        sheet(&app, NAMED, "3,2025-05-02 10:00,Tee,1,10").await;
        sheet(&app, NAMED, "4,2025-05-02 10:00,Tee,1,10|,2025-05-03,Tee,1,10").await;
        assert_eq!(totals(&app).await, "tee 7/70");
    }
}

#[tokio::test]
async fn a_sheet_meets_the_pulls_of_every_platform() {
    for (line, pull_is_first) in
        ["vendure/X7/1", "ordli_01J"].into_iter().flat_map(|it| [(it, true), (it, false)])
    {
        let app = shop().await;
        let signals = [("sales", 1), ("revenue", 10)].map(|(metric, value)| {
            json!({"id": format!("{line}/{metric}/0"), "product": "tee", "metric": metric, "value": value, "at": "2025-05-01T09:00:20Z"})
        });
        let pull = async || app.post("/v1/signals", json!({"signals": signals})).await.ok();
        if pull_is_first {
            pull().await;
        }
        for _ in 0..2 {
            sheet(&app, NAMED, "X7,2025-05-01 09:00,Tee,2,20|X7,2025-05-09,Tee,-1,-10").await;
            pull().await;
            assert_eq!(totals(&app).await, "tee 1/10", "{line} {pull_is_first}");
        }
        let notes = sheet(&app, NAMED, "X7,2025-05-09,Tee,-1,-10").await;
        assert!(notes.contains("pulled from the shop"), "{notes}");
        assert_eq!(totals(&app).await, "tee 1/10");
    }
}

#[tokio::test]
async fn an_edited_order_counts_as_its_latest_export_has_it() {
    let app = shop().await;
    for (rows, expected) in [
        (&["#13,,paid,10,10,AT,1,Tee,10,,,0,"][..], "tee 1/10"),
        (&["#13,,paid,50,50,AT,1,,50,set,,0,"], "set 1/50, tee 0/0"),
        (&["#13,,paid,160,160,AT,3,,50,set,,0,", "#13,,,,,AT,1,Tee,10,,,,"], "set 3/150, tee 1/10"),
        // A row that was taken out of the file, or that fits no product now, is no edit.
        (&["#13,,paid,160,160,AT,3,,50,set,,0,"], "set 3/150, tee 1/10"),
        (
            &["#13,,paid,160,160,AT,3,,50,set,,0,", "#13,,,,,AT,1,Gone,10,,,,"],
            "set 3/150, tee 1/10",
        ),
        (&["#13,,partially_refunded,150,150,AT,3,,50,set,,30,"], "set 3/120, tee 0/0"),
        (&["#13,,paid,10,10,AT,1,Tee,10,,,0,"], "set 3/120, tee 0/0"),
    ] {
        import(&app, "", rows).await;
        assert_eq!(totals(&app).await, expected, "{rows:?}");
    }
}

#[tokio::test]
async fn statuses_and_signs_are_understood_or_named() {
    let app = shop().await;
    let rows = "1,2025-05-01,Tee,1,10,returned|2,2025-05-01,Tee,1,10,Storniert|3,2025-05-01,Tee,4,40,limbo|\
                3,2025-05-02,Tee,-1,10,returned|4,2025-05-01,set,1,50,paid|4,2025-05-01,Tee,1,10,returned";
    let notes = sheet(&app, &format!("{NAMED},order status"), rows).await;
    assert!(
        notes.contains("unknown status \"limbo\"") && notes.contains("returns of both: 1"),
        "{notes}"
    );
    sheet(
        &app,
        &format!("{UNNAMED},order status"),
        "2025-06-01,set,1,50,cancelled|2025-06-01,set,1,50,",
    )
    .await;
    assert_eq!(totals(&app).await, "set 2/100, tee 3/30");
}

#[tokio::test]
async fn a_sheet_of_dates_and_quantities_is_told_what_makes_it_sales() {
    let app = shop().await;
    let refusal = app.import("", "date,product,quantity\n2025-05-01,Tee,2").await;
    refusal.refused(422, "unknown_columns", "head the quantities \"units sold\"");
    sheet(&app, "date,product,units sold", "2025-05-01,Tee,2").await;
    assert_eq!(totals(&app).await, "tee 2");
    let notes = sheet(&app, "date,sku,quantity", "2025-05-01,set,2").await;
    assert!(notes.contains("read as products"), "{notes}");
}

#[tokio::test]
async fn a_variant_tells_products_of_one_name_apart() {
    let app = shop().await;
    let glove = |id, color| {
        let variant = |color| json!({"options": {"Size": "Medium", "Color": color}});
        json!({"id": id, "name": "Glove", "variants": [variant(color), variant("Red")]})
    };
    app.patch_products(json!([glove("g1", "Black/Polar"), glove("g2", "Black")])).await.ok();
    let rows = "2025-05-01,Glove - Medium / Black/Polar,1,5\n2025-05-01,Glove - Medium / Red,1,5\n2025-05-01,Hat,1,5";
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!("{UNNAMED}\n{rows}")).unwrap();
    let printed = app.cli(&["import", file.path().to_str().unwrap()]).await;
    for part in
        ["no product of the catalog: 1\n  \"Hat\"", "several products: 1\n", r#"fits ["g1", "g2"]"#]
    {
        assert!(printed.contains(part), "{part:?} is not in {printed}");
    }
    assert_eq!(totals(&app).await, "g1 1/5");
}

#[tokio::test]
async fn a_pull_and_a_file_count_each_order_once_whichever_is_first() {
    for pull_is_first in [true, false] {
        let (app, shopify) = tokio::join!(TestApp::start(), StandIn::start());
        let sync = async || {
            let output =
                app.stores.command().arg("sync").envs(shopify.env()).output().await.unwrap();
            assert!(output.status.success(), "{output:?}");
        };
        shopify.shelve("c", &letters("ab")).await;
        sync().await;
        let at = Utc::now().trunc_subsecs(0) - TimeDelta::days(2);
        let orders =
            json!([{"name": "1", "lines": [["a", 2, "10"], ["b", 1, "5"]], "processedAt": at}]);
        shopify.control("addOrders", orders).await;
        let (saved, day) = (at.format("%F %R"), at.format("%F"));
        let rows =
            [&format!("#1,,paid,20,20,{saved},2,A,10,,,0,"), "#0,,paid,10,10,AT,1,A,10,,,0,"];
        if pull_is_first {
            sync().await;
        }
        for _ in 0..2 {
            import(&app, "", &rows).await;
            app.import("", format!("date,sku,quantity,revenue\n{day},b,1,5")).await.ok();
            sync().await;
            assert_eq!(totals(&app).await, "a 3/30, b 1/5");
        }
        shopify.control("refund", json!({"order": "1", "line": 0, "units": 1})).await;
        sync().await;
        import(&app, "", &rows).await;
        assert_eq!(totals(&app).await, "a 2/20, b 1/5");
        app.cli(&["verify"]).await;
    }
}

#[tokio::test]
async fn skip_unknown_applies_the_rest_and_lists_what_it_skipped() {
    let app = shop().await;
    let sale = |id, product, value| json!({"id": id, "product": product, "metric": "sales", "value": value});
    let signals = json!({"signals": [sale("1", "zzz", "1"), sale("2", "T-S", "2")]});
    app.post("/v1/signals", signals.clone()).await.refused(422, "unknown_product", "zzz");
    let receipt = app.post("/v1/signals?skip_unknown=true", signals).await.ok();
    assert_eq!((&receipt["counted"], &receipt["duplicates"]), (&json!(1), &json!(0)));
    assert_eq!(
        ["index", "id", "product"].map(|it| receipt["skipped"][0][it].clone()),
        [json!(0), json!("1"), json!("zzz")]
    );
    let invalid = json!({"signals": [sale("3", "tee", "1"), sale("4", "tee", "many")]});
    app.post("/v1/signals?skip_unknown=true", invalid).await.refused(
        422,
        "invalid_input",
        "signals[1]",
    );
    assert_eq!(totals(&app).await, "tee 2");

    let variants =
        json!({"variants": [{"sku": "zzz", "in_stock": false}, {"sku": "set", "in_stock": false}]});
    let receipt =
        Reply::to(app.request(Method::PATCH, "/v1/variants?skip_unknown=true").json(&variants))
            .await
            .ok();
    assert_eq!((&receipt["updated"], &receipt["skipped"]), (&json!(1), &json!(["zzz"])));
    assert_eq!(app.product("set").await["in_stock"], false);
}

#[tokio::test]
async fn exposure_and_the_morning_check_show_what_good_places_sold() {
    let app = TestApp::start().await;
    let brand = |id, brand| json!({"id": id, "name": id, "attributes": {"brand": brand}, "variants": [{"sku": format!("{id}-1")}]});
    app.patch_products(json!([brand("a", "Acme"), brand("b", "ACME "), brand("c", "Loom")]))
        .await
        .ok();
    app.shelve("shelf", &letters("abcd")).await;
    let unsold =
        async || app.get("/v1/overview").await.ok()["items"][0]["unsold_on_first_screen"].take();
    assert_eq!(unsold().await, Value::Null);

    let sales = [("a", 2, 0), ("b", 3, 0), ("b", -3, 1), ("c", 9, 40), ("d", 1, 0)].map(|(product, value, days)| {
        let at = Utc::now() - TimeDelta::days(days);
        json!({"id": uuid::Uuid::new_v4(), "product": product, "metric": "sales", "value": value, "at": at})
    });
    app.post("/v1/signals", json!({"signals": sales})).await.ok();
    assert_eq!(unsold().await, 2);

    let path = format!(
        "/v1/categories/shelf/exposure?top=3&from={}",
        (Utc::now() - TimeDelta::hours(1)).format("%FT%TZ")
    );
    let totals = async |query: &str| {
        let items = app.all(&format!("{path}&{query}")).await;
        Value::from_iter(items.iter().map(|it| json!([it["id"], it["skus"], it["total"]])))
    };
    assert_eq!(
        totals("metric=sales").await,
        json!([["a", ["a-1"], "2"], ["b", ["b-1"], "3"], ["c", ["c-1"], "0"]])
    );
    assert_eq!(
        totals("metric=sales&group=brand").await,
        json!([["Acme", [], "5"], ["Loom", [], "0"]])
    );
    assert_eq!(totals("").await[0][2], Value::Null);
    let rows = app.sheet(&format!("{path}&metric=sales&format=csv")).await;
    assert_eq!(Vec::from_iter(rows.iter().map(|row| &row["total"])), ["2", "3", "0"]);
}
