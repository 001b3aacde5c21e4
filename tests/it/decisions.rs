//! What a person decided lasts, whatever feeds, rules, recipes and imports do.

mod away;
mod campaigns;
mod holds;
mod sheets;

use serde_json::{Value, json};

use crate::{
    app::{TestApp, letters},
    recipes::set,
};

/// Products at rising prices, which the recipe `cheap` keeps in this order and `dear` reverses.
async fn catalog(products: &str) -> TestApp {
    let app = TestApp::start().await;
    let product =
        |(id, n): (String, i32)| json!({"id": id, "name": id, "price": n * 10, "tags": ["sale"]});
    app.patch_products(letters(products).into_iter().zip(1..).map(product).collect()).await.ok();
    for (id, order, every) in [("cheap", "asc", "day"), ("dear", "desc", "hour")] {
        let recipe = json!({"rank": [{"by": "price", "order": order}], "every": every});
        app.put(&format!("/v1/recipes/{id}"), recipe).await.ok();
    }
    app
}

/// The category `c` has all that is in stock, by a rule.
async fn stocked(products: &str) -> TestApp {
    let app = catalog(products).await;
    set(&app, "c", json!({"members": {"field": "in_stock", "is": true}})).await;
    app
}

/// The category `c` has these products by hand, and the recipe `cheap`.
async fn ranked(products: &str) -> TestApp {
    let app = catalog(products).await;
    app.shelve("c", &letters(products)).await;
    set(&app, "c", json!({"recipe": "cheap"})).await;
    app
}

async fn stock(app: &TestApp, products: &str, in_stock: bool) {
    let edits = letters(products).into_iter().map(|id| json!({"id": id, "in_stock": in_stock}));
    app.patch_products(edits.collect()).await.ok();
}

fn op(kind: &str, products: &str) -> Value {
    json!({"op": kind, "products": letters(products)})
}

/// A file that puts these products into `c`.
fn file(products: &str) -> String {
    format!("id,category\n{}", String::from_iter(products.chars().map(|id| format!("{id},c\n"))))
}

async fn run(app: &TestApp, recipe: &str) -> Value {
    app.apply("c", json!({"op": "rank", "recipe": recipe})).await
}

async fn order(app: &TestApp) -> String {
    app.curated("c").await.concat()
}

async fn member(app: &TestApp, product: &str) -> Value {
    app.get(&format!("/v1/categories/c/products/{product}")).await.ok()
}

async fn last_change(app: &TestApp) -> Value {
    json!({"id": app.get("/v1/history?category=c&limit=1").await.ok()["items"][0]["change"]})
}
