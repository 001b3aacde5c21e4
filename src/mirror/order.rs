//! One version of an order, read from Redis while that holds just this version, else from Postgres.

use std::{collections::HashMap, ops::Range};

use super::{Mirror, mirrored::Mirrored, view::View};
use crate::{
    compute::compute,
    error::Result,
    ranking::{
        Lane, Member, Slot, Stamp,
        order::served::{Shape, Shelf, Whole},
    },
    redis::{self, category::CategoryGroup},
    store::{self, BATCH, Db},
};

pub struct Order<'a> {
    mirror: Option<&'a Mirror>,
    view: &'a View,
    pub sql: store::order::Order<'a>,
}

impl Mirror {
    pub fn order<'a>(&'a self, db: &'a Db, view: &'a View) -> Order<'a> {
        Order { mirror: Some(self), view, sql: view.in_postgres(db) }
    }
}

impl<'a> Order<'a> {
    pub fn in_postgres(db: &'a Db, view: &'a View) -> Self {
        Self { mirror: None, view, sql: view.in_postgres(db) }
    }

    /// The ranks of members of a lane, given with their scores there.
    pub async fn ranks(&self, lane: Lane, slots: &[Slot]) -> Result<Vec<usize>> {
        if slots.is_empty() {
            return Ok(vec![]);
        }
        if let Some((in_redis, stamp)) = self.in_redis(slots.len())
            && let Some(ranks) = self.found(in_redis.ranks(stamp, lane, slots).await)
        {
            return Ok(ranks);
        }
        let scores: Vec<_> = slots.iter().map(|(_, score)| *score).collect();
        let ranks = self.sql.ranks(lane, &scores).await?;
        Ok(scores.iter().map(|score| ranks[score]).collect())
    }

    /// Pairs members with their curated ranks.
    pub async fn locate(&self, members: Vec<Member>) -> Result<Vec<(usize, Member)>> {
        let slots: Vec<_> =
            members.iter().map(|member| (member.product.clone(), member.score)).collect();
        Ok(self.ranks(Lane::Curated, &slots).await?.into_iter().zip(members).collect())
    }

    /// The members at ascending ranks of a lane.
    pub async fn at(&self, lane: Lane, ranks: &[usize]) -> Result<Vec<Slot>> {
        if ranks.is_empty() {
            return Ok(vec![]);
        }
        if let Some((in_redis, stamp)) = self.in_redis(ranks.len())
            && let Some(slots) = self.found(in_redis.at(stamp, lane, ranks).await)
        {
            return Ok(slots);
        }
        Ok(self.sql.at(lane, ranks).await?)
    }

    /// Fills in the state of each product, keeping its rank.
    pub async fn members(&self, ranked: Vec<(usize, Slot)>) -> Result<Vec<(usize, Member)>> {
        let ranks: HashMap<_, _> =
            ranked.into_iter().map(|(rank, (product, _))| (product, rank)).collect();
        let found = self.sql.find(&ranks.keys().cloned().collect::<Vec<_>>()).await?;
        let mut members: Vec<_> =
            found.into_iter().map(|member| (ranks[&member.product], member)).collect();
        members.sort_unstable_by_key(|(rank, _)| *rank);
        Ok(members)
    }

    /// The members at these ranks of the served order.
    pub async fn served(&self, shape: &Shape, page: Range<usize>) -> Result<Vec<(usize, Member)>> {
        let sources: Vec<_> = page.clone().zip(shape.page(page)).collect();
        let mut ranked = Vec::new();
        for lane in Lane::SERVED {
            let in_lane = sources.iter().filter(|(_, (source, _))| *source == lane);
            let (served, ranks): (Vec<_>, Vec<_>) =
                in_lane.map(|&(served, (_, rank))| (served, rank)).unzip();
            ranked.extend(served.into_iter().zip(self.at(lane, &ranks).await?));
        }
        self.members(ranked).await
    }

    pub async fn shape(&self) -> Result<Shape> {
        if let Some((in_redis, stamp)) = self.in_redis(0) {
            let top = in_redis.top(0, 0).await.map(|top| top.filter(|top| top.stamp == stamp));
            if let Some(top) = self.found(top) {
                return Ok(top.shape);
            }
        }
        Ok(self.sql.shape().await?)
    }

    pub async fn size(&self) -> Result<usize> {
        Ok(if self.is_current() { self.view.category.size } else { self.sql.size().await? })
    }

    /// The whole category in memory. Needs a transaction.
    pub async fn shelf(&self) -> Result<Shelf> {
        let members = self.sql.members().await?;
        Ok(compute(members.len(), || Shelf::new(members, self.view.sold_out)))
    }

    /// Needs a transaction.
    pub async fn whole(&self) -> Result<Whole> {
        let members = self.sql.members().await?;
        Ok(compute(members.len(), || Whole::of(members, self.view.sold_out)))
    }

    fn is_current(&self) -> bool {
        self.view.version == self.view.category.version
    }

    /// A script that read very many members would stall Redis for everyone.
    fn in_redis(&self, members: usize) -> Option<(CategoryGroup<'_>, Stamp)> {
        let category = &self.view.category;
        let mirror = self.mirror.filter(|_| self.is_current() && members <= BATCH)?;
        Some((mirror.redis.category(&category.id), category.stamp()))
    }

    fn found<T>(&self, answer: redis::Result<Option<T>>) -> Option<T> {
        if matches!(answer, Ok(None)) {
            drop(self.mirror?.repair(Mirrored::Category(self.view.category.id.clone())));
        }
        answer.ok().flatten()
    }
}
