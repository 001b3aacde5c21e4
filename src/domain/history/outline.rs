//! Which of a category's recent changes stand, and which of them a replay has to read.
//!
//! An outline has only a small heading for each change. That is enough to pass over a recipe's runs, which
//! are most of history: a run matters only if a person placed something before the next one.

use std::{collections::HashMap, ops::Range};

use uuid::Uuid;

use crate::domain::{Action, Source, Version};

/// A replay reads changes in batches, each of at most this many changes or about this many rows.
const BATCH_CHANGES: usize = 500;
const BATCH_ROWS: usize = 20_000;

#[derive(Debug, Clone)]
pub struct Heading {
    pub version: Version,
    pub id: Uuid,
    pub source: Source,
    pub undoes: Option<Uuid>,
    pub plan: Option<Uuid>,
    pub actions: Vec<Action>,
    /// Whether a job made it by running a recipe, and so it does nothing else.
    pub is_run: bool,
    /// Whether it has a step that orders every member.
    pub sorts: bool,
    /// Whether it is of hash format 1, which has no requests.
    pub is_format_1: bool,
    /// How many rows it has. A run's are not counted.
    pub rows: usize,
}

/// The version at which each plan was last taken back, for those that do not stand.
pub type EndedPlans = HashMap<Uuid, Version>;

/// A category's changes from some version on.
pub struct Outline {
    pub headings: Vec<Heading>,
    indexes: HashMap<Uuid, usize>,
    /// For each change: the index of the original that it undoes or redoes, or else its own; and whether
    /// that stood right after it. `None` where the original is from before the outline.
    origins: Vec<Option<(usize, bool)>>,
    /// For each original that has been taken back, the versions that did so or redid it, and with what result.
    reversals: HashMap<usize, Vec<(Version, bool)>>,
    ended_plans: EndedPlans,
    /// The originals that are being taken back or redone.
    targets: Vec<usize>,
}

impl Outline {
    /// `headings` are oldest first. `ended_plans` has the plans that started before them.
    pub fn new(headings: Vec<Heading>, ended_plans: EndedPlans) -> Self {
        let (indexes, reversals) = Default::default();
        let mut outline = Self {
            headings: vec![],
            indexes,
            origins: vec![],
            reversals,
            ended_plans,
            targets: vec![],
        };
        for (index, heading) in headings.into_iter().enumerate() {
            let origin = match heading.undoes {
                None => Some((index, true)),
                Some(undone) => {
                    outline.origin_of(undone).map(|(original, stood)| (original, !stood))
                }
            };
            if let Some((original, stands)) = origin.filter(|_| heading.undoes.is_some()) {
                outline.note_reversal(original, heading.version, stands);
            }
            outline.indexes.insert(heading.id, index);
            outline.origins.push(origin);
            outline.headings.push(heading);
        }
        outline
    }

    /// The change that this one undoes or redoes, or else this one itself; and whether that stood after it.
    pub fn original(&self, id: Uuid) -> Option<(&Heading, bool)> {
        self.origin_of(id).map(|(index, stood)| (&self.headings[index], stood))
    }

    /// The version just before the last change that made, undid or redid this one's original.
    pub fn before_last_reversal(&self, id: Uuid) -> Option<Version> {
        let (index, _) = self.origin_of(id)?;
        let last = self.reversals.get(&index).and_then(|all| all.last());
        Some(last.map_or(self.headings[index].version, |(version, _)| *version).previous())
    }

    /// Takes a change back as of version `now`. Returns false if that has been done already.
    pub fn reverse(&mut self, id: Uuid, now: Version) -> bool {
        let origin = self.origin_of(id).filter(|&(index, stood)| self.stood(index, now) == stood);
        if let Some((index, stood)) = origin {
            self.note_reversal(index, now, !stood);
            self.targets.push(index);
        }
        origin.is_some()
    }

    pub fn targets(&self) -> &[usize] {
        &self.targets
    }

    /// Whether a change will be in effect. One that takes another back never is.
    pub fn stands(&self, index: usize) -> bool {
        self.was_in_effect(index, Version(i64::MAX))
    }

    /// Whether a change was in effect at a later version. What a plan did after its start ends with it.
    pub fn was_in_effect(&self, index: usize, at: Version) -> bool {
        let Heading { undoes, plan, source, .. } = &self.headings[index];
        let end =
            plan.filter(|_| *source != Source::PlanStart).and_then(|it| self.ended_plans.get(&it));
        undoes.is_none() && self.stood(index, at) && end.is_none_or(|end| *end > at)
    }

