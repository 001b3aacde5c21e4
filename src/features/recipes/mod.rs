//! Automatic curation: a recipe orders a category, and a membership rule picks its members.
//!
//! `library` stores the recipes, which categories share. Jobs call `runs` and `membership`, which find their
//! work by comparing the last stored run with the present, so a write need not notify them. For the back
//! office, `preview` tries out an unsaved recipe, `facets` suggests values for conditions, and `overview`
//! lists what needs attention in each category.

pub mod facets;
pub mod library;
pub mod membership;
pub mod overview;
pub mod preview;
mod runs;

use std::collections::BTreeMap;

use chrono::TimeDelta;
use chrono_tz::Tz;

use crate::{
    clock::Clock,
    domain::{CategoryId, Time, Version},
    engine::Engine,
    error::Result,
    mirror::Mirror,
    store::{Db, categories, rules, rules::RuleRun},
    workload::ReadPools,
};

pub struct Recipes {
    pub(crate) engine: Engine,
    pub(crate) reads: ReadPools,
    pub(crate) mirror: Mirror,
    pub(crate) clock: Clock,
    pub(crate) timezone: Tz,
}

impl Recipes {
    /// Runs a category's membership rule and recipe now, if they are due. The jobs retry whatever fails.
    pub async fn catch_up(&self, id: &CategoryId) {
        if let Err(error) = self.match_members(id).await.and(self.run_if_due(id).await) {
            tracing::warn!(category = %id, %error, "a category's rules could not run");
        }
    }

    /// Counts the categories whose recipe or membership rule is failing.
    pub async fn failing(&self) -> Result<usize> {
        Ok(rules::failures(&self.reads.get().await?).await?.len())
    }
}

/// Reads the current versions of a category and of the `others` that its rule depends on.
async fn versions(
    db: &Db,
    own: &CategoryId,
    others: impl IntoIterator<Item = CategoryId>,
) -> Result<BTreeMap<CategoryId, Version>> {
    let ids: Vec<_> = others.into_iter().chain([own.clone()]).collect();
    Ok(categories::get_many(db, &ids).await?.into_iter().map(|it| (it.id, it.version)).collect())
}

/// Returns the last run, or `None` if a full run is needed because the rule has changed or is due again. A next run that
/// is further off than any schedule was set by a clock that was wrong.
fn current_run(last: Option<RuleRun>, rule: &str, now: Time) -> Option<RuleRun> {
    let is_waiting = |next: Time| now < next && next <= now + TimeDelta::days(2);
    last.filter(|last| last.rule == rule && last.next_at.is_none_or(is_waiting))
}
