//! The rule for taking back, on a plain list: every standing change is done again from the start.

use std::collections::HashMap;

use rand::{RngExt, rngs::StdRng};
use serde_json::{Value, json};

use crate::model::Model;

/// The order of the category that is copied from.
pub const SOURCE: [&str; 7] = ["p9", "p2", "p12", "p5", "p0", "p7", "p11"];

pub struct Reference {
    pub first: Model,
    pub changes: Vec<Change>,
}

pub struct Change {
    steps: Vec<Step>,
    pub stands: bool,
    pub is_running: bool,
}

/// An operation, and what came of it when it was first done.
struct Step {
    op: Value,
    /// The order that it left; for a sort, the one that it would have.
    order: Vec<String>,
    /// The changes that had last placed its anchor, or the products that it swapped.
    placers: Vec<usize>,
    left_alone: Vec<String>,
}

#[derive(Default)]
struct World {
    list: Model,
    /// The change that last placed each product in any way, and by name.
    placer: HashMap<String, usize>,
    namer: HashMap<String, usize>,
}

fn named(op: &Value) -> Vec<String> {
    let all = op["products"].as_array().cloned().unwrap_or_default();
    let all = all.into_iter().chain(["product", "a", "b"].map(|field| op[field].clone()));
    all.filter_map(|id| id.as_str().map(String::from)).collect()
}

fn anchor(op: &Value) -> Option<String> {
    op["to"]["before"].as_str().or(op["to"]["after"].as_str()).map(String::from)
}

fn rank(order: &[String], id: &String) -> usize {
    order.iter().position(|member| member == id).unwrap()
}

/// Moves products to the ranks that they have in another order.
fn land(order: &mut Vec<String>, products: &[String], like: &[String]) {
    order.retain(|id| !products.contains(id));
    for (rank, id) in like.iter().enumerate().filter(|(_, id)| products.contains(id)) {
        order.insert(rank.min(order.len()), id.clone());
    }
}

impl Change {
    pub fn ops(&self) -> Value {
        self.steps.iter().map(|step| step.op.clone()).collect()
    }

    fn names(&self) -> Vec<String> {
        self.steps.iter().flat_map(|step| named(&step.op)).collect()
    }
}

impl Reference {
    pub fn now(&self) -> Model {
        self.world().list
    }

    /// Whether a standing change from `later` on names a product that this one does.
    pub fn conflicts(&self, change: usize, later: usize) -> bool {
        let (own, later) = (self.changes[change].names(), self.changes[later..].iter());
        later.filter(|it| it.stands).flat_map(Change::names).any(|id| own.contains(&id))
    }

    /// A random change that could come next.
    pub fn invent(&self, random: &mut StdRng, is_running: bool) -> Change {
        let (mut world, mut steps) = (self.world(), Vec::<Step>::new());
        for _ in 0..[1, 1, 2, 3][random.random_range(0..4)] {
            let op = match random.random_range(0..12) {
                0 => json!({"op": "copy", "from": "source"}),
                1 => {
                    json!({"op": "sort", "by": "price", "order": (["asc", "desc"][random.random_range(0..2)])})
                }
                _ => world.list.random_op(random, true),
            };
            let is_sort = |op: &Value| op["op"] == "sort" || op["op"] == "copy";
            // History keeps only the order that a change's last sort gave.
            if is_sort(&op) && steps.iter().any(|step| is_sort(&step.op)) {
                continue;
            }
            let mut after = world.list.clone();
            let copied = SOURCE.iter().filter(|id| after.order.contains(&id.to_string()));
            let copy = json!({"op": "arrange", "products": copied.collect::<Vec<_>>()});
            after.apply(if op["op"] == "copy" { &copy } else { &op });
            let placed = if op["op"] == "swap" { named(&op) } else { Vec::from_iter(anchor(&op)) };
            let step = Step {
                placers: placed.iter().filter_map(|id| world.placer.get(id).copied()).collect(),
                left_alone: self.held(&world, &world.list.order),
                order: after.order,
                op,
            };
            self.redo(&mut world, self.changes.len(), &step);
            steps.push(step);
        }
        Change { steps, stands: true, is_running }
    }

    fn world(&self) -> World {
        let mut world = World { list: self.first.clone(), ..World::default() };
        for (index, change) in self.changes.iter().enumerate().filter(|(_, it)| it.stands) {
            change.steps.iter().for_each(|step| self.redo(&mut world, index, step));
        }
        world
    }

    /// Those of the members that a running campaign has placed.
    fn held(&self, world: &World, products: &[String]) -> Vec<String> {
        let is_held = |id: &&String| {
            let namer = world.namer.get(*id).and_then(|namer| self.changes.get(*namer));
            world.list.order.contains(id) && namer.is_some_and(|namer| namer.is_running)
        };
        products.iter().filter(is_held).cloned().collect()
    }

    fn redo(&self, world: &mut World, index: usize, step: &Step) {
        let Step { op, order, placers, left_alone } = step;
        let (products, before) = (named(op), world.list.order.clone());
        let (present, absent): (Vec<_>, Vec<_>) =
            products.iter().cloned().partition(|id| before.contains(id));
        let is_settled = placers.iter().all(|&it| it == index || self.changes[it].stands);
        let mut placed = products.clone();
        match op["op"].as_str().unwrap() {
            "add" | "move" => {
                let landed = rank(order, &products[0]);
                let to = match anchor(op) {
                    None if op["to"].get("by").is_none() => op["to"].clone(),
                    Some(_) if landed == 0 => json!("top"),
                    Some(_) if landed + products.len() == order.len() => json!("bottom"),
                    Some(anchor) if is_settled && before.contains(&anchor) => op["to"].clone(),
                    _ => json!({"position": landed + 1}),
                };
                world.list.apply(&json!({"op": "move", "products": products, "to": to}));
            }
            "swap" if is_settled && absent.is_empty() => world.list.apply(op),
            "swap" => land(&mut world.list.order, &products, order),
            "sort" | "copy" => {
                let staying = self.held(world, left_alone);
                let given: Vec<_> = order.iter().filter(|id| before.contains(id)).collect();
                world.list.apply(&json!({"op": "arrange", "products": given}));
                land(&mut world.list.order, &staying, &before);
                world.placer.extend(order.iter().chain(&before).map(|id| (id.clone(), index)));
            }
            "pin" | "hide" => {
                land(&mut world.list.order, &absent, order);
                world.list.pins.retain(|_, position| op["position"] != *position);
                world.list.apply(op);
                world.namer.extend(absent.into_iter().map(|id| (id, index)));
                placed.clear();
            }
            "unpin" | "show" => {
                world.list.apply(op);
                placed.clear();
            }
            kind => {
                world.list.apply(&json!({"op": kind, "products": present}));
                world.namer.extend(present.iter().map(|id| (id.clone(), index)));
                world.placer.extend(placed.drain(..).map(|id| (id, index)));
            }
        }
        for id in placed {
            world.placer.insert(id.clone(), index);
            world.namer.insert(id, index);
        }
    }
}
