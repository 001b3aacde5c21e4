//! Reads the history that a [`Replay`] needs, and no more.
//!
//! After a few simple changes, it names only their products, and winds the present order back by their
//! rows. Otherwise it names the whole category, starts from a snapshot, and streams the changes.

use std::collections::HashSet;

use futures_util::try_join;

use super::{Scope, Transaction};
use crate::{
    compute::compute,
    domain::{
        Action, CategoryId, Change, ProductId, Step, Version,
        history::{
            outline::{Heading, Outline},
            replay::{Checkpoint, Findings, Replay},
        },
        order::draft::Draft,
    },
    error::Result,
    store::{
        categories::Category,
        checkpoints, members, past,
        past_orders::{self, PastOrders},
    },
};

/// Winding back keeps all its changes in memory, so it is for no more rows than this.
const MAX_REWOUND_ROWS: usize = 20_000;
/// After going back this often for a change that a later one takes back, a checkpoint is worth its cost.
const MAX_REWOUND_LINKS: usize = 4;

/// The changes that a replay goes through, and where it starts.
pub struct Window {
    pub outline: Outline,
    checkpoint: Option<Checkpoint>,
    links: usize,
}

impl Transaction {
    /// Outlines the changes that a replay of these versions goes through. Returns `None` if there are more than `limit`.
    pub(super) async fn window(
        &self,
        id: &CategoryId,
        versions: &[Version],
        limit: usize,
    ) -> Result<Option<Window>> {
        let Some(&version) = versions.iter().min() else { return Ok(None) };
        let next = self.category_or_deleted(id)?.version.next();
        let (mut reach, later) = try_join!(
            past::reach(self, id, versions, true),
            past::headings(self, id, version..next, limit)
        )?;
        let mut checkpoint = None;
        if let Some(at) = reach.checkpoint {
            checkpoint = checkpoints::get(self, id, at).await?;
            if checkpoint.is_none() {
                reach = past::reach(self, id, versions, false).await?;
            }
        }
        let mut headings = past::headings(self, id, reach.start..version, limit).await?;
        headings.extend(later);
        let ended_plans = checkpoint.as_ref().map(|it| it.ended_plans.clone()).unwrap_or_default();
        let is_within_limit = headings.len() <= limit;
        Ok(is_within_limit.then(|| Window {
            outline: Outline::new(headings, ended_plans),
            checkpoint,
            links: reach.links,
        }))
    }

    /// Prepares to read the past orders that a replay needs.
    pub(super) async fn past_orders(
        &self,
        id: &CategoryId,
        outline: &Outline,
    ) -> Result<PastOrders> {
        let Category { size, away, .. } = self.category_or_deleted(id)?;
        Ok(PastOrders::at(self, id, size + away, &outline.orders_to_read()).await?)
    }

    /// Works out the category without the window's targets. The draft names at least what `scope` allows for.
    pub(super) async fn replay(
        &self,
        id: &CategoryId,
        window: &mut Window,
        mut orders: PastOrders,
        scope: Scope,
    ) -> Result<(Draft, Findings)> {
        let Window { outline, checkpoint, links } = window;
        let rows: usize = outline.headings.iter().map(|heading| heading.rows).sum();
        let is_short =
            checkpoint.is_none() && *links <= MAX_REWOUND_LINKS && rows <= MAX_REWOUND_ROWS;
        if is_short
            && scope < Scope::Everything
            && let Some(replayed) = self.replay_by_rewinding(id, outline).await?
        {
            return Ok(replayed);
        }

        let start = match checkpoint.take() {
            Some(checkpoint) => checkpoint,
            None => Checkpoint {
                snapshot: past_orders::snapshot(self, id, start(outline)).await?,
                ..Default::default()
            },
        };
        let mut draft = self.draft(id, Scope::Everything, vec![]).await?;
        let size = draft.named().max(start.snapshot.states.len());
        compute(size, || draft.reset(start.snapshot));
        let (mut replay, needed) = (Replay::new(outline, draft, start.disturbed), outline.needed());
        for batch in outline.batches(&needed) {
            let headings =
                || batch.clone().filter(|&it| needed[it]).map(|it| &outline.headings[it]);
            let with_rows = versions(headings().filter(|it| it.is_replayed_from_rows()));
            let mut changes =
                past::changes(self, id, &versions(headings()), &with_rows).await?.into_iter();
            for index in batch {
                let Some(change) = needed[index].then(|| changes.next()).flatten() else {
                    replay.skip();
                    continue;
                };
                let sorted = orders.next_if(self, change.version).await?;
                compute(size, || {
                    replay.save_checkpoint();
                    replay.apply(&change, sorted.as_ref())
                })?;
            }
        }
        Ok(compute(size, || replay.finish()))
    }

    /// Returns `None` if a sort or an absentee is involved, since rows alone do not say where those were.
    async fn replay_by_rewinding(
        &self,
        id: &CategoryId,
        outline: &Outline,
    ) -> Result<Option<(Draft, Findings)>> {
        let has_absentees = self.category_or_deleted(id)?.away > 0;
        let may_relink = |it: &Heading| has_absentees && it.actions.contains(&Action::Respace);
        if outline.headings.iter().any(|heading| heading.sorts || may_relink(heading)) {
            return Ok(None);
        }
        let all = versions(outline.headings.iter());
        let changes = past::changes(self, id, &all, &all).await?;
        let steps = changes.iter().map(Change::steps).collect::<Result<Vec<_>, _>>()?.concat();
        if steps.contains(&Step::Leave) {
            return Ok(None);
        }
        let products = self.products_of(id, &changes, &steps).await?;
        let former = async { Ok(past::states(self, id, start(outline), &products).await?) };
        let (mut draft, former) =
            try_join!(self.draft(id, Scope::Named, products.clone()), former)?;
        let Some(former) = former.filter(|_| !draft.names_absentees()) else { return Ok(None) };
        compute(products.len(), || {
            changes.iter().rev().for_each(|change| draft.rewind(&change.entries));
            draft.reset_states(&former);
            let mut replay = Replay::new(outline, draft, Default::default());
            changes.iter().try_for_each(|change| replay.apply(change, None))?;
            Ok(Some(replay.finish()))
        })
    }

    /// Every product that these changes touch or go around.
    async fn products_of(
        &self,
        id: &CategoryId,
        changes: &[Change],
        steps: &[Step],
    ) -> Result<Vec<ProductId>> {
        let entries = || changes.iter().flat_map(|change| &change.entries);
        let mut products: HashSet<_> = entries().map(|entry| entry.product.clone()).collect();
        let mut plans = self.category_or_deleted(id)?.running.clone();
        for step in steps {
            let subjects = step.subjects().into_iter().flat_map(|(_, all)| all);
            products.extend(subjects.chain(step.anchor()).cloned());
            if let Step::During { plans: then } = step {
                plans.extend(then);
            }
        }
        // A removed product that returns may have to be deleted again.
        if steps.iter().any(Step::goes_around)
            || entries().any(|entry| entry.action == Action::Remove)
        {
            plans.sort_unstable();
            plans.dedup();
            products.extend(members::fixed(self, id, &plans).await?);
        }
        Ok(Vec::from_iter(products))
    }
}

/// The version just before an outline.
fn start(outline: &Outline) -> Version {
    outline.headings[0].version.previous()
}

pub(super) fn versions<'a>(headings: impl Iterator<Item = &'a Heading>) -> Vec<Version> {
    headings.map(|heading| heading.version).collect()
}
