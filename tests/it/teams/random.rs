//! Random requests to every route, from holders who are limited to one category.

use rand::{prelude::*, rngs::StdRng};
use reqwest::Method;
use serde_json::{Value, json};

use super::{SECRET, shop, to_top};
use crate::app::{Reply, TestApp};

const REQUESTS: usize = 2_500;

/// Ties the two categories together in each way that an answer could tell of.
async fn entangle(app: &TestApp) {
    app.put("/v1/recipes/follow", json!({"rank": [{"like": SECRET}]})).await.ok();
    app.put("/v1/recipes/plain", json!({"rank": [{"by": "name"}]})).await.ok();
    app.apply("mine", json!({"op": "copy", "from": SECRET})).await;
    app.put("/v1/categories/mine", json!({"recipe": "follow", "members": {"in_category": SECRET}}))
        .await
        .ok();
    app.put(&format!("/v1/categories/{SECRET}"), json!({"recipe": "plain"})).await.ok();
    app.apply(SECRET, json!({"op": "pin", "product": "a", "position": 8})).await;
    app.campaign(
        &["mine", SECRET],
        json!([{"op": "pin", "product": "b", "position": 9}, {"op": "hide", "products": ["c"]}]),
    )
    .await;
    for categories in [json!([SECRET]), json!([SECRET, "mine"]), json!(["mine"])] {
        let plan = app
            .post(
                "/v1/plans",
                json!({"name": "Draft", "categories": categories, "ops": to_top("b")}),
            )
            .await
            .ok();
        app.act_on(&plan, "submit", json!({})).await.ok();
    }
    app.patch_products(json!([{"id": "a", "in_stock": false}, {"id": "b", "in_stock": false}]))
        .await
        .ok();
    app.delete("/v1/products/d").await.ok();
}

struct Inventor {
    random: StdRng,
    plans: Vec<Value>,
    changes: Vec<Value>,
}

impl Inventor {
    fn one<T: Clone>(&mut self, of: &[T]) -> T {
        of.choose(&mut self.random).unwrap().clone()
    }

    fn category(&mut self) -> &'static str {
        self.one(&["mine", "mine", "mine", SECRET])
    }

    fn ops(&mut self) -> Value {
        let (product, category) = (self.one(&["a", "b", "c", "d"]), self.category());
        let ops = [
            to_top(product)[0].take(),
            json!({"op": "pin", "product": product, "position": self.one(&[1, 2, 9])}),
            json!({"op": self.one(&["hide", "show", "remove", "add"]), "products": [product]}),
            json!({"op": "hide", "where": {"in_category": category}}),
            json!({"op": "copy", "from": category}),
            json!({"op": "rank", "recipe": self.one(&["follow", "plain"])}),
            json!({"op": "restore", "at": chrono::Utc::now() - chrono::TimeDelta::milliseconds(200)}),
        ];
        json!([self.one(&ops)])
    }

    fn parameter(&mut self, pattern: &str, name: &str) -> Option<String> {
        let value = match name {
            "id" if pattern.starts_with("/v1/plans") => self.one(&self.plans.clone()),
            "id" if pattern.starts_with("/v1/changes") => self.one(&self.changes.clone()),
            "change" => self.one(&self.changes.clone()),
            "plan" => self.one(&self.plans.clone()),
            "id" if pattern.starts_with("/v1/recipes") => json!(self.one(&["follow", "plain"])),
            "id" if !pattern.starts_with("/v1/categories")
                && !pattern.starts_with("/v1/products") =>
            {
                json!("eu")
            }
            "id" if pattern.starts_with("/v1/products") => json!(self.one(&["a", "d"])),
            "id" | "category" | "categories" | "outside" => json!(self.category()),
            "product" => json!(self.one(&["a", "b", "c"])),
            "where" | "members" => json!({"in_category": self.category()}),
            "rank" => json!([{"like": self.category()}]),
            "from" if pattern.ends_with("/diff") => json!(1),
            "format" => json!("csv"),
            _ => return None,
        };
        Some(value.as_str().map_or_else(|| value.to_string(), String::from))
    }

    fn body(&mut self, pattern: &str) -> String {
        let (category, ops, change) =
            (self.category(), self.ops(), self.one(&self.changes.clone()));
        let body = match pattern.rsplit('/').next().unwrap() {
            "imports" => {
                return format!(
                    "id,category,position\n{},{category},1\n",
                    self.one(&["a", "b", "new"])
                );
            }
            "changes" => json!({"ops": ops}),
            "undos" => self.one(&[
                json!({"changes": [change]}),
                json!({"actor": "maya", "skip_conflicts": true}),
                json!({"category": category, "actor": "merchandiser"}),
            ]),
            "approve" => json!({"revision": self.one(&[1, 2])}),
            "reject" => json!({"reason": "No"}),
            "lookups" => json!({"keys": ["a"], "category": category}),
            _ if pattern == "/v1/categories/{id}" => self
                .one(&[json!({"sold_out": "sink"}), json!({"members": {"in_category": category}})]),
            _ if pattern == "/v1/categories/{id}/plans" => json!({"name": "New", "ops": ops}),
            _ if pattern.starts_with("/v1/plans") => {
                json!({"name": "New", "categories": [category], "ops": ops})
            }
            _ => json!({}),
        };
        body.to_string()
    }
}

