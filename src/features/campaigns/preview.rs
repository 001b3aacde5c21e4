//! Shows a category as it will be when a plan starts.

use std::{cmp::Reverse, collections::HashSet};

use uuid::Uuid;

use super::{Campaigns, drafting, plans::check_visible};
use crate::{
    auth::Rights,
    compute::compute,
    domain::{
        CategoryId, Condition, Member, ProductId, Source,
        order::{
            draft::{Draft, OpInputs},
            served::InMemoryOrder,
        },
        plan::{Plan, PlanStatus},
    },
    engine::{Transaction, WriteContext},
    error::Result,
    features::{
        arranging::curated::only_matching,
        listing,
        listing::{CuratedPage, TopPage},
        paging,
        paging::Window,
    },
    mirror::view::View,
    refusal::refuse,
    store::{changes, plans, products},
};

impl Campaigns {
    pub async fn preview(
        &self,
        rights: &Rights,
        plan: Uuid,
        category: Option<CategoryId>,
        window: &Window,
    ) -> Result<TopPage> {
        let offset = window.offset()?;
        let end = offset + window.paging.limit;
        let read = async move |tx: &mut Transaction, plan| {
            let (View { version, name, .. }, order) =
                self.project(tx, rights, plan, category).await?;
            let page = order.top(end).into_iter().skip(offset).filter_map(|id| order.member(id));
            let ranked = (offset..).zip(page.cloned()).collect();
            let (items, total) =
                (listing::served_items(tx, ranked, None).await?, order.lane_sizes().total());
            Ok(TopPage {
                version,
                name,
                facets: None,
                total,
                items,
                next: (end < total).then(|| paging::cursor(end)),
            })
        };
        self.write_plan(&WriteContext::preview(), (plan, &[]), read).await
    }

    pub async fn preview_curated(
        &self,
        rights: &Rights,
        (plan, category): (Uuid, Option<CategoryId>),
        text: Option<&str>,
        condition: Option<&Condition>,
        ids: Option<&[ProductId]>,
        window: &Window,
    ) -> Result<CuratedPage> {
        let offset = window.offset()?;
        let read = async move |tx: &mut Transaction, plan| {
            let (View { version, .. }, order) = self.project(tx, rights, plan, category).await?;
            let mut members: Vec<&Member> = order.members().collect();
            compute(members.len(), || members.sort_unstable_by_key(|member| Reverse(member.score)));
            let mut ranked: Vec<_> = members.into_iter().enumerate().collect();
            if let Some(ids) = ids {
                let ids: HashSet<_> = ids.iter().collect();
                ranked.retain(|(_, member)| ids.contains(&member.product));
            }
            if let Some(text) = text {
                let ids: Vec<_> = ranked.iter().map(|(_, member)| member.product.clone()).collect();
                let matching = products::matching(tx, &ids, text).await?;
                ranked.retain(|(_, member)| matching.contains_key(&member.product));
                ranked.sort_by_key(|(_, member)| matching[&member.product]);
            }
            if let Some(condition) = condition {
                let all = ranked.iter().map(|&(rank, member)| (rank, member.clone())).collect();
                let ranks: HashSet<_> = only_matching(tx, all, condition, tx.local_now())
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
        rights: &Rights,
        plan: Plan,
        category: Option<CategoryId>,
    ) -> Result<(View, InMemoryOrder)> {
        // The dry run has all rights, since the plan may be for other categories too.
        check_visible(rights, &plan)?;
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
            PlanStatus::Active | PlanStatus::Applied if !plan.is_switched_off() => None,
            _ => {
                let draft = draft_at_start(tx, &plan, &category).await?;
                tx.record(&tx.cause(Source::PlanStart), &category, draft, None).await?
            }
        };

        let mut order = self.mirror.order(tx, &view).load_in_memory().await?;
        order.apply(change.as_ref().map_or(&[], |change| &change.entries), None);
        Ok((view, order))
    }
}

/// Leaves out the plans, pins, hides and holds that end by the plan's start, and applies the plans that start
/// before it, and then this one.
async fn draft_at_start(tx: &Transaction, plan: &Plan, category: &CategoryId) -> Result<Draft> {
    let start = plan.starts_at.map_or(tx.now, |start| start.max(tx.now));
    let (mut ending, mut earlier) = (Vec::new(), Vec::new());
    for other in plans::upcoming(tx, std::slice::from_ref(category)).await? {
        match (other.status, other.ends_at.is_some_and(|end| end <= start), other.change) {
            (PlanStatus::Active, true, Some(change)) => {
                ending.extend(changes::with_id(tx, change).await?)
            }
            (PlanStatus::Scheduled, false, _)
                if (other.starts_at, other.id) < (Some(start), plan.id) =>
            {
                earlier.push(other)
            }
            _ => {}
        }
    }
    let ending =
        Vec::from_iter(ending.iter().filter(|it| it.category == *category).map(|it| it.version));
    let mut draft = tx.draft_without(category, &ending, None).await?;
    let (version, _, mut running) = draft.moment();
    running.retain(|version| !ending.contains(version));

    // Each plan counts as a version of its own, so that the next goes around its products.
    let mut next = version;
    for plan in earlier.iter().filter(|it| it.id != plan.id).chain([plan]) {
        let now = plan.starts_at.map_or(tx.now, |start| start.max(tx.now));
        draft.start_anew((next, now, running));
        let mut others = draft.returning();
        others.retain(|product| draft.state(product).is_some());
        let (inputs, _) = tx.inputs(category, &plan.starting_ops(), others).await?;

        let by_hand = drafting::hand_decisions(tx, plan, category).await?;
        drafting::apply(tx, plan, category, &mut draft, &OpInputs { now, by_hand, ..inputs });
        (next, running) = (next.next(), draft.moment().2);
    }
    draft.travel((version, start, running));
    Ok(draft)
}
