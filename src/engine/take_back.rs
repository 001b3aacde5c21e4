//! Records the reverse of changes, for an undo, a plan's end and a collection's return.

use super::{Scope, Transaction, replaying::Window};
use crate::{
    domain::{
        CategoryId, Cause, Change, ProductId, Settings, Source, Step, Version,
        history::{replay::Findings, reversals::Flips},
        order::draft::Draft,
    },
    error::{Error, Result},
    refusal::refuse,
    store::{checkpoints, past_orders::PastOrders, rankings},
};

impl Transaction {
    /// Takes back a plan's start in one locked category, unless that is undone already. This is never refused.
    pub async fn end_plan(
        &mut self,
        cause: &Cause,
        start: &Change,
        note: Option<Step>,
    ) -> Result<()> {
        let id = &start.category;
        let mut window =
            self.window(id, &[start.version], usize::MAX).await?.expect("it has no limit");
        let flips = window.outline.reversals.flips_to_undo(start.version, &Flips::new());
        if !flips.is_empty() {
            window.outline.reverse(flips, self.category_or_deleted(id)?.version.next());
            let orders = self.past_orders(id, &window.outline).await?;
            self.take_back(cause, id, (&mut window, orders), None, note).await?;
        }
        Ok(())
    }

    /// Takes back the deletion of a locked category. Its recipe stays out if that can no longer be set.
    pub async fn undelete_category(&mut self, cause: &Cause, deletion: &Change) -> Result<()> {
        let id = &deletion.category;
        let category = self.category_or_deleted(id)?;
        let (next, mut settings) =
            (category.version.next(), Settings { deleted: false, ..category.settings.clone() });
        match self.check_rules(id, &settings).await {
            Err(Error::Refused(_)) => settings.recipe = None,
            checked => checked?,
        }
        let mut window =
            self.window(id, &[deletion.version], usize::MAX).await?.expect("it has no limit");
        let flips = window.outline.reversals.flips_to_undo(deletion.version, &Flips::new());
        window.outline.reverse(flips, next);
        let orders = self.past_orders(id, &window.outline).await?;
        let cause = Cause { undoes: Some(deletion.cause.id), ..cause.clone() };
        self.take_back(&cause, id, (&mut window, orders), Some(settings), None).await
    }

    /// Loads the whole category as it would be without these starts of plans, now or at a past version.
    pub async fn draft_without(
        &self,
        id: &CategoryId,
        starts: &[Version],
        at: Option<Version>,
    ) -> Result<Draft> {
        let Some(mut window) = self.window(id, starts, usize::MAX).await? else {
            return self.draft(id, Scope::Everything, vec![]).await;
        };
        let flips = starts.iter().map(|start| (*start, false)).collect();
        window.outline.reverse(flips, self.category(id)?.version.next());
        window.outline.headings.retain(|heading| at.is_none_or(|at| heading.version <= at));
        let orders = self.past_orders(id, &window.outline).await?;
        let (mut draft, findings) = self.replay(id, &mut window, orders, Scope::Everything).await?;
        if at.is_none() {
            self.restore_availability(&mut draft, &findings, false).await?;
        }
        Ok(draft)
    }

    /// Records the category without the window's targets, and with these settings if given.
    pub(super) async fn take_back(
        &mut self,
        cause: &Cause,
        id: &CategoryId,
        (window, orders): (&mut Window, PastOrders),
        settings: Option<Settings>,
        note: Option<Step>,
    ) -> Result<()> {
        let is_undo = cause.source == Source::Undo;
        let (mut draft, findings) = self.replay(id, window, orders, Scope::Named).await?;
        let mut kept = self.restore_availability(&mut draft, &findings, is_undo).await?;
        kept.retain(|product| findings.taken_by_rule.contains(product));
        if !kept.is_empty() {
            draft.mark_kept(&kept)?;
            draft.note(Step::Keep { products: kept });
        }
        note.into_iter().for_each(|step| draft.note(step));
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

        let originals = Vec::from_iter(window.outline.originals());
        if let Some(first) = originals.iter().find(|it| it.may_order_all()) {
            let runs_again =
                originals.iter().any(|it| it.may_order_all() && it.source != Source::Recipe);
            rankings::forget(self, id, first.version, runs_again).await?;
        }
        if let Some(first) = originals.first() {
            checkpoints::invalidate(self, id, first.version).await?;
        }
        if let Some(checkpoint) = &findings.checkpoint {
            checkpoints::save(self, id, checkpoint, &self.category_or_deleted(id)?.running).await?;
        }
        Ok(())
    }

    /// Gives returning products their current availability, and drops or refuses those deleted from the
    /// catalog. Returns the ones that are members again.
    async fn restore_availability(
        &self,
        draft: &mut Draft,
        findings: &Findings,
        is_undo: bool,
    ) -> Result<Vec<ProductId>> {
        let (mut returning, mut deleted) = (draft.returning(), Vec::new());
        let catalog = self.lock_availability(&returning).await?;
        for product in &returning {
            match catalog.get(product).copied().or_else(|| self.revived(product)) {
                Some(now) => draft.alter(product, |state| state.availability = now)?,
                None if is_undo && findings.named.contains_key(product) => {
                    refuse!(Conflict::ProductDeleted { product, version: findings.named[product] } =>
                        "product {product:?} has since been deleted from the catalog");
                }
                None => deleted.push(product.clone()),
            }
        }
        draft.remove_deleted(deleted)?;
        returning.retain(|product| draft.state(product).is_some());
        Ok(returning)
    }
}
