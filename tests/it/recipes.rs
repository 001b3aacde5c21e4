//! Conditions, recipes and membership by rule.

mod conditions;
mod membership;
mod model;
mod runs;

use serde_json::{Value, json};

use crate::app::{TestApp, eventually, letters};

pub fn encoded(json: &Value) -> String {
    form_urlencoded::byte_serialize(json.to_string().as_bytes()).collect()
}

async fn ids_where(app: &TestApp, path: &str, condition: &Value) -> Vec<String> {
    app.all_ids(&format!("{path}?limit=15&where={}", encoded(condition))).await
}

async fn rank(app: &TestApp, category: &str, recipe: &str) -> Value {
    app.apply(category, json!({"op": "rank", "recipe": recipe})).await
}

pub async fn set(app: &TestApp, category: &str, settings: Value) -> Value {
    app.put(&format!("/v1/categories/{category}"), settings).await.ok()
}

pub async fn edit(app: &TestApp, product: &str, edit: Value) {
    app.put(&format!("/v1/products/{product}"), edit).await.ok();
}

pub async fn becomes(app: &TestApp, category: &str, order: &str) {
    eventually(&format!("{category} is {order}"), async || {
        app.curated(category).await.concat() == order
    })
    .await;
}

fn on_sale() -> Value {
    json!({"field": "tags", "is": "sale"})
}

/// The category `c` has abcde at rising prices, with b and d on sale. The recipe `dear` reverses it.
async fn shop() -> TestApp {
    let app = TestApp::start().await;
    app.shelve("c", &letters("abcde")).await;
    let product = |(id, n): (String, i32)| json!({"id": id, "price": n * 10, "tags": if n % 2 == 0 { vec!["Sale"] } else { vec![] }});
    app.patch_products(letters("abcde").into_iter().zip(1..).map(product).collect()).await.ok();
    let dear = json!({"name": "Dearest first", "rank": [{"by": "price", "order": "desc"}], "every": "hour"});
    app.put("/v1/recipes/dear", dear).await.ok();
    app
}
