//! Makes up one writer's requests.

use chrono::{TimeDelta, Utc};
use rand::{RngExt, rngs::StdRng, seq::IndexedRandom};
use reqwest::Method;
use serde_json::{Value, json};

use super::{CATEGORIES, ON_SALE, PRODUCTS, SALE_SIZE, WRITERS, Write};

/// The products up to here get prices and signals. The others may be deleted.
pub const LASTING: usize = 3 * WRITERS;

#[derive(Debug, Clone, PartialEq)]
pub enum Kind {
    /// Its reason is its key.
    Change(&'static str),
    /// Of the change with this id.
    Undo(String),
    /// Its name is its key.
    Plan,
    /// Only one writer prices a product, and ever higher.
    Price(usize, u64),
    Availability,
    /// An import or a deletion.
    Catalog,
    /// This many new ones, whose ids are its key, a slash and a number.
    Signals(usize),
    Maintenance,
}

pub type Request = (Kind, Method, String, String);

pub struct Author {
    number: usize,
    rng: StdRng,
    count: u64,
    last_change: Option<String>,
    /// The id of a signal that has been counted.
    last_signal: Option<String>,
}

impl Author {
    pub fn new(number: usize, rng: StdRng) -> Self {
        Self { number, rng, count: 0, last_change: None, last_signal: None }
    }

    /// A request, and its idempotency key.
    pub fn next(&mut self) -> (String, Request) {
        self.count += 1;
        let key = format!("{}-{}", self.number, self.count);
        let request = self.invent(&key);
        (key, request)
    }

    pub fn learn(&mut self, write: &Write) {
        match (&write.kind, &write.ack) {
            (Kind::Change(_), Some(ack)) => {
                self.last_change = ack.body["id"].as_str().map(String::from);
            }
            (Kind::Signals(_), Some(_)) => self.last_signal = Some(format!("{}/0", write.key)),
            _ => {}
        }
    }

