//! Undoes changes in a category, unless that would override someone's later edit.

use std::collections::HashMap;

use uuid::Uuid;

use super::{Transaction, conflicts::conflict, replaying::versions};
use crate::{
    domain::{
        Action, CategoryId, Cause, Change, Settings, Version,
        history::{
            change::LaterEdit,
            obstacles::{Obstacle, Obstacles},
            outline::{Heading, Outline},
            reversals::Selection,
        },
    },
    error::{Error, Result},
    refusal::{Code, Refusal, RefusalCause, refusal},
    store::{changes, origins, past, plans},
};

/// An undo locks its category while it replays what came after, so that must be quick.
const MAX_LATER_CHANGES: usize = 50_000;
/// How many rows it may read to rebuild past orders: this many, or so many for each member.
const MAX_ROWS: usize = 750_000;
const MAX_ROWS_PER_MEMBER: usize = 75;
/// How many changes are read at once in the search for obstacles.
const BATCH: usize = 500;

/// What came of undoing changes. Those that were undone already are in no list.
#[derive(Default)]
pub struct Undone {
    pub changes: Vec<Uuid>,
    /// If there are any, the write must be rolled back.
    pub conflicts: Vec<(Uuid, Refusal)>,
    /// The plans whose starts it took back or put back, each with whether that now stands.
    pub plans: Vec<(Uuid, bool)>,
}

impl Transaction {
    /// Undoes these records of one locked category, which come newest first, as one change.
    pub async fn undo(
        &mut self,
        cause: &Cause,
        records: &[Change],
        undone: &mut Undone,
    ) -> Result<()> {
        let (id, targets) =
            (&records[0].category, Vec::from_iter(records.iter().map(|it| it.version)));
        let id_of = |version| records[targets.partition_point(|it| *it > version)].cause.id;
        let window = self.window(id, &targets, MAX_LATER_CHANGES).await?;
        let mut window = window.ok_or_else(|| too_old(MAX_LATER_CHANGES, "changes"))?;
        let (selection, outcomes) = self.obstacles(id, &window.outline, &targets).await?.select();
        undone.changes.extend(outcomes.iter().map(|(change, _)| id_of(*change)));
        let blocked = Vec::from_iter(
            outcomes.into_iter().filter_map(|(change, it)| Some((id_of(change), it?))),
        );
        undone.conflicts.extend(self.explain(id, blocked).await?);
        for (start, refusal) in self.past_periods(&window.outline, &selection).await? {
            undone.conflicts.push((id_of(selection.through[&start]), refusal));
        }
        let Some(first) = selection.first().filter(|_| undone.conflicts.is_empty()) else {
            return Ok(());
        };

        let (outline, category) = (&mut window.outline, self.category_or_deleted(id)?);
        let step = outline.reversals.step(first, &selection.flips);
        let settings = self.settings_before(id, outline, &selection).await?;
        outline.reverse(selection.flips.clone(), category.version.next());
        let orders = self.past_orders(id, outline).await?;
        let max_rows = MAX_ROWS.max(MAX_ROWS_PER_MEMBER * category.size);
        if orders.cost > max_rows {
            return Err(too_old(max_rows, "rows of sorts and recipe runs").into());
        }

        let cause = Cause { undoes: Some(id_of(first)), ..cause.clone() };
        match self.take_back(&cause, id, (&mut window, orders), settings, step).await {
            Err(Error::Refused(refusal)) if refusal.code != Code::Internal => {
                let culprits = culprits(&window.outline, &refusal).into_iter();
                undone
                    .conflicts
                    .extend(culprits.map(|it| (id_of(selection.through[&it]), refusal.clone())));
            }
            taken => taken?,
        }
        let plan = |it: &Heading| Some((it.started_plan()?, selection.flips[&it.version]));
        undone.plans.extend(window.outline.originals().filter_map(plan));
        Ok(())
    }

