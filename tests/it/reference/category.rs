//! A category is its log of changes. Its order is every change that stands, done again from the start.

use serde_json::{Value, json};

use super::list::{List, Time, lasts};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Hand,
    Plan,
    Rule,
    Import,
    Pull,
    Run,
    Deletion,
    Settings,
    /// It takes back, or puts back, the change at this index.
    Reversal(usize),
}

#[derive(Debug, Clone)]
pub struct Change {
    pub id: String,
    pub kind: Kind,
    pub stands: bool,
    /// The start of the plan that it is taken back with.
    pub follows: Option<usize>,
    /// For a change to settings, those that it would put back.
    pub settings: Value,
    at: Time,
    running: Vec<usize>,
    pub steps: Vec<Step>,
    pub joined: Vec<String>,
    left: Vec<String>,
}

/// An operation as the API has it, and what came of it when it was first done.
#[derive(Debug, Clone)]
pub struct Step {
    pub op: Value,
    /// The order that it left; for a sort, the one that it would have without fixed members.
    pub result: List,
    /// For a restore, the order that it would have given without the running plans, and the held products as they were.
    pub without_plans: List,
    pub held: List,
    /// For a restore, the members and decisions that running plans kept it from giving.
    pub masked: Vec<Value>,
    /// Its anchor, or the products that it swapped or held, each with the change that had last placed it.
    pub landmarks: Vec<(String, Option<usize>)>,
}

#[derive(Debug, Clone, Default)]
pub struct Category {
    pub settings: Value,
    pub log: Vec<Change>,
    pub running: Vec<usize>,
}

/// A change that is being made.
pub struct Edit<'a> {
    pub category: &'a mut Category,
    pub list: List,
    before: List,
}

pub fn named(op: &Value) -> Vec<String> {
    let all = op["products"].as_array().cloned().unwrap_or_default();
    let all = all.into_iter().chain(["product", "a", "b"].map(|field| op[field].clone()));
    all.filter_map(|id| id.as_str().map(String::from)).collect()
}

pub fn anchor(op: &Value) -> Option<String> {
    op["to"]["before"].as_str().or(op["to"]["after"].as_str()).map(String::from)
}

pub fn is(op: &Value, kinds: &str) -> bool {
    kinds.split(' ').any(|kind| op["op"] == kind)
}

impl Change {
    /// The products that conflict with an undo.
    pub fn names(&self) -> Vec<String> {
        let by_name = self
            .steps
            .iter()
            .filter(|step| !is(&step.op, "join leave sort restore hold_if_redone"));
        by_name.flat_map(|step| named(&step.op)).collect()
    }

    /// The products that it put at a place of someone's choosing.
    pub fn positioned(&self) -> Vec<String> {
        let steps = self.steps.iter().filter(|step| is(&step.op, "add move swap arrange"));
        steps.flat_map(|step| named(&step.op)).collect()
    }
}

impl Category {
    pub fn stands(&self, index: usize) -> bool {
        let change = &self.log[index];
        change.stands && change.follows.is_none_or(|start| self.log[start].stands)
    }

    pub fn list(&self, now: Time) -> List {
        self.list_until(self.log.len(), now)
    }

    /// The list that the first `length` changes give.
    pub fn list_until(&self, length: usize, now: Time) -> List {
        let mut list = List::default();
        for (index, change) in self.log[..length].iter().enumerate() {
            if self.stands(index) || matches!(change.kind, Kind::Reversal(_)) {
                (list.change, list.now, list.running) = (index, change.at, change.running.clone());
                change.steps.iter().for_each(|step| self.redo(&mut list, step));
            }
        }
        for item in &mut list.items {
            item.pin = item.pin.filter(|(_, end)| lasts(*end, now));
            item.hide = item.hide.filter(|end| lasts(*end, now));
            item.hold = item.hold.filter(|end| lasts(*end, now));
        }
        let removed = self.running.iter().flat_map(|&start| self.log[start].left.clone());
        let removed = removed.filter(|id| list.get(id).is_none()).collect();
        List { change: self.log.len(), now, running: self.running.clone(), removed, ..list }
    }