    fn invent(&mut self, key: &str) -> Request {
        let category = *CATEGORIES.choose(&mut self.rng).unwrap();
        let at = |rest: &str| format!("/v1/categories/{category}{rest}");
        let post = |kind, path, body: Value| (kind, Method::POST, path, body.to_string());
        let patch = |kind, edit: Value| {
            (kind, Method::PATCH, "/v1/products".into(), json!({"products": [edit]}).to_string())
        };
        let soon = |millis| Utc::now() + TimeDelta::milliseconds(millis);
        match self.rng.random_range(0..200) {
            0..8 if let Some(id) = self.last_change.take() => {
                post(Kind::Undo(id.clone()), format!("/v1/changes/{id}/undo"), json!({}))
            }
            8..12 => {
                let op = json!({"op": "move", "products": [self.product()], "to": "top"});
                let ends_at = self.rng.random_bool(0.5).then(|| soon(3_000));
                let plan =
                    json!({"name": key, "ops": [op], "starts_at": soon(500), "ends_at": ends_at});
                post(Kind::Plan, at("/plans"), plan)
            }
            12..20 => {
                let own = self.number + WRITERS * self.rng.random_range(0..LASTING / WRITERS);
                let edit = json!({"id": format!("p{own}"), "price": self.count.to_string()});
                patch(Kind::Price(own, self.count), edit)
            }
            20..28 => {
                let (in_stock, published) = (self.rng.random_bool(0.7), self.rng.random_bool(0.9));
                // With a name, it brings back a product that was deleted.
                let edit = json!({"id": self.product(), "name": key, "in_stock": in_stock, "published": published});
                patch(Kind::Availability, edit)
            }
            28..44 => {
                let count = self.rng.random_range(1..4);
                let ids = (0..count).map(|n| format!("{key}/{n}")).chain(self.last_signal.take());
                let signal = |id| {
                    let product = format!("p{}", self.rng.random_range(0..LASTING));
                    let value = self.rng.random_range(1..10);
                    json!({"id": id, "product": product, "metric": "sales", "value": value})
                };
                let signals: Vec<_> = ids.map(signal).collect();
                post(Kind::Signals(count), "/v1/signals".into(), json!({"signals": signals}))
            }
            44 => {
                let (a, b) = (self.product(), self.product());
                let file = format!("id,name,position\n{a},{key},1\n{b},{key},2\n");
                (Kind::Catalog, Method::POST, format!("/v1/imports?category={category}"), file)
            }
            45 if self.rng.random_bool(0.3) => {
                let path = format!("/v1/products/p{}", self.rng.random_range(LASTING..PRODUCTS));
                (Kind::Catalog, Method::DELETE, path, String::new())
            }
            46 => {
                let job = ["/rebuild", "/renormalize"].choose(&mut self.rng).unwrap();
                post(Kind::Maintenance, at(job), json!({}))
            }
            47 => {
                let rule = ["keep", "sink", "hide"].choose(&mut self.rng);
                (Kind::Maintenance, Method::PUT, at(""), json!({"sold_out": rule}).to_string())
            }
            48..54 => {
                let categories = &ON_SALE[self.rng.random_range(0..2)..];
                let (starts_at, ends_at) = (soon(200), soon(self.rng.random_range(500..3_000)));
                let ops = [self.move_on_sale()];
                let plan = json!({"name": key, "categories": categories, "ops": ops, "starts_at": starts_at, "ends_at": ends_at});
                post(Kind::Plan, "/v1/plans".into(), plan)
            }
            54..58 => {
                let category = *ON_SALE.choose(&mut self.rng).unwrap();
                let change = json!({"ops": [self.move_on_sale()], "reason": key});
                post(Kind::Change(category), format!("/v1/categories/{category}/changes"), change)
            }
            58 => {
                let order = ["asc", "desc"].choose(&mut self.rng);
                let recipe = json!({"rank": [{"by": "price", "order": order}]});
                (Kind::Maintenance, Method::PUT, "/v1/recipes/r".into(), recipe.to_string())
            }
            _ => {
                let count = if self.rng.random_bool(0.1) { 2 } else { 1 };
                let ops: Vec<_> = (0..count).map(|_| self.operation()).collect();
                post(Kind::Change(category), at("/changes"), json!({"ops": ops, "reason": key}))
            }
        }
    }

    fn move_on_sale(&mut self) -> Value {
        let [product, rank] = [(); 2].map(|()| self.rng.random_range(0..SALE_SIZE));
        json!({"op": "move", "products": [format!("p{product}")], "to": {"position": rank + 1}})
    }

    fn product(&mut self) -> String {
        format!("p{}", self.rng.random_range(0..PRODUCTS))
    }

    fn operation(&mut self) -> Value {
        let (a, b, position) = (self.product(), self.product(), self.rng.random_range(1..50));
        let until = Utc::now() + TimeDelta::seconds(2);
        match self.rng.random_range(0..40) {
            // Into one gap, again and again, which calls for renormalization.
            0..10 => json!({"op": "move", "products": [a], "to": {"position": 2}}),
            10..16 => json!({"op": "move", "products": [a], "to": {"position": position}}),
            16..18 => json!({"op": "move", "products": [a, b], "to": "bottom"}),
            18..25 => json!({"op": "swap", "a": a, "b": b}),
            25..30 => json!({"op": "add", "products": [a]}),
            30 => json!({"op": "remove", "products": [a]}),
            31 => json!({"op": "arrange", "products": [a, b]}),
            32 if position < 10 => json!({"op": "sort", "by": "price"}),
            33 if position < 10 => json!({"op": "copy", "from": CATEGORIES[position % 6]}),
            34 if position < 10 => {
                json!({"op": "sort", "by": {"metric": "sales", "period": "all"}, "order": "desc"})
            }
            35 if position < 10 => json!({"op": "rank", "recipe": "r"}),
            32..35 => json!({"op": "pin", "product": a, "position": position, "until": until}),
            35 => json!({"op": "unpin", "product": a}),
            36..39 => json!({"op": "hide", "products": [a], "until": until}),
            _ => json!({"op": "show", "products": [a]}),
        }
    }
}
