//! Categories that keep themselves fresh: recipes, and membership by rule.

pub mod facets;
pub mod library;
mod membership;
pub mod overview;
pub mod preview;
mod runs;

use std::collections::BTreeMap;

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
    /// Brings a category in step with its rules, if it has any that are due. What fails is left to the jobs.
    pub async fn catch_up(&self, id: &CategoryId) {
        if let Err(error) = self.match_members(id).await.and(self.run_if_due(id).await) {
            tracing::warn!(category = %id, %error, "a category's rules could not run");
        }
    }

    /// How many categories' recipes or rules are failing.
    pub async fn failing(&self) -> Result<usize> {
        Ok(rules::failures(&self.reads.get().await?).await?.len())
    }
}

/// The versions of a category, and of those that a rule depends on.
async fn versions(
    db: &Db,
    own: &CategoryId,
    others: impl IntoIterator<Item = CategoryId>,
) -> Result<BTreeMap<CategoryId, Version>> {
    let ids: Vec<_> = others.into_iter().chain([own.clone()]).collect();
    Ok(categories::get_many(db, &ids).await?.into_iter().map(|it| (it.id, it.version)).collect())
}

/// The last run, unless all has to be done anew: the rule is another, or its time has come.
fn current_run(last: Option<RuleRun>, rule: &str, now: Time) -> Option<RuleRun> {
    last.filter(|last| last.rule == rule && last.next_at.is_none_or(|next| next > now))
}
