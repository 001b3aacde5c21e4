//! Shows a category as it would be if a plan were applied now.

use std::{cmp::Reverse, collections::HashSet};

use uuid::Uuid;

use super::{
    Campaigns,
    schedule::{self, Pins},
};
use crate::{
    compute::compute,
    domain::{
        CategoryId, Condition, Member, Source, Version,
        order::served::InMemoryOrder,
        plan::{Plan, PlanStatus},
    },
    engine::{Transaction, WriteContext},
    error::Result,
    features::{
        arranging::curated::only_matching,
        listing::{self, CuratedPage, TopPage},
        paging::{self, Window},
    },
    mirror::view::View,
    refusal::refuse,
    store::products,
};

impl Campaigns {
    pub async fn preview(
        &self,
        plan: Uuid,
        category: Option<CategoryId>,
        window: &Window,
    ) -> Result<TopPage> {
        let offset = window.offset()?;
        let end = offset + window.paging.limit;
        let read = async move |tx: &mut Transaction, plan| {
            let (version, order) = self.project(tx, plan, category).await?;
            let page = order.top(end).into_iter().skip(offset).filter_map(|id| order.member(id));
            let ranked = (offset..).zip(page.cloned()).collect();
            let (items, total) =
                (listing::served_items(tx, ranked, None).await?, order.lane_sizes().total());
            Ok(TopPage { version, total, items, next: (end < total).then(|| paging::cursor(end)) })
        };
        self.write_plan(&WriteContext::preview(), (plan, &[]), read).await
    }

    pub async fn preview_curated(
        &self,
        plan: Uuid,
        category: Option<CategoryId>,
        text: Option<&str>,
        condition: Option<&Condition>,
        window: &Window,
    ) -> Result<CuratedPage> {
        let offset = window.offset()?;
        let read = async move |tx: &mut Transaction, plan| {
            let (version, order) = self.project(tx, plan, category).await?;
            let mut members: Vec<&Member> = order.members().collect();
            compute(members.len(), || members.sort_unstable_by_key(|member| Reverse(member.score)));
            let mut ranked: Vec<_> = members.into_iter().enumerate().collect();
            if let Some(text) = text {
                let ids: Vec<_> = ranked.iter().map(|(_, member)| member.product.clone()).collect();
                let matching = products::matching(tx, &ids, text).await?;
                ranked.retain(|(_, member)| matching.contains_key(&member.product));
                ranked.sort_by_key(|(_, member)| matching[&member.product]);
            }
            if let Some(condition) = condition {
                let all = ranked.iter().map(|&(rank, member)| (rank, member.clone())).collect();
                let ranks: HashSet<_> = only_matching(tx, all, condition)
                    .await?
                    .into_iter()
                    .map(|(rank, _)| rank)
                    .collect();
                ranked.retain(|(rank, _)| ranks.contains(rank));
            }
            let page = ranked
                .iter()
                .skip(offset)
                .take(window.paging.limit)
                .map(|&(rank, member)| (rank, member.clone()));
            listing::curated_page(tx, (version, None), ranked.len(), offset, page.collect()).await
        };
        self.write_plan(&WriteContext::preview(), (plan, &[]), read).await
    }

    async fn project(
        &self,
        tx: &mut Transaction,
        plan: Plan,
        category: Option<CategoryId>,
    ) -> Result<(Version, InMemoryOrder)> {
        let category = match (category, &plan.reach.categories[..]) {
            (Some(asked), all) if all.contains(&asked) => asked,
            (Some(asked), _) => {
                refuse!(InvalidInput, "plan {:?} is not for the `category` {asked:?}", plan.name)
            }
            (None, [only]) => only.clone(),
            (None, _) => refuse!(
                InvalidInput,
                "plan {:?} has several categories; give `category`",
                plan.name
            ),
        };
        let view = View::current(tx.category(&category)?.clone());
        // A running plan has been applied to the order already.
        let change = match plan.status {
            PlanStatus::Active => None,
            _ => {
                let draft = schedule::draft(tx, &plan, &category, Pins::Displace).await?.draft;
                tx.record(&tx.cause(Source::PlanStart), &category, draft, None).await?
            }
        };

        let mut order = self.mirror.order(tx, &view).load_in_memory().await?;
        order.apply(change.as_ref().map_or(&[], |change| &change.entries), None);
        Ok((view.version, order))
    }
}
