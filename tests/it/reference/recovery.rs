//! The part of a story in which changes are undone, one or many at a time, and past orders are restored.

use std::collections::BTreeSet;

use chrono::TimeDelta;
use rand::{
    RngExt,
    seq::{IndexedRandom, IteratorRandom, SliceRandom},
};
use serde_json::{Value, json};

use super::{
    category::Kind,
    shop::{Shop, Status, find},
    story::{Story, id_of},
};

/// The id of the change that this one undoes or redoes, or else its own, with its kind.
fn original(shop: &Shop, id: &str) -> Option<(String, Kind)> {
    let change = shop.categories.values().find_map(|it| Some(&it.log[find(it, id)?.1]))?;
    Some((change.id.clone(), change.kind))
}

/// Returns false if something is in the way.
fn undo_in(shop: &mut Shop, id: &str, by: &str) -> bool {
    let (is_free, start) = (!shop.conflicts(id), original(shop, id).map(|(id, _)| id));
    let missing = shop.reverse(id, by);
    if let Some(plan) = shop.plans.iter_mut().find(|plan| start.is_some() && plan.change == start) {
        (plan.status, plan.ends) =
            (if plan.status == Status::Over { Status::Started } else { Status::Over }, None);
    }
    shop.note_running();
    is_free && missing.is_empty()
}

impl Story {
    fn parts_of(&self, id: &String) -> Vec<String> {
        self.parts.get(id).cloned().unwrap_or(vec![id.clone()])
    }

    fn kind_of(&self, part: &str) -> Option<Kind> {
        original(&self.shop, part).map(|(_, kind)| kind)
    }

    /// A plan's end takes back its start, which the undos so far can then no longer do.
    pub fn forget_undos_of(&mut self, start: &str) {
        let is_other = |id: &String| original(&self.shop, id) != original(&self.shop, start);
        self.parts.values_mut().for_each(|parts| parts.retain(is_other));
        self.undoable
            .retain(|id| self.parts.get(id).map_or(is_other(id), |parts| !parts.is_empty()));
    }

    /// Most undos are of recent changes. They come newest first.
    fn pick_undoable(&mut self, count: usize) -> Vec<String> {
        let reach = count * *[2, 6, 30, 500].choose(&mut self.random).unwrap();
        let mut picked = (0..self.undoable.len()).rev().take(reach).sample(&mut self.random, count);
        picked.sort_unstable();
        picked.into_iter().rev().map(|nth| self.undoable[nth].clone()).collect()
    }

    /// Those of the changes that can be undone, one after another.
    fn free_among(&self, ids: &[String]) -> Vec<String> {
        let mut shop = self.shop.clone();
        let is_free = |id: &&String| {
            let mut after = shop.clone();
            let is_free = self.parts_of(id).iter().all(|part| undo_in(&mut after, part, "trial"));
            if is_free {
                shop = after;
            }
            is_free
        };
        ids.iter().filter(is_free).cloned().collect()
    }

    pub async fn undo(&mut self) {
        let ids = self.pick_undoable(1);
        let Some(id) = ids.first() else { return };
        let reply = self.real.undo(&json!({"id": id})).await;
        self.tell(format!(
            "an undo of {id}, of {:?}, gets {} as {}",
            original(&self.shop, id),
            reply.status,
            reply.json()["id"]
        ));
        if self.free_among(&ids).is_empty() {
            reply.refused(409, "conflict", "");
        } else {
            self.follow_undo(&ids, reply.ok());
        }
    }

    pub async fn undo_many(&mut self) {
        let count = self.random.random_range(2..8);
        let mut ids = self.pick_undoable(count);
        // Who counts as having added a product depends on the sequence in which a rule's changes are undone.
        let is_rules =
            |id: &String| self.parts_of(id).iter().any(|it| self.kind_of(it) == Some(Kind::Rule));
        ids.retain(|id| !is_rules(id));
        if ids.is_empty() {
            return;
        }
        let receipt =
            self.real.post("/v1/undos", json!({"changes": ids, "skip_conflicts": true})).await.ok();
        self.tell(format!(
            "an undo of {ids:?} takes back {} as {}",
            receipt["changes"], receipt["id"]
        ));
        let free = self.free_among(&ids);
        let mut sorted = free.clone();
        sorted.sort();
        assert_eq!(receipt["changes"], json!(sorted), "{}", receipt["conflicts"]);
        assert_eq!(receipt["conflicts"].as_array().unwrap().len(), ids.len() - free.len());
        self.follow_undo(&free, receipt);
    }

    /// The model undoes each change by itself, and in a random sequence.
    fn follow_undo(&mut self, ids: &[String], receipt: Value) {
        let mut parts = Vec::from_iter(ids.iter().flat_map(|id| self.parts_of(id)));
        let Some(by) = id_of(&receipt["id"]) else {
            return assert!(parts.is_empty(), "nothing was recorded");
        };
        // A later change to settings, and a product's deletion, have to be undone first.
        if !parts.iter().any(|it| matches!(self.kind_of(it), Some(Kind::Settings | Kind::Deletion)))
        {
            parts.shuffle(&mut self.random);
        }
        let steps = Vec::from_iter((0..parts.len()).map(|nth| format!("{by}/{nth}")));
        for (part, step) in parts.iter().zip(&steps) {
            undo_in(&mut self.shop, part, step);
        }
        self.undoable.retain(|id| !ids.contains(id));
        if !parts.iter().any(|it| self.kind_of(it) == Some(Kind::Deletion)) {
            self.parts.insert(by.clone(), steps.into_iter().rev().collect());
            self.undoable.push(by);
        }
    }

    pub async fn restore(&mut self) {
        let (category, reach) = (self.category(), *[3, 10, 500].choose(&mut self.random).unwrap());
        let Some(then) = self.past.iter().rev().take(reach).choose(&mut self.random).cloned()
        else {
            return;
        };
        let at = self.real.time(then.now) + TimeDelta::milliseconds(500);
        let reply = self.real.change(category, json!({"ops": [{"op": "restore", "at": at}]})).await;
        self.tell(format!(
            "{category} is restored to {}, which gets {} as {}",
            then.now,
            reply.status,
            reply.json()["id"]
        ));
        if reply.json()["code"] == "plan_overlap" {
            return;
        }
        let (id, was) = (id_of(&reply.ok()["id"]), &then.categories[category]);
        self.shop.restore(category, was, id.clone());
        self.undoable.extend(id);

        // Where nothing else has a say, it is simply that past order, under today's stock and settings.
        let now = &self.shop.categories[category];
        let [old, new] = [was, now].map(|it| BTreeSet::from_iter(it.list(self.shop.now).members()));
        if was.running == now.running && old == new {
            assert_eq!(self.real.curated(category).await, then.list(category).members());
            if was
                .log
                .iter()
                .zip(&now.log)
                .all(|(old, new)| old.kind != Kind::Plan || old.stands == new.stands)
                && now.running.is_empty()
            {
                let mut past = Shop { categories: then.categories, ..self.shop.clone() };
                past.categories.get_mut(category).unwrap().settings = now.settings.clone();
                assert_eq!(self.real.served(category).await, past.served(category));
            }
        }
    }
}
