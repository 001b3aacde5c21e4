//! Reads a draft from a locked category: the members that a change names, and whatever else it may touch.

use std::collections::HashSet;

use super::{
    Transaction,
    prefetch::{Prefetched, Wanted},
};
use crate::{
    compute::compute,
    domain::{
        Absentee, CategoryId, Lane, Member, Predecessor, ProductId, Slot,
        order::draft::{Draft, Newcomer},
    },
    error::Result,
    mirror::view::View,
    store::{BATCH, absentees, members},
};

/// What a draft will be used for. Each allows all that the ones before it do.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Scope {
    /// Altering the states of the named members.
    States,
    /// Any operation on the named products that gives its own place.
    Named,
    /// Adding or deleting around the fixed members.
    AroundFixed,
    /// Taking the named members away.
    Leaving,
    /// Anything, on any product.
    Everything,
}

type Located = (Vec<(usize, Member)>, Vec<(usize, Slot)>);

impl Transaction {
    /// The scope and the named products for a source to take these members away, and bring these products.
    pub fn scope_of_source(
        &self,
        id: &CategoryId,
        leaving: &[ProductId],
        joining: &[Newcomer],
    ) -> (Scope, Vec<ProductId>) {
        let scope = match (leaving, joining) {
            ([], []) => Scope::States,
            ([], _) => Scope::AroundFixed,
            _ => Scope::Leaving,
        };
        // There is nothing to look up about a newcomer, unless it may be an absentee.
        let may_return = self.category_or_deleted(id).is_ok_and(|category| category.away > 0);
        let joining = joining.iter().filter(|_| may_return).map(|(product, _)| product);
        (scope, leaving.iter().chain(joining).cloned().collect())
    }
    pub async fn draft(
        &self,
        id: &CategoryId,
        scope: Scope,
        mut named: Vec<ProductId>,
    ) -> Result<Draft> {
        let view = self.view(id)?;
        if scope >= Scope::AroundFixed && scope < Scope::Everything && view.category.size > 0 {
            named.extend(members::fixed(self, id, &self.locked[id].after.running).await?);
        }
        let has_absentees = view.category.away > 0 && scope > Scope::States;

        // For a large part of the category, one scan costs less than individual lookups.
        if scope == Scope::Everything || named.len() > BATCH.max(view.category.size / 4) {
            let mut draft = self.draft_of_members(id).await?;
            if has_absentees {
                draft.learn_absentees(absentees::all(self, id).await?);
            }
            return Ok(draft);
        }

        let mut located = self.locate(&view, named.clone()).await?;
        let mut near =
            if has_absentees { absentees::near(self, id, &named).await? } else { vec![] };
        let is_named = |product: &ProductId| named.contains(product);
        if scope == Scope::Leaving
            || near.iter().any(|it| it.after.0.is_some() || is_named(&it.product))
        {
            (located, near) = self.with_chains(&view, located.0, named, near).await?;
        }
        let mut draft = self.new_draft(&view, located);
        draft.learn_absentees(near);
        Ok(draft)
    }

    /// Loads every member and no absentee, which is all that a sort needs.
    pub async fn draft_of_members(&self, id: &CategoryId) -> Result<Draft> {
        let view = self.view(id)?;
        let all = if view.category.size == 0 { vec![] } else { members::all(self, id).await? };
        Ok(self.new_draft(&view, (all.into_iter().enumerate().collect(), vec![])))
    }

    fn new_draft(&self, view: &View, (members, neighbours): Located) -> Draft {
        let running = self.locked[&view.category.id].after.running.clone();
        let mut draft =
            compute(members.len(), || Draft::new(view.version.next(), view.category.size, members));
        draft.learn_ranks(neighbours);
        draft.at(self.now, running)
    }

    /// Adds the member before each named one and the owner of each named absentee, with all their chains.
    async fn with_chains(
        &self,
        view: &View,
        members: Vec<(usize, Member)>,
        mut named: Vec<ProductId>,
        near: Vec<Absentee>,
    ) -> Result<(Located, Vec<Absentee>)> {
        let id = &view.category.id;
        let mut before = Vec::from_iter(members.iter().filter_map(|(rank, _)| rank.checked_sub(1)));
        before.sort_unstable();
        let (wanted, mut owners) = (HashSet::<_>::from_iter(&named), vec![]);
        let away = Vec::from_iter(
            near.iter().map(|it| it.product.clone()).filter(|it| wanted.contains(it)),
        );
        if !away.is_empty() {
            owners = absentees::owners(self, id, &away).await?;
        }
        let slots = self.order(id, view).at(Lane::Curated, &before).await?;
        named.extend(slots.into_iter().map(|(product, _)| product));
        named.extend(owners.iter().filter_map(|owner| owner.0.clone()));
        let located = self.locate(view, named).await?;
        if view.category.away == 0 {
            return Ok((located, near));
        }

        let needs_top = before.len() < members.len() || owners.contains(&Predecessor(None));
        let owners = located.0.iter().map(|(_, member)| Some(member.product.clone()));
        let owners = Vec::from_iter(owners.chain(needs_top.then_some(None)).map(Predecessor));
        let mut chains = absentees::chains(self, id, &owners).await?;
        chains.extend(near.into_iter().filter(|it| it.after.0.is_none() && !needs_top));
        Ok((located, chains))
    }

    /// Returns the members among `named`, and any prefetched neighbours, each with its rank.
    async fn locate(&self, view: &View, mut named: Vec<ProductId>) -> Result<Located> {
        if view.category.size == 0 {
            return Ok(Located::default());
        }
        named.sort_unstable();
        named.dedup();
        let id = &view.category.id;
        let prefetched = match &self.locked[id].prefetched {
            prefetched if prefetched.knows(&named) => prefetched,
            _ => {
                &Prefetched::read(self, id, &Wanted { products: named.clone(), ranks: vec![] })
                    .await?
            }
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
}
