//! What can happen in a shop. Each thing is done to the real product and to the model.

use endcap::{features::sync::pull::Depth, jobs};
use rand::{
    RngExt,
    rngs::StdRng,
    seq::{IndexedRandom, IteratorRandom},
};
use reqwest::Method;
use serde_json::{Value, json};

use super::{
    HOUR,
    category::{Category, Kind},
    ops::random_op,
    real::Real,
    shop::{Plan, Product, Shop, Status, find},
};
use crate::app::{Reply, numbered};

/// Each comes after the one that it depends on.
pub const CATEGORIES: [&str; 4] = ["file", "rule", "follower", "collection"];
const RECIPES: [&str; 3] = ["cheap", "dear", "stocked"];

pub struct Story {
    pub real: Real,
    pub shop: Shop,
    pub random: StdRng,
    /// The changes that can be undone next, oldest first.
    undoable: Vec<String>,
    pub told: Vec<String>,
}

fn id_of(value: &Value) -> Option<String> {
    value.as_str().map(String::from)
}

fn rules() -> [Value; 2] {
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
        match self.random.random_range(0..100) {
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
            _ => self.alter_settings().await,
        }
        self.apply_rules().await;
    }

    fn tick(&mut self, seconds: i64) {
        self.shop.now += seconds;
        self.real.services.clock.set(Some(self.real.time(self.shop.now)));
    }

    fn tell(&mut self, what: String) {
        self.told.push(format!("{}: {what}", self.shop.now));
    }

    fn category(&mut self) -> &'static str {
        ["file", "rule", "rule", "follower", "collection"].choose(&mut self.random).unwrap()
    }

    /// The products that a file, a feed or a person may add.
    fn own_products(&self) -> Vec<String> {
        self.shop.products.keys().filter(|id| id.starts_with('p')).cloned().collect()
    }

    /// Up to three operations, of which only the last may sort. They are applied to `shop`.
    fn invent(&mut self, shop: &mut Shop, category: &str, may_add: bool) -> Vec<Value> {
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
            if let Some(op) = around.remainder(&edit.list, &op) {
                around.apply(&mut edit, &op);
                ops.push(op);
            }
        }
        ops
    }

    fn apply_by_hand(&mut self, category: &str, kind: Kind, ops: &[Value], id: Option<String>) {
        let around = self.shop.surroundings(category);
        let mut edit = self.shop.begin(category, kind);
        ops.iter().for_each(|op| around.apply(&mut edit, op));
        edit.finish(id.clone());
        self.undoable.extend(id);
    }

    async fn edit(&mut self) {
        let category = self.category();
        let ops = self.invent(&mut self.shop.clone(), category, category != "collection");
        let reply = self.real.change(category, json!({"ops": self.real.ops(&ops)})).await;
        self.tell(format!("in {category}, {} gets {}", json!(ops), reply.status));
        if !is_booked(&reply, &ops) {
            self.apply_by_hand(category, Kind::Hand, &ops, id_of(&reply.ok()["id"]));
        }
    }

    async fn feed(&mut self) {
        let count = self.random.random_range(1..6);
        let ids = numbered(12).sample(&mut self.random, count).cloned().collect();
        self.send_feed(ids).await;
    }

    async fn send_feed(&mut self, ids: Vec<String>) {
        let mut sent = vec![];
        for id in ids {
            let (price, in_stock, published) = (
                self.random.random_range(1..7),
                self.random.random_bool(0.65),
                self.random.random_bool(0.9),
            );
            sent.push(json!({"id": id, "name": id, "price": price, "in_stock": in_stock, "published": published}));
            self.shop.deleted.remove(&id);
            self.shop.products.insert(id, Product { price, in_stock, published });
        }
        self.tell(format!("a feed of {}", json!(sent)));
        self.real.patch_products(json!(sent)).await.ok();
    }

    async fn apply_rules(&mut self) {
        self.tick(1);
        jobs::ARRIVALS.run_due(&self.real.services).await;
        for category in ["rule", "follower"] {
            self.real.services.recipes.match_members(&category.parse().unwrap()).await.unwrap();
            self.follow_rule(category).await;
        }
    }

    async fn follow_rule(&mut self, category: &str) {
        let (changes, id) = (
            self.shop.rule_changes(category),
            self.real.made(category, "rule", self.shop.now).await,
        );
        if id.is_some() {
            self.tell(format!("the rule of {category} takes and brings {changes:?} as {id:?}"));
        }
        self.shop.exchange(category, Kind::Rule, changes, id.clone());
        self.undoable.extend(id);
    }

    async fn pass_time(&mut self) {
        let hours = *[1, 1, 3, 8, 24].choose(&mut self.random).unwrap();
        self.pass_hours(hours).await;
        for category in CATEGORIES {
            self.real.services.recipes.run_if_due(&category.parse().unwrap()).await.unwrap();
            self.follow_recipe(category).await;
        }
    }

    /// Plans start and end, and pins, hides and holds expire. Every recipe is due afterwards.
    async fn pass_hours(&mut self, hours: i64) {
        self.tick(hours * HOUR);
        self.tell("time passes".into());
        loop {
            let due = |(index, plan): (usize, &Plan)| match plan.status {
                Status::Scheduled => Some((plan.starts, true, index)),
                Status::Started => Some((plan.ends?, false, index)),
                Status::Over => None,
            };
            let first = self.shop.plans.iter().enumerate().filter_map(due).min();
            let Some((_, starts, index)) = first.filter(|(time, ..)| *time <= self.shop.now) else {
                break;
            };
            let id = self.shop.plans[index].id.parse().unwrap();
            self.real.services.campaigns.take_due_step(id).await.unwrap();
            if starts { self.follow_start(index).await } else { self.follow_end(index).await }
        }
        jobs::EXPIRY.run_due(&self.real.services).await;
    }

    async fn follow_recipe(&mut self, category: &str) {
        let (around, plan) =
            (self.shop.surroundings(category), self.shop.ordering_plan(category).cloned());
        let id = self.real.made(category, "recipe", self.shop.now).await;
        if around.recipe.is_none() || plan.as_ref().is_some_and(|plan| plan.recipe.is_none()) {
            return assert_eq!(id, None);
        }
        self.tell(format!("{:?} runs in {category} as {id:?}", around.recipe));
        let follows = plan.and_then(|plan| self.shop.start_of(&plan, category));
        let mut edit = self.shop.begin(category, Kind::Run);
        edit.change().follows = follows;
        around.apply(&mut edit, &json!({"op": "rank"}));
        edit.finish(id.clone());
        self.undoable.extend(id);
    }

    async fn make_plan(&mut self) {
        let mut categories = vec![self.category(), self.category()];
        categories.dedup();
        let ops =
            self.invent(&mut self.shop.clone(), categories[0], !categories.contains(&"collection"));
        let is_ranked =
            |op: &Value| ["move", "pin", "hide", "hold"].iter().any(|kind| op["op"] == *kind);
        let recipe = RECIPES
            .choose(&mut self.random)
            .filter(|_| ops.iter().all(is_ranked) && self.random.random_bool(0.25));
        let wait = *[0, 0, 2, 10].choose(&mut self.random).unwrap();
        let starts = self.shop.now + wait * HOUR;
        let ends =
            self.random.random_bool(0.85).then(|| starts + HOUR * self.random.random_range(2..90));
        let body = json!({
            "name": "Sale", "categories": categories, "ops": self.real.ops(&ops), "recipe": recipe,
            "starts_at": self.real.time(starts), "ends_at": ends.map(|end| self.real.time(end)),
        });
        let reply = self.real.post("/v1/plans", body).await;
        self.tell(format!(
            "plan {} in {categories:?} from {starts} to {ends:?}, {recipe:?} and {}, gets {}",
            self.shop.plans.len(),
            json!(ops),
            reply.status
        ));
        if is_booked(&reply, &ops) {
            return;
        }
        let (id, categories) =
            (id_of(&reply.ok()["id"]).unwrap(), categories.into_iter().map(String::from).collect());
        let (recipe, status) = (recipe.map(|it| it.to_string()), Status::Scheduled);
        self.shop.plans.push(Plan {
            id: id.clone(),
            categories,
            ops,
            recipe,
            starts,
            ends,
            status,
            change: None,
        });
        if wait == 0 {
            self.real.services.campaigns.take_due_step(id.parse().unwrap()).await.unwrap();
            self.follow_start(self.shop.plans.len() - 1).await;
        }
    }

    async fn follow_start(&mut self, index: usize) {
        let plan = self.real.get(&format!("/v1/plans/{}", self.shop.plans[index].id)).await.ok();
        let change = id_of(&plan["change"]);
        self.tell(format!("plan {index} is {} as {change:?}", plan["status"]));
        let is_missed = self.shop.plans[index].ends.is_some_and(|end| end <= self.shop.now);
        assert_eq!(plan["status"] == "missed", is_missed);
        if !is_missed {
            let recorded = self.real.recorded_in(&change).await;
            self.shop.start(index, change.clone(), &recorded);
            self.undoable.extend(change);
        }
        if is_missed || plan["status"] == "failed" {
            self.shop.plans[index].status = Status::Over;
        }
    }

    fn started_plan(&mut self) -> Option<usize> {
        (0..self.shop.plans.len())
            .filter(|&it| self.shop.plans[it].status == Status::Started)
            .choose(&mut self.random)
    }

    async fn end_plan(&mut self) {
        let Some(index) = self.started_plan() else { return };
        self.real.end(&json!({"id": self.shop.plans[index].id})).await;
        self.follow_end(index).await;
    }

    async fn follow_end(&mut self, index: usize) {
        self.tell(format!("plan {index} ends"));
        if let Some(start) = self.shop.plans[index].change.clone() {
            let end = self.real.end_of(&self.shop.plans[index].id).await;
            let chain = |id: &String| self.original(id) == self.original(&start);
            self.undoable = self.undoable.iter().filter(|id| !chain(id)).cloned().collect();
            self.shop.reverse(&start, &end);
            self.undoable.push(end);
        }
        self.shop.plans[index].status = Status::Over;
        self.shop.note_running();
    }

    /// The id of the change that this one undoes or redoes, or else its own.
    fn original(&self, id: &str) -> Option<String> {
        self.shop.categories.values().find_map(|it| Some(it.log[find(it, id)?.1].id.clone()))
    }

    /// Clears the end of a plan that has started, or gives it another.
    async fn alter_end(&mut self) {
        let Some(index) = self.started_plan() else { return };
        let ends = self
            .random
            .random_bool(0.5)
            .then(|| self.shop.now + HOUR * self.random.random_range(2..50));
        let plan = Plan { ends, ..self.shop.plans[index].clone() };
        // Repeating what a plan did is recorded only while it runs, and the model does not tell which repeats were.
        if !self.shop.plans[index].is_running()
            && plan.change.as_ref().is_some_and(|it| self.shop.conflicts(it))
        {
            return;
        }
        let reply = self
            .real
            .put(
                &format!("/v1/plans/{}", plan.id),
                json!({"ends_at": ends.map(|it| self.real.time(it))}),
            )
            .await;
        self.tell(format!("plan {index} is to end at {ends:?}, which gets {}", reply.status));
        if is_booked(&reply, &plan.ops) {
            return;
        }
        reply.ok();
        for category in plan.categories.iter().filter(|_| !plan.is_running()) {
            let start =
                self.shop.start_of(&plan, category).filter(|_| self.shop.plans[index].is_running());
            let Some(start) = start.filter(|_| self.shop.surroundings(category).holds) else {
                continue;
            };
            let (id, mut placed) = (
                self.real.made(category, "edit", self.shop.now).await,
                self.shop.categories[category].log[start].positioned(),
            );
            let mut edit = self.shop.begin(category, Kind::Hand);
            placed.retain(|id| {
                edit.list
                    .get(id)
                    .is_some_and(|it| it.placed == Some(start) && it.held <= Some(start))
            });
            edit.change().follows = Some(start);
            edit.hold_placed(&placed);
            edit.finish(id);
        }
        self.shop.plans[index] = plan;
        self.shop.note_running();
    }

    async fn undo(&mut self) {
        // Most undos are of recent changes.
        let reach = *[2, 6, 30, 500].choose(&mut self.random).unwrap();
        let Some(nth) = (0..self.undoable.len()).rev().take(reach).choose(&mut self.random) else {
            return;
        };
        let (id, original) = (self.undoable[nth].clone(), self.original(&self.undoable[nth]));
        let reply = self.real.undo(&json!({"id": id})).await;
        let by = id_of(&reply.json()["id"]).unwrap_or_default();
        self.tell(format!("an undo of {id}, of {original:?}, gets {} as {by}", reply.status));
        let mut after = self.shop.clone();
        if self.shop.conflicts(&id) || !after.reverse(&id, &by).is_empty() {
            reply.refused(409, "conflict", "");
            return;
        }
        reply.ok();
        if let Some(plan) = after.plans.iter_mut().find(|plan| plan.change == original) {
            (plan.status, plan.ends) =
                (if plan.status == Status::Over { Status::Started } else { Status::Over }, None);
        }
        after.note_running();
        let is_deletion = self
            .shop
            .categories
            .values()
            .any(|it| find(it, &id).is_some_and(|(_, at)| it.log[at].kind == Kind::Deletion));
        self.shop = after;
        self.undoable.remove(nth);
        self.undoable.extend((!is_deletion).then_some(by));
    }

    /// Exports a category, moves a row or swaps two, and imports the sheet.
    async fn sheet(&mut self) {
        let category = self.category();
        let (list, path) = (self.shop.list(category), format!("/v1/categories/{category}/export"));
        let mut order = list.members();
        let [from, to] = [0; 2].map(|_| self.random.random_range(0..order.len().max(1)));
        let op = if from == to {
            return;
        } else if from.abs_diff(to) == 1 || self.random.random_bool(0.3) {
            order.swap(from, to);
            json!({"op": "swap", "a": order[from.min(to)], "b": order[from.max(to)]})
        } else {
            let id = order.remove(from);
            order.insert(to, id);
            let to_place = match (order[..to].last(), order.get(to + 1)) {
                (None, _) => json!("top"),
                (_, None) => json!("bottom"),
                (Some(above), Some(below))
                    if list.is_by_running_plan(list.get(above).unwrap().placed) =>
                {
                    json!({"before": below})
                }
                (Some(above), _) => json!({"after": above}),
            };
            json!({"op": "move", "products": [order[to]], "to": to_place})
        };
        let mut rows = self.real.sheet(&path).await;
        for row in &mut rows {
            let position = order.iter().position(|id| *id == row["id"]).unwrap() + 1;
            row.insert("position".into(), position.to_string());
        }
        let columns = Vec::from_iter(rows[0].keys());
        let lines = rows
            .iter()
            .map(|row| Vec::from_iter(columns.iter().map(|it| row[*it].as_str())).join(","));
        let header = Vec::from_iter(columns.iter().map(|it| it.as_str())).join(",");
        let id = self.upload("", [header].into_iter().chain(lines)).await;
        self.tell(format!("a sheet of {category} does {op} as {id:?}"));
        self.apply_by_hand(category, Kind::Import, &[op], id);
    }

    async fn upload(&self, query: &str, lines: impl Iterator<Item = String>) -> Option<String> {
        let request = self.real.request(Method::POST, &format!("/v1/imports{query}"));
        id_of(&Reply::to(request.body(Vec::from_iter(lines).join("\n"))).await.ok()["id"])
    }

    async fn import(&mut self) {
        let listed =
            self.own_products().into_iter().filter(|_| self.random.random_bool(0.75)).collect();
        self.import_members(listed).await;
    }

    /// Imports the whole catalog, with these products in the category `file`.
    async fn import_members(&mut self, listed: Vec<String>) {
        let name = |id: &String| if id.starts_with('s') { id.to_uppercase() } else { id.clone() };
        let row =
            |id| format!("{id},{},{}", name(id), if listed.contains(id) { "file" } else { "" });
        let lines =
            ["id,name,category".to_string()].into_iter().chain(self.shop.products.keys().map(row));
        let id = self.upload("?complete=true&confirm_removals=true", lines).await;
        let (category, list) = (&self.shop.categories["file"], self.shop.list("file"));
        let is_its_own = |id: &String| {
            let added = &category.log[list.get(id).unwrap().added];
            added.kind == Kind::Import && added.joined.contains(id)
        };
        let leaving = list
            .members()
            .into_iter()
            .filter(|id| !listed.contains(id) && is_its_own(id))
            .collect();
        let mut joining = Vec::from_iter(
            listed.iter().filter(|id| list.rank(id).is_none() && !category.keeps_out(id)).cloned(),
        );
        joining.sort();
        self.tell(format!("a complete import takes {leaving:?} and brings {joining:?} as {id:?}"));
        self.shop.exchange("file", Kind::Import, (leaving, joining), id.clone());
        self.undoable.extend(id);
    }

    async fn pull(&mut self) {
        let listed = Vec::from_iter(
            (0..9).map(|n| format!("s{n}")).filter(|_| self.random.random_bool(0.75)),
        );
        self.real.shopify.set_members("collection", &listed).await;
        self.pull_members(listed).await;
    }

    async fn pull_members(&mut self, listed: Vec<String>) {
        let (state, merged) = self
            .real
            .services
            .sync
            .pull_catalog(false, Some(Depth::Whole), usize::MAX)
            .await
            .unwrap();
        assert!(merged.is_some(), "{state:?}");
        let (members, id) = (
            self.shop.list("collection").members(),
            self.real.made("collection", "shopify", self.shop.now).await,
        );
        let beyond = |these: &[String], those: &[String]| {
            Vec::from_iter(these.iter().filter(|id| !those.contains(id)).cloned())
        };
        self.tell(format!("a pull lists {listed:?}"));
        self.shop.exchange(
            "collection",
            Kind::Pull,
            (beyond(&members, &listed), beyond(&listed, &members)),
            id,
        );
    }

    async fn delete_product(&mut self) {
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

    async fn delete_category_and_undo(&mut self) {
        self.tell("the category file is deleted, and that is undone".into());
        let deletion = self.real.delete("/v1/categories/file").await.ok();
        self.real.undo(&deletion).await.ok();
    }

    async fn alter_settings(&mut self) {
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
    async fn set(&mut self, category: &str, edit: Value) {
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
fn is_booked(reply: &Reply, ops: &[Value]) -> bool {
    let code = reply.json()["code"].take();
    ops.iter().any(|op| op["op"] == "pin") && (code == "plan_overlap" || code == "pin_taken")
}
