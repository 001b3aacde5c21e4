//! The catalog, the rules, the recipes and the plans, as the manual has them.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{
    by_hand::{hand_places, moves_to, not_overruled},
    category::{Category, Edit, Kind, anchor, named},
    list::{End, Item, List, Time, lasts},
    pages::Difference,
};

#[derive(Debug, Clone)]
pub struct Product {
    pub price: i64,
    pub in_stock: bool,
    pub published: bool,
}

/// A write to products. A product's details are those of the last writes that stand.
#[derive(Debug, Clone)]
pub struct Feed {
    /// Its own id, and those of the undos that took it back and put it back.
    pub ids: Vec<String>,
    /// Each product before, unless it was new, and after.
    pub lines: Vec<(String, Option<Product>, Product)>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Status {
    Scheduled,
    Started,
    Over,
}

#[derive(Debug, Clone)]
pub struct Plan {
    pub id: String,
    pub categories: Vec<String>,
    pub ops: Vec<Value>,
    pub recipe: Option<String>,
    pub starts: Time,
    pub ends: End,
    pub status: Status,
    /// The id of its start, where that was recorded.
    pub change: Option<String>,
    /// A test is switched on and off, and has a `change` only while it is on.
    pub is_test: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Shop {
    pub now: Time,
    /// Without the deleted ones.
    pub products: BTreeMap<String, Product>,
    pub deleted: BTreeMap<String, Product>,
    pub categories: BTreeMap<String, Category>,
    pub plans: Vec<Plan>,
    pub feeds: Vec<Feed>,
    pub market: BTreeMap<String, Difference>,
}

/// What operations need to know beyond their own category.
#[derive(Clone)]
pub struct Surroundings {
    products: BTreeMap<String, Product>,
    orders: BTreeMap<String, Vec<String>>,
    pub recipe: Option<String>,
    /// The start of the plan whose recipe alone ranks the category.
    pub during: Option<usize>,
    /// Whether the operations are those of a plan that will run.
    is_temporary: bool,
}

impl Plan {
    pub fn is_running(&self) -> bool {
        self.status == Status::Started && (self.ends.is_some() || self.recipe.is_some())
    }
}

impl Shop {
    pub fn list(&self, category: &str) -> List {
        self.categories[category].list(self.now)
    }

    pub fn begin(&mut self, category: &str, kind: Kind) -> Edit<'_> {
        self.categories.get_mut(category).unwrap().begin(kind, self.now)
    }

    /// Each product's id, pin, and whether it is hidden and held.
    pub fn decisions(&self, category: &str, away: bool) -> Vec<Value> {
        let items = self.list(category).items.into_iter().filter(|it| it.away == away);
        let items =
            items.filter(|it| !away || it.pin.is_some() || it.hide.is_some() || it.hold.is_some());
        let mut items: Vec<_> = items.collect();
        items.sort_by_key(|it| away.then(|| it.id.clone()));
        items
            .iter()
            .map(|it| json!([it.id, it.pin.map(|pin| pin.0), it.hide.is_some(), it.hold.is_some()]))
            .collect()
    }

    pub fn served(&self, category: &str) -> Vec<String> {
        let (mode, out) = (&self.categories[category].settings["sold_out"], |it: &Item| {
            !self.products[&it.id].in_stock
        });
        let shown = self.list(category).items.into_iter().filter(|it| {
            !it.away
                && it.hide.is_none()
                && self.products[&it.id].published
                && !(mode == "hide" && out(it))
        });
        let (sunk, rest): (Vec<_>, Vec<_>) = shown.partition(|it| mode == "sink" && out(it));
        let (mut pinned, mut served): (Vec<_>, Vec<_>) =
            rest.into_iter().partition(|it| it.pin.is_some());
        pinned.sort_by_key(|it| it.pin);
        for item in pinned {
            served.insert((item.pin.unwrap().0 - 1).min(served.len()), item);
        }
        served.into_iter().chain(sunk).map(|it| it.id).collect()
    }

