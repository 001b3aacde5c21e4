//! A bad morning is noticed, has a name on it, and is taken back in one step.

mod alerts;
mod edits;
mod many;
mod notices;
mod products;
mod restoring;

use serde_json::{Value, json};

use crate::app::{Api, TestApp, letters};

/// The category `c` has these products, at rising prices and on sale.
async fn shop(products: &str, env: &[(&str, &str)]) -> TestApp {
    let app = TestApp::with_env(env).await;
    let product = |(id, n): (String, i32)| json!({"id": id, "name": format!("Product {id}"), "price": n * 10, "tags": ["sale"]});
    app.patch_products(letters(products).into_iter().zip(1..).map(product).collect()).await.ok();
    app.shelve("c", &letters(products)).await;
    app
}

/// Gives these products the same details, and returns a receipt to undo.
async fn feed(api: &Api, products: &str, details: Value) -> Value {
    let edit = |id: String| {
        let mut edit = details.clone();
        edit["id"] = json!(id);
        edit
    };
    json!({"id": api.patch_products(letters(products).into_iter().map(edit).collect()).await.ok()["change"]})
}

async fn order(app: &TestApp) -> String {
    app.curated("c").await.concat()
}

async fn served(app: &TestApp) -> String {
    app.served("c").await.concat()
}

/// Postgres's time, which changes are dated by.
async fn now(app: &TestApp) -> endcap::domain::Time {
    app.stores.sql().await.query_one("SELECT clock_timestamp()", &[]).await.unwrap().get(0)
}

/// Leaves out the notice that tests earn by setting the clock ahead.
async fn notices(app: &TestApp) -> Vec<Value> {
    let all = app.auditor.all("/v1/notices?limit=2").await;
    all.into_iter().filter(|it| it["kind"] != "clock_ahead").collect()
}

fn field(items: &[Value], name: &str) -> Value {
    items.iter().map(|item| item[name].clone()).collect()
}
