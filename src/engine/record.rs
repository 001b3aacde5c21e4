//! From operations to rows.

use std::sync::Arc;

use super::{Transaction, prefetch::Prefetched, transaction::Locked};
use crate::{
    compute::compute,
    domain::{
        Action, CategoryId, Cause, Change, Lane, Member, ProductId, Settings, Slot, Source,
        history::chain,
        order::draft::{Draft, DraftKind, MissingData, ResolvedDraft},
    },
    error::Result,
    mirror::{
        order::OrderReader,
        view::{View, no_category},
    },
    refusal::{Code, refuse},
    store::{BATCH, categories, changes, history, members},
};

type Located = (Vec<(usize, Member)>, Vec<(usize, Slot)>);

impl Transaction<'_> {
    /// A draft that knows these products, as far as they are members. `None` names every member.
    pub async fn draft(&self, id: &CategoryId, named: Option<Vec<ProductId>>) -> Result<Draft> {
        let view = self.view(id)?;
        let (version, size) = (view.version.next(), view.category.size);
        let running = self.locked[id].after.running.clone();
        let (located, neighbours) = match named {
            _ if size == 0 => Default::default(),
            // One pass over the category costs less than looking up much of it.
            Some(named) if named.len() <= BATCH.max(size / 4) => self.locate(&view, named).await?,
            _ => (members::all(&self.db, id).await?.into_iter().enumerate().collect(), vec![]),
        };
        let mut draft = compute(located.len(), || Draft::new(version, size, located));
        draft.learn_ranks(neighbours);
        Ok(draft.with_running_plans(running))
    }

    /// Those of the products that are members, and any others that came along, each with its rank.
    async fn locate(&self, view: &View, mut named: Vec<ProductId>) -> Result<Located> {
        named.sort_unstable();
        named.dedup();
        let (id, stores) = (&view.category.id, (&self.db, &self.engine.mirror));
        let prefetched = match &self.locked[id].prefetched {
            prefetched if prefetched.knows(&named) => prefetched,
            _ => &Prefetched::read(stores, id, &named, &[]).await?,
        };
        let (members, slots) =
            (prefetched.members(&named), prefetched.slots(view.category.stamp()));
        let rank = |member: &Member| slots.iter().find(|(_, slot)| slot.1 == member.score);
        let ranks: Option<Vec<_>> = members.iter().map(|member| Some(rank(member)?.0)).collect();
        let located = match ranks {
            Some(ranks) => ranks.into_iter().zip(members).collect(),
            None => self.order(id, view).locate(members).await?,
        };
        Ok((located, slots.to_vec()))
    }

    /// Writes a draft, and new settings if given, as the category's next version. Returns `None`
    /// if they alter nothing. A dry run writes nothing.
    pub async fn record(
        &mut self,
        cause: &Cause,
        id: &CategoryId,
        mut draft: Draft,
        settings: Option<Settings>,
    ) -> Result<Option<Arc<Change>>> {
        let (version, request) = (draft.version(), draft.request());
        let (kind, must_be_recorded) = (draft.kind(), draft.must_be_recorded());
        let ResolvedDraft { entries, size, crowded } = self.resolve(id, draft).await?;
        // A plan's end is never refused; the next pull puts its members right.
        if !matches!(cause.source, Source::Shopify | Source::PlanEnd)
            && (entries.iter().any(|entry| entry.old_score.is_none() || entry.new_score.is_none())
                || settings.as_ref().is_some_and(|settings| settings.deleted))
        {
            self.check_members_editable(id)?;
        }
        if let Some(settings) = &settings {
            self.check_rules(id, settings).await?;
        }
        let revision = self.revision();
        let locked = self.locked.get_mut(id).expect("a settled category is locked");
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
        if self.context.dry_run {
            return Ok(Some(change));
        }

        let after = &mut locked.after;
        let head = compute(change.entries.len(), || change.hash(after.head));
        (after.version, after.head, after.size) = (version, head, size);
        after.settings = change.settings.clone().unwrap_or_else(|| after.settings.clone());
        // Or else Redis's first catch-up would look at every write to products that there has been.
        if after.revision == 0 {
            after.revision = revision.unwrap_or_default();
        }
        match kind {
            DraftKind::Plain => {}
            DraftKind::Temporary => after.running.push(version),
            DraftKind::Reverses(start) => after.running.retain(|running| *running != start),
        }
        changes::append(&self.db, &change, head).await?;
        history::append(&self.db, &change, &crowded).await?;
        categories::save(&self.db, after, self.now).await?;
        (locked.saved, locked.prefetched) = (locked.after.clone(), Prefetched::default());

        let brings_details = change.entries.iter().any(|entry| entry.action == Action::Add);
        let is_plain = version == locked.before.version.next()
            && change.entries.len() <= BATCH
            && change.settings.is_none()
            && !brings_details;
        locked.plain = is_plain.then(|| change.clone());
        locked.crowded |= !crowded.is_empty();
        self.rows += change.entries.len();
        Ok(Some(change))
    }

    /// Refuses if it is the shop that decides which products this category has.
    pub fn check_members_editable(&self, id: &CategoryId) -> Result<()> {
        let category = self.category_or_deleted(id)?;
        if category.collection.is_none() {
            return Ok(());
        }
        let detail = format!(
            "“{}” is a Shopify collection, so the shop decides which products it has; add, remove or delete in Shopify, or hide a product here",
            category.settings.name
        );
        Err(Code::ShopDecides.because(detail).with("category", id).into())
    }

    /// From now on, a plan's start is like any other change, whether or not it stands.
    pub fn stop_running(&mut self, start: &Change) {
        if let Some(locked) = self.locked.get_mut(&start.category) {
            locked.after.running.retain(|running| *running != start.version);
        }
    }

    /// The category with the changes recorded so far.
    fn view(&self, id: &CategoryId) -> Result<View> {
        let Locked { saved, .. } = self.locked.get(id).ok_or_else(|| no_category(id))?;
        Ok(View::current(saved.clone()))
    }

    /// Redis knows nothing of this transaction's own changes.
    fn order<'a>(&'a self, id: &CategoryId, view: &'a View) -> OrderReader<'a> {
        match self.locked[id].before.version == view.version {
            true => self.engine.mirror.order(&self.db, view),
            false => OrderReader::in_postgres(&self.db, view),
        }
    }

    /// Feeds a draft the neighbours that it asks for, until it has its scores.
    async fn resolve(&self, id: &CategoryId, mut draft: Draft) -> Result<ResolvedDraft> {
        let view = self.view(id)?;
        let order = self.order(id, &view);
        loop {
            let need = match compute(draft.named(), || draft.resolve()) {
                Ok(settled) => return Ok(settled),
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
                    let members = members::find(&self.db, id, &products).await?;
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
