//! What can happen in a shop. Each thing is done to the real product and to the model.

use std::collections::HashMap;

use rand::{RngExt, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};

use super::{
    category::{Category, Kind},
    ops::random_op,
    real::Real,
    shop::{Product, Shop},
};
use crate::app::{Reply, numbered};

/// Each comes after the one that it depends on.
pub const CATEGORIES: [&str; 4] = ["file", "rule", "follower", "collection"];
pub const RECIPES: [&str; 3] = ["cheap", "dear", "stocked"];

pub struct Story {
    pub real: Real,
    pub shop: Shop,
    pub random: StdRng,
    /// The changes that can be undone next, oldest first.
    pub undoable: Vec<String>,
    /// The model takes many changes back one by one. These are its steps for each such undo.
    pub parts: HashMap<String, Vec<String>>,
    /// The shop after each step so far.
    pub past: Vec<Shop>,
    pub told: Vec<String>,
}

pub fn id_of(value: &Value) -> Option<String> {
    value.as_str().map(String::from)
}

pub fn rules() -> [Value; 2] {
    let priced = json!({"field": "price", "at_least": 1});
    [
        json!({"all": [{"field": "in_stock", "is": true}, priced]}),
        json!({"field": "price", "at_least": 3}),
    ]
}

impl Story {
    pub async fn begin(random: StdRng) -> Self {
        let mut story = Self {
            real: Real::start().await,
            shop: Shop::default(),
            random,
            undoable: vec![],
            parts: HashMap::new(),
            past: vec![],
            told: vec![],
        };
        let keys = [
            ("cheap", json!({"by": "price"})),
            ("dear", json!({"by": "price", "order": "desc"})),
            ("stocked", json!({"last": {"field": "in_stock", "is": false}})),
            ("like", json!({"like": "rule"})),
        ];
        for id in CATEGORIES {
            story.real.put(&format!("/v1/categories/{id}"), json!({})).await.ok();
            let settings = json!({"new_products": "bottom", "sold_out": "keep", "recipe": null, "members": null});
            story.shop.categories.insert(id.into(), Category { settings, ..Category::default() });
        }
        for (id, key) in keys {
            story
                .real
                .put(&format!("/v1/recipes/{id}"), json!({"rank": [key], "every": "hour"}))
                .await
                .ok();
        }
        story.real.put("/v1/markets/m", json!({"currency": "SEK"})).await.ok();
        let in_shopify = Vec::from_iter((0..9).map(|n| format!("s{n}")));
        let products =
            in_shopify.iter().map(|id| json!({"handle": id, "variants": [{"price": "0.00"}]}));
        story
            .real
            .shopify
            .control("addProducts", json!({"products": Vec::from_iter(products)}))
            .await;
        story
            .real
            .shopify
            .control("addCollections", json!([{"handle": "collection", "members": in_shopify}]))
            .await;
        story.shop.products.extend(
            in_shopify
                .iter()
                .map(|id| (id.clone(), Product { price: 0, in_stock: true, published: true })),
        );
        story.pull_members(in_shopify).await;
        story.send_feed(numbered(12)).await;
        story.import_members(numbered(9)).await;
        story.set("rule", json!({"members": rules()[0]})).await;
        story.set("follower", json!({"members": {"in_category": "rule"}, "recipe": "like"})).await;
        story.undoable.clear();
        story
    }

    /// Does one random thing, and lets the rules answer it.
    pub async fn go_on(&mut self) {
        self.tick(1);
        match self.random.random_range(0..118) {
            0..28 => self.edit().await,
            28..42 => self.feed().await,
            42..57 => self.pass_time().await,
            57..66 => self.make_plan().await,
            66..70 => self.end_plan().await,
            70..72 => self.alter_end().await,
            72..84 => self.undo().await,
            84..87 => self.sheet().await,
            87..90 => self.import().await,
            90..94 => self.pull().await,
            94..96 => self.delete_product().await,
            96 => self.delete_category_and_undo().await,
            97..100 => self.alter_settings().await,
            100..106 => self.undo_many().await,
            106..112 => self.feed_market().await,
            _ => self.restore().await,
        }
        self.apply_rules().await;
        self.past.push(self.shop.clone());
    }

    pub fn tick(&mut self, seconds: i64) {
        self.shop.now += seconds;
        self.real.services.clock.set(Some(self.real.time(self.shop.now)));
    }

    pub fn tell(&mut self, what: String) {
        self.told.push(format!("{}: {what}", self.shop.now));
    }