    /// The running plan that decides a category's whole order.
    pub fn ordering_plan(&self, category: &str) -> Option<&Plan> {
        let sorts =
            |plan: &Plan| plan.ops.iter().any(|op| op["op"] == "sort" || op["op"] == "copy");
        let plans = self
            .plans
            .iter()
            .filter(|it| it.is_running() && it.categories.iter().any(|it| it == category));
        plans
            .filter(|plan| !plan.is_test || plan.change.is_some())
            .filter(|plan| plan.recipe.is_some() || sorts(plan))
            .max_by_key(|plan| plan.starts)
    }

    pub fn surroundings(&self, category: &str) -> Surroundings {
        let own = self.categories[category].settings["recipe"].as_str().map(String::from);
        let ranking = self.ordering_plan(category).filter(|plan| plan.recipe.is_some());
        let during =
            ranking.filter(|_| own.is_none()).and_then(|plan| self.start_of(plan, category));
        let recipe = ranking.and_then(|plan| plan.recipe.clone()).or(own);
        let orders =
            self.categories.keys().map(|id| (id.clone(), self.list(id).members())).collect();
        Surroundings {
            products: self.products.clone(),
            orders,
            recipe,
            during,
            is_temporary: false,
        }
    }

    pub fn start_of(&self, plan: &Plan, category: &str) -> Option<usize> {
        self.categories[category]
            .log
            .iter()
            .position(|change| Some(&change.id) == plan.change.as_ref())
    }

    /// Brings each category's list of running plans up to date.
    pub fn note_running(&mut self) {
        for id in Vec::from_iter(self.categories.keys().cloned()) {
            let running = self.plans.iter().filter(|plan| plan.is_running());
            let starts = running.filter_map(|plan| self.start_of(plan, &id)).collect();
            self.categories.get_mut(&id).unwrap().running = starts;
        }
    }

    /// `change` is the id of the start, and `recorded` the categories that have it.
    pub fn start(&mut self, index: usize, change: Option<String>, recorded: &[String]) {
        let plan =
            Plan { status: Status::Started, change: change.clone(), ..self.plans[index].clone() };
        for category in &plan.categories {
            let around =
                Surroundings { is_temporary: plan.is_running(), ..self.surroundings(category) };
            let by_hand = match plan.is_test {
                true => self.categories[category].by_hand_since(plan.starts),
                false => vec![],
            };
            let mut edit = self.begin(category, Kind::Plan);
            let places = hand_places(&edit.list, &by_hand);
            let run = plan.recipe.as_ref().map(|recipe| json!({"op": "rank", "recipe": recipe}));
            for op in run.iter().chain(&plan.ops) {
                let op = not_overruled(op, &by_hand);
                if let Some(op) = op.and_then(|op| around.remainder(&edit.list, &op, true)) {
                    around.apply(&mut edit, &op);
                }
            }
            if plan.recipe.is_some() || places != hand_places(&edit.list, &by_hand) {
                moves_to(&places).iter().for_each(|op| around.apply(&mut edit, op));
            }
            edit.finish(change.clone().filter(|_| recorded.contains(category)));
        }
        self.plans[index] = plan;
        self.note_running();
    }

    /// The products that a category's rule would take away and bring.
    pub fn rule_changes(&self, id: &str) -> (Vec<String>, Vec<String>) {
        let (category, list) = (&self.categories[id], self.list(id));
        let rule = &category.settings["members"];
        let parent = rule["in_category"].as_str().map(|parent| self.list(parent).members());
        let (mut leaving, mut joining) = (vec![], vec![]);
        for (id, product) in self.products.iter().filter(|_| !rule.is_null()) {
            let matches = match (&parent, rule["at_least"].as_i64()) {
                (Some(parent), _) => parent.contains(id),
                (_, Some(least)) => product.price >= least,
                _ => product.in_stock && product.price > 0,
            };
            match list.get(id).filter(|it| !it.away) {
                Some(it) if !matches && category.log[it.added].kind == Kind::Rule => {
                    leaving.push(id.clone())
                }
                None if matches && !category.keeps_out(id) => joining.push(id.clone()),
                _ => {}
            }
        }
        (leaving, joining)
    }

