//! Writes a draft as a category's next change.

use std::sync::Arc;

use super::{Scope, Transaction, prefetch::Prefetched, transaction::Locked};
use crate::{
    auth::Permission,
    compute::compute,
    domain::{
        Action, CategoryId, Cause, Change, Lane, Settings, Source,
        history::chain,
        order::draft::{Draft, DraftKind, MissingData, ResolvedDraft},
        permission,
        permission::Edit,
    },
    error::Result,
    mirror::{
        order::OrderReader,
        view::{View, no_category},
    },
    refusal::refuse,
    store::{BATCH, categories::Category, changes, members},
};

impl Transaction {
    /// Writes a draft, and new settings if given, as the category's next version. Returns `None` if nothing
    /// changes. A dry run returns the change without writing it.
    pub async fn record(
        &mut self,
        cause: &Cause,
        id: &CategoryId,
        mut draft: Draft,
        settings: Option<Settings>,
    ) -> Result<Option<Arc<Change>>> {
        let (version, request) = (draft.version(), draft.request());
        let (kind, must_be_recorded) = (draft.kind(), draft.must_be_recorded());
        let reversed = draft.reversed().to_vec();
        let ResolvedDraft { entries, size, more_away, crowded } = self.resolve(id, draft).await?;
        let alters_members =
            entries.iter().any(|entry| entry.old_score.is_some() != entry.new_score.is_some())
                || settings.as_ref().is_some_and(|settings| settings.deleted);
        self.check_rights(id, cause.source, settings.as_ref())?;
        self.authorize(id, cause.source, if alters_members { Edit::Members } else { Edit::Order })?;
        if let Some(settings) = &settings {
            self.check_rules(id, settings).await?;
        }
        let (revision, is_dry_run) = (self.revision(), self.is_dry_run());
        let locked = self.locked.get_mut(id).expect("a drafted category is locked");
        let settings = settings.filter(|settings| *settings != locked.after.settings);
        if entries.is_empty() && settings.is_none() && !must_be_recorded {
            return Ok(None);
        }
        assert_eq!(
            version,
            locked.after.version.next(),
            "a draft is recorded before the next is made"
        );
        let change = Arc::new(Change {
            category: id.clone(),
            version,
            at: self.now.max(locked.after.next_moment()),
            format: Some(chain::FORMAT),
            cause: cause.clone(),
            request,
            settings,
            entries,
        });
        self.receipt.add(&change);
        // A dry run's later reads will not see this change, so the locked category must not advance.
        if is_dry_run {
            return Ok(Some(change));
        }

        let after = &mut locked.after;
        let head = compute(change.entries.len(), || change.hash(after.head));
        (after.version, after.head, after.size) = (version, head, size);
        after.away = after.away.saturating_add_signed(more_away);
        after.settings = change.settings.clone().unwrap_or_else(|| after.settings.clone());
        // Left at 0, the revision would make Redis's first catch-up scan every product write ever made.
        if after.revision == 0 {
            after.revision = revision.unwrap_or_default();
        }
        match kind {
            DraftKind::Plain => {}
            DraftKind::Temporary => after.running.push(version),
            DraftKind::Reversal => after.running.retain(|start| !reversed.contains(start)),
        }
        after.mark_written(self.now);
        (locked.saved, locked.prefetched) = (locked.after.clone(), Prefetched::default());
        let fits_one_script = version == locked.before.version.next()
            && change.entries.len() <= BATCH
            && change.settings.is_none();
        locked.only_change = fits_one_script.then(|| change.clone());
        let added = change.entries.iter().filter(|entry| entry.action == Action::Add);
        locked.add_stale_cards(added.map(|entry| entry.product.clone()));

        changes::write(self, &change, &crowded, &self.locked[id].saved).await?;
        self.is_crowded |= !crowded.is_empty();
        self.rows += change.entries.len();
        Ok(Some(change))
    }

    /// Checks that this source may make this kind of edit. Every change passes through here as it is recorded.
    pub fn authorize(&self, id: &CategoryId, source: Source, edit: Edit) -> Result<()> {
        let Category { settings, collection, .. } = self.category_or_deleted(id)?;
        Ok(permission::check(source, edit, id, settings, collection.as_deref())?)
    }

    /// Stock follows its product into every category, so a feed needs no right to any.
    fn check_rights(
        &self,
        id: &CategoryId,
        source: Source,
        settings: Option<&Settings>,
    ) -> Result<()> {
        if source == Source::Catalog {
            return Ok(self.rights.require(Permission::WriteProducts)?);
        }
        let is_deleted = self.category_or_deleted(id)?.settings.deleted;
        let creates_or_deletes = settings.is_some_and(|settings| settings.deleted != is_deleted);
        self.rights.require(if creates_or_deletes {
            Permission::ManageShop
        } else {
            Permission::Curate
        })?;
        Ok(self.rights.check_categories([id])?)
    }

    /// Records the deletion of a category and the removal of all its members. Its history stays.
    pub async fn delete_category(&mut self, cause: &Cause, id: &CategoryId) -> Result<()> {
        let settings = Settings { deleted: true, ..self.category_or_deleted(id)?.settings.clone() };
        let mut draft = self.draft(id, Scope::Everything, vec![]).await?;
        compute(draft.named(), || draft.clear());
        self.record(cause, id, draft, Some(settings)).await.map(drop)
    }

    /// Says whether a plan's start is among its category's running plans, or counts as an ordinary change.
    pub fn set_running(&mut self, start: &Change, is_running: bool) {
        if let Some(locked) = self.locked.get_mut(&start.category) {
            locked.after.running.retain(|running| *running != start.version);
            locked.after.running.extend(is_running.then_some(start.version));
        }
    }

    /// A view of the category that includes this transaction's changes so far.
    pub(super) fn view(&self, id: &CategoryId) -> Result<View> {
        let Locked { saved, .. } = self.locked.get(id).ok_or_else(|| no_category(id))?;
        Ok(View::current(saved.clone()))
    }

    /// Reads from Postgres once this transaction has changed the category, as Redis cannot have that change.
    pub(super) fn order<'a>(&'a self, id: &CategoryId, view: &'a View) -> OrderReader<'a> {
        match self.locked[id].before.version == view.version {
            true => self.mirror.order(self, view),
            false => OrderReader::in_postgres(self, view),
        }
    }

    /// Fetches the neighbours that a draft asks for, until it can assign its scores.
    async fn resolve(&self, id: &CategoryId, mut draft: Draft) -> Result<ResolvedDraft> {
        let view = self.view(id)?;
        let order = self.order(id, &view);
        loop {
            let need = match compute(draft.named(), || draft.resolve()) {
                Ok(resolved) => return Ok(resolved),
                Err(need) => need,
            };
            let complete = match need {
                MissingData::Ranks(ranks) => {
                    let slots = order.at(Lane::Curated, &ranks).await?;
                    let complete = slots.len() == ranks.len();
                    draft.learn_ranks(ranks.into_iter().zip(slots));
                    complete
                }
                MissingData::States(products) => {
                    let members = members::find(self, id, &products).await?;
                    let complete = members.len() == products.len();
                    draft.learn_states(members);
                    complete
                }
            };
            if !complete {
                refuse!(Internal, "the stores disagree on {id:?}; run `endcap verify`");
            }
        }
    }
}
