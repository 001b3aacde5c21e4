//! Syncing with the stand-in for Shopify.

mod connecting;
mod platforms;
mod pulling;
mod pushing;
mod quirks;
mod sales;

use endcap::features::sync::pull::{CatalogState, Depth};
use serde_json::{Value, json};

use crate::app::{StandIn, TestApp, eventually};

/// A shop and an Endcap. Derefs to the latter.
struct Pair {
    app: TestApp,
    shop: StandIn,
}

impl std::ops::Deref for Pair {
    type Target = TestApp;

    fn deref(&self) -> &TestApp {
        &self.app
    }
}

impl Pair {
    /// Its instance knows nothing of Shopify, so only the test syncs.
    async fn start() -> Self {
        let (app, shop) = tokio::join!(TestApp::start(), StandIn::start());
        Self { app, shop }
    }

    /// Its instance syncs by itself, and has pulled the collection `c`.
    async fn serving(members: &[String]) -> Self {
        let shop = StandIn::start().await;
        shop.shelve("c", members).await;
        let pair = Self { app: TestApp::with_env(&shop.env()).await, shop };
        pair.pulled().await;
        pair
    }

    async fn pulled(&self) -> Value {
        let status = async || self.get("/v1/shopify").await.ok();
        eventually("the pull has ended", async || status().await["syncing"] == false).await;
        status().await
    }

    async fn sync_now(&self) -> Value {
        self.post("/v1/shopify/sync", json!({})).await.ok();
        self.pulled().await
    }

    /// Whether `endcap sync` succeeded, and all that it printed.
    async fn try_sync(&self, args: &[&str], env: &[(&str, &str)]) -> (bool, String) {
        let mut command = self.stores.command();
        command.arg("sync").args(args).envs(self.shop.env()).envs(env.iter().copied());
        let output = command.output().await.unwrap();
        (
            output.status.success(),
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        )
    }

    async fn sync(&self) -> String {
        let (succeeded, printed) = self.try_sync(&[], &[]).await;
        assert!(succeeded, "{printed}");
        printed
    }

    async fn sync_fails(&self, naming: &str) {
        let (succeeded, printed) = self.try_sync(&[], &[]).await;
        assert!(!succeeded && printed.contains(naming), "{naming:?} is not in:\n{printed}");
    }

    /// What an instance does between whole pulls.
    async fn pull_changes(&self) -> CatalogState {
        let library = self.stores.shop_with(self.shop.settings()).await;
        let (state, merged) =
            library.sync.pull_catalog(false, Some(Depth::Changes), 0).await.unwrap();
        assert!(merged.is_some(), "{state:?}");
        library.finish().await;
        state
    }

    async fn product(&self, id: &str) -> Value {
        self.get(&format!("/v1/products/{id}")).await.ok()
    }

    async fn switch_push(&self, category: &str, push: bool) {
        self.put(&format!("/v1/categories/{category}"), json!({"push": push})).await.ok();
    }

    /// Rows of history, of every kind.
    async fn recorded(&self) -> i64 {
        let sql = "SELECT (SELECT count(*) FROM changes) + (SELECT count(*) FROM product_history)
                        + (SELECT count(*) FROM signals)";
        self.count(sql).await
    }
}
