//! Random edits by hand, with the order that they give, for tests that need some history to look at.

use std::collections::{BTreeMap, BTreeSet};

use rand::{RngExt, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};

use crate::{
    app::{Api, numbered},
    reference::ops::random_place,
};

#[derive(Debug, Clone, Default)]
pub struct Model {
    pub catalog: Vec<String>,
    pub order: Vec<String>,
    pub pins: BTreeMap<String, usize>,
    pub hidden: BTreeSet<String>,
    pub sold_out: BTreeSet<String>,
    pub unpublished: BTreeSet<String>,
    pub prices: BTreeMap<String, u32>,
    pub mode: &'static str,
}

fn strings(value: &Value) -> Vec<String> {
    serde_json::from_value(value.clone()).unwrap()
}

fn toggle(set: &mut BTreeSet<String>, product: &str) -> bool {
    set.remove(product) || !set.insert(product.into())
}

impl Model {
    pub fn new(catalog: usize, members: usize) -> Self {
        Self {
            catalog: numbered(catalog),
            order: numbered(members),
            mode: "keep",
            ..Self::default()
        }
    }

    /// Also makes the category `c` in the service.
    pub async fn shelved(api: &Api, catalog: usize, members: usize) -> Self {
        let model = Self::new(catalog, members);
        api.stock(&model.catalog).await;
        api.shelve("c", &model.order).await;
        model
    }

    pub fn served(&self) -> Vec<String> {
        let out = |id: &String| self.sold_out.contains(id);
        let shown = self
            .order
            .iter()
            .filter(|id| !self.hidden.contains(*id) && !self.unpublished.contains(*id));
        let shown = shown.filter(|id| !(self.mode == "hide" && out(id))).cloned();
        let (sunk, rest): (Vec<_>, Vec<_>) = shown.partition(|id| self.mode == "sink" && out(id));
        let (mut pinned, mut served): (Vec<_>, Vec<_>) =
            rest.into_iter().partition(|id| self.pins.contains_key(id));
        pinned.sort_by_key(|id| self.pins[id]);
        for id in pinned {
            served.insert((self.pins[&id] - 1).min(served.len()), id);
        }
        [served, sunk].concat()
    }

    pub fn apply(&mut self, op: &Value) {
        let products = || strings(&op["products"]);
        let text = |field: &str| op[field].as_str().unwrap().to_owned();
        match op["op"].as_str().unwrap() {
            "add" | "move" => self.place(products(), &op["to"]),
            "arrange" => self.place(products(), &json!("top")),
            "swap" => {
                let (a, b) = (self.index(&op["a"]), self.index(&op["b"]));
                self.order.swap(a, b);
            }
            "remove" => products().iter().for_each(|id| self.remove(id)),
            "sort" => {
                let sign = if op["order"] == "desc" { -1 } else { 1 };
                let key = |id: &String| {
                    self.prices.get(id).map_or(i64::MAX, |price| sign * i64::from(*price))
                };
                self.order.sort_by_key(key);
            }
            "pin" => {
                self.pins.extend([(text("product"), op["position"].as_u64().unwrap() as usize)]);
            }
            "unpin" => self.pins.retain(|id, _| *id != text("product")),
            "hide" => self.hidden.extend(products()),
            "show" => self.hidden.retain(|id| !products().contains(id)),
            other => panic!("{other} is not modelled"),
        }
    }

    /// One to three operations, already applied. `rules` adds pins, hiding and sorting.
    pub fn random_ops(&mut self, random: &mut StdRng, rules: bool) -> Vec<Value> {
        let mut next = |random: &mut StdRng| {
            let op = self.random_op(random, rules);
            self.apply(&op);
            op
        };
        (0..random.random_range(1..=3)).map(|_| next(random)).collect()
    }