    /// Whether the last add or removal that stands is a person's removal.
    pub fn keeps_out(&self, id: &String) -> bool {
        let said = |(index, change): (usize, &Change)| match change.kind {
            Kind::Reversal(of) => (self.log[of].kind == Kind::Rule
                && !self.log[of].stands
                && change.left.contains(id)
                && self.log[of].joined.contains(id))
            .then_some(true),
            _ if !self.stands(index) => None,
            kind if change.left.contains(id) => Some(matches!(kind, Kind::Hand | Kind::Plan)),
            _ => change.joined.contains(id).then_some(false),
        };
        self.log.iter().enumerate().rev().find_map(said).unwrap_or(false)
    }

    /// The steps of the edits and sheets after a time that stand.
    pub fn by_hand_since(&self, time: Time) -> Vec<Value> {
        let counts = |(index, it): &(usize, &Change)| {
            matches!(it.kind, Kind::Hand | Kind::Import) && it.at > time && self.stands(*index)
        };
        let changes = self.log.iter().enumerate().filter(counts);
        changes.flat_map(|(_, it)| &it.steps).map(|step| step.op.clone()).collect()
    }

    pub fn begin(&mut self, kind: Kind, at: Time) -> Edit<'_> {
        let before = self.list(at);
        if let Kind::Reversal(of) = kind {
            self.log[of].stands ^= true;
        }
        let (list, running) = (self.list(at), self.running.clone());
        let (id, settings, steps, joined, left) = Default::default();
        let stands = !matches!(kind, Kind::Reversal(_));
        self.log.push(Change {
            id,
            kind,
            stands,
            follows: None,
            settings,
            at,
            running,
            steps,
            joined,
            left,
        });
        Edit { category: self, list, before }
    }

    fn redo(&self, list: &mut List, step @ Step { op, result, landmarks, .. }: &Step) {
        let (ids, order, until, change) =
            (named(op), result.members(), op["until"].as_i64(), list.change);
        let (members, others): (Vec<_>, Vec<_>) =
            ids.iter().cloned().partition(|id| list.rank(id).is_some());
        let is_lost = |(id, placer): &&(String, Option<usize>)| {
            list.rank(id).is_none() || placer.is_some_and(|it| !self.stands(it))
        };
        let lost = Vec::from_iter(landmarks.iter().filter(is_lost).map(|(id, _)| id.clone()));
        // What was a member then is one now.
        let kept = Vec::from_iter(others.iter().filter(|id| order.contains(id)).cloned());
        match op["op"].as_str().unwrap() {
            _ if op["during"].as_u64().is_some_and(|start| !self.stands(start as usize)) => {}
            "restore" => self.redo_restore(list, step),
            "add" | "move" => {
                let landed = result.rank(&ids[0]).unwrap();
                let to = match anchor(op) {
                    None if op["to"].get("by").is_none() => op["to"].clone(),
                    Some(_) if landed == 0 => json!("top"),
                    Some(_) if landed + ids.len() == order.len() => json!("bottom"),
                    Some(_) if lost.is_empty() => op["to"].clone(),
                    _ => json!({"position": landed + 1}),
                };
                list.place(&ids, &to);
                list.edit(&ids, |it| it.added = if op["op"] == "add" { change } else { it.added });
            }
            "append" => list.join(&ids, op["end"].as_str().unwrap()),
            "join" => list.join(&others, op["end"].as_str().unwrap()),
            "leave" => list.around_fixed(|list| list.edit(&members, |it| it.away = true)),
            "delete" => list.around_fixed(|list| list.remove(&ids)),
            "remove" => list.remove(&ids),
            "keep" => list.edit(&members, |it| it.added = change),
            "swap" if lost.is_empty() => list.swap(&ids),
            "swap" => list.land(&ids, &order),
            "arrange" => list.arrange(&members),
            "sort" => list.sort_like(result),
            "pin" => {
                list.land(&kept, &order);
                if list.get(&ids[0]).is_none() {
                    return;
                }
                let position = op["position"].as_u64().unwrap() as usize;
                for other in
                    list.items.iter_mut().filter(|it| it.pin.is_some_and(|pin| pin.0 == position))
                {
                    (other.pin, other.pinned) = (None, Some(change));
                }
                list.edit(&ids, |it| (it.pin, it.pinned) = (Some((position, until)), Some(change)));
            }
            "hide" => {
                list.land(&kept, &order);
                list.edit(&ids, |it| (it.hide, it.hidden) = (Some(until), Some(change)));
            }

            "hold" => {
                list.land(&lost, &order);
                list.hold(&ids, until)
            }
            "hold_if_redone" if self.log.iter().any(|it| it.kind == Kind::Reversal(change)) => {
                list.hold(&ids, None)
            }
            "hold_if_redone" => {}
            "unpin" => list.edit(&ids, |it| (it.pin, it.pinned) = (None, Some(change))),
            "show" => list.edit(&ids, |it| (it.hide, it.hidden) = (None, Some(change))),
            "release" => list.edit(&ids, |it| {
                if it.hold.take().is_some()
                    || [it.held, Some(change)]
                        .iter()
                        .flatten()
                        .any(|by| self.log[*by].kind == Kind::Plan)
                {
                    it.held = Some(change);
                }
            }),
            other => panic!("{other} is not modelled"),
        }
    }

    /// The last change that stands and placed this product, by name or by a sort.
    fn placer(&self, id: &String) -> Option<usize> {
        let places = |step: &Step| {
            is(&step.op, "sort restore")
                || is(&step.op, "add append join move swap arrange remove delete")
                    && named(&step.op).contains(id)
        };
        (0..self.log.len())
            .rfind(|&index| self.stands(index) && self.log[index].steps.iter().any(places))
    }
}

