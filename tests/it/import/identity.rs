//! Which of the catalog's products a file's rows are.

use serde_json::json;

use super::cases::file;
use crate::app::TestApp;

fn woo(rows: &str) -> String {
    format!("ID,Type,SKU,Name,Regular price,Categories\n{rows}")
}

#[tokio::test]
async fn a_new_sku_makes_no_second_product_and_finds_the_first() {
    let app = TestApp::start().await;
    app.import("", woo("1,simple,OLD,Mug,5,Cups")).await.ok();
    let report = app.import("", woo("1,simple,NEW,Mug,5,Cups\n2,simple,OLD,Jug,9,Cups")).await.ok();
    assert_eq!(report["added"]["count"], 1);
    assert_eq!(app.curated("cups").await, ["OLD", "OLD-2"]);
    assert_eq!(app.product("OLD").await["name"], "Mug");
    assert_eq!(app.all_ids("/v1/products?q=new").await, ["OLD"]);

    let again = app.import("", woo("2,simple,OLD,Jug,9,Cups\n1,simple,NEW,Mug,5,Cups")).await.ok();
    assert_eq!(again["unchanged"], 2);
    app.cli(&["verify"]).await;
}

#[tokio::test]
async fn a_product_and_a_category_stored_under_their_names_keep_their_ids() {
    let app = TestApp::start().await;
    app.import("", "id,name,category\nSalt &amp; pepper,Salt &amp; pepper,Pots &amp; Pans")
        .await
        .ok();
    let rows =
        "7,simple,,Salt &amp; pepper,5,Pots &amp; Pans\n8,simple,,Salt &amp; pepper,6,Pots & Pans";
    app.import("", woo(rows)).await.ok();
    app.import("", woo(&rows.replace("Salt", "Sugar"))).await.ok();
    assert_eq!(app.all_ids("/v1/categories?limit=9").await, ["pots-pans"]);
    assert_eq!(app.curated("pots-pans").await, ["Salt &amp; pepper", "id:8"]);
    assert_eq!(app.product("Salt &amp; pepper").await["name"], "Sugar & pepper");
}

#[tokio::test]
async fn collections_name_unknown_products_and_never_make_or_rename_any() {
    let app = TestApp::start().await;
    app.patch_products(json!([{"id": "spotted", "name": "Dot sock", "external_id": "1"}]))
        .await
        .ok();
    let report = app.import("", file("matrixify_collections.xlsx")).await.ok();
    assert_eq!(report["unknown"], json!({"count": 1, "items": [{"id": "rib-sock", "line": 3}]}));
    assert_eq!((&report["updated"]["count"], &report["absent"]["count"]), (&json!(0), &json!(0)));
    assert_eq!(app.all_ids("/v1/products?limit=9").await, ["spotted"]);
    assert_eq!(app.curated("gifts").await, ["spotted"]);
}

#[tokio::test]
async fn a_product_that_became_a_variant_is_no_longer_on_sale_by_itself() {
    let app = TestApp::start().await;
    app.import("", "sku,name,category\nCOAT-RED,Red coat,Coats").await.ok();
    app.import("", file("magento_sold_out_variant.csv")).await.ok();
    assert_eq!(app.product("COAT-RED").await["published"], false);
}

#[tokio::test]
async fn a_file_without_quantities_leaves_stock_as_it_is_and_says_so() {
    let app = TestApp::start().await;
    let header = "Handle,Title,Option1 Name,Option1 Value,Variant SKU,Variant Inventory Tracker,Variant Price";
    let counted =
        "a,A,Size,S,,shopify,5,0\na,,,M,,shopify,6,1\nb,B,Title,Default Title,B1,shopify,7,0";
    app.import("", format!("{header},Variant Inventory Qty\n{counted}")).await.ok();
    let rows = "a,A,Size,M,,shopify,8\na,,,S,,shopify,5\nb,B,Title,Default Title,B1,shopify,7";
    let report = app.import("", format!("{header}\n{rows}")).await.ok();
    assert!(report["file"]["notes"].to_string().contains("stock is left as it is"), "{report}");
    let (a, b) = (app.product("a").await, app.product("b").await);
    assert_eq!(
        json!([a["price"], a["variants_in_stock"], b["in_stock"]]),
        json!(["8", 0.5, false])
    );
}

