//! Reads one version of an order: from Redis if that is up to date and the version is recent, else from Postgres.

use std::{collections::HashMap, ops::Range};

use futures_util::try_join;
use tokio::sync::OnceCell;

use super::{Mirror, subject::MirrorSubject, view::View};
use crate::{
    compute::compute,
    domain::{
        Lane, Member, Score, Slot, Stamp,
        history::rewind::{RankSource, Rewind},
        order::served::{FullOrder, InMemoryOrder, LaneSizes},
    },
    error::Result,
    redis::{self, category::CategoryGroup},
    store::{self, BATCH, Db},
};

/// A past version is read from Redis only if at most this many members have been written since.
pub const MAX_REWIND: usize = 2_000;

pub struct OrderReader<'a> {
    mirror: Option<&'a Mirror>,
    view: &'a View,
    rewind: OnceCell<Option<Rewind>>,
    pub sql: store::order::SqlOrder<'a>,
}

/// The latest version in Redis, and how to rewind it to the version being read.
struct InRedis<'a> {
    group: CategoryGroup<'a>,
    stamp: Stamp,
    rewind: &'a Rewind,
}

impl Mirror {
    pub fn order<'a>(&'a self, db: &'a Db, view: &'a View) -> OrderReader<'a> {
        OrderReader { mirror: Some(self), ..OrderReader::in_postgres(db, view) }
    }
}

impl InRedis<'_> {
    async fn at(&self, lane: Lane, ranks: &[usize]) -> redis::Result<Option<Vec<Slot>>> {
        let rewind = self.rewind.lane(lane);
        let Some(above) = self.group.above(self.stamp, lane, &rewind.scores()).await? else {
            return Ok(None);
        };
        let found = rewind.locate(&above, ranks);
        let present = found.iter().filter_map(|one| match one {
            RankSource::Present(rank) => Some(*rank),
            RankSource::Written(_) => None,
        });
        let Some(present) = self.group.at(self.stamp, lane, &Vec::from_iter(present)).await? else {
            return Ok(None);
        };
        let mut present = present.into_iter();
        let slots = found.into_iter().filter_map(|one| match one {
            RankSource::Present(_) => present.next(),
            RankSource::Written(slot) => Some(slot),
        });
        Ok(Some(slots.collect()))
    }
}

impl<'a> OrderReader<'a> {
    pub fn in_postgres(db: &'a Db, view: &'a View) -> Self {
        Self { mirror: None, view, rewind: OnceCell::new(), sql: view.in_postgres(db) }
    }

    /// Counts the members of a lane above each score. For a member's own score, that is its rank.
    pub async fn above(&self, lane: Lane, scores: &[Score]) -> Result<Vec<usize>> {
        if scores.is_empty() {
            return Ok(vec![]);
        }
        if let Some(InRedis { group, stamp, rewind }) = self.in_redis(scores.len()).await?
            && let Some(present) = self.found(group.above(stamp, lane, scores).await)
        {
            let rewind = rewind.lane(lane);
            return Ok(scores
                .iter()
                .zip(present)
                .map(|(score, now)| rewind.above(*score, now))
                .collect());
        }
        Ok(self.sql.above(lane, scores).await?)
    }

    /// Pairs members with their curated ranks.
    pub async fn locate(&self, members: Vec<Member>) -> Result<Vec<(usize, Member)>> {
        let scores: Vec<_> = members.iter().map(|member| member.score).collect();
        Ok(self.above(Lane::Curated, &scores).await?.into_iter().zip(members).collect())
    }

    /// Pairs the members that shoppers get with their served ranks.
    pub async fn locate_served(
        &self,
        sizes: &LaneSizes,
        members: &[Member],
    ) -> Result<Vec<(usize, Member)>> {
        let mut ranked = Vec::new();
        for lane in Lane::SERVED {
            let scored =
                |one: &Member| Some((one.score_in(lane, self.view.sold_out)?, one.clone()));
            let (scores, members): (Vec<_>, Vec<_>) = members.iter().filter_map(scored).unzip();
            let ranks = self.above(lane, &scores).await?.into_iter();
            ranked.extend(ranks.map(|rank| sizes.rank(lane, rank)).zip(members));
        }
        Ok(ranked)
    }

    /// Returns the members at these ranks of a lane. The ranks must be ascending.
    pub async fn at(&self, lane: Lane, ranks: &[usize]) -> Result<Vec<Slot>> {
        if ranks.is_empty() {
            return Ok(vec![]);
        }
        if let Some(in_redis) = self.in_redis(ranks.len()).await?
            && let Some(slots) = self.found(in_redis.at(lane, ranks).await)
        {
            return Ok(slots);
        }
        Ok(self.sql.at(lane, ranks).await?)
    }

