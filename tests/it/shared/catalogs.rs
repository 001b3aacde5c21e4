//! Real shops' exports give the answers that were worked out for them by other means.

use std::{collections::BTreeMap, path::PathBuf};

use serde::Deserialize;
use serde_json::Value;

use crate::app::TestApp;

#[derive(Deserialize)]
struct Expected {
    products: usize,
    /// Each category's name, with its products in order.
    categories: BTreeMap<String, Vec<String>>,
}

fn path(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("ENDCAP_SHARED").expect("ENDCAP_SHARED is set"))
        .join("catalogs")
        .join(name)
}

#[tokio::test]
async fn every_catalog_gives_its_products_and_categories_and_then_nothing_new() {
    let files: BTreeMap<String, Expected> =
        serde_json::from_slice(&std::fs::read(path("expected.json")).unwrap()).unwrap();
    assert!(!files.is_empty());
    for (name, expected) in files {
        let app = TestApp::start().await;
        app.cli(&["import", path(&name).to_str().unwrap()]).await;

        assert_eq!(app.all("/v1/products?limit=1000").await.len(), expected.products, "{name}");
        let mut categories = BTreeMap::new();
        for category in app.all("/v1/categories?limit=1000").await {
            let members = app.curated(category["id"].as_str().unwrap()).await;
            categories.insert(category["name"].as_str().unwrap().to_owned(), members);
        }
        assert_eq!(categories, expected.categories, "{name}");

        let again = app.import("", std::fs::read(path(&name)).unwrap()).await.ok();
        assert_eq!(
            (&again["id"], &again["unchanged"]),
            (&Value::Null, &expected.products.into()),
            "{name}"
        );
        app.cli(&["verify"]).await;
    }
}

#[tokio::test]
async fn an_unpublished_product_has_its_place_but_is_not_served() {
    let app = TestApp::start().await;
    app.import("", std::fs::read(path("shopify_snowdevil.csv")).unwrap()).await.ok();
    let standing =
        app.get("/v1/categories/ski-bindings/products/marker-griffon-13-binding-2016").await.ok();
    assert!(
        standing["position"].is_number() && standing["served_position"].is_null(),
        "{standing}"
    );
}