    pub fn category(&mut self) -> &'static str {
        ["file", "rule", "rule", "follower", "collection"].choose(&mut self.random).unwrap()
    }

    /// The products that a file, a feed or a person may add.
    pub fn own_products(&self) -> Vec<String> {
        self.shop.products.keys().filter(|id| id.starts_with('p')).cloned().collect()
    }

    /// Up to three operations, of which only the last may sort. They are applied to `shop`.
    pub fn invent(&mut self, shop: &mut Shop, category: &str, may_add: bool) -> Vec<Value> {
        let (around, catalog, mut ops) =
            (shop.surroundings(category), self.own_products(), Vec::<Value>::new());
        let mut edit = shop.begin(category, Kind::Hand);
        for _ in 0..[1, 1, 2, 3][self.random.random_range(0..4)] {
            let outside =
                Vec::from_iter(catalog.iter().filter(|id| edit.list.rank(id).is_none()).cloned());
            let op = random_op(&mut self.random, &edit.list, may_add.then_some(&outside));
            if ops.last().is_some_and(|op| op["op"] == "sort" || op["op"] == "copy") {
                break;
            }
            if let Some(op) = around.remainder(&edit.list, &op, false) {
                around.apply(&mut edit, &op);
                ops.push(op);
            }
        }
        ops
    }

    pub fn apply_by_hand(&mut self, category: &str, kind: Kind, ops: &[Value], id: Option<String>) {
        let around = self.shop.surroundings(category);
        let mut edit = self.shop.begin(category, kind);
        ops.iter().for_each(|op| around.apply(&mut edit, op));
        edit.finish(id.clone());
        self.undoable.extend(id);
    }

    pub async fn edit(&mut self) {
        let category = self.category();
        let ops = self.invent(&mut self.shop.clone(), category, category != "collection");
        let reply = self.real.change(category, json!({"ops": self.real.ops(&ops)})).await;
        self.tell(format!("in {category}, {} gets {}", json!(ops), reply.status));
        if !is_booked(&reply, &ops) {
            self.apply_by_hand(category, Kind::Hand, &ops, id_of(&reply.ok()["id"]));
        }
    }

    pub async fn delete_product(&mut self) {
        let Some(product) = self.own_products().choose(&mut self.random).cloned() else { return };
        let id = id_of(&self.real.delete(&format!("/v1/products/{product}")).await.ok()["id"]);
        self.tell(format!("{product} is deleted as {id:?}"));
        for category in CATEGORIES {
            if self.shop.list(category).get(&product).is_some() {
                self.shop.delete_in(category, &product, id.clone());
            }
        }
        self.shop.deleted.extend(self.shop.products.remove_entry(&product));
        self.undoable.extend(id);
    }

    pub async fn delete_category_and_undo(&mut self) {
        self.tell("the category file is deleted, and that is undone".into());
        let deletion = self.real.delete("/v1/categories/file").await.ok();
        self.real.undo(&deletion).await.ok();
    }

    pub async fn alter_settings(&mut self) {
        let (category, random) = (self.category(), &mut self.random);
        let edit = match random.random_range(0..6) {
            0 => json!({"new_products": (["top", "bottom"].choose(random))}),
            1 => json!({"sold_out": (["keep", "sink", "hide"].choose(random))}),
            2 if category == "rule" => json!({"members": rules().choose(random)}),
            3 => json!({"recipe": null}),
            _ if category == "follower" => json!({"recipe": "like"}),
            _ => json!({"recipe": RECIPES.choose(random)}),
        };
        self.set(category, edit).await;
    }

    /// Setting a rule or a recipe runs both at once, so an hour passes first for the recipe to be due.
    pub async fn set(&mut self, category: &str, edit: Value) {
        self.pass_hours(1).await;
        self.apply_rules().await;
        self.tick(1);
        self.real.put(&format!("/v1/categories/{category}"), edit.clone()).await.ok();
        let id = self.real.made(category, "edit", self.shop.now).await;
        self.tell(format!("{category} gets {edit} as {id:?}"));
        let mut change = self.shop.begin(category, Kind::Settings);
        change.change().settings = change.category.settings.clone();
        change.category.settings.as_object_mut().unwrap().extend(edit.as_object().unwrap().clone());
        change.finish(id.clone());
        self.undoable.extend(id);
        if edit.get("recipe").or(edit.get("members")).is_some() {
            self.follow_rule(category).await;
            self.follow_recipe(category).await;
        }
    }
}

/// Whether pins were refused for a position that is taken or booked. The model keeps no calendar.
pub fn is_booked(reply: &Reply, ops: &[Value]) -> bool {
    let code = reply.json()["code"].take();
    ops.iter().any(|op| op["op"] == "pin") && (code == "plan_overlap" || code == "pin_taken")
}