impl Edit<'_> {
    pub fn change(&mut self) -> &mut Change {
        self.category.log.last_mut().unwrap()
    }

    /// A `sort` names the members in the order that they are to have.
    pub fn step(&mut self, op: Value) {
        let (ids, mut result) = (named(&op), self.list.clone());
        match op["op"].as_str().unwrap() {
            _ if ids.is_empty() => return,
            "add" | "move" => result.place(&ids, &op["to"]),
            "swap" => result.swap(&ids),
            "sort" => result.carry(&Vec::from_iter(ids.iter().cloned().enumerate())),
            _ => {}
        }
        let landmarks = match op["op"].as_str().unwrap() {
            "swap" => ids,
            "hold" if op.get("during").is_none() => {
                ids.into_iter().filter(|id| result.get(id).unwrap().hold.is_none()).collect()
            }
            _ => Vec::from_iter(anchor(&op)),
        };
        let landmarks =
            landmarks.into_iter().map(|id| (id.clone(), self.category.placer(&id))).collect();
        let step = Step {
            op,
            result,
            landmarks,
            without_plans: List::default(),
            held: List::default(),
            masked: vec![],
        };
        self.category.redo(&mut self.list, &step);
        self.change().steps.push(step);
    }

    /// Holds members that were placed by hand, for good or `during` a plan. One that is held already keeps its end.
    pub fn hold_placed(&mut self, ids: &[String], during: Option<usize>) {
        let end = |id: &String| self.list.get(id).unwrap().hold.flatten();
        let mut ends: Vec<_> = ids.iter().map(end).collect();
        let ops = Vec::from_iter(ids.iter().cloned().zip(ends.clone()));
        ends.sort();
        ends.dedup();
        for until in ends {
            let products =
                Vec::from_iter(ops.iter().filter(|(_, end)| *end == until).map(|(id, _)| id));
            self.step(
                json!({"op": "hold", "products": products, "until": until, "during": during}),
            );
        }
    }

    /// The members, and the products that are away, that were none before.
    pub fn arrivals(&self) -> Vec<String> {
        let is_new = |it: &&super::list::Item| {
            self.before.get(&it.id).is_none_or(|was| was.away && !it.away)
        };
        self.list.items.iter().filter(is_new).map(|it| it.id.clone()).collect()
    }

    pub fn has_reordered(&self) -> bool {
        self.list.members() != self.before.members()
    }

    /// Keeps the change under its id. Without one the product recorded nothing, so nothing may have changed.
    pub fn finish(mut self, id: Option<String>) {
        let Some(id) = id else {
            assert!(
                !self.has_reordered(),
                "a change was not recorded: {:?}",
                self.category.log.last()
            );
            self.category.log.pop();
            return;
        };
        let is_gone =
            |was: &&super::list::Item| self.list.get(&was.id).is_none_or(|it| it.away && !was.away);
        let (joined, left) = (
            self.arrivals(),
            self.before.items.iter().filter(is_gone).map(|it| it.id.clone()).collect(),
        );
        let removed = self.before.removed.clone();
        let change = self.change();
        (change.id, change.joined, change.left) = (id, joined, left);
        let named = change
            .steps
            .iter()
            .filter(|step| is(&step.op, "remove"))
            .flat_map(|step| named(&step.op));
        let again =
            Vec::from_iter(named.filter(|id| removed.contains(id) && !change.joined.contains(id)));
        change.left.extend(again);
    }
}
