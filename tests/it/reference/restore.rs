//! The model's restore, as the manual has it.

use serde_json::{Value, json};

use super::{
    category::{Category, Edit, Kind, Step, named},
    list::{Item, List, lasts},
    shop::Shop,
};

impl Shop {
    /// `then` is the category as it was.
    pub fn restore(&mut self, category: &str, then: &Category, id: Option<String>) {
        let (was, length, now) =
            (then.list(self.now), then.log.len(), self.categories[category].clone());
        let ordering = self.ordering_plan(category).and_then(|plan| self.start_of(plan, category));
        let mut base = was.clone();
        if now.running.iter().any(|start| *start < length) {
            let mut without = now.clone();
            now.running.iter().for_each(|start| without.log[*start].stands = false);
            base = without.list_until(length, self.now);
        }
        let products = self.products.clone();
        let mut edit = self.begin(category, Kind::Hand);
        let before = edit.list.clone();

        let mut back = vec![];
        if category != "collection" {
            let has_rule = !now.settings["members"].is_null();
            let is_plans = |it: &Item| before.is_by_running_plan(Some(it.added));
            let is_rules =
                |it: &Item| has_rule && it.added >= length && now.log[it.added].kind == Kind::Rule;
            let leaving = before.items.iter().filter(|it| {
                !it.away && was.rank(&it.id).is_none() && !is_plans(it) && !is_rules(it)
            });
            edit.step(
                json!({"op": "remove", "products": Vec::from_iter(leaving.map(|it| &it.id))}),
            );
            back = was.members();
            back.retain(|id| {
                before.get(id).is_none_or(|it| it.away && !has_rule)
                    && products.contains_key(id)
                    && !before.removed.contains(id)
                    && !is_plans(was.get(id).unwrap())
            });
            edit.step(json!({"op": "append", "products": back, "end": "bottom"}));
            edit.list.edit(&back, |it| it.added = was.get(&it.id).unwrap().added);
        }
        restore_decisions(&mut edit, &was);
        let is_free = category != "collection" && now.settings["members"].is_null();
        let masked =
            if now.running.is_empty() { vec![] } else { masked(&edit, &was, &base, is_free) };

        let list = &mut edit.list;
        let is_new_to_plan = |it: &Item| {
            !it.away
                && before.is_by_running_plan(it.placed)
                && was.get(&it.id).is_none_or(|was| was.placed != it.placed)
        };
        let mut held = List {
            items: list.items.iter().filter(|it| it.hold.is_some()).cloned().collect(),
            ..List::default()
        };
        for item in &mut held.items {
            let old = was.get(&item.id).filter(|it| !before.is_by_running_plan(it.placed));
            (item.put_last, item.owed) = (
                old.is_some_and(|it| it.put_last),
                old.and_then(|it| it.owed.or(from_its_end(&was, it))),
            );
        }
        owe(list, &held);
        let mut without_plans = List { running: vec![], ..list.clone() };
        without_plans.restore_like(&base, |_| &base);
        let mut order = without_plans.members();
        for (rank, id) in base.members().into_iter().enumerate() {
            if before.removed.contains(&id) && list.get(&id).is_none() {
                order.insert(rank.min(order.len()), id);
            }
        }
        let like = if ordering.is_some_and(|start| start >= length) { &before } else { &was };
        list.restore_like(like, |it| if is_new_to_plan(it) { &before } else { &was });
        settle_owed(list, &held);

        let (result, mut without_plans) = (list.clone(), list.clone());
        let removed = order.iter().filter(|id| result.get(id).is_none());
        without_plans.items.extend(removed.map(|id| Item { id: id.clone(), ..Item::default() }));
        without_plans.carry(&Vec::from_iter(order.into_iter().enumerate()));
        let op = json!({"op": "restore", "products": back});
        edit.change().steps.push(Step {
            op,
            result,
            without_plans,
            held,
            masked,
            landmarks: vec![],
        });
        edit.finish(id);
    }
}

/// A running plan's decisions stay, and an ended one's do not come back.
fn restore_decisions(edit: &mut Edit, was: &List) {
    let (now, log) = (edit.list.clone(), edit.category.log.clone());
    let has_ended =
        |by: Option<usize>| by.is_some_and(|by| log[by].kind == Kind::Plan && !log[by].stands);
    let mut ops = vec![];
    for item in &now.items {
        let old = was.get(&item.id).cloned().unwrap_or_default();
        let mut restore = |differs: bool, (by, then_by), mut op: Value| {
            if differs && !now.is_by_running_plan(by) && !has_ended(then_by) {
                op["during"] = json!(then_by.filter(
                        |it| now.is_by_running_plan(Some(*it)) && op.get("until").is_some()
                    ));
                op["products"] = json!([item.id]);
                ops.push(op);
            }
        };
        let pinners = (item.pinned, old.pinned);
        restore(old.pin != item.pin && item.pin.is_some(), pinners, json!({"op": "unpin"}));
        if let Some((position, until)) = old.pin {
            restore(
                old.pin != item.pin,
                pinners,
                json!({"op": "pin", "position": position, "until": until}),
            );
        }
        let hide =
            old.hide.map_or(json!({"op": "show"}), |until| json!({"op": "hide", "until": until}));
        restore(old.hide != item.hide, (item.hidden, old.hidden), hide);
        let hold = old
            .hold
            .map_or(json!({"op": "release"}), |until| json!({"op": "hold", "until": until}));
        restore(old.hold != item.hold, (item.held, old.held), hold);
    }
    ops.sort_by_key(|op| op["op"] != "unpin");
    for op in ops {
        if !edit.list.items.iter().any(|it| it.pin.is_some_and(|pin| op["position"] == pin.0)) {
            edit.step(op);
        }
    }
}

