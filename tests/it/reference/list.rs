//! One category as a plain list, with the products that are away still in it.

use serde_json::{Value, json};

/// Seconds since the story began.
pub type Time = i64;
pub type End = Option<Time>;

#[derive(Debug, Clone, Default)]
pub struct Item {
    pub id: String,
    pub away: bool,
    pub pin: Option<(usize, End)>,
    pub hide: Option<End>,
    pub hold: Option<End>,
    /// The changes that last added it, placed it by name, pinned it, hid it, and held or released it.
    pub added: usize,
    pub placed: Option<usize>,
    pub pinned: Option<usize>,
    pub hidden: Option<usize>,
    pub held: Option<usize>,
    pub put_last: bool,
    /// How far from its end it is to be, where it cannot be there.
    pub owed: Option<usize>,
}

#[derive(Debug, Clone, Default)]
pub struct List {
    pub items: Vec<Item>,
    /// The change being made, its time, and the starts of the plans that are running.
    pub change: usize,
    pub now: Time,
    pub running: Vec<usize>,
    /// The products that those plans have removed.
    pub removed: Vec<String>,
}

pub fn lasts(end: End, now: Time) -> bool {
    end.is_none_or(|end| end > now)
}

impl List {
    pub fn members(&self) -> Vec<String> {
        self.items.iter().filter(|it| !it.away).map(|it| it.id.clone()).collect()
    }

    pub fn get(&self, id: &str) -> Option<&Item> {
        self.items.iter().find(|it| it.id == id)
    }

    pub fn rank(&self, id: &str) -> Option<usize> {
        self.members().iter().position(|member| member == id)
    }

    pub fn edit(&mut self, ids: &[String], edit: impl FnMut(&mut Item)) {
        self.items.iter_mut().filter(|it| ids.contains(&it.id)).for_each(edit);
    }

    pub fn is_by_running_plan(&self, change: Option<usize>) -> bool {
        change.is_some_and(|change| change != self.change && self.running.contains(&change))
    }

    pub fn remove(&mut self, ids: &[String]) {
        self.items.retain(|it| !ids.contains(&it.id));
    }

    /// Puts products at a place, and makes members of those that are none.
    pub fn place(&mut self, ids: &[String], to: &Value) {
        let topmost = ids.iter().filter_map(|id| self.rank(id)).min().unwrap_or(0) as i64;
        let block = self.take(ids);
        let (others, anchor) = (self.members().len(), |side| self.rank(to[side].as_str()?));
        let rank = (anchor("before").or(anchor("after").map(|rank| rank + 1)).map(|it| it as i64))
            .or(to["position"].as_i64().map(|position| position - 1))
            .or(to["by"].as_i64().map(|distance| topmost + distance))
            .unwrap_or(if to == "top" { 0 } else { i64::MAX });
        let rank = rank.clamp(0, others as i64) as usize;
        let at = if rank == 0 && to != "bottom" { 0 } else { self.slot(rank) };
        self.items.splice(at..at, block);
        self.mark_placed(ids, rank == others && (rank > 0 || to == "bottom"));
    }

    /// Puts products at the ranks that they have in another order.
    pub fn land(&mut self, ids: &[String], like: &[String]) {
        let ranked: Vec<_> = like.iter().enumerate().filter(|(_, id)| ids.contains(id)).collect();
        let block = self.take(&Vec::from_iter(ranked.iter().map(|(_, id)| id.to_string())));
        for ((rank, _), item) in ranked.iter().zip(block) {
            self.items.insert(self.slot(*rank), item);
        }
        let size = self.members().len();
        for (rank, id) in ranked {
            self.mark_placed(std::slice::from_ref(id), rank > 0 && rank + 1 >= size);
        }
    }

    pub fn swap(&mut self, ids: &[String]) {
        let [a, b] = [0, 1].map(|n| self.items.iter().position(|it| it.id == ids[n]).unwrap());
        self.items.swap(a, b);
        for id in ids {
            self.mark_placed(std::slice::from_ref(id), self.members().last() == Some(id));
        }
    }

