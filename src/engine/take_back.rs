//! Reverses a change, for both an undo and a plan's end.

use uuid::Uuid;

use super::{Scope, Transaction, conflicts::conflict};
use crate::{
    domain::{
        Action, CategoryId, Cause, Change, ProductId, Settings, Source, Step, Time,
        history::{
            outline::{Heading, Outline},
            replay::Findings,
        },
        order::draft::Draft,
    },
    error::Result,
    refusal::{Refusal, refusal, refuse},
    store::{changes, checkpoints, origins, rankings},
};

/// An undo locks its category while it replays what came after, so that must be quick.
const MAX_LATER_CHANGES: usize = 50_000;
/// How many rows it may read to rebuild past orders: this many, or so many for each member.
const MAX_ROWS: usize = 750_000;
const MAX_ROWS_PER_MEMBER: usize = 75;

#[derive(Clone, Copy, PartialEq)]
pub enum TakeBack {
    /// An undo is refused if it would override someone's later edit.
    Undo,
    /// A plan's end is never refused.
    PlanEnd,
    /// Someone ends a plan that was to run until this time, or for good.
    EarlyEnd(Option<Time>),
}

/// The plan that the original change started, and whether that change now stands, as after an undo of an undo.
pub struct TakeBackResult {
    pub plan: Option<Uuid>,
    pub stands: bool,
}

impl Transaction {
    /// Records the reverse of a change in one locked category.
    pub async fn take_back(
        &mut self,
        cause: &Cause,
        record: &Change,
        how: TakeBack,
    ) -> Result<TakeBackResult> {
        let (id, target, is_undo) = (&record.category, record.cause.id, how == TakeBack::Undo);
        let limit = if is_undo { MAX_LATER_CHANGES } else { usize::MAX };
        let mut window = self
            .window(id, record.version, limit)
            .await?
            .ok_or_else(|| too_old(MAX_LATER_CHANGES, "changes"))?;
        let Some((original, stood)) =
            window.outline.original(target).map(|(it, stood)| (it.clone(), stood))
        else {
            refuse!(Internal, "the history of {id:?} is not whole; run `endcap verify`")
        };
        let outcome = TakeBackResult {
            plan: original.plan.filter(|_| original.source == Source::PlanStart),
            stands: !stood,
        };
        let settings_before = window.outline.before_last_reversal(target);
        match window.outline.reverse(target, self.category_or_deleted(id)?.version.next()) {
            false if is_undo => refuse!(Conflict::AlreadyUndone =>
                "change {target} is undone already; undo that undo to redo it"),
            false => return Ok(outcome),
            true => {}
        }
        let orders = self.past_orders(id, &window.outline).await?;
        let max_rows = MAX_ROWS.max(MAX_ROWS_PER_MEMBER * self.category_or_deleted(id)?.size);
        if is_undo && orders.cost > max_rows {
            return Err(too_old(max_rows, "rows of sorts and recipe runs").into());
        }

        let (mut draft, findings) = self.replay(id, &mut window, orders, Scope::Named).await?;
        if let Some(later) =
            findings.conflict.as_ref().filter(|it| is_undo && it.version > record.version)
        {
            return Err(conflict(later, "undo that first").into());
        }
        let returning =
            self.restore_availability(&mut draft, &original, &findings, is_undo).await?;
        if original.source == Source::Rule && stood && !returning.is_empty() {
            draft.mark_kept(&returning)?;
            draft.note(Step::Keep { products: returning });
        }
        if let TakeBack::EarlyEnd(until) = how {
            draft.note(Step::EndEarly { until });
        }
        // A category that an import made stays.
        let mut settings = None;
        if original.actions.contains(&Action::Settings) && original.source != Source::Import {
            self.check_later_settings(id, &window.outline).await?;
            let nonexistent =
                Settings { deleted: true, ..self.category_or_deleted(id)?.settings.clone() };
            settings = Some(
                changes::settings_at(self, id, settings_before.unwrap_or_default())
                    .await?
                    .unwrap_or(nonexistent),
            );
        }
        if settings.as_ref().unwrap_or(&self.category_or_deleted(id)?.settings).deleted
            && draft.size() > 0
        {
            match settings {
                _ if !is_undo => draft.clear(),
                None => refuse!(Conflict::CategoryDeleted { category: id } =>
                    "category {id:?} has since been deleted; undo that first"),
                Some(_) => refuse!(Conflict::ProductsAdded { category: id } =>
                    "products have since been added to {id:?}; undo that first"),
            }
        }

        self.record(cause, id, draft, settings).await?;
        if original.sorts || original.source == Source::PlanStart {
            rankings::forget(self, id, original.version, original.source != Source::Recipe).await?;
        }
        checkpoints::invalidate(self, id, original.version).await?;
        if let Some(checkpoint) = &findings.checkpoint {
            checkpoints::save(self, id, checkpoint, &self.category_or_deleted(id)?.running).await?;
        }
        Ok(outcome)
    }

    /// Loads the whole category as it would be without these starts of plans. It is for a preview.
    pub async fn draft_without(&self, id: &CategoryId, starts: &[&Change]) -> Result<Draft> {
        let window = match starts.iter().map(|start| start.version).min() {
            Some(first) => self.window(id, first, usize::MAX).await?,
            None => None,
        };
        let Some(mut window) = window else {
            return self.draft(id, Scope::Everything, vec![]).await;
        };
        for start in starts {
            window.outline.reverse(start.cause.id, self.category(id)?.version.next());
        }
        let orders = self.past_orders(id, &window.outline).await?;
        let (mut draft, findings) = self.replay(id, &mut window, orders, Scope::Everything).await?;
        self.restore_availability(&mut draft, &window.outline.headings[0], &findings, false)
            .await?;
        Ok(draft)
    }

    /// Gives returning products their current availability, and drops or refuses those deleted from the
    /// catalog. Returns the ones that are members again.
    async fn restore_availability(
        &self,
        draft: &mut Draft,
        original: &Heading,
        findings: &Findings,
        is_undo: bool,
    ) -> Result<Vec<ProductId>> {
        let (mut returning, mut deleted) = (draft.returning(), Vec::new());
        let catalog = self.lock_availability(&returning).await?;
        // A dry run has not restored the deleted product to the catalog, so it is not found there.
        let is_revived = is_undo && self.is_dry_run() && original.source == Source::ProductDeletion;
        for product in &returning {
            match catalog.get(product) {
                Some(&now) => draft.alter(product, |state| state.availability = now)?,
                None if is_revived => {}
                None if is_undo && findings.named.contains(product) => {
                    refuse!(Conflict::ProductDeleted { product } =>
                        "product {product:?} has since been deleted from the catalog");
                }
                None => deleted.push(product.clone()),
            }
        }
        draft.remove_deleted(deleted)?;
        returning.retain(|product| draft.state(product).is_some());
        Ok(returning)
    }

    async fn check_later_settings(&self, id: &CategoryId, outline: &Outline) -> Result<()> {
        let Some(later) = outline.later_settings(outline.targets()[0]) else { return Ok(()) };
        let Change { cause, at, .. } =
            origins::at_versions(self, id, &[later.version]).await?.remove(0);
        let actor = cause.actor.name;
        refuse!(Conflict { actor, at, action: Action::Settings, category: id } =>
            "{actor} changed the settings of {id:?} at {at:?}; undo that first")
    }
}

fn too_old(limit: usize, what: &str) -> Refusal {
    refusal!(LimitExceeded::TooOld { limit } =>
        "an undo reaches back over at most {limit} {what} in a category, and this change is older; make the change that you want instead")
}
