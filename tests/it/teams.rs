//! Rights by category, the roles `feed` and `contributor`, and approval.

mod approval;
mod limits;
mod random;

use serde_json::{Value, json};

use crate::app::{TestApp, letters};

/// The id and the name of the category that a limited holder must never learn of.
const SECRET: &str = "secret";

/// `mine` and the secret category both have A to D, the second in reverse.
async fn shop() -> TestApp {
    let app = TestApp::start().await;
    app.shelve("mine", &letters("abcd")).await;
    app.shelve(SECRET, &letters("dcba")).await;
    app
}

fn to_top(product: &str) -> Value {
    json!([{"op": "move", "products": [product], "to": "top"}])
}

fn path_of(plan: &Value) -> String {
    format!("/v1/plans/{}", plan["id"].as_str().unwrap())
}