    /// Puts members at these ranks, each with the away products that directly follow it.
    pub fn carry(&mut self, places: &[(usize, String)]) {
        let group = |list: &mut Self, id: &String| {
            let start = list.items.iter().position(|it| it.id == *id).unwrap();
            let away = list.items[start + 1..].iter().take_while(|it| it.away).count();
            Vec::from_iter(list.items.drain(start..=start + away))
        };
        let groups: Vec<_> = places.iter().map(|(rank, id)| (*rank, group(self, id))).collect();
        for (rank, group) in groups {
            let at = self.slot(rank);
            self.items.splice(at..at, group);
        }
    }

    pub fn arrange(&mut self, ids: &[String]) {
        self.carry(&Vec::from_iter(ids.iter().cloned().enumerate()));
        self.mark_placed(ids, false);
    }

    /// Takes the order of a sorted list. What that lacks goes last, and the fixed members stay.
    pub fn sort_like(&mut self, sorted: &List) {
        let staying = self.fit(self.fixed());
        let place = |id: &String| sorted.items.iter().position(|it| it.id == *id);
        self.items.sort_by_key(|it| place(&it.id).unwrap_or(usize::MAX));
        self.carry(&staying);
    }

    /// Takes another list's order. Each fixed member takes its rank in the list that `source` gives.
    pub fn restore_like<'a>(&mut self, like: &List, source: impl Fn(&Item) -> &'a List) {
        let place = |id: &String| like.items.iter().position(|it| it.id == *id);
        self.items.sort_by_key(|it| place(&it.id).unwrap_or(usize::MAX));
        let rank = |item: &Item| {
            let (rank, size) = (source(item).rank(&item.id)?, source(item).members().len());
            Some(if item.put_last {
                (self.members().len() + rank).saturating_sub(size)
            } else {
                rank
            })
        };
        let item = |id: &String| self.get(id).unwrap();
        let mut places = Vec::from_iter(
            self.fixed().into_iter().map(|(own, id)| (rank(item(&id)).unwrap_or(own), id)),
        );
        places.sort_by_key(|(rank, id)| (*rank, !self.is_by_running_plan(item(id).placed)));
        self.carry(&self.squeeze(places));
    }

    pub fn hold(&mut self, ids: &[String], until: End) {
        let last =
            Vec::from_iter(self.members().into_iter().rev().take_while(|id| ids.contains(id)));
        let (fixed, change) = (self.fixed(), self.change);
        self.edit(ids, |it| {
            if !it.away && fixed.iter().all(|(_, id)| *id != it.id) {
                (it.owed, it.put_last) = (None, it.put_last && last.contains(&it.id));
            }
            (it.hold, it.held) = (Some(until), Some(change));
        });
    }

    /// Products that are away return to their places, and others go to one end.
    pub fn join(&mut self, ids: &[String], end: &str) {
        self.around_fixed(|list| {
            let (back, new): (Vec<_>, Vec<_>) =
                ids.iter().cloned().partition(|id| list.get(id).is_some_and(|it| it.away));
            let unfixed = Vec::from_iter(
                back.iter().filter(|id| !list.is_fixed(list.get(id).unwrap())).cloned(),
            );
            list.edit(&unfixed, |it| it.owed = None);
            list.edit(&back, |it| it.away = false);
            list.place(&new, &json!(end));
            list.edit(&new, |it| it.put_last = false);
            let change = list.change;
            list.edit(ids, |it| it.added = change);
        });
    }

    /// After `edit`, each fixed member is at its position again, or as near as there is room.
    pub fn around_fixed(&mut self, edit: impl FnOnce(&mut Self)) {
        let stayers = self.note_owed();
        edit(self);
        let (mut sequence, mut returned): (Vec<_>, Vec<_>) =
            self.note_owed().into_iter().partition(|id| stayers.contains(id));
        // Those put last come after the others, and a returning one yields to one that stayed.
        let claim = |id: &String| match self.get(id).unwrap() {
            Item { put_last: true, owed, .. } => 1_000 - owed.unwrap(),
            Item { owed, .. } => owed.unwrap(),
        };
        returned.sort_by_key(claim);
        let mut at = 0;
        for id in returned {
            let is_ahead = |other: &&String| {
                claim(other) < claim(&id) + usize::from(!self.get(&id).unwrap().put_last)
            };
            at += sequence[at..].iter().take_while(is_ahead).count() + 1;
            sequence.insert(at - 1, id);
        }

        let (size, places) = (
            self.members().len(),
            self.fit(sequence.iter().map(|id| (claim(id), id.clone())).collect()),
        );
        let moving = places.iter().zip(self.fixed()).filter(|(wanted, now)| *wanted != now);
        let (ranks, moving): (Vec<_>, Vec<_>) = moving.map(|(wanted, _)| wanted.clone()).unzip();
        for (rank, item) in ranks.into_iter().zip(self.take(&moving)) {
            self.items.insert(self.slot(rank), item);
        }
        for (rank, id) in places {
            self.edit(&[id], |it| {
                it.owed =
                    it.owed.filter(|owed| *owed > if it.put_last { size - 1 - rank } else { rank });
            });
        }
    }

    /// Keeps the sequence, with each at its rank or the next that is free, and those put last at the end.
    fn fit(&self, mut places: Vec<(usize, String)>) -> Vec<(usize, String)> {
        places
            .iter_mut()
            .filter(|(_, id)| self.get(id).unwrap().put_last)
            .for_each(|it| it.0 = 1_000);
        self.squeeze(places)
    }

    fn squeeze(&self, mut places: Vec<(usize, String)>) -> Vec<(usize, String)> {
        (1..places.len()).for_each(|n| places[n].0 = places[n].0.max(places[n - 1].0 + 1));
        let room = (0..self.members().len()).rev();
        places.iter_mut().rev().zip(room).for_each(|((rank, _), most)| *rank = most.min(*rank));
        places
    }

    fn fixed(&self) -> Vec<(usize, String)> {
        let members = self.items.iter().filter(|it| !it.away).enumerate();
        members
            .filter(|(_, it)| self.is_fixed(it))
            .map(|(rank, it)| (rank, it.id.clone()))
            .collect()
    }

    pub fn is_fixed(&self, item: &Item) -> bool {
        item.hold.is_some_and(|end| lasts(end, self.now)) || self.is_by_running_plan(item.placed)
    }

    fn note_owed(&mut self) -> Vec<String> {
        let (fixed, size) = (self.fixed(), self.members().len());
        for (rank, id) in &fixed {
            self.edit(std::slice::from_ref(id), |it| {
                it.owed.get_or_insert(if it.put_last { size - 1 - rank } else { *rank });
            });
        }
        fixed.into_iter().map(|(_, id)| id).collect()
    }

    /// Where in `items` the member of this rank is.
    fn slot(&self, rank: usize) -> usize {
        let mut members = self.items.iter().enumerate().filter(|(_, it)| !it.away);
        members.nth(rank).map_or(self.items.len(), |(at, _)| at)
    }

    fn take(&mut self, ids: &[String]) -> Vec<Item> {
        let as_member = |id: &String| match self.get(id).cloned() {
            Some(item) if !item.away => item,
            other => Item {
                id: id.clone(),
                away: false,
                added: self.change,
                ..other.unwrap_or_default()
            },
        };
        let block = ids.iter().map(as_member).collect();
        self.remove(ids);
        block
    }

    fn mark_placed(&mut self, ids: &[String], put_last: bool) {
        let change = self.change;
        self.edit(ids, |it| (it.placed, it.put_last, it.owed) = (Some(change), put_last, None));
    }
}
