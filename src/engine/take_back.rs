//! Taking a change back.

use std::collections::HashSet;

use uuid::Uuid;

use super::{Transaction, conflicts::conflict};
use crate::{
    compute::compute,
    error::Result,
    mirror::view::View,
    ranking::{
        Action, Cause, Change, Entry, Member, Settings, Source,
        history::undo::{self, Reversal},
    },
    refusal::{Code, refuse},
    store::{
        changes, history, members,
        products::{self, Among},
    },
};

/// What to do about products that a later change acted on.
#[derive(Clone, Copy, PartialEq)]
pub enum Later {
    Refuse,
    Leave,
}

impl Transaction<'_> {
    /// Records the reverse of a change's record in one category.
    pub async fn reverse(&mut self, cause: &Cause, mut change: Change, later: Later) -> Result<()> {
        change.entries.retain(|entry| entry.actions().any(Action::curates));
        let (db, id, strict) = (&self.db, &change.category, later == Later::Refuse);
        let cancelled = undo::cancelled(
            change.version,
            &changes::undoings_after(db, id, change.version).await?,
        );
        if cancelled.contains(&change.cause.id) {
            if strict {
                refuse!(
                    Conflict,
                    "change {} is undone already; undo that undo to redo it",
                    change.cause.id
                );
            }
            return Ok(());
        }

        let former = self.former_stretch(&change).await?;
        let mut named: Vec<_> = former.iter().map(|member| member.product.clone()).collect();
        named.extend(
            change
                .entries
                .iter()
                .filter(|entry| entry.old_score.is_none())
                .map(|entry| entry.product.clone()),
        );
        // Past a batch, the later rows are likely fewer than the names.
        let among = (named.len() <= crate::store::BATCH).then_some(&named[..]);
        let mut touches =
            history::touches(db, id, change.version, among, &Action::CURATING, None).await?;
        touches.retain(|touch| !cancelled.contains(&touch.change));
        let removed = change.entries.iter().filter(|entry| entry.new_score.is_none());
        let removed: Vec<_> = removed.map(|entry| entry.product.clone()).collect();
        let among = if change.cause.source == Source::ProductDeletion {
            Among::AllEver
        } else {
            Among::Current
        };
        let catalog = products::availability(db, &removed, among).await?;
        let reversal = Reversal {
            entries: &change.entries,
            former: &former,
            later: &touches,
            catalog: &catalog,
            now: self.now,
        };

        if strict {
            if let Some(touch) = reversal.conflict() {
                return Err(conflict(touch, "undo that first").into());
            }
            if let Some(product) = removed.iter().find(|product| !catalog.contains_key(product)) {
                let detail = format!("product {product:?} has since been deleted from the catalog");
                return Err(Code::Conflict.because(detail).with("product", product).into());
            }
        }
        let settings = self.former_settings(&change, &cancelled).await?;
        named.extend(members::pinned(db, id).await?);
        let mut draft = self.draft(id, Some(named)).await?;
        let taken_pins = compute(draft.named(), || reversal.apply(&mut draft))?;
        if let Some(mut refusal) = taken_pins.into_iter().next().filter(|_| strict) {
            refusal.code = Code::Conflict;
            return Err(refusal.into());
        }

        let deleted = settings.as_ref().unwrap_or(&self.category_or_deleted(id)?.settings).deleted;
        match (deleted && draft.size() > 0, strict, &settings) {
            (false, ..) => self.record(cause, id, draft, settings).await.map(drop),
            (true, false, _) => Ok(()),
            (true, true, None) => {
                refuse!(Conflict, "category {id:?} has since been deleted; undo that first")
            }
            (true, true, Some(_)) => {
                refuse!(Conflict, "products have since been added to {id:?}; undo that first")
            }
        }
    }

    async fn former_stretch(&self, change: &Change) -> Result<Vec<Member>> {
        let scores = || change.entries.iter().filter_map(|entry: &Entry| entry.old_score);
        let Some((highest, lowest)) = scores().max().zip(scores().min()) else { return Ok(vec![]) };
        let category = self.category_or_deleted(&change.category)?.clone();
        let view = View { version: change.version.previous(), ..View::current(category) };
        Ok(view.in_postgres(&self.db).stretch(highest, lowest).await?)
    }

    /// The settings to go back to, if the change replaced them. An import's categories stay.
    async fn former_settings(
        &self,
        change: &Change,
        cancelled: &HashSet<Uuid>,
    ) -> Result<Option<Settings>> {
        let (db, id) = (&self.db, &change.category);
        let Some(settings) =
            change.settings.clone().filter(|_| change.cause.source != Source::Import)
        else {
            return Ok(None);
        };
        let later = changes::settings_after(db, id, change.version).await?;
        if let Some(Change { cause, at, .. }) =
            later.iter().find(|later| !cancelled.contains(&later.cause.id))
        {
            refuse!(
                Conflict,
                "{} changed the settings of {id:?} at {at:?}; undo that first",
                cause.actor.name
            );
        }
        let former = changes::settings_at(db, id, change.version.previous()).await?;
        Ok(Some(former.unwrap_or(Settings { deleted: true, ..settings })))
    }
}