#[tokio::test]
async fn no_other_category_changes_and_no_answer_names_one() {
    let app = shop().await;
    entangle(&app).await;
    let holders =
        [app.limited("merchandiser", &["mine"]).await, app.limited("contributor", &["mine"]).await];
    let others = async || {
        let of = async |path: &str| app.get(&format!("/v1/{path}")).await.ok();
        let history = of(&format!("history?category={SECRET}&automatic=false&limit=1000")).await;
        [
            history,
            of(&format!("plans?category={SECRET}")).await,
            of("products").await,
            of("history/catalog").await,
        ]
    };
    let before = others().await;

    let document = app.get("/openapi.json").await.ok();
    let routes =
        document["paths"].as_object().unwrap().iter().filter(|(path, _)| *path != "/v1/feed");
    let routes = routes
        .flat_map(|(path, methods)| methods.as_object().unwrap().iter().map(move |it| (path, it)));
    let routes =
        Vec::from_iter(routes.filter(|(_, (_, operation))| operation["security"].is_array()));
    let seed = std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut inventor =
        Inventor { random: StdRng::seed_from_u64(seed), plans: vec![], changes: vec![] };
    let (mut writes, mut masked) = (0, 0);
    for count in 0..REQUESTS {
        if count % 250 == 0 {
            let column = async |path, field: &str| {
                Vec::from_iter(app.all(path).await.iter().map(|it| it[field].clone()))
            };
            inventor.plans = column("/v1/plans?limit=1000", "id").await;
            inventor.changes = column("/v1/history?limit=1000", "change").await;
        }
        let (pattern, (method, operation)) = inventor.one(&routes);
        let (method, mut path): (Method, _) =
            (method.to_uppercase().parse().unwrap(), pattern.clone());
        let mut query = form_urlencoded::Serializer::new(String::new());
        for parameter in operation["parameters"].as_array().into_iter().flatten() {
            let name = parameter["name"].as_str().unwrap();
            match inventor.parameter(pattern, name) {
                Some(value) if parameter["in"] == "path" => {
                    path = path.replace(&format!("{{{name}}}"), &value)
                }
                Some(value)
                    if parameter["required"] == true || inventor.random.random_bool(0.25) =>
                {
                    query.append_pair(name, &value);
                }
                _ => {}
            }
        }
        let (path, body) = (format!("{path}?{}", query.finish()), inventor.body(pattern));
        let request = inventor.one(&holders).request(method.clone(), &path);
        let reply =
            Reply::to(if method.is_safe() { request } else { request.body(body.clone()) }).await;
        assert!(
            reply.status < 500 && !reply.text.contains(SECRET),
            "{method} {path} {body}: {reply:?}"
        );
        writes += usize::from(reply.status == 200 && !method.is_safe());
        masked += usize::from(reply.text.contains("\"*\""));
    }
    assert!(writes > 50 && masked > 50, "only {writes} writes and {masked} masked answers");
    assert_eq!(others().await, before);
}