#[tokio::test]
async fn a_sheet_of_prices_or_of_single_skus_leaves_variants_alone() {
    let app = TestApp::start().await;
    let variants = json!([{"sku": "S", "price": "5"}, {"sku": "M", "price": "5"}]);
    app.put("/v1/products/a", json!({"name": "A", "variants": variants})).await.ok();
    for sheet in ["id,sku,price\na,A-1,4", "Handle,Variant Price\na,3"] {
        app.import("", sheet).await.ok();
        assert_eq!(app.product("a").await["variants"].as_array().unwrap().len(), 2, "{sheet}");
    }
}

const SIZES: &str =
    "SKU,parent SKU,name,price,stock,size\nk,,K,,,\nk-s,k,,10,0,S\nk-m,k,,12,0,M\nk-l,k,,12,0,L";

#[tokio::test]
async fn a_sheet_of_some_variants_updates_those_and_keeps_the_others() {
    let app = TestApp::start().await;
    app.import("", SIZES).await.ok();
    for (sheet, price, in_stock) in [
        ("SKU,parent SKU,stock\nk,,\nk-s,k,9", "10", &[true, false, false][..]),
        ("SKU,parent SKU,name,price\nk,,K,\nk-s,k,,9", "9", &[true, false, false]),
        ("SKU,parent SKU,stock\nk,,\nk-l,k,1\nk-s,k,0", "12", &[false, false, true]),
        ("SKU,parent SKU,name\nk,,K\nk-l,k,\nk-m,k,", "12", &[true, false]),
    ] {
        app.import("", sheet).await.ok();
        let product = app.product("k").await;
        let stock = product["variants"].as_array().unwrap().iter().map(|it| &it["in_stock"]);
        assert_eq!(
            json!([product["price"], product["in_stock"], Vec::from_iter(stock)]),
            json!([price, true, in_stock]),
            "{sheet}"
        );
    }
}

#[tokio::test]
async fn a_variant_that_is_given_as_a_product_is_refused_with_its_product() {
    let app = TestApp::start().await;
    app.import("", SIZES).await.ok();
    let reply = app.import("", "SKU,Qty\nk-s,1\nk-m,2").await;
    reply.refused(422, "invalid_file", r#""k-m" is a variant of the product "k""#);
}

#[tokio::test]
async fn a_category_that_is_renamed_here_is_still_the_files() {
    let app = TestApp::start().await;
    app.put("/v1/categories/hats", json!({"name": "Hats"})).await.ok();
    let file = "id,name,category\nA,a,Gloves\nB,b,Hats";
    app.import("", file).await.ok();
    for names in [["Mittens", "Caps"], ["Hats", "Gloves"], ["Mittens", "Caps"]] {
        for (id, name) in ["gloves", "hats"].into_iter().zip(names) {
            app.put(&format!("/v1/categories/{id}"), json!({"name": name})).await.ok();
        }
        let again = app.import("complete=true", file).await.ok();
        assert!(again["id"].is_null(), "{names:?}: {again}");
    }

    // Either name finds it, until one file has both.
    app.import("", "id,name,category\nC,c,Mittens").await.ok();
    app.import("", "id,name,category\nD,d,GLOVES").await.ok();
    app.import("", "id,name,category\nE,e,Gloves\nF,f,Mittens").await.ok();
    app.import("", "id,name,category\nG,g,Gloves").await.ok();
    assert_eq!(app.curated("gloves").await.concat(), "ACDF");
    assert_eq!(app.curated("gloves-2").await.concat(), "EG");
}

#[tokio::test]
async fn an_id_with_a_needless_decimal_finds_a_product_either_way() {
    let app = TestApp::start().await;
    app.stock(&["70".into(), "71.0".into()]).await;
    let report = app.import("", "id,price\n70.0,5\n71.0,6").await.ok();
    assert_eq!([&report["added"]["count"], &report["updated"]["count"]], [0, 2]);
}

#[tokio::test]
async fn a_nameless_draft_is_named_and_left_out_unless_the_catalog_has_it() {
    let app = TestApp::start().await;
    let report = app.import("", file("woo_nameless_draft.csv")).await.ok();
    assert_eq!(report["unknown"]["items"], json!([{"id": "id:12", "line": 3}]));

    let header = "Handle,Title,Published,Variant Price";
    app.import("", format!("{header}\nLAN-1,,false,5")).await.ok();
    assert_eq!(app.product("LAN-1").await["published"], false);
    app.import("", format!("{header}\nnew,,true,5")).await.refused(
        422,
        "invalid_file",
        "needs a name",
    );
}
