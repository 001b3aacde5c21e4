//! Clients that write and read without pause, and note all that they see.

mod author;
mod reader;
mod writer;

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

pub use author::Kind;
use parking_lot::Mutex;
use rand::{SeedableRng, rngs::StdRng};
pub use reader::{Board, Lens, Page, Read};
use serde_json::json;
use tokio::task::JoinSet;
pub use writer::Write;

use crate::app::{Api, Reply, eventually, numbered};

pub const CATEGORIES: [&str; 6] = ["a", "b", "c", "d", "e", "f"];
/// These get only overlapping campaigns and moves, each of one product to a position.
pub const ON_SALE: [&str; 2] = ["x", "y"];
/// Has whatever is sold out, by a rule. It and the first category are ranked by the recipe `r`.
pub const BY_RULE: &str = "sold-out";
pub const SALE_SIZE: usize = 8;
pub const PRODUCTS: usize = 64;
const MEMBERS: usize = 44;
const WRITERS: usize = 16;
const READERS_PER_INSTANCE: usize = 2;

/// One process's address. A restarted instance has another.
pub type Url = Arc<str>;

pub struct Traffic {
    /// Where clients are sent, as by a load balancer.
    pub urls: Mutex<Vec<Url>>,
    /// Keeps writers from sending anything more for now.
    pub held: AtomicBool,
    pub seen: Mutex<Seen>,
    stopped: AtomicBool,
    client: reqwest::Client,
    admin_token: String,
    storefront_token: String,
}

#[derive(Default)]
pub struct Seen {
    pub writes: Vec<Write>,
    pub reads: Vec<Read>,
    pub boards: Vec<Board>,
    /// Requests that were sent, and got a 5xx or a broken connection.
    pub failures: Vec<Failure>,
}

#[derive(Debug)]
pub struct Failure {
    pub url: Url,
    pub status: Option<u16>,
    pub what: String,
}

/// The `n` of the product `pn`.
pub fn number(product: &str) -> usize {
    product[1..].parse().unwrap()
}

/// These two speak only of products that are never deleted.
pub fn is_branded(product: usize) -> bool {
    product < author::LASTING && !product.is_multiple_of(3)
}

pub fn is_unpublished_in_market(product: usize) -> bool {
    product < author::LASTING && product.is_multiple_of(5)
}

impl Traffic {
    /// Stocks a shop whose categories share products, and sets the clients going.
    pub async fn start(admin: &Api, urls: Vec<Url>, seed: u64) -> (Arc<Self>, JoinSet<()>) {
        let mut products = numbered(PRODUCTS);
        for (category, sold_out) in CATEGORIES.iter().zip(["keep", "sink", "hide"].iter().cycle()) {
            products.rotate_left(11);
            admin.shelve(category, &products[..MEMBERS]).await;
            let path = format!("/v1/categories/{category}");
            admin.put(&path, json!({"sold_out": sold_out})).await.ok();
        }
        admin
            .put("/v1/recipes/r", json!({"name": "r", "rank": [{"by": "price"}], "every": "hour"}))
            .await
            .ok();
        admin.put(&format!("/v1/categories/{}", CATEGORIES[0]), json!({"recipe": "r"})).await.ok();
        let rules = json!({"recipe": "r", "members": {"field": "in_stock", "is": false}});
        admin.put(&format!("/v1/categories/{BY_RULE}"), rules).await.ok();
        for category in ON_SALE {
            admin.shelve(category, &numbered(SALE_SIZE)).await;
        }
        let branded = (0..PRODUCTS).filter(|n| is_branded(*n));
        admin
            .patch_products(
                branded
                    .map(|n| json!({"id": format!("p{n}"), "attributes": {"brand": "B"}}))
                    .collect(),
            )
            .await
            .ok();
        admin.put("/v1/markets/m", json!({"currency": "SEK"})).await.ok();
        let absent = (0..PRODUCTS).filter(|n| is_unpublished_in_market(*n));
        let absent = json!({"products": Vec::from_iter(absent.map(|n| json!({"id": format!("p{n}"), "published": false})))});
        Reply::to(admin.request(reqwest::Method::PATCH, "/v1/products?market=m").json(&absent))
            .await
            .ok();
        let token = admin.post("/v1/tokens", json!({"name": "shop", "role": "storefront"})).await;
        let storefront_token = token.ok()["token"].as_str().unwrap().to_owned();
        let instances = urls.len();
        for url in &urls {
            let api = Api::new(url, &storefront_token);
            let is_known = async || {
                api.get("/v1/categories/a/top?market=m&brand=B").await.json()["total"].as_u64()
                    > Some(0)
            };
            eventually("the instance knows the market", is_known).await;
            for category in CATEGORIES.into_iter().chain(ON_SALE) {
                let version = admin.version(category).await;
                api.get(&format!("/v1/categories/{category}/top?min_version={version}")).await.ok();
            }
        }
        let traffic = Arc::new(Self {
            urls: urls.into(),
            held: false.into(),
            seen: Mutex::default(),
            stopped: false.into(),
            client: endcap::outbound::client().no_proxy().build().unwrap(),
            admin_token: admin.token.clone(),
            storefront_token,
        });
        let (mut clients, mut seeds) = (JoinSet::new(), StdRng::seed_from_u64(seed));
        for writer in 0..WRITERS {
            clients.spawn(writer::run(traffic.clone(), writer, StdRng::from_rng(&mut seeds)));
        }
        for reader in 0..instances * READERS_PER_INSTANCE {
            let rng = StdRng::from_rng(&mut seeds);
            clients.spawn(reader::run(traffic.clone(), reader % instances, rng));
        }
        (traffic, clients)
    }

    pub fn writes(&self) -> usize {
        self.seen.lock().writes.len()
    }

    /// Each client ends once its request under way is answered.
    pub fn stop(&self) {
        self.stopped.store(true, Relaxed);
    }

    fn url(&self, instance: usize) -> Url {
        let urls = self.urls.lock();
        urls[instance % urls.len()].clone()
    }

    async fn exchange(&self, url: &Url, request: reqwest::RequestBuilder) -> Option<Reply> {
        let answer = async {
            let response = request.send().await?;
            let (status, headers) = (response.status().as_u16(), response.headers().clone());
            Ok::<_, reqwest::Error>(Reply { status, headers, text: response.text().await? })
        };
        let answer = answer.await;
        let (status, what) = match &answer {
            Ok(Reply { status: status @ 500.., text, .. }) => (Some(*status), text.clone()),
            // The client gave up, or sent nothing and can try the next instance.
            Err(error) if !error.is_timeout() && !error.is_connect() => {
                (None, format!("{error:?}"))
            }
            _ => return answer.ok(),
        };
        self.seen.lock().failures.push(Failure { url: url.clone(), status, what });
        answer.ok()
    }
}
