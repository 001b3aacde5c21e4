//! Signals, and the rankings that follow from them.

mod agreement;
mod curation;
mod periods;
mod rankings;
mod repair;
mod rolling;
mod secrecy;
mod signals;
mod trends;

use serde_json::{Value, json};

use crate::app::{Api, Reply, Stores, TestApp, letters};

/// A Wednesday.
const NOON: &str = "2025-06-11T12:00:00Z";
const LAST_WEEK: &str = "2025-06-04T12:00:00Z";
/// The same ranking twice: from Redis, and from Postgres through a category that holds everything.
const BOTH: [&str; 2] = ["/v1/leaders", "/v1/categories/c/leaders"];
const UNCACHED: (&str, &str) = ("ENDCAP_CACHE_MB", "0");

/// Products a to e, all in the category "c", with the clock stopped at [`NOON`].
async fn shop(env: &[(&str, &str)]) -> TestApp {
    shop_on(Stores::start().await, env).await
}

async fn shop_on(stores: Stores, env: &[(&str, &str)]) -> TestApp {
    set_clock(&stores, NOON).await;
    let app = TestApp::on(stores, env).await;
    app.shelve("c", &letters("abcde")).await;
    app
}

/// A signal of the metric "sales", under an id of its own.
fn sale(product: &str, value: impl Into<Value>) -> Value {
    json!({"id": uuid::Uuid::new_v4(), "product": product, "metric": "sales", "value": value.into()})
}

fn sale_at(product: &str, value: impl Into<Value>, at: &str) -> Value {
    with(sale(product, value), "at", at)
}

fn with(mut signal: Value, field: &str, value: impl serde::Serialize) -> Value {
    signal[field] = json!(value);
    signal
}

async fn send(api: &Api, signals: &[Value]) -> Reply {
    api.post("/v1/signals", json!({"signals": signals})).await
}

/// As "1a 2b 2c".
fn ranks(items: &Value) -> String {
    let one = |item: &Value| format!("{}{}", item["rank"], item["id"].as_str().unwrap());
    items.as_array().unwrap().iter().map(one).collect::<Vec<_>>().join(" ")
}

async fn ranking(api: &Api, path: &str) -> String {
    ranks(&api.get(path).await.ok()["items"])
}

/// The whole shop's totals, as "a=3 b=1.50".
async fn totals(api: &Api, query: &str) -> String {
    let one = |item: &Value| ["id", "total"].map(|name| item[name].as_str().unwrap()).join("=");
    api.all(&format!("/v1/leaders?{query}")).await.iter().map(one).collect::<Vec<_>>().join(" ")
}

/// Stops the clock that Postgres tells instances started from now on, or sets it again.
pub async fn set_clock(stores: &Stores, time: &str) {
    let sql = format!(
        "CREATE OR REPLACE FUNCTION public.now() RETURNS timestamptz LANGUAGE sql AS $$ SELECT '{time}'::timestamptz $$;
         CREATE OR REPLACE FUNCTION public.clock_timestamp() RETURNS timestamptz LANGUAGE sql AS $$ SELECT public.now() $$;
         DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET search_path = public, pg_catalog', current_database()); END $$"
    );
    stores.sql().await.batch_execute(&sql).await.unwrap();
}

/// How many uncached rankings Redis gave, and how many Postgres.
async fn fills(api: &Api) -> [f64; 2] {
    let from = async |source| {
        api.metric(&format!("endcap_leaders_fills_total{{source=\"{source}\"")).await
    };
    [from("redis").await, from("postgres").await]
}

/// One of the sorted sets of the metric "sales", such as "week:total", best first.
async fn in_redis(stores: &Stores, set: &str) -> String {
    let key = format!("ranking:metric:{{sales}}:{set}");
    stores.redis.query::<Vec<String>>(&["ZRANGE", &key, "0", "-1"]).await.concat()
}