/// What a restore is to do once a running plan has ended.
fn masked(edit: &Edit, was: &List, base: &List, is_free: bool) -> Vec<Value> {
    let (now, log) = (&edit.list, &edit.category.log);
    let gone = now.removed.iter().filter(|id| is_free && base.get(id).or(now.get(id)).is_none());
    let mut masked = Vec::from_iter(gone.map(|id| json!({"id": id, "kind": "gone"})));
    for id in base.members() {
        if now.get(&id).is_some_and(|it| !it.away && now.is_by_running_plan(Some(it.added))) {
            masked.push(json!({"id": id, "kind": "member", "added": base.get(&id).unwrap().added}));
        }
    }
    for (kind, item) in ["hide", "hold", "pin"]
        .into_iter()
        .flat_map(|kind| now.items.iter().map(move |it| (kind, it)))
    {
        let [(has, by), (_, was_by), (wanted, wanted_by)] = [now, was, base]
            .map(|list| decision(&list.get(&item.id).cloned().unwrap_or_default(), kind));
        let has_ended = wanted_by.is_some_and(|by| log[by].kind == Kind::Plan && !log[by].stands);
        if !has_ended
            && (has != wanted || now.is_by_running_plan(by) || now.is_by_running_plan(was_by))
        {
            masked.push(json!({"id": item.id, "kind": kind, "wanted": wanted}));
        }
    }
    masked
}

/// Null, or a position and an end; and the change that decided it.
fn decision(item: &Item, kind: &str) -> (Value, Option<usize>) {
    match kind {
        "pin" => (json!(item.pin), item.pinned),
        "hide" => (json!(item.hide.map(|until| (0, until))), item.hidden),
        _ => (json!(item.hold.map(|until| (0, until))), item.held),
    }
}

fn unmask(list: &mut List, masked: &[Value]) {
    let (change, mut pins) = (Some(list.change), vec![]);
    for wish in masked {
        let (ids, kind) =
            ([wish["id"].as_str().unwrap().to_owned()], wish["kind"].as_str().unwrap());
        let Some(item) = list.get(&ids[0]).cloned() else {
            if kind == "member" {
                list.join(&ids, "bottom");
                list.edit(&ids, |it| it.added = wish["added"].as_u64().unwrap() as usize);
            }
            continue;
        };
        let (mut has, by) = decision(&item, kind);
        if !lasts(has[1].as_i64(), list.now) {
            has = Value::Null;
        }
        let wanted =
            wish["wanted"].as_array().map(|it| (it[0].as_u64().unwrap() as usize, it[1].as_i64()));
        match (kind, wanted.map(|it| it.1)) {
            ("gone", _) if !item.away && !list.is_by_running_plan(Some(item.added)) => {
                list.remove(&ids)
            }
            ("gone" | "member", _) => {}
            _ if has == wish["wanted"]
                || list.is_by_running_plan(by)
                || !has.is_null() && by == change => {}
            ("hide", hide) => list.edit(&ids, |it| (it.hide, it.hidden) = (hide, change)),
            ("hold", Some(until)) => list.hold(&ids, until),
            ("hold", None) => list.edit(&ids, |it| (it.hold, it.held) = (None, change)),
            _ => {
                list.edit(&ids, |it| (it.pin, it.pinned) = (None, change));
                pins.extend(wanted.map(|pin| (ids, pin)));
            }
        }
    }
    for (ids, pin) in pins {
        let is_in_the_way =
            |it: &Item| it.pin.is_some_and(|(at, end)| at == pin.0 && lasts(end, list.now));
        if !list.items.iter().any(is_in_the_way) {
            list.edit(&ids, |it| it.pin = Some(pin));
        }
    }
}

impl Category {
    pub fn redo_restore(
        &self,
        list: &mut List,
        Step { op, result, without_plans, held, masked, .. }: &Step,
    ) {
        let mut like = result;
        if !list.running.iter().all(|start| self.stands(*start)) {
            unmask(list, masked);
            like = without_plans;
        }
        list.edit(&named(op), |it| it.added = result.get(&it.id).unwrap().added);
        owe(list, held);
        let now = list.clone();
        list.restore_like(like, |it| if now.is_by_running_plan(it.placed) { result } else { like });
        settle_owed(list, held);
    }
}

fn from_its_end(list: &List, item: &Item) -> Option<usize> {
    list.rank(&item.id)
        .map(|rank| if item.put_last { list.members().len() - 1 - rank } else { rank })
}

fn owe(list: &mut List, held: &List) {
    for old in &held.items {
        if list.get(&old.id).is_some_and(|it| {
            !list.is_by_running_plan(it.placed) && (old.owed.is_some() || !it.away)
        }) {
            list.edit(std::slice::from_ref(&old.id), |it| {
                (it.put_last, it.owed) = (old.put_last, old.owed)
            });
        }
    }
}

fn settle_owed(list: &mut List, held: &List) {
    let now = list.clone();
    for item in list.items.iter_mut().filter(|it| held.get(&it.id).is_some()) {
        item.owed = item.owed.filter(|owed| from_its_end(&now, item).is_none_or(|has| *owed > has));
    }
}