    /// Whether a change has been in effect all along, and will stay so.
    pub fn is_unbroken(&self, index: usize) -> bool {
        self.stands(index) && !self.reversals.contains_key(&index)
    }

    /// The plans that do not stand, of those that were taken back after a version.
    pub fn ended_plans_after(&self, version: Version) -> EndedPlans {
        self.ended_plans
            .iter()
            .filter(|(_, end)| **end > version)
            .map(|(plan, end)| (*plan, *end))
            .collect()
    }

    pub fn has_ended(&self, plan: Uuid) -> bool {
        self.ended_plans.contains_key(&plan)
    }

    /// The last change to settings after this index that stands.
    pub fn later_settings(&self, index: usize) -> Option<&Heading> {
        let has_settings = |it: &usize| self.headings[*it].actions.contains(&Action::Settings);
        let later = (index + 1..self.headings.len()).rev().filter(has_settings);
        later.into_iter().find(|&it| self.stands(it)).map(|it| &self.headings[it])
    }

    /// For each change, whether a replay has to read it: all but the runs that leave no trace.
    pub fn needed(&self) -> Vec<bool> {
        let (mut needed, mut is_superseded) = (vec![true; self.headings.len()], false);
        for (index, heading) in self.headings.iter().enumerate().rev() {
            if heading.is_run {
                needed[index] = self.stands(index) && !is_superseded;
                is_superseded |= self.stands(index);
            } else if heading.depends_on_order(self.stands(index)) {
                is_superseded = false;
            }
        }
        needed
    }

    /// The versions whose orders a replay has to read.
    pub fn orders_to_read(&self) -> Vec<Version> {
        let needed = self.headings.iter().zip(self.needed()).enumerate();
        let sorts = needed.filter(|(index, (heading, is_needed))| {
            *is_needed && heading.sorts && self.stands(*index)
        });
        sorts.map(|(_, (heading, _))| heading.version).collect()
    }

    /// The indexes in batches, so that a replay's memory does not grow with the history that it reads.
    pub fn batches(&self, needed: &[bool]) -> Vec<Range<usize>> {
        let (mut batches, mut start, mut changes, mut rows) = (Vec::new(), 0, 0, 0);
        for (index, heading) in self.headings.iter().enumerate() {
            changes += usize::from(needed[index]);
            rows += if heading.is_replayed_from_rows() { heading.rows } else { 0 };
            if changes >= BATCH_CHANGES || rows >= BATCH_ROWS || index + 1 == self.headings.len() {
                batches.push(start..index + 1);
                (start, changes, rows) = (index + 1, 0, 0);
            }
        }
        batches
    }

    fn origin_of(&self, id: Uuid) -> Option<(usize, bool)> {
        self.origins[*self.indexes.get(&id)?]
    }

    fn stood(&self, index: usize, at: Version) -> bool {
        let reversals = self.reversals.get(&index).into_iter().flatten();
        reversals.rev().find(|(version, _)| *version <= at).is_none_or(|(_, stands)| *stands)
    }

    fn note_reversal(&mut self, original: usize, version: Version, stands: bool) {
        self.reversals.entry(original).or_default().push((version, stands));
        if let Heading { plan: Some(plan), source: Source::PlanStart, .. } = self.headings[original]
        {
            self.ended_plans.remove(&plan);
            self.ended_plans.extend((!stands).then_some((plan, version)));
        }
    }
}

impl Heading {
    /// Whether its products are in its rows, and not in its request.
    pub fn is_replayed_from_rows(&self) -> bool {
        let is_from_source = matches!(self.source, Source::Import | Source::Shopify | Source::Rule);
        self.undoes.is_none() && (self.is_format_1 || is_from_source)
    }

    /// Whether what it leaves after the next run depends on the order that the last run gave.
    fn depends_on_order(&self, stands: bool) -> bool {
        let places = self.actions.iter().any(|action| action.places() || *action == Action::Hold);
        match self.source {
            _ if self.undoes.is_some() => false,
            // These go around the fixed members, whatever the order of the rest.
            Source::Rule | Source::Shopify | Source::ProductDeletion => self.sorts,
            _ if !stands => self.actions.contains(&Action::Remove),
            source => source == Source::PlanStart || self.sorts || places,
        }
    }
}
