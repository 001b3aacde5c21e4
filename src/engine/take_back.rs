//! Reverses a change, for both an undo and a plan's end.

use futures_util::try_join;

use super::{Transaction, conflicts::conflict};
use crate::{
    compute::compute,
    domain::{
        Action, Cause, Change, Settings, Source, history::past::RecentHistory, order::draft::Draft,
    },
    error::Result,
    refusal::refuse,
    store::{changes, past},
};

#[derive(Clone, Copy, PartialEq)]
pub enum TakeBack {
    /// An undo is refused if it would override someone's later edit.
    Undo,
    /// A plan's end is never refused.
    PlanEnd,
}

/// The original change's cause, and whether that change is now in force, as it is after an undo of an undo.
pub struct TakeBackResult {
    pub of: Cause,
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
        let (id, past) = (&record.category, self.past(record).await?);
        let outcome =
            TakeBackResult { of: past.root().cause.clone(), stands: past.root_will_be_active() };
        match (past.is_done_already(), how) {
            (true, TakeBack::PlanEnd) => return Ok(outcome),
            (true, TakeBack::Undo) => {
                refuse!(Conflict::AlreadyUndone =>
                    "change {} is undone already; undo that undo to redo it", record.cause.id)
            }
            (false, TakeBack::Undo) if let Some(touch) = past.conflict() => {
                return Err(conflict(&touch, "undo that first").into());
            }
            (false, _) => {}
        }

        let products = past.products();
        let former = past::states(self, id, past.start(), &products);
        let (mut draft, former) =
            try_join!(self.draft(id, Some(products.clone())), async { Ok(former.await?) })?;
        compute(products.len(), || past.replay(&mut draft, &former, self.now))?;
        self.restore_availability(&mut draft, &past, how).await?;

        let settings = self.settings_without(&past).await?;
        if settings.as_ref().unwrap_or(&self.category_or_deleted(id)?.settings).deleted
            && draft.size() > 0
        {
            match (how, &settings) {
                (TakeBack::PlanEnd, _) => draft.clear()?,
                (_, None) => {
                    refuse!(Conflict::CategoryDeleted { category: id } =>
                        "category {id:?} has since been deleted; undo that first")
                }
                (_, Some(_)) => {
                    refuse!(Conflict::ProductsAdded { category: id } =>
                        "products have since been added to {id:?}; undo that first")
                }
            }
        }
        self.record(cause, id, draft, settings).await?;
        Ok(outcome)
    }

    /// Loads the changes from `record` on, and goes further back while any of them reverses an earlier one.
    async fn past(&self, record: &Change) -> Result<RecentHistory> {
        let id = &record.category;
        let mut versions = record.version..self.category_or_deleted(id)?.version.next();
        let mut changes = Vec::new();
        loop {
            changes.splice(..0, past::changes(self, id, versions.clone()).await?);
            let missing = RecentHistory::missing(&changes);
            if missing.is_empty() {
                return Ok(compute(changes.len(), || {
                    RecentHistory::new(changes, record.cause.id)
                })?);
            }
            let earliest = past::earliest(self, id, &missing).await?;
            let Some(earliest) = earliest.filter(|earliest| *earliest < versions.start) else {
                refuse!(Internal, "the history of {id:?} is not whole; run `endcap verify`")
            };
            versions = earliest..versions.start;
        }
    }

    /// Gives returning members their current availability, and drops or refuses those deleted from the catalog.
    async fn restore_availability(
        &self,
        draft: &mut Draft,
        past: &RecentHistory,
        how: TakeBack,
    ) -> Result<()> {
        let returning = draft.returning();
        let catalog = self.lock_availability(&returning).await?;
        // A dry run has not restored the deleted product to the catalog, so it is not found there.
        let is_revived = self.is_dry_run() && past.root().cause.source == Source::ProductDeletion;
        let named = past.named();
        for product in &returning {
            match catalog.get(product) {
                Some(&now) => draft.alter(product, |state| state.availability = now)?,
                None if is_revived => {}
                None if how == TakeBack::Undo && named.contains(product) => {
                    refuse!(Conflict::ProductDeleted { product } =>
                        "product {product:?} has since been deleted from the catalog");
                }
                None => draft.remove_deleted(product)?,
            }
        }
        Ok(())
    }

    /// The settings that the category would have without the change; `None` if the change did not affect them.
    async fn settings_without(&self, past: &RecentHistory) -> Result<Option<Settings>> {
        if !past.alters_settings() {
            return Ok(None);
        }
        let id = &past.root().category;
        if let Some(Change { cause, at, .. }) = past.later_settings() {
            let actor = &cause.actor.name;
            refuse!(Conflict { actor, at, action: Action::Settings, category: id } =>
                "{actor} changed the settings of {id:?} at {at:?}; undo that first");
        }
        let nonexistent =
            Settings { deleted: true, ..self.category_or_deleted(id)?.settings.clone() };
        let former = changes::settings_at(self, id, past.start()).await?;
        Ok(past.settings().cloned().or(former).or(Some(nonexistent)))
    }
}
