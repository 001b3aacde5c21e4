//! Small files in the platforms' formats, with their answers in `tests/files/expected.json`.

use std::collections::BTreeMap;

use chrono::{TimeZone, Utc};
use clap::Parser;
use endcap::{
    domain::Actor,
    engine::WriteContext,
    features::catalog::{delta::ImportFlags, import::ImportRequest},
    files::ReadOptions,
};
use rust_decimal::Decimal;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::app::TestApp;

/// Name, price, whether in stock, and whether published.
type Product = (String, Option<Decimal>, bool, bool);

#[derive(Deserialize)]
struct Case {
    /// A file to import before it.
    first: Option<String>,
    options: Vec<String>,
    /// Whether the file is refused once, with the options that then read it.
    #[serde(default)]
    may_ask: bool,
    products: Vec<Product>,
    categories: BTreeMap<String, Vec<String>>,
}

#[derive(Parser)]
#[command(no_binary_name = true)]
struct Options {
    #[command(flatten)]
    read: ReadOptions,
}

pub fn file(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/files/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

async fn check(name: &str, mut case: Case) {
    let app = TestApp::start().await;
    let shop = app.stores.shop().await;
    // One file has a sale that is still to come.
    shop.clock.set(Utc.with_ymd_and_hms(2026, 6, 1, 0, 0, 0).single());
    let import = async |name: &str, options: &[String]| {
        let request = ImportRequest {
            market: None,
            bytes: file(name).into(),
            file_name: None,
            read: Options::parse_from(options).read,
            flags: ImportFlags::default(),
        };
        let context = WriteContext::by(Actor::command("test"));
        let report = shop.catalog.import(&context, request, &|_, _| {}).await;
        report.map(|report| report.id).map_err(|error| format!("{name}: {error}"))
    };
    if let Some(first) = &case.first {
        import(first, &[]).await.unwrap();
    }
    if case.may_ask {
        let question = import(name, &[]).await.expect_err(name);
        case.options = shell_words::split(question.lines().last().unwrap()).unwrap();
    }
    import(name, &case.options).await.unwrap();
    assert_eq!(import(name, &case.options).await, Ok(None), "{name} changes something again");

    let product = |p: Value| json!([p["name"], p["price"], p["in_stock"], p["published"]]);
    let products = app.all("/v1/products?limit=100").await.into_iter().map(product).collect();
    let mut products: Vec<Product> = serde_json::from_value(products).unwrap();
    products.sort();
    case.products.sort();
    assert_eq!(products, case.products, "{name}");

    let mut categories = BTreeMap::new();
    let name_of = |item: &Value| item["name"].as_str().unwrap().to_owned();
    for category in app.all("/v1/categories?limit=100").await {
        let path =
            format!("/v1/categories/{}/products?limit=100", category["id"].as_str().unwrap());
        let members: Vec<_> = app.all(&path).await.iter().map(name_of).collect();
        categories.insert(name_of(&category), members);
    }
    assert_eq!(categories, case.categories, "{name}");
}

#[tokio::test(flavor = "multi_thread")]
async fn every_file_gives_its_answer_and_then_nothing_new() {
    let cases: BTreeMap<String, Case> = serde_json::from_slice(&file("expected.json")).unwrap();
    assert!(!cases.is_empty());
    for (name, case) in cases {
        check(&name, case).await;
    }
}
