//! Writes with a clock that the test sets.

use std::sync::Arc;

use endcap::{
    domain::{Actor, ActorKind, Time},
    engine::WriteContext,
    services::Services,
};
use serde_json::{Value, from_value, json};

pub struct Past(pub Arc<Services>);

impl Past {
    pub async fn settings(&self, time: Time, category: &str, edit: Value) {
        let (id, edit) = (category.parse().unwrap(), from_value(edit).unwrap());
        self.0.catalog.put_category(&self.at(time), &id, edit).await.unwrap();
    }

    /// Makes the category if it is new.
    pub async fn change(&self, time: Time, category: &str, ops: Value) {
        self.settings(time, category, json!({})).await;
        let request = from_value(json!({"ops": ops})).unwrap();
        self.0.arranging.change(&self.at(time), &category.parse().unwrap(), request).await.unwrap();
    }

    pub async fn products(&self, time: Time, products: Value) {
        let batch = from_value(json!({"products": products})).unwrap();
        self.0.catalog.patch_products(&self.at(time), batch).await.unwrap();
    }

    /// Sets the clock, for a write at that time.
    pub fn at(&self, time: Time) -> WriteContext {
        self.0.clock.set(Some(time));
        WriteContext::by(Actor { kind: Some(ActorKind::Token), id: None, name: "maya".into() })
    }
}