    async fn obstacles<'a>(
        &self,
        id: &CategoryId,
        outline: &'a Outline,
        targets: &'a [Version],
    ) -> Result<Obstacles<'a>> {
        let mut obstacles = Obstacles::new(outline, targets);
        for batch in obstacles.to_read().chunks(BATCH) {
            let with_rows = versions(batch.iter().copied().filter(|it| it.is_format_1));
            for change in
                past::changes(self, id, &versions(batch.iter().copied()), &with_rows).await?
            {
                obstacles.read(&change)?;
            }
        }
        Ok(obstacles)
    }

    /// Refuses to put back a test's past periods, which would then be on for good and spoil the others.
    async fn past_periods(
        &self,
        outline: &Outline,
        selection: &Selection,
    ) -> Result<Vec<(Version, Refusal)>> {
        let mut refused = Vec::new();
        for (&start, _) in selection.flips.iter().filter(|(_, stands)| **stands) {
            let plan = outline.heading(start).and_then(Heading::started_plan);
            if let Some(test) = plans::test(self, plan).await? {
                refused.push((start, refusal!(Conflict::TestSwitch { plan: test.id } =>
                    "that ended a period of the test {:?}; to keep its order, publish its steps as a new plan", test.name)));
            }
        }
        Ok(refused)
    }

    async fn explain(
        &self,
        id: &CategoryId,
        blocked: Vec<(Uuid, Obstacle)>,
    ) -> Result<Vec<(Uuid, Refusal)>> {
        let later = origins::at_versions(
            self,
            id,
            &Vec::from_iter(blocked.iter().map(|(_, it)| it.version)),
        )
        .await?;
        let later: HashMap<_, _> = later.iter().map(|change| (change.version, change)).collect();
        let mut explained = Vec::new();
        for (blocked, Obstacle { version, product, action, is_redone }) in blocked {
            let advice = match is_redone {
                true => "this would redo that, so leave out the undo of it",
                false => "undo that first",
            };
            let Change { cause, at, .. } = later[&version];
            let (change, plan, at) = (cause.id, cause.plan, *at);
            let actor = self.maker(&cause.actor.name, plan).await?;
            let refusal = match product {
                Some(product) => conflict(
                    &LaterEdit { change, version, actor, plan, at, product, actions: vec![action] },
                    advice,
                ),
                None => refusal!(Conflict { actor, at, action, change } =>
                    "{actor} changed the settings of {id:?} at {at:?}; {advice}"),
            };
            explained.push((blocked, refusal.with("category", id)));
        }
        Ok(explained)
    }

    /// The settings from before the selected changes, if any of those altered them.
    async fn settings_before(
        &self,
        id: &CategoryId,
        outline: &Outline,
        selection: &Selection,
    ) -> Result<Option<Settings>> {
        let has_settings =
            |it: &&Version| outline.heading(**it).is_some_and(Heading::has_own_settings);
        let last_flips = selection
            .flips
            .keys()
            .filter(has_settings)
            .map(|&it| outline.reversals.last_flip(it).unwrap_or(it));
        let Some(first) = last_flips.min() else { return Ok(None) };
        let nonexistent =
            Settings { deleted: true, ..self.category_or_deleted(id)?.settings.clone() };
        Ok(Some(changes::settings_at(self, id, first.previous()).await?.unwrap_or(nonexistent)))
    }
}

/// The originals that a refusal of their reversal is about, or all of them if it does not tell.
fn culprits(outline: &Outline, refusal: &Refusal) -> Vec<Version> {
    let is_about = |original: &&Heading| match (refusal.code, refusal.cause) {
        (_, Some(RefusalCause::ProductDeleted)) => refusal.facts["version"] == original.version.0,
        (_, Some(RefusalCause::CategoryDeleted)) => true,
        (Code::ShopDecides, _) => {
            original.actions.iter().any(|it| matches!(it, Action::Add | Action::Remove))
        }
        _ => original.has_own_settings(),
    };
    let found = versions(outline.originals().filter(is_about));
    if found.is_empty() { versions(outline.originals()) } else { found }
}

fn too_old(limit: usize, what: &str) -> Refusal {
    refusal!(LimitExceeded::TooOld { limit } =>
        "an undo reaches back over at most {limit} {what} in a category, and this change is older; restore the category to an earlier time instead")
}
