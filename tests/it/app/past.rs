//! Writes with a clock that the test sets.

use endcap::{engine::Intent, ranking::Time, service::Service};
use serde_json::{Value, from_value, json};

pub struct Past(pub Service);

fn at(time: Time) -> Intent {
    Intent { at: Some(time), ..Intent::by("maya") }
}

impl Past {
    pub async fn settings(&self, time: Time, category: &str, edit: Value) {
        self.0
            .put_category(&at(time), &category.parse().unwrap(), from_value(edit).unwrap())
            .await
            .unwrap();
    }

    /// Makes the category if it is new.
    pub async fn change(&self, time: Time, category: &str, ops: Value) {
        self.settings(time, category, json!({})).await;
        let request = from_value(json!({"ops": ops})).unwrap();
        self.0.change(&at(time), &category.parse().unwrap(), request).await.unwrap();
    }
}