    /// A source takes products away and brings others, as one change.
    pub fn exchange(
        &mut self,
        category: &str,
        kind: Kind,
        (leaving, joining): (Vec<String>, Vec<String>),
        id: Option<String>,
    ) {
        let mut edit = self.begin(category, kind);
        let end = edit.category.settings["new_products"].clone();
        edit.step(json!({"op": "leave", "products": leaving}));
        edit.step(json!({"op": "join", "products": joining, "end": end}));
        edit.finish(id);
    }

    pub fn delete_in(&mut self, category: &str, product: &str, id: Option<String>) {
        let mut edit = self.begin(category, Kind::Deletion);
        edit.step(json!({"op": "delete", "products": [product]}));
        edit.finish(id);
    }

    /// Whether a change that stands, and came after this one, names one of its products or alters settings too.
    pub fn conflicts(&self, id: &str) -> bool {
        self.categories.values().any(|category| {
            let Some((index, original)) = find(category, id) else { return false };
            let own = &category.log[original];
            let clashes = |later: usize| {
                let other = &category.log[later];
                later > index && other.names().iter().any(|it| own.names().contains(it))
                    || own.kind == Kind::Settings && other.kind == Kind::Settings
            };
            (original + 1..category.log.len()).any(|later| category.stands(later) && clashes(later))
        })
    }

    /// Takes a change back, or puts it back. Returns the deleted products that it names and would bring back.
    pub fn reverse(&mut self, id: &str, by: &str) -> Vec<String> {
        let mut missing = vec![];
        if let Some(feed) = self.feeds.iter_mut().find(|feed| feed.ids.iter().any(|it| it == id)) {
            feed.ids.push(by.into());
            self.redo_feeds();
        }
        for category in self.categories.values_mut() {
            let Some((index, original)) = find(category, id) else { continue };
            let change = category.log[original].clone();
            if change.kind == Kind::Settings {
                std::mem::swap(&mut category.settings, &mut category.log[original].settings);
            }
            if change.kind == Kind::Deletion && index == original {
                self.products.extend(self.deleted.remove_entry(&change.names()[0]));
            }
            let mut edit = category.begin(Kind::Reversal(original), self.now);
            let (back, deleted): (Vec<_>, Vec<_>) =
                edit.arrivals().into_iter().partition(|it| self.products.contains_key(it));
            edit.step(json!({"op": "delete", "products": deleted}));
            if change.kind == Kind::Rule && change.stands {
                edit.step(json!({"op": "keep", "products": back}));
            }
            edit.finish(Some(by.into()));
            missing.extend(deleted.into_iter().filter(|it| change.names().contains(it)));
        }
        missing
    }