    /// Does one random thing, here and in the service's category `c`.
    pub async fn random_step(&mut self, random: &mut StdRng, api: &Api) {
        let id = self.catalog.choose(random).unwrap().clone();
        let edit = match random.random_range(0..20) {
            0..=2 => json!({"in_stock": toggle(&mut self.sold_out, &id)}),
            3 => json!({"published": toggle(&mut self.unpublished, &id)}),
            4 | 5 => {
                json!({"price": self.prices.entry(id.clone()).insert_entry(random.random_range(8..12)).get()})
            }
            6 => {
                self.mode = ["keep", "sink", "hide"].choose(random).unwrap();
                api.put("/v1/categories/c", json!({"sold_out": self.mode})).await.ok();
                return;
            }
            7 => {
                api.delete(&format!("/v1/products/{id}")).await.ok();
                self.remove(&id);
                let _ = (
                    self.prices.remove(&id),
                    self.sold_out.remove(&id),
                    self.unpublished.remove(&id),
                );
                json!({"name": "Made again"})
            }
            _ => {
                api.change("c", json!({"ops": self.random_ops(random, true)})).await.ok();
                return;
            }
        };
        api.put(&format!("/v1/products/{id}"), edit).await.ok();
    }

    pub fn random_op(&self, random: &mut StdRng, rules: bool) -> Value {
        let outside: Vec<_> =
            self.catalog.iter().filter(|id| !self.order.contains(id)).cloned().collect();
        let some = |random: &mut StdRng, from: &[String], most: usize| {
            let count = random.random_range(1..=most);
            from.sample(random, count).cloned().collect::<Vec<_>>()
        };
        let block = some(random, &self.order, 3);
        match random.random_range(0..if rules { 17 } else { 10 }) {
            kind if !outside.is_empty() && (kind < 2 || self.order.len() < 4) => {
                let added = some(random, &outside, 3);
                let to = Some(random_place(random, &self.order, &added))
                    .filter(|to| to.get("by").is_none());
                json!({"op": "add", "products": added, "to": to})
            }
            2 => json!({"op": "remove", "products": block}),
            3 | 4 if block.len() > 1 => json!({"op": "swap", "a": block[0], "b": block[1]}),
            5 => json!({"op": "arrange", "products": some(random, &self.order, self.order.len())}),
            10..=12 => {
                let free: Vec<_> = (1..self.catalog.len() + 5)
                    .filter(|n| !self.pins.values().any(|p| p == n))
                    .collect();
                json!({"op": "pin", "product": block[0], "position": free.choose(random)})
            }
            13 => json!({"op": "unpin", "product": block[0]}),
            14 => json!({"op": "hide", "products": block[..1]}),
            15 => json!({"op": "show", "products": block}),
            16 => json!({"op": "sort", "by": "price", "order": (["asc", "desc"].choose(random))}),
            _ => {
                json!({"op": "move", "to": random_place(random, &self.order, &block), "products": block})
            }
        }
    }

    fn index(&self, id: &Value) -> usize {
        self.order.iter().position(|member| id == member).unwrap()
    }

    fn remove(&mut self, id: &String) {
        self.order.retain(|member| member != id);
        self.pins.remove(id);
        self.hidden.remove(id);
    }

    fn place(&mut self, block: Vec<String>, to: &Value) {
        let topmost = self.order.iter().position(|id| block.contains(id)).unwrap_or(0) as i64;
        self.order.retain(|id| !block.contains(id));
        let index = match to
            .as_object()
            .and_then(|to| to.iter().next())
            .map(|(kind, value)| (kind.as_str(), value))
        {
            Some(("position", position)) => position.as_i64().unwrap() - 1,
            Some(("by", distance)) => topmost + distance.as_i64().unwrap(),
            Some(("before", anchor)) => self.index(anchor) as i64,
            Some((_, anchor)) => self.index(anchor) as i64 + 1,
            None if to == "top" => 0,
            None => i64::MAX,
        };
        let index = index.clamp(0, self.order.len() as i64) as usize;
        self.order.splice(index..index, block);
    }
}

/// The ways to crowd one gap. Each drop takes the last product of a long list.
#[derive(Debug, Clone, Copy)]
pub enum Drops {
    AfterOneProduct,
    /// Each after the one before.
    Chained,
    /// Each between the last two.
    Zigzag,
}

impl Drops {
    pub const ALL: [Self; 3] = [Self::AfterOneProduct, Self::Chained, Self::Zigzag];

    /// How many of the earlier drops lie above the nth.
    pub fn above(self, n: usize) -> usize {
        match self {
            Self::AfterOneProduct => 0,
            Self::Chained => n,
            Self::Zigzag => n.div_ceil(2),
        }
    }
}
