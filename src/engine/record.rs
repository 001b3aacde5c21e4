//! From operations to rows.

use std::sync::Arc;

use futures_util::try_join;

use super::Write;
use crate::{
    error::Result,
    mirror::view::{View, no_category},
    ranking::{
        Action, CategoryId, Lane, ProductId, Settings,
        history::chain::Change,
        order::draft::{Draft, Need, Settled},
    },
    refusal::refuse,
    service::compute,
    store::{BATCH, categories, changes, history, members},
};

impl Write<'_> {
    /// A draft that knows these products, as far as they are members. `None` names every member.
    pub async fn draft(&self, id: &CategoryId, named: Option<Vec<ProductId>>) -> Result<Draft> {
        let view = self.view(id)?;
        let size = view.category.size;
        let located = match named {
            _ if size == 0 => vec![],
            // One pass over the category costs less than looking up much of it.
            Some(mut named) if named.len() <= BATCH.max(size / 4) => {
                named.sort_unstable();
                named.dedup();
                let members = members::find(&self.db, id, &named).await?;
                self.service.order(&self.db, &view).locate(members).await?
            }
            _ => members::all(&self.db, id).await?.into_iter().enumerate().collect(),
        };
        Ok(compute(located.len(), || Draft::new(size, located)))
    }

    /// Writes a draft, and new settings if given, as the category's next version. Returns `None`
    /// if they alter nothing. A dry run writes nothing. At most once for each category.
    pub async fn record(
        &mut self,
        id: &CategoryId,
        draft: Draft,
        settings: Option<Settings>,
    ) -> Result<Option<Arc<Change>>> {
        let Settled { entries, size, crowded } = self.settle(id, draft).await?;
        let locked = self.locked.get_mut(id).expect("a settled category is locked");
        let settings = settings.filter(|settings| *settings != locked.after.settings);
        if entries.is_empty() && settings.is_none() {
            return Ok(None);
        }
        let (category, cause) = (id.clone(), self.cause.clone());
        let version = locked.after.version.next();
        let change = Arc::new(Change { category, version, at: self.now, cause, settings, entries });
        self.receipt.add(&change);
        if self.intent.dry_run {
            return Ok(Some(change));
        }

        let after = &mut locked.after;
        let head = compute(change.entries.len(), || change.hash(after.head));
        (after.version, after.head, after.size) = (version, head, size);
        after.settings = change.settings.clone().unwrap_or_else(|| after.settings.clone());
        try_join!(
            changes::append(&self.db, &change, head),
            history::append(&self.db, &change, &crowded),
            categories::save(&self.db, after, self.now)
        )?;

        let brings_details = change.entries.iter().any(|entry| entry.action == Action::Add);
        let is_plain =
            change.entries.len() <= BATCH && change.settings.is_none() && !brings_details;
        locked.change = is_plain.then(|| change.clone());
        locked.crowded = !crowded.is_empty();
        self.rows += change.entries.len();
        Ok(Some(change))
    }

    /// The category as it was locked, which is what Redis may hold.
    fn view(&self, id: &CategoryId) -> Result<View> {
        Ok(View::current(self.locked.get(id).ok_or_else(|| no_category(id))?.before.clone()))
    }

    /// Feeds a draft the neighbours that it asks for, until it has its scores.
    async fn settle(&self, id: &CategoryId, mut draft: Draft) -> Result<Settled> {
        let view = self.view(id)?;
        let order = self.service.order(&self.db, &view);
        loop {
            let need = match compute(draft.named(), || draft.settle()) {
                Ok(settled) => return Ok(settled),
                Err(need) => need,
            };
            let complete = match need {
                Need::Ranks(ranks) => {
                    let slots = order.at(Lane::Curated, &ranks).await?;
                    let complete = slots.len() == ranks.len();
                    draft.learn_ranks(ranks.into_iter().zip(slots));
                    complete
                }
                Need::States(products) => {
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
