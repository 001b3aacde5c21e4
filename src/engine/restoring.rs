//! Reads the past category that a restore goes back to.

use std::collections::{BTreeMap, BTreeSet};

use futures_util::try_join;

use super::Transaction;
use crate::{
    domain::{
        CategoryId, ProductId, Time, Version,
        order::draft::{MemberSource, PastCategory},
    },
    error::Result,
    refusal::refuse,
    store::{changes, origins, past, past_orders},
};

impl Transaction {
    /// Also returns the products that the restore may make members again.
    pub(super) async fn past_category(
        &self,
        id: &CategoryId,
        at: Time,
    ) -> Result<(PastCategory, Vec<ProductId>)> {
        if at > self.now {
            refuse!(InvalidInput::TimeInFuture { field: "at", at } => "`at` is {at:?}, which is in the future");
        }
        let (category, version) = (self.category(id)?, changes::version_at(self, id, at).await?);
        let snapshot = past_orders::snapshot(self, id, version).await?;
        let earlier = Vec::from_iter(category.running.iter().copied().filter(|it| *it <= version));
        let without_plans = match earlier.is_empty() {
            true => None,
            false => Some(self.draft_without(id, &earlier, Some(version)).await?.snapshot()),
        };
        let deciders = [&snapshot]
            .into_iter()
            .chain(&without_plans)
            .flat_map(|it| &it.states)
            .flat_map(|it| [it.provenance.pinned, it.provenance.hidden, it.provenance.held]);
        let deciders = Vec::from_iter(deciders.filter_map(Version::known).collect::<BTreeSet<_>>());
        let (settings, written, ended, starts) = try_join!(
            changes::settings_at(self, id, version),
            past::gone_or_brought(self, id, version),
            past::ended_plans(self, id, &deciders),
            origins::at_versions(self, id, &category.running),
        )?;
        if settings.is_none_or(|settings| settings.deleted) {
            refuse!(InvalidInput::NotYetCreated { category: id, at } =>
                "category {id:?} did not exist at {at:?}; give another `at`");
        }
        let running: BTreeMap<_, _> =
            starts.iter().filter_map(|it| Some((it.version, it.cause.plan?))).collect();
        let ordering = self.ordering_plan(id).await?.map(|plan| plan.id);
        let (brought, gone): (Vec<_>, Vec<_>) =
            written.into_iter().partition(|(_, is_member)| *is_member);
        let past = PastCategory {
            at,
            snapshot,
            without_plans,
            is_ordered_by_plan: running
                .range(version.next()..)
                .any(|(_, plan)| Some(*plan) == ordering),
            running,
            ended,
            source: match (&category.collection, &category.settings.members) {
                (Some(_), _) => MemberSource::Shop,
                (_, Some(_)) => {
                    MemberSource::Rule(brought.into_iter().map(|(product, _)| product).collect())
                }
                _ => MemberSource::Nothing,
            },
        };
        Ok((past, gone.into_iter().map(|(product, _)| product).collect()))
    }
}
