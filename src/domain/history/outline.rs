//! Which of a category's recent changes stand, and which of them a replay has to read.
//!
//! An outline has only a small heading for each change. That is enough to pass over a recipe's runs, which
//! are most of history: a run matters only if a person placed something before the next one.

use std::{collections::HashMap, ops::Range};

use uuid::Uuid;

use super::reversals::{Flips, Reversals, Undo};
use crate::domain::{Action, Source, Version};

/// A replay reads changes in batches, each of at most this many changes or about this many rows.
const BATCH_CHANGES: usize = 500;
const BATCH_ROWS: usize = 20_000;

#[derive(Debug, Clone)]
pub struct Heading {
    pub version: Version,
    pub id: Uuid,
    pub source: Source,
    pub undo: Option<Undo>,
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
    pub reversals: Reversals,
    /// Each plan's starts, oldest first. Only a test has several.
    plan_starts: HashMap<Uuid, Vec<Version>>,
    /// The ends of the plans that were running before the first heading.
    earlier_plans: EndedPlans,
    /// The originals that are being taken back or redone.
    targets: Flips,
}

impl Outline {
    /// `headings` are oldest first. `earlier_plans` has the plans that started before them.
    pub fn new(headings: Vec<Heading>, earlier_plans: EndedPlans) -> Self {
        let mut plan_starts = HashMap::<_, Vec<_>>::new();
        for (plan, start) in headings.iter().filter_map(|it| Some((it.started_plan()?, it.version)))
        {
            plan_starts.entry(plan).or_default().push(start);
        }
        let reversals = headings.iter().filter_map(|heading| heading.undo.clone()).collect();
        Self { headings, reversals, plan_starts, earlier_plans, targets: Flips::new() }
    }

    pub fn heading(&self, version: Version) -> Option<&Heading> {
        self.headings
            .binary_search_by_key(&version, |it| it.version)
            .ok()
            .map(|at| &self.headings[at])
    }

    /// Flips these originals as of version `now`.
    pub fn reverse(&mut self, flips: Flips, now: Version) {
        self.reversals.note(Undo { version: now, of: now, listed: Some(flips.clone()) });
        self.targets = flips;
    }

    pub fn targets(&self) -> &Flips {
        &self.targets
    }

    /// The headings of the targets, oldest first.
    pub fn originals(&self) -> impl Iterator<Item = &Heading> {
        self.targets.keys().filter_map(|original| self.heading(*original))
    }

    /// Whether a change will be in effect. One that takes another back never is.
    pub fn stands(&self, index: usize) -> bool {
        self.was_in_effect(index, Version(i64::MAX))
    }

    /// Whether a change was in effect at a later version. What a plan did after its start ends with it.
    pub fn was_in_effect(&self, index: usize, at: Version) -> bool {
        let heading = &self.headings[index];
        let end = heading.followed_plan().and_then(|plan| self.end_of(plan, heading.version));
        heading.undo.is_none()
            && self.reversals.stood(heading.version, at)
            && end.is_none_or(|end| end > at)
    }

    /// Whether a change would be in effect after the `pending` flips.
    pub fn would_stand(&self, heading: &Heading, pending: &Flips) -> bool {
        let goes_on = |plan| match self.start_of(plan, heading.version) {
            Some(start) => self.reversals.stands(start, pending),
            None => !self.has_ended(plan, heading.version),
        };
        heading.undo.is_none()
            && self.reversals.stands(heading.version, pending)
            && heading.followed_plan().is_none_or(goes_on)
    }

    /// Whether a change has been in effect all along, and will stay so.
    pub fn is_unbroken(&self, index: usize) -> bool {
        self.stands(index) && self.reversals.last_flip(self.headings[index].version).is_none()
    }

    /// The plans that started before a version and were taken back after it, and do not stand.
    pub fn ended_plans_after(&self, version: Version) -> EndedPlans {
        let plans = self.earlier_plans.keys().chain(self.plan_starts.keys());
        let ends = plans.filter_map(|&plan| Some((plan, self.end_of(plan, version.previous())?)));
        ends.filter(|(_, end)| *end > version).collect()
    }

    /// Whether a plan's latest start up to a version has been taken back, then or since.
    pub fn has_ended(&self, plan: Uuid, at: Version) -> bool {
        self.end_of(plan, at).is_some()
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

    fn start_of(&self, plan: Uuid, at: Version) -> Option<Version> {
        let starts = self.plan_starts.get(&plan)?;
        starts[..starts.partition_point(|start| *start <= at)].last().copied()
    }

    fn end_of(&self, plan: Uuid, at: Version) -> Option<Version> {
        match self.start_of(plan, at) {
            Some(start) if self.reversals.stands(start, &Flips::new()) => None,
            Some(start) => self.reversals.last_flip(start),
            None => self.earlier_plans.get(&plan).copied(),
        }
    }
}

impl Heading {
    pub fn started_plan(&self) -> Option<Uuid> {
        self.plan.filter(|_| self.source == Source::PlanStart)
    }

    /// A plan may, by its later runs.
    pub fn may_order_all(&self) -> bool {
        self.sorts || self.source == Source::PlanStart
    }

    /// A category that an import made stays when that is undone.
    pub fn has_own_settings(&self) -> bool {
        self.actions.contains(&Action::Settings) && self.source != Source::Import
    }

    fn followed_plan(&self) -> Option<Uuid> {
        self.plan.filter(|_| self.source != Source::PlanStart)
    }
    /// Whether its products are in its rows, and not in its request.
    pub fn is_replayed_from_rows(&self) -> bool {
        let is_from_source =
            matches!(self.source, Source::Import | Source::Rule) || self.source.is_shop();
        self.undo.is_none() && (self.is_format_1 || is_from_source)
    }

    /// Whether what it leaves after the next run depends on the order that the last run gave.
    fn depends_on_order(&self, stands: bool) -> bool {
        let places = self.actions.iter().any(|action| action.places() || *action == Action::Hold);
        match self.source {
            _ if self.undo.is_some() => false,
            // These go around the fixed members, whatever the order of the rest.
            Source::Rule | Source::ProductDeletion => self.sorts,
            source if source.is_shop() => self.sorts,
            _ if !stands => self.actions.contains(&Action::Remove),
            source => source == Source::PlanStart || self.sorts || places,
        }
    }
}
