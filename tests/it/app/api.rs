//! A client for the API, with the requests that most tests make.

use std::collections::HashMap;

use reqwest::{Client, Method, RequestBuilder, header::HeaderMap};
use serde_json::{Value, json};
use tokio::{io::AsyncWriteExt, net::TcpStream};

use super::Instance;

#[derive(Clone)]
pub struct Api {
    pub url: String,
    pub token: String,
    client: Client,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Reply {
    pub async fn to(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        Self {
            status: response.status().as_u16(),
            headers: response.headers().clone(),
            text: response.text().await.unwrap(),
        }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }

    #[track_caller]
    pub fn ok(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.text);
        self.json()
    }

    /// Asserts a problem whose detail holds `naming`.
    #[track_caller]
    pub fn refused(&self, status: u16, code: &str, naming: &str) -> Value {
        let problem = self.json();
        assert_eq!((self.status, problem["code"].as_str()), (status, Some(code)), "{}", self.text);
        assert_eq!(self.header("content-type"), Some("application/problem+json"));
        assert!(
            problem["detail"].as_str().unwrap().contains(naming),
            "{naming:?} is not in {}",
            self.text
        );
        problem
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|value| value.to_str().unwrap())
    }
}

/// The ids of a page's items.
pub fn ids(page: &Value) -> Vec<String> {
    page["items"]
        .as_array()
        .unwrap()
        .iter()
        .map(|item| item["id"].as_str().unwrap().into())
        .collect()
}

impl Api {
    pub fn new(url: &str, token: &str) -> Self {
        let client =
            endcap::outbound::client().no_proxy().redirect(reqwest::redirect::Policy::default());
        Self { url: url.into(), token: token.into(), client: client.build().unwrap() }
    }

    /// The same caller at another instance.
    pub fn at(&self, instance: &Instance) -> Self {
        Self { url: instance.url.clone(), ..self.clone() }
    }

    /// Without a token.
    pub fn bare(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{path}", self.url))
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.bare(method, path).bearer_auth(&self.token)
    }

    pub fn address(&self) -> &str {
        self.url.trim_start_matches("http://")
    }

    /// Sends the head of a request such as `POST /path`, and leaves its body to the caller.
    pub async fn begin_request(&self, request: &str, body_bytes: usize) -> TcpStream {
        let mut stream = TcpStream::connect(self.address()).await.unwrap();
        let head = format!(
            "{request} HTTP/1.1\r\nHost: endcap\r\nAuthorization: Bearer {}\r\nContent-Length: {body_bytes}\r\n\r\n",
            self.token
        );
        stream.write_all(head.as_bytes()).await.unwrap();
        stream
    }

    pub async fn get(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::GET, path)).await
    }

    pub async fn delete(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::DELETE, path)).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Reply {
        Reply::to(self.request(Method::POST, path).json(&body)).await
    }

    pub async fn put(&self, path: &str, body: Value) -> Reply {
        Reply::to(self.request(Method::PUT, path).json(&body)).await
    }

    pub async fn patch(&self, path: &str, body: Value) -> Reply {
        Reply::to(self.request(Method::PATCH, path).json(&body)).await
    }

    /// The API as a new token has it.
    pub async fn issue_token(&self, token: Value) -> Self {
        Self::new(&self.url, self.post("/v1/tokens", token).await.ok()["token"].as_str().unwrap())
    }

    /// Posts to a route of a plan, such as `submit`.
    pub async fn act_on(&self, plan: &Value, action: &str, body: Value) -> Reply {
        self.post(&format!("/v1/plans/{}/{action}", plan["id"].as_str().unwrap()), body).await
    }

    pub async fn approve(&self, plan: &Value) -> Reply {
        self.act_on(plan, "approve", json!({"revision": plan["revision"]})).await
    }

    pub async fn patch_products(&self, products: Value) -> Reply {
        self.patch("/v1/products", json!({"products": products})).await
    }

    /// Puts products in the catalog, each named after its id.
    pub async fn stock(&self, products: &[String]) {
        for batch in products.chunks(10_000) {
            self.patch_products(
                batch.iter().map(|id| json!({"id": id, "name": format!("Product {id}")})).collect(),
            )
            .await
            .ok();
        }
    }

    /// Makes a category that holds these products, in this order.
    pub async fn shelve(&self, category: &str, products: &[String]) {
        self.stock(products).await;
        self.put(&format!("/v1/categories/{category}"), json!({"name": category})).await.ok();
        for batch in products.chunks(100_000) {
            self.apply(category, json!({"op": "add", "products": batch})).await;
        }
    }

    pub async fn change(&self, category: &str, body: Value) -> Reply {
        self.post(&format!("/v1/categories/{category}/changes"), body).await
    }

    /// Applies one operation that must succeed, and returns the receipt.
    pub async fn apply(&self, category: &str, op: Value) -> Value {
        self.change(category, json!({"ops": [op]})).await.ok()
    }

    pub async fn send_to(&self, category: &str, product: &str, place: Value) -> Value {
        self.apply(category, json!({"op": "move", "products": [product], "to": place})).await
    }

    pub async fn undo(&self, receipt: &Value) -> Reply {
        Reply::to(self.request(
            Method::POST,
            &format!("/v1/changes/{}/undo", receipt["id"].as_str().unwrap()),
        ))
        .await
    }

    /// Starts a plan that would run for centuries.
    pub async fn campaign(&self, categories: &[&str], ops: Value) -> Value {
        let plan = json!({"name": "Sale", "categories": categories, "ops": ops, "ends_at": "2999-01-01T00:00:00Z"});
        let id = self.post("/v1/plans", plan).await.ok()["id"].take();
        self.post(&format!("/v1/plans/{}/publish", id.as_str().unwrap()), json!({})).await.ok()
    }

    pub async fn end(&self, plan: &Value) -> Value {
        self.post(&format!("/v1/plans/{}/end", plan["id"].as_str().unwrap()), json!({})).await.ok()
    }

    /// The items of every page. `path` has a query already.
    pub async fn all(&self, path: &str) -> Vec<Value> {
        let (mut items, mut url) = (Vec::new(), path.to_owned());
        loop {
            let page = self.get(&url).await.ok();
            items.extend(page["items"].as_array().unwrap().iter().cloned());
            let Some(next) = page["next"].as_str() else { return items };
            url = format!("{path}&cursor={next}");
        }
    }

    /// The rows of a CSV answer.
    pub async fn sheet(&self, path: &str) -> Vec<HashMap<String, String>> {
        let reply = self.get(path).await;
        assert_eq!(reply.header("content-type"), Some("text/csv; charset=utf-8"), "{}", reply.text);
        csv::Reader::from_reader(reply.text.as_bytes()).deserialize().map(Result::unwrap).collect()
    }

    pub async fn all_ids(&self, path: &str) -> Vec<String> {
        ids(&json!({"items": self.all(path).await}))
    }

    pub async fn curated(&self, category: &str) -> Vec<String> {
        self.all_ids(&format!("/v1/categories/{category}/products?limit=1000")).await
    }

    pub async fn served(&self, category: &str) -> Vec<String> {
        self.all_ids(&format!("/v1/categories/{category}/top?limit=1000")).await
    }

    pub async fn version(&self, category: &str) -> i64 {
        self.get(&format!("/v1/categories/{category}")).await.ok()["version"].as_i64().unwrap()
    }

    /// The sum of the samples whose names and labels start like this.
    pub async fn metric(&self, start: &str) -> f64 {
        let text = self.get("/metrics").await.text;
        let samples = text.lines().filter(|line| line.starts_with(start));
        samples.map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap()).sum()
    }
}
