use serde_json::Value;

use crate::app::{Reply, TestApp};

/// The back office's client is generated from this file.
const SNAPSHOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/openapi.json");

#[test]
fn the_committed_document_is_current() {
    let document = endcap::http::document().to_pretty_json().unwrap() + "\n";
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        std::fs::write(SNAPSHOT, &document).unwrap();
    }
    assert!(
        std::fs::read_to_string(SNAPSHOT).unwrap() == document,
        "run this test with UPDATE_SNAPSHOTS=1"
    );
}

#[test]
fn every_reference_resolves() {
    fn check(node: &Value, root: &Value) {
        if let Some(target) = node["$ref"].as_str() {
            assert!(root.pointer(&target[1..]).is_some(), "{target} is missing");
        }
        node.as_array().into_iter().flatten().for_each(|item| check(item, root));
        node.as_object().into_iter().flatten().for_each(|(_, field)| check(field, root));
    }
    let document = serde_json::to_value(endcap::http::document()).unwrap();
    check(&document, &document);
}

#[tokio::test]
async fn the_viewer_is_open_and_loads_nothing_from_other_hosts() {
    let app = TestApp::start().await;
    let get = async |path| Reply::to(app.bare(reqwest::Method::GET, path)).await;
    assert_eq!(get("/openapi.json").await.ok()["info"]["title"], "Endcap");
    for path in ["/docs", "/docs/swagger-initializer.js"] {
        let reply = get(path).await;
        assert_eq!(reply.status, 200);
        assert!(!reply.text.contains("https://"), "{}", reply.text);
    }
    assert!(get("/docs/swagger-initializer.js").await.text.contains(r#""validatorUrl": "none""#));
    assert_eq!(get("/docs/swagger-ui-bundle.js").await.status, 200);
}
