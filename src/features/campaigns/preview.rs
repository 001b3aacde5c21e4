//! A category as it would be if a plan were applied now.

use std::{cmp::Reverse, collections::HashSet};

use uuid::Uuid;

use super::{
    Campaigns,
    schedule::{self, Pins},
};
use crate::{
    compute::compute,
    domain::{
        Actor, CategoryId, Condition, Member, Source, Version, order::served::InMemoryOrder,
        plan::PlanStatus,
    },
    engine::WriteContext,
    error::Result,
    features::{
        arranging::curated::only_matching,
        listing::{self, CuratedPage, TopPage},
        paging::{self, Window},
    },
    mirror::view::View,
    refusal::refuse,
    store::{Db, products},
};

impl Campaigns {
    pub async fn preview(
        &self,
        plan: Uuid,
        category: Option<CategoryId>,
        window: &Window,
    ) -> Result<TopPage> {
        let offset = window.offset()?;
        let (db, version, shelf) = self.project(plan, category).await?;
        let end = offset + window.paging.limit;
        let members =
            shelf.top(end).into_iter().skip(offset).filter_map(|product| shelf.member(product));
        let items =
            listing::served_items(&db, (offset..).zip(members.cloned()).collect(), None).await?;
        let total = shelf.shape().total();
        Ok(TopPage { version, total, items, next: (end < total).then(|| paging::cursor(end)) })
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
        let (db, version, shelf) = self.project(plan, category).await?;
        let mut members: Vec<&Member> = shelf.members().collect();
        compute(members.len(), || members.sort_unstable_by_key(|member| Reverse(member.score)));
        let mut ranked: Vec<_> = members.into_iter().enumerate().collect();
        if let Some(text) = text {
            let ids: Vec<_> = ranked.iter().map(|(_, member)| member.product.clone()).collect();
            let matching = products::matching(&db, &ids, text).await?;
            ranked.retain(|(_, member)| matching.contains_key(&member.product));
            ranked.sort_by_key(|(_, member)| matching[&member.product]);
        }
        if let Some(condition) = condition {
            let all = ranked.iter().map(|&(rank, member)| (rank, member.clone())).collect();
            let ranks: HashSet<_> = only_matching(&db, all, condition)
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
        listing::curated_page(&db, (version, None), ranked.len(), offset, page.collect()).await
    }

    async fn project(
        &self,
        plan: Uuid,
        category: Option<CategoryId>,
    ) -> Result<(Db, Version, InMemoryOrder)> {
        let context = WriteContext { dry_run: true, ..WriteContext::by(Actor::system("preview")) };
        let (mut tx, plan) = self.lock_plan(&context, plan, &[]).await?;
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
        // A running plan is part of the order already.
        let change = match plan.status {
            PlanStatus::Active => None,
            _ => {
                let draft = schedule::draft(&tx, &plan, &category, Pins::Displace).await?.draft;
                tx.record(&context.cause(Source::PlanStart), &category, draft, None).await?
            }
        };
        tx.commit(()).await?;

        let db = self.reads.snapshot().await?;
        let mut shelf = self.mirror.order(&db, &view).shelf().await?;
        shelf.apply(change.as_ref().map_or(&[], |change| &change.entries), None);
        Ok((db, view.version, shelf))
    }
}
