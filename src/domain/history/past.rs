//! Which recent changes are in effect, and which of them conflict with taking one back.

use std::collections::{HashMap, HashSet};

use uuid::Uuid;

use crate::{
    domain::{Action, Change, ProductId, Settings, Source, Step, Time, Version},
    refusal::{Refusal, refuse},
};

/// Something that a later change did to a product.
#[derive(Debug, Clone)]
pub struct LaterEdit {
    pub change: Uuid,
    pub version: Version,
    pub actor: String,
    pub at: Time,
    pub product: ProductId,
    pub actions: Vec<Action>,
}

/// A category's changes from some version on, including every change that one of them undoes.
pub struct RecentHistory {
    pub(super) records: Vec<ReplayRecord>,
    /// The index of the record to take back.
    target: usize,
}

pub(super) struct ReplayRecord {
    /// The change, with only its [`Action::CURATING`] entries.
    pub change: Change,
    pub steps: Vec<Step>,
    /// The index of the original change that this one undoes or redoes; otherwise its own.
    pub root: usize,
    /// Whether the root was in effect right after this change.
    pub root_active: bool,
}

impl RecentHistory {
    /// The ids of changes that these undo but do not include, which the caller must load too.
    pub fn missing(changes: &[Change]) -> Vec<Uuid> {
        let present: HashSet<_> = changes.iter().map(|change| change.cause.id).collect();
        let undone = changes.iter().filter_map(|change| change.cause.undoes);
        undone.filter(|id| !present.contains(id)).collect()
    }

    /// `changes` are oldest first, with none [missing](Self::missing).
    pub fn new(changes: Vec<Change>, target: Uuid) -> Result<Self, Refusal> {
        let (mut records, mut indexes) = (Vec::<ReplayRecord>::new(), HashMap::new());
        for (index, mut change) in changes.into_iter().enumerate() {
            let steps =
                change.request.take().map_or(Ok(vec![]), |json| serde_json::from_str(&json));
            let Ok(steps) = steps else {
                refuse!(CannotUndo::NewerRelease =>
                    "version {} was made by a newer Endcap; upgrade this one", change.version)
            };
            let undone = change.cause.undoes.map(|id| &records[indexes[&id]]);
            let (root, root_active) =
                undone.map_or((index, true), |it: &ReplayRecord| (it.root, !it.root_active));
            indexes.insert(change.cause.id, index);
            records.push(ReplayRecord { change, steps, root, root_active });
        }
        Ok(Self { records, target: indexes[&target] })
    }

    /// The version just before the first change.
    pub fn start(&self) -> Version {
        self.records[0].change.version.previous()
    }

    /// The original change that will be undone or redone: the target, or the one that it undid.
    pub fn root(&self) -> &Change {
        &self.root_record().change
    }

    pub fn root_will_be_active(&self) -> bool {
        !self.records[self.target].root_active
    }

    pub fn is_done_already(&self) -> bool {
        let root = self.records[self.target].root;
        let last = self.records.iter().rfind(|record| record.root == root);
        last.is_some_and(|last| last.root_active == self.root_will_be_active())
    }

    /// Every product that a replay needs to know.
    pub fn products(&self) -> Vec<ProductId> {
        let mut products = HashSet::new();
        for ReplayRecord { change, steps, .. } in &self.records {
            products.extend(change.entries.iter().map(|entry| &entry.product));
            for step in steps {
                products.extend(
                    step.subjects().into_iter().flat_map(|(_, all)| all).chain(step.anchor()),
                );
                products.extend(step.places().into_iter().flatten().map(|(product, _)| product));
            }
        }
        products.into_iter().cloned().collect()
    }

    /// The products that the root names.
    pub fn named(&self) -> HashSet<&ProductId> {
        self.root_record().named_products().into_iter().map(|(product, _)| product).collect()
    }

    /// The latest change in effect after the target that names one of the same products.
    pub fn conflict(&self) -> Option<LaterEdit> {
        let named = self.named();
        self.active_after(self.target).rev().find_map(|record| {
            let (product, action) =
                record.named_products().into_iter().find(|(it, _)| named.contains(it))?;
            let Change { cause, version, at, .. } = &record.change;
            let (actor, product) = (cause.actor.name.clone(), product.clone());
            Some(LaterEdit {
                change: cause.id,
                version: *version,
                actor,
                at: *at,
                product,
                actions: vec![action],
            })
        })
    }

    /// Whether the root's settings are undone or redone too. Categories that an import made stay.
    pub fn alters_settings(&self) -> bool {
        self.root().settings.is_some() && self.root().cause.source != Source::Import
    }

    /// The latest change to settings after the root that is still in effect.
    pub fn later_settings(&self) -> Option<&Change> {
        let later = self.active_after(self.records[self.target].root);
        later.map(|record| &record.change).rfind(|change| change.settings.is_some())
    }

    /// The latest settings among the changes that will be in effect.
    pub fn settings(&self) -> Option<&Settings> {
        let applies = |(record, is_active): &(&ReplayRecord, bool)| {
            *is_active || record.change.cause.source == Source::Import
        };
        let active = self.records.iter().zip(self.active()).filter(applies);
        active.filter_map(|(record, _)| record.change.settings.as_ref()).next_back()
    }

    /// For each record, whether it will be in effect. An undo itself never is.
    pub(super) fn active(&self) -> Vec<bool> {
        let mut active = vec![false; self.records.len()];
        self.records.iter().for_each(|record| active[record.root] = record.root_active);
        active[self.records[self.target].root] = self.root_will_be_active();
        active
    }

    fn active_after(&self, index: usize) -> impl DoubleEndedIterator<Item = &ReplayRecord> {
        let records = self.records.iter().zip(self.active()).skip(index + 1);
        records.filter_map(|(record, is_active)| is_active.then_some(record))
    }

    fn root_record(&self) -> &ReplayRecord {
        &self.records[self.records[self.target].root]
    }
}

impl ReplayRecord {
    /// Whether it must be replayed from its rows, as format 1 has no requests. Expiries are not.
    pub fn has_only_rows(&self) -> bool {
        self.change.format.is_none() && self.change.cause.source != Source::Expiry
    }

    fn named_products(&self) -> Vec<(&ProductId, Action)> {
        let change = &self.change;
        if self.has_only_rows()
            && change.cause.source != Source::Import
            && change.settings.is_none()
        {
            return change.entries.iter().map(|entry| (&entry.product, entry.action)).collect();
        }
        let subjects = self.steps.iter().filter_map(Step::subjects);
        subjects.flat_map(|(action, all)| all.into_iter().map(move |it| (it, action))).collect()
    }
}
