//! Meilisearch, set up for category pages as its guides have it.

use reqwest::Method;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::process::{Child, Command};

use crate::app::{Api, Reply, eventually};

const KEY: &str = "a-key-for-the-benchmark";

pub struct Meilisearch {
    pub api: Api,
    _process: Child,
    _folder: TempDir,
}

impl Meilisearch {
    /// Indexes the products, whose order is their rank.
    pub async fn with(products: &[Value]) -> Self {
        let (folder, address) = (
            TempDir::new().unwrap(),
            std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap(),
        );
        let process = Command::new(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/target/tools/meilisearch/bin/meilisearch"
        ))
        .args([
            "--no-analytics",
            "--env",
            "production",
            "--log-level",
            "ERROR",
            "--master-key",
            KEY,
        ])
        .args(["--http-addr", &address.to_string()])
        .current_dir(&folder)
        .stderr(std::process::Stdio::null())
        .kill_on_drop(true)
        .spawn()
        .expect("scripts/install meilisearch");
        eventually("Meilisearch listens", async || {
            tokio::net::TcpStream::connect(address).await.is_ok()
        })
        .await;
        let api = Api::new(&format!("http://{address}"), KEY);
        let settings = json!({
            "filterableAttributes": ["category", "brand", "sizes", "price"], "sortableAttributes": ["rank"],
            "searchableAttributes": ["name"], "rankingRules": ["sort"], "pagination": {"maxTotalHits": products.len()},
            "displayedAttributes": ["id", "name", "price", "currency", "image_url", "url", "brand"],
        });
        Reply::to(api.request(Method::PATCH, "/indexes/products/settings").json(&settings)).await;
        let document = |(rank, product): (usize, &Value)| {
            let variants =
                product["variants"].as_array().unwrap().iter().filter(|it| it["in_stock"] == true);
            json!({
                "id": product["id"], "name": product["name"], "price": product["price"], "currency": product["currency"],
                "image_url": product["image_url"], "url": product["url"], "brand": product["attributes"]["brand"],
                "category": "c", "rank": rank, "sizes": Vec::from_iter(variants.map(|it| &it["options"]["Size"])),
            })
        };
        let task = api
            .post(
                "/indexes/products/documents",
                products.iter().enumerate().map(document).collect(),
            )
            .await;
        let task = format!("/tasks/{}", task.json()["taskUid"]);
        while ["enqueued", "processing"]
            .contains(&api.get(&task).await.ok()["status"].as_str().unwrap())
        {
            tokio::time::sleep(std::time::Duration::from_millis(100)).await;
        }
        Self { api, _process: process, _folder: folder }
    }
}
