//! Schemathesis, on the OpenAPI document of a running instance.

use tokio::process::Command;

use crate::{
    app::{TestApp, numbered},
    servers::tool,
    setting,
};

#[tokio::test]
async fn no_request_gets_a_500_or_an_answer_that_the_document_does_not_describe() {
    let (app, folder) = (TestApp::start().await, tempfile::tempdir().unwrap());
    app.shelve("c", &numbered(30)).await;

    let status = Command::new(tool("schemathesis"))
        .args(["--config-file", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/trials/fuzz.toml")])
        .args(["run", &format!("{}/openapi.json", app.url)])
        .args(["--header", &format!("Authorization: Bearer {}", app.admin.token)])
        .args(["--seed", &setting("SEED", 1).to_string()])
        .args(["--max-examples", &setting("EXAMPLES", 50).to_string()])
        .env("NO_PROXY", "127.0.0.1")
        .current_dir(&folder)
        .status();

    assert!(status.await.unwrap().success());
    // The fuzzer makes and deletes categories.
    for category in app.all("/v1/categories").await {
        app.stores_agree(category["id"].as_str().unwrap()).await;
    }
    app.cli(&["verify"]).await;
}