    /// Loads each product's member state, keeping its rank.
    pub async fn members(&self, ranked: Vec<(usize, Slot)>) -> Result<Vec<(usize, Member)>> {
        let ranks: HashMap<_, _> =
            ranked.into_iter().map(|(rank, (product, _))| (product, rank)).collect();
        let found = self.sql.find(&ranks.keys().cloned().collect::<Vec<_>>()).await?;
        let mut members: Vec<_> =
            found.into_iter().map(|member| (ranks[&member.product], member)).collect();
        members.sort_unstable_by_key(|(rank, _)| *rank);
        Ok(members)
    }

    pub async fn served(
        &self,
        sizes: &LaneSizes,
        page: Range<usize>,
    ) -> Result<Vec<(usize, Member)>> {
        self.members(self.served_slots(sizes, page).await?).await
    }

    /// Like [`Self::served`], without loading the members' states.
    pub async fn served_slots(
        &self,
        sizes: &LaneSizes,
        page: Range<usize>,
    ) -> Result<Vec<(usize, Slot)>> {
        let sources: Vec<_> = page.clone().zip(sizes.page(page)).collect();
        let mut ranked = Vec::new();
        for lane in Lane::SERVED {
            let in_lane = sources.iter().filter(|(_, (source, _))| *source == lane);
            let (served, ranks): (Vec<_>, Vec<_>) =
                in_lane.map(|&(served, (_, rank))| (served, rank)).unzip();
            ranked.extend(served.into_iter().zip(self.at(lane, &ranks).await?));
        }
        ranked.sort_unstable_by_key(|(rank, _)| *rank);
        Ok(ranked)
    }

    pub async fn lane_sizes(&self) -> Result<LaneSizes> {
        match self.lane_sizes_in_redis().await? {
            Some(sizes) => Ok(sizes),
            None => Ok(self.sql.lane_sizes().await?),
        }
    }

    /// Returns the lane sizes, or `None` if Redis cannot serve this order, so that reading it takes table scans.
    pub async fn lane_sizes_in_redis(&self) -> Result<Option<LaneSizes>> {
        let Some(InRedis { group, stamp, rewind }) = self.in_redis(0).await? else {
            return Ok(None);
        };
        let top = group.top(0, 0).await.map(|top| top.filter(|top| top.stamp == stamp));
        Ok(self.found(top).map(|top| rewind.lane_sizes(top.sizes)))
    }

    pub async fn size(&self) -> Result<usize> {
        Ok(match self.rewind().await? {
            Some(rewind) => rewind.lane(Lane::Curated).size(self.view.category.size),
            None => self.sql.size().await?,
        })
    }

    /// Loads the whole category into memory. Must run in a transaction.
    pub async fn load_in_memory(&self) -> Result<InMemoryOrder> {
        let members = self.sql.members().await?;
        Ok(compute(members.len(), || InMemoryOrder::new(members, self.view.sold_out)))
    }

    /// Loads the whole order as ids. Must run in a transaction.
    pub async fn whole(&self) -> Result<FullOrder> {
        let members = self.sql.members().await?;
        Ok(compute(members.len(), || FullOrder::of(members, self.view.sold_out)))
    }

    async fn rewind(&self) -> Result<Option<&Rewind>> {
        let View { category, version, sold_out, .. } = self.view;
        let read = async || -> Result<_> {
            if *version == category.version {
                return Ok(Some(Rewind { then: vec![], now: vec![], sold_out: *sold_out }));
            }
            let written = self.sql.written_since(MAX_REWIND).await?;
            let Some(written) = written.filter(|_| *sold_out == category.settings.sold_out) else {
                return Ok(None);
            };
            let latest = store::order::SqlOrder { version: category.version, ..self.sql };
            let (then, now) = try_join!(self.sql.find(&written), latest.find(&written))?;
            Ok(Some(Rewind { then, now, sold_out: *sold_out }))
        };
        Ok(self.rewind.get_or_try_init(read).await?.as_ref())
    }

    /// Returns `None` if Redis cannot be used, as for a read of so many members that the script would stall it.
    async fn in_redis(&self, members: usize) -> Result<Option<InRedis<'_>>> {
        let category = &self.view.category;
        let Some(mirror) = self.mirror.filter(|_| members <= BATCH && !category.settings.deleted)
        else {
            return Ok(None);
        };
        let (group, stamp) = (mirror.redis.category(&category.id), category.stamp());
        Ok(self.rewind().await?.map(|rewind| InRedis { group, stamp, rewind }))
    }

    fn found<T>(&self, answer: redis::Result<Option<T>>) -> Option<T> {
        if matches!(answer, Ok(None)) {
            drop(self.mirror?.repair(MirrorSubject::Category(self.view.category.id.clone())));
        }
        answer.ok().flatten()
    }
}
