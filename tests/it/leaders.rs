//! Signals, and the rankings that follow from them.

mod agreement;

use serde_json::{Value, json};

use crate::app::{Api, Reply};

/// A signal of the metric "sales", under an id of its own.
fn sale(product: &str, value: impl Into<Value>) -> Value {
    json!({"id": uuid::Uuid::new_v4(), "product": product, "metric": "sales", "value": value.into()})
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

/// Stops the clock that Postgres tells instances started from now on, or sets it again.
async fn set_clock(stores: &crate::app::Stores, time: &str) {
    let sql = format!(
        "CREATE OR REPLACE FUNCTION public.now() RETURNS timestamptz LANGUAGE sql AS $$ SELECT '{time}'::timestamptz $$;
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
