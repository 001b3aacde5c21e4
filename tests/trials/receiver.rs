//! Where a fleet's webhook goes.

use std::{collections::HashMap, sync::Arc};

use axum::{Json, Router, routing::post};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::net::TcpListener;

pub struct Receiver {
    pub url: String,
    /// The highest version that each category has been told of.
    pub told: Arc<Mutex<HashMap<String, i64>>>,
}

impl Receiver {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let receiver = Self {
            url: format!("http://{}/", listener.local_addr().unwrap()),
            told: Arc::default(),
        };
        let told = receiver.told.clone();
        let note = async move |Json(event): Json<Value>| {
            let (category, version) =
                (event["data"]["category"].as_str(), event["data"]["version"].as_i64());
            let mut told = told.lock();
            let highest = told.entry(category.unwrap().into()).or_default();
            *highest = version.unwrap().max(*highest);
        };
        tokio::spawn(axum::serve(listener, Router::new().route("/", post(note))).into_future());
        receiver
    }
}
