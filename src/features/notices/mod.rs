//! What needs a person now.
//!
//! Notices are not stored, and no write raises one: `causes` finds them in the present state whenever they are
//! asked for, so each goes when its cause does. `alerts` tells a chat of the new ones.

pub mod alerts;
mod causes;

use std::{cmp::Reverse, sync::Arc};

use chrono_tz::Tz;
use futures_util::try_join;

use crate::{
    auth::Rights,
    clock::Clock,
    domain::notice::Notice,
    engine::{Engine, Locks, Transaction, WriteContext},
    error::Result,
    features::{
        paging::{Page, Paging},
        sync::ShopSync,
    },
    outbound::Endpoint,
    refusal::refuse,
    store::{Db, categories, failures, notices},
    workload::ReadPools,
};

pub struct Notices {
    pub(crate) engine: Engine,
    pub(crate) reads: ReadPools,
    pub(crate) clock: Clock,
    pub(crate) timezone: Tz,
    pub(crate) sync: Arc<ShopSync>,
    pub(crate) chat: Option<Endpoint>,
}

impl Notices {
    /// Lists those that nobody has dismissed, newest first.
    pub async fn list(&self, rights: &Rights, paging: &Paging) -> Result<Page<Notice>> {
        let mut all = self.undismissed(&self.reads.get().await?).await?;
        all.retain(|notice| is_for(notice, rights));
        Ok(paging.slice(all)?)
    }

    /// The notice stays away until its cause has gone and come again.
    pub async fn dismiss(&self, context: &WriteContext, id: &str) -> Result<Notice> {
        let write = async |tx: &mut Transaction| {
            let all = self.find(tx).await?;
            let Some(notice) =
                all.iter().find(|notice| notice.id == id && is_for(notice, &tx.rights))
            else {
                refuse!(NotFound, "there is no notice {id:?}; its cause may have gone")
            };
            notices::dismiss(tx, id, notice.since, &Vec::from_iter(all.iter().map(|it| &*it.id)))
                .await?;
            Ok(notice.clone())
        };
        self.engine.write(context, Locks::None, write).await
    }

    async fn undismissed(&self, db: &Db) -> Result<Vec<Notice>> {
        let (mut all, dismissed) = (self.find(db).await?, notices::dismissed(db).await?);
        all.retain(|notice| dismissed.get(&notice.id) != Some(&notice.since));
        all.sort_by_cached_key(|notice| (Reverse(notice.since), notice.id.clone()));
        Ok(all)
    }

    async fn find(&self, db: &Db) -> Result<Vec<Notice>> {
        let now = self.clock.read(categories::now(db).await?);
        let (ruled, failures) = try_join!(notices::ruled_categories(db), failures::all(db))?;
        let (plans, approvals, pins, metrics, writes, removals, held, clock) = try_join!(
            causes::plans(db, now),
            causes::approvals(db),
            causes::pins(db),
            causes::silent_metrics(db, &ruled, now, self.timezone),
            causes::mass_writes(db, now),
            causes::mass_removals(db, now),
            causes::held_removals(db),
            causes::clock(db, self.timezone),
        )?;
        let (rules, sync) =
            (causes::failing_rules(&ruled, &failures), causes::failing_sync(&self.sync, &failures));
        Ok([plans, approvals, pins, metrics, writes, removals, held, clock, rules, sync].concat())
    }
}

/// A limited holder gets the notices that are about their categories alone.
fn is_for(notice: &Notice, rights: &Rights) -> bool {
    let is_shop_wide = notice.categories().next().is_none();
    !(is_shop_wide && rights.categories.is_some())
        && notice.categories().all(|category| rights.has(category))
}