    fn redo_feeds(&mut self) {
        for Feed { ids, lines } in &self.feeds {
            for (id, before, after) in lines {
                let product = self.products.get_mut(id).or(self.deleted.get_mut(id)).unwrap();
                match before {
                    None => *product = after.clone(),
                    Some(_) if ids.len() % 2 == 0 => {}
                    Some(before) => {
                        product.price =
                            if before.price == after.price { product.price } else { after.price };
                        product.in_stock = if before.in_stock == after.in_stock {
                            product.in_stock
                        } else {
                            after.in_stock
                        };
                        product.published = if before.published == after.published {
                            product.published
                        } else {
                            after.published
                        };
                    }
                }
            }
        }
    }
}

/// The index of a change, and that of the original which it undoes or redoes.
pub fn find(category: &Category, id: &str) -> Option<(usize, usize)> {
    let index = category.log.iter().position(|change| change.id == id)?;
    Some((index, if let Kind::Reversal(of) = category.log[index].kind { of } else { index }))
}

impl Surroundings {
    /// Applies one of the API's operations.
    pub fn apply(&self, edit: &mut Edit, op: &Value) {
        let (ids, mut order) = (named(op), edit.list.members());
        let price = |id: &String| self.products[id].price;
        let like = |source: &str| {
            let source = self.orders[source].clone();
            move |id: &String| source.iter().position(|it| it == id).unwrap_or(usize::MAX)
        };
        match (op["op"].as_str().unwrap(), op["recipe"].as_str().or(self.recipe.as_deref())) {
            ("sort", _) if op["order"] == "desc" => order.sort_by_key(|id| -price(id)),
            ("rank", Some("dear")) => order.sort_by_key(|id| -price(id)),
            ("sort", _) | ("rank", Some("cheap")) => order.sort_by_key(price),
            ("rank", Some("stocked")) => order.sort_by_key(|id| !self.products[id].in_stock),
            ("rank", _) => order.sort_by_key(like("rule")),
            ("copy", _) => order.sort_by_key(like(op["from"].as_str().unwrap())),
            ("add", _) if op["to"].is_null() => {
                let end = edit.category.settings["new_products"].clone();
                return edit.step(json!({"op": "append", "products": ids, "end": end}));
            }
            (kind, _) => {
                let is_in_the_way = |it: &&Item| {
                    it.away
                        && it.id != op["product"]
                        && it.pin.is_some_and(|pin| op["position"] == pin.0)
                };
                if let Some(away) = edit.list.items.iter().find(is_in_the_way) {
                    edit.step(json!({"op": "unpin", "product": away.id}));
                }
                edit.step(op.clone());
                match self.is_temporary {
                    _ if self.recipe.is_none()
                        || !["add", "move", "swap", "arrange"].contains(&kind) => {}
                    false => edit.hold_placed(&ids, self.during),
                    true if self.during.is_none() => {
                        edit.step(json!({"op": "hold_if_redone", "products": ids}))
                    }
                    true => {}
                }
                return;
            }
        }
        edit.step(json!({"op": "sort", "products": order}));
    }

    /// As much of an operation as can apply.
    pub fn remainder(&self, list: &List, op: &Value, is_planned: bool) -> Option<Value> {
        let outlasts = |end: Option<End>, by: Option<usize>| {
            let is_longer =
                end.zip(op["until"].as_i64()).is_some_and(|(end, until)| lasts(end, until));
            is_planned && is_longer && by != Some(list.change) && !list.is_by_running_plan(by)
        };
        let is_usable = |id: &String| match (op["op"].as_str().unwrap(), list.get(id)) {
            ("add", it) => {
                self.products.contains_key(id)
                    && it.is_none_or(|it| it.away || list.is_by_running_plan(Some(it.added)))
            }
            ("remove", it) => it.is_some() || list.removed.contains(id),
            ("pin", Some(it))
                if outlasts(
                    it.pin.filter(|pin| op["position"] == pin.0).map(|pin| pin.1),
                    it.pinned,
                ) =>
            {
                false
            }
            ("hide", Some(it)) if outlasts(it.hide, it.hidden) => false,
            ("hold", Some(it)) if outlasts(it.hold, it.held) => false,
            ("pin" | "hide", it) if is_planned => it.is_some(),
            ("unpin" | "show" | "release", it) => it.is_some(),
            (_, it) => it.is_some_and(|it| !it.away),
        };
        let (all, mut op) = (named(op), op.clone());
        let usable = Vec::from_iter(all.iter().filter(|id| is_usable(id)));
        let is_taken = |it: &Item| {
            !it.away && it.id != op["product"] && it.pin.is_some_and(|pin| op["position"] == pin.0)
        };
        if anchor(&op).is_some_and(|anchor| list.rank(&anchor).is_none())
            || !lasts(op["until"].as_i64(), list.now)
            || list.items.iter().any(is_taken)
            || usable.len() < all.len() && (usable.is_empty() || op.get("products").is_none())
        {
            return None;
        }
        if let Some(products) = op.get_mut("products") {
            *products = json!(usable);
        }
        Some(op)
    }
}
